// Right code: the forms that launches, declarations and device functions take.
#include <cuda_profiler_api.h>
#include <cassert>

#include "cases.cuh"

__global__ void add(int* data, int amount = 1) { data[thread_number()] += amount; }

#define LAUNCH(kernel, blocks, ...) kernel<<<blocks, 32>>>(__VA_ARGS__)

RIGHT(launches_in_macros) {
  int* data = zeros(64);
  LAUNCH(add, 2, data, 3);
  add<<<1, 64>>>(data, 4);
  EXPECT(holds(data, 64, [](int) { return 7; }));
}

RIGHT(launches_however_typed) {
  int* data = zeros(32);
  const std::vector<std::vector<int>> sizes{{32}};
  // clang-format off
#ifdef __NVCC__  // the linter does not accept these
  add << <1, 32 >> > (data, 1);
  add<< < 1, 32, 0 >> >(data, 2);
#endif
  ::add
      <<< dim3(1, 1), /* >>> */ 64 >> 1, 0, nullptr >>>
      (data, 4);
  add<<<sizes.size() > 1 ? 2 : 1, static_cast<unsigned>(sizes[0][0])>>>(data, 1 << 3);
  if (sizes.empty()) add<<<1, 32>>>(data, 100); else add<<<1, 32>>>(data, 16);
  // clang-format on
  EXPECT(std::strlen("add<<<1, 1>>>()") == 15 && std::strlen(R"(")<<<)") == 5);
  EXPECT(holds(data, 32, [](int) { return 31; }));
}

RIGHT(arguments_are_copied_once_at_the_launch) {
  int* data = zeros(32);
  int amount = 10;
  int& same = amount;
  int* const& place = data;
  add<<<1, 32>>>(place);
  add<<<1, 32>>>(place, same);
  add<<<1, 32>>>(place, amount++);
  add<<<1, 32>>>(place, short{2});
  EXPECT(amount == 11);
  EXPECT(holds(data, 32, [](int) { return 23; }));
}

RIGHT(launches_through_pointers) {
  int* data = zeros(32);
  void (*kernels[])(int*, int) = {add, &add};
  const auto& kernel = add;
  kernels[0]<<<1, 32>>>(data, 1);
  (*kernels[1])<<<1, 32>>>(data, 2);
  kernel<<<1, 32>>>(data, 4);
  [=] { add<<<1, 32>>>(data, 8); }();
  EXPECT(holds(data, 32, [](int) { return 15; }));
}

namespace course::week1 {
template <typename T, int Factor = 2>
__global__ void __launch_bounds__(64) scale(T* __restrict__ data) {
  data[threadIdx.x] *= Factor;
}
}  // namespace course::week1

template <typename T>
struct Boxed {
  T value;
};
template <typename Box>
__global__ void add_boxed(int* data, Box box) {
  data[threadIdx.x] += box.value;
}

RIGHT(templates_and_namespaces) {
  int* data = counting(32);
  course::week1::scale<<<1, 32>>>(data);
  course::week1::scale<int, (4 > 3) + 2><<<1, 32>>>(data);
  add_boxed<Boxed<int>><<<1, 32>>>(data, {5});
  EXPECT(holds(data, 32, [](int i) { return 6 * i + 5; }));
}

static __global__ void mark(int* out) { *out = 1; }
static __global__ void mark(float* out) { *out = 2; }
extern "C" __global__ void mark_unless(int* out, const int* veto) { *out = veto ? 0 : 3; }

RIGHT(overloads_and_null_arguments) {
  int* whole = zeros(2);
  auto* real = zeros<float>(1);
  mark<<<1, 1>>>(whole);
  mark<<<1, 1>>>(real);
  mark_unless<<<1, 1>>>(whole + 1, NULL);  // NOLINT(modernize-use-nullptr): as courses write it
  EXPECT(value_at(whole) == 1 && value_at(real) == 2 && value_at(whole + 1) == 3);
}

// Each thread has its own copy of a parameter.
__global__ void number_in_3d(int* out, int at) {
  at += (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  at = ((at * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  out += at;
  *out = at + warpSize;
}
RIGHT(three_dimensions) {
  int* out = allocate(720);
  number_in_3d<<<dim3(2, 3, 2), dim3(5, 4, 3)>>>(out, 0);
  EXPECT(holds(out, 720, [](int i) { return i + 32; }));
}

__shared__ int outside_any_function[32];

__device__ int mirrored(int value) {
  static __shared__ int tile[32];
  tile[threadIdx.x] = value;
  __syncthreads();
  return tile[31 - threadIdx.x];
}
__global__ void declare_shared(int* out) {
  __shared__ int first[32], grid[4][8], single, *pointer;
  volatile __shared__ float second[32];
  double __shared__ third[32];
  __shared__ __align__(16) unsigned char bytes[32];
  __shared__ struct { int cells[32]; } record;
  const int t = threadIdx.x, other = 31 - t;
  first[t] = grid[t / 8][t % 8] = record.cells[t] = outside_any_function[t] = t;
  second[t] = third[t] = bytes[t] = t;
  if (t == 0) single = blockIdx.x, pointer = first;
  int sum = mirrored(t);
  sum += grid[other / 8][other % 8];
  out[thread_number()] = sum + pointer[other] + second[other] + third[other] + bytes[other] +
                         record.cells[other] + outside_any_function[other] + single + sizeof(grid) +
                         reinterpret_cast<size_t>(bytes) % 16;
}
RIGHT(static_shared_forms) {
  int* out = allocate(96);
  declare_shared<<<3, 32>>>(out);
  EXPECT(holds(out, 96, [](int i) { return 8 * (31 - i % 32) + i / 32 + 128; }));
}

extern __shared__ int dynamic_outside[];

__global__ void declare_extern(int* out) {
  extern float __shared__ reals[];
  extern __shared__ int wholes[], same_wholes[];
  __shared__ int fixed[32];
  const int t = threadIdx.x, other = 31 - t;
  reals[t] = t;
  wholes[32 + t] = 2 * t;
  fixed[t] = 4 * t;
  __syncthreads();
  out[t] = reals[other] + same_wholes[32 + other] + dynamic_outside[32 + other] + fixed[other];
}
RIGHT(extern_shared_forms) {
  int* out = allocate(32);
  declare_extern<<<1, 32, 64 * sizeof(int)>>>(out);
  EXPECT(holds(out, 32, [](int i) { return 9 * (31 - i); }));
}

template <typename T>
struct DynamicShared {
  __device__ operator T*() const {
    extern __shared__ __align__(8) unsigned char raw[];
    return reinterpret_cast<T*>(raw);
  }
};
template <typename T, int Size>
__global__ void reverse_then_rotate(T* data) {
  __shared__ T fixed[Size];
  T* dynamic = DynamicShared<T>();
  const int t = threadIdx.x;
  fixed[t] = data[t];
  __syncthreads();
  dynamic[t] = fixed[Size - 1 - t];
  __syncthreads();
  data[t] = dynamic[(t + 1) % Size];
}
template <typename T, int Size>
bool reverses_then_rotates() {
  T* data = counting<T>(Size);
  reverse_then_rotate<T, Size><<<1, Size, Size * sizeof(T)>>>(data);
  return holds(data, Size, [](int i) { return Size - 1 - (i + 1) % Size; });
}
RIGHT(shared_in_templates) {
  EXPECT(reverses_then_rotates<char, 33>());
  EXPECT(reverses_then_rotates<double, 100>());
  EXPECT(reverses_then_rotates<int, 1024>());
}

__device__ int base = 100, steps[4] = {1, 2, 3}, starts_at_zero;
__constant__ float weights[] = {0.5F, 1.5F};
static __device__ __constant__ Boxed<int> bonus{7};
namespace tables {
__device__ const char letters[] = "abcd";
template <typename T>
__device__ T three = T(3);
}  // namespace tables

__global__ void use_variables(int* out) {
  const int t = threadIdx.x;
  out[t] = base + steps[t] + starts_at_zero + 2 * weights[t % 2] + bonus.value +
           (tables::letters[t] - 'a') + tables::three<int>;
}
RIGHT(variables_with_initialisers) {
  int* out = allocate(4);
  use_variables<<<1, 4>>>(out);
  EXPECT(download(out, 4) == std::vector<int>{112, 116, 116, 116});
}

__managed__ int managed_total = 5, managed_terms[3] = {1, 2};
__device__ __managed__ int managed_factor;

__global__ void add_terms() {
  atomicAdd(&managed_total, managed_factor * managed_terms[threadIdx.x]);
}
RIGHT(managed_variables) {
  EXPECT(managed_total == 5 && managed_factor == 0);
  managed_terms[2] = 3;
  managed_factor = 10;
  add_terms<<<1, 3>>>();
  OK(cudaDeviceSynchronize());
  EXPECT(managed_total == 65);
}

__global__ void count_launches(int* out) {
  static int launches = 10;
  *out = ++launches;
}
RIGHT(static_variable_in_a_kernel) {
  int* out = allocate(2);
  for (int i = 0; i < 2; ++i) count_launches<<<1, 1>>>(out + i);
  EXPECT(download(out, 2) == std::vector<int>{11, 12});
}

using Operation = int (*)(int);
__device__ __noinline__ int twice(int x) { return 2 * x; }
__device__ int factorial(int x) { return x < 2 ? 1 : x * factorial(x - 1); }
__device__ Operation operations[] = {twice, factorial};

template <typename Function>
__global__ void apply(int* data, Function function) {
  const auto at = [&]() -> int& { return data[threadIdx.x]; };
  at() = function(at());
}
struct AddOffset {
  int offset;
  __device__ __forceinline__ int operator()(int x) const { return x + offset; }
};
RIGHT(function_pointers_and_functors) {
  Operation on_device[2];
  OK(cudaMemcpyFromSymbol(on_device, operations, sizeof(on_device)));
  int* data = counting(3);
  apply<<<1, 3>>>(data, on_device[0]);
  apply<<<1, 3>>>(data, AddOffset{1});
  apply<<<1, 3>>>(data, on_device[1]);
  EXPECT(download(data, 3) == std::vector<int>{1, 6, 120});
}

struct Shape {
  __device__ virtual ~Shape() {}
  __device__ virtual int area() const { return 1; }
};
struct Square : Shape {
  int side;
  __device__ explicit Square(int length) : side(length) {}
  __device__ int area() const override { return side * side; }
};
__global__ void make_shapes(Shape** shapes) {
  const int t = threadIdx.x;
  shapes[t] = t % 2 ? new Square(t) : new Shape;
}
__global__ void measure_shapes(Shape** shapes, int* out) {
  const Square local(2);
  const Shape* shape = shapes[7 - threadIdx.x];
  out[7 - threadIdx.x] = shape->area() + local.area();
  delete shape;
}
RIGHT(virtual_functions) {
  auto** shapes = allocate<Shape*>(8);
  int* out = allocate(8);
  make_shapes<<<1, 8>>>(shapes);
  measure_shapes<<<1, 8>>>(shapes, out);
  EXPECT(holds(out, 8, [](int i) { return 4 + (i % 2 ? i * i : 1); }));
}

// Later threads and blocks may be given the addresses that earlier ones freed.
__global__ void use_the_heap(int* out) {
  __shared__ int* common;
  const int t = threadIdx.x;
  if (t == 0) common = static_cast<int*>(malloc(32 * sizeof(int)));
  __syncthreads();
  int* own = new int[3];
  memset(own, 0, 3 * sizeof(int));
  own[t % 3] = thread_number();
  memcpy(common + t, own + t % 3, sizeof(int));
  const int zero = own[(t + 1) % 3];
  delete[] own;
  __syncthreads();
  out[thread_number()] = common[31 - t] + zero;
  __syncthreads();
  if (t == 0) free(common);
}
RIGHT(malloc_and_new_in_kernels) {
  OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
  int* out = allocate(96);
  use_the_heap<<<3, 32>>>(out);
  EXPECT(holds(out, 96, [](int i) { return i ^ 31; }));
}

__host__ __device__ int which_side() {
#ifdef __CUDA_ARCH__
  return 100 + threadIdx.x;
#else
  return -1;
#endif
}
__global__ void ask_side(int* out) {
  out[threadIdx.x] = which_side();
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  out[threadIdx.x] += 100;
#endif
}
RIGHT(cuda_arch_tells_the_sides_apart) {
  int* out = allocate(4);
  ask_side<<<1, 4>>>(out);
  EXPECT(which_side() == -1);
  EXPECT(holds(out, 4, [](int i) { return 200 + i; }));
}

static_assert(sizeof(float3) == 12 && alignof(float4) == 16 && alignof(int2) == 8);
static_assert(sizeof(char3) == 3 && alignof(uchar4) == 4 && alignof(double2) == 16);

__global__ void use_vectors(const float* in, uchar4 bytes, int3* out) {
  const float4 four = reinterpret_cast<const float4*>(in)[threadIdx.x];
  const double2 halves = make_double2(four.x + four.y, four.z + four.w);
  const ulonglong2 wide = make_ulonglong2(bytes.x, bytes.w);
  const short2 narrow{1, 2};
  const uint3 me = threadIdx;
  out[me.x] = make_int3(halves.x + halves.y, wide.x + wide.y, narrow.y + dim3(me).x);
}
RIGHT(vector_types) {
  auto* out = allocate<int3>(2);
  use_vectors<<<1, 2>>>(counting<float>(8), make_uchar4(1, 2, 3, 4), out);
  const int3 got = value_at(out + 1);
  EXPECT(got.x == 22 && got.y == 5 && got.z == 3);
}

__global__ void say_hello(int* data) {
  assert(data[threadIdx.x] == thread_number());
  if (threadIdx.x == 1) printf("%s from thread %d, %.1f %lld\n", "hello", data[1], 0.5F, 1LL << 40);
  data[threadIdx.x] += 1;
}
RIGHT(printf_assert_and_profiler_calls) {
  int* data = counting(4);
  OK(cudaProfilerStart());
  say_hello<<<1, 4>>>(data);
  OK(cudaProfilerStop());
  EXPECT(holds(data, 4, [](int i) { return i + 1; }));
}

__global__ void move_vectors(int* values) {
  __shared__ __align__(16) int held[4];
  *(int4*)held = ((const int4*)values)[1];
  reinterpret_cast<int4*>(values)[0] = *reinterpret_cast<const int4*>(&held[0]);
  const int4* never_followed = (int4*)(values + 1);
  if (reinterpret_cast<size_t>(never_followed) % 16 == 0) values[0] = never_followed->x;
}
RIGHT(vectors_through_casts) {
  int* values = counting(8);
  move_vectors<<<1, 1>>>(values);
  EXPECT(holds(values, 8, [](int i) { return 4 + i % 4; }));
}
