// Right code for 16-bit floats, tensor cores, textures, launches from kernels, graph updates and
// several host threads.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include <atomic>
#include <cmath>
#include <cuda/barrier>
#include <thread>

#include "cases.cuh"

namespace wmma = nvcuda::wmma;

__global__ void halves(__half2* pairs, __nv_bfloat16* total, float* roots) {
  const int t = threadIdx.x;
  pairs[t] = __hfma2(__floats2half2_rn(t, -t), __float2half2_rn(2),
                     __hmax2(pairs[t], __float2half2_rn(1)));
  atomicAdd(total, __int2bfloat16_rn(t % 4));
  roots[t] = hsqrt(__int2half_rn(t * t)) + hexp(__half(0)) / __half(2) +
             (__half(t) < __half(5) ? __half(1) : __half(0));
}
RIGHT(halves_and_bfloats) {
  auto* pairs = zeros<__half2>(32);
  auto* total = zeros<__nv_bfloat16>(1);
  float* roots = allocate<float>(32);
  halves<<<1, 32>>>(pairs, total, roots);
  EXPECT(__high2float(download(pairs, 32)[7]) == -13 && float(value_at(total)) == 48);
  EXPECT(holds(roots, 32, [](int t) { return t + 0.5 + (t < 5); }));
}

// D = 2 * (A * B + C). Every matrix has a leading dimension of 48.
constexpr int leading = 48;
template <int m, int n, int k, typename Element, typename In, typename Out, typename LayoutA,
          typename LayoutB>
__global__ void multiply_fragments(const In* a, const In* b, Out* c, wmma::layout_t layout) {
  __shared__ __align__(32) In shared_b[leading * leading];
  for (int i = threadIdx.x; i < leading * leading; i += 32) shared_b[i] = b[i];
  __syncthreads();
  wmma::fragment<wmma::matrix_a, m, n, k, Element, LayoutA> of_a;
  wmma::fragment<wmma::matrix_b, m, n, k, Element, LayoutB> of_b;
  wmma::fragment<wmma::accumulator, m, n, k, Out> sum;
  wmma::load_matrix_sync(of_a, a, leading);
  wmma::load_matrix_sync(of_b, shared_b, leading);
  wmma::load_matrix_sync(sum, c, leading, layout);
  wmma::mma_sync(sum, of_a, of_b, sum);
  for (int i = 0; i < sum.num_elements; ++i) sum.x[i] = sum.x[i] + sum.x[i];
  wmma::store_matrix_sync(c, sum, leading, layout);
}

template <int m, int n, int k, typename Element, typename In, typename Out, typename LayoutA,
          typename LayoutB>
void expect_product(wmma::layout_t layout) {
  const auto value = [](int at, int step) { return at * step % 11 - 5; };
  const auto at = [](bool by_rows, int row, int column) {
    return by_rows ? row * leading + column : column * leading + row;
  };
  std::vector<In> a(leading * leading), b(a.size());
  std::vector<Out> c(a.size());
  for (int i = 0; i < leading * leading; ++i)
    a[i] = In(value(i, 3)), b[i] = In(value(i, 7)), c[i] = Out(value(i, 2));
  Out* result = upload(c);
  multiply_fragments<m, n, k, Element, In, Out, LayoutA, LayoutB>
      <<<1, 32>>>(upload(a), upload(b), result, layout);
  c = download(result, c.size());
  for (int row = 0; row < m; ++row) {
    for (int column = 0; column < n; ++column) {
      const int own = at(layout == wmma::mem_row_major, row, column);
      int sum = value(own, 2);
      for (int i = 0; i < k; ++i)
        sum += value(at(std::is_same_v<LayoutA, wmma::row_major>, row, i), 3) *
               value(at(std::is_same_v<LayoutB, wmma::row_major>, i, column), 7);
      EXPECT(static_cast<float>(c[own]) == 2.0F * sum);
    }
  }
}
RIGHT(wmma_of_each_type_shape_and_layout) {
  using wmma::col_major, wmma::row_major;
  expect_product<16, 16, 16, __half, __half, float, row_major, col_major>(wmma::mem_row_major);
  expect_product<32, 8, 16, __half, __half, __half, col_major, row_major>(wmma::mem_col_major);
  expect_product<8, 32, 16, __nv_bfloat16, __nv_bfloat16, float, col_major, col_major>(
      wmma::mem_col_major);
  expect_product<16, 16, 8, wmma::precision::tf32, float, float, col_major, row_major>(
      wmma::mem_row_major);
  expect_product<16, 16, 16, signed char, signed char, int, row_major, row_major>(
      wmma::mem_row_major);
  expect_product<8, 8, 4, double, double, double, row_major, row_major>(wmma::mem_col_major);
}

// Only 5 rows of A and 3 columns of B are set, and only their results are used.
__global__ void multiply_part_of_tile(float* out) {
  __shared__ __align__(32) __half a[256], b[256];
  __shared__ __align__(32) float c[256];
  for (int i = threadIdx.x; i < 5 * 16; i += 32) a[i] = 1;
  for (int i = threadIdx.x; i < 3 * 16; i += 32) b[i] = 2;
  __syncwarp();
  wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> of_a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::col_major> of_b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, 0);
  wmma::load_matrix_sync(of_a, a, 16);
  wmma::load_matrix_sync(of_b, b, 16);
  wmma::mma_sync(sum, of_a, of_b, sum);
  wmma::store_matrix_sync(c, sum, 16, wmma::mem_row_major);
  if (threadIdx.x < 15) out[threadIdx.x] = c[threadIdx.x / 3 * 16 + threadIdx.x % 3];
}
RIGHT(wmma_on_a_tile_whose_edge_is_unset) {
  float* out = allocate<float>(15);
  multiply_part_of_tile<<<1, 32>>>(out);
  EXPECT(holds(out, 15, [](int) { return 32; }));
}

// The input ends in the middle of a thread's 16 bytes.
__global__ void copy_with_zeros(const char* in, int bytes, int* out) {
  __shared__ __align__(16) unsigned char tile[32 * 16];
  const int first = 16 * threadIdx.x;
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(
                   static_cast<unsigned>(__cvta_generic_to_shared(tile + first))),
               "l"(in + first), "r"(min(max(bytes - first, 0), 16))
               : "memory");
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x + 8];
}
__global__ void copy_with_barrier(const int* in, int* out) {
  __shared__ int tile[64];
  __shared__ std::uint64_t word;
  auto& copied = reinterpret_cast<cuda::barrier<cuda::thread_scope_block>&>(word);
  if (threadIdx.x == 0) init(&copied, 64);
  __syncthreads();
  cuda::memcpy_async(tile + threadIdx.x, in + threadIdx.x, cuda::aligned_size_t<4>(4), copied);
  copied.arrive_and_wait();
  out[threadIdx.x] = tile[63 - threadIdx.x];
}
RIGHT(asynchronous_copies) {
  int* out = allocate(64);
  copy_with_zeros<<<1, 32>>>(counting<char>(32), 21, out);
  EXPECT(holds(out, 32, [](int i) { return i + 8 < 21 ? i + 8 : 0; }));
  copy_with_barrier<<<1, 64>>>(counting(64), out);
  EXPECT(holds(out, 64, [](int i) { return 63 - i; }));
}

// The texel (x, y, z) holds x + 10 * y + 100 * z.
cudaArray_t new_array(cudaExtent extent, unsigned flags = 0) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaMemcpy3DParms box{};
  OK(cudaMalloc3DArray(&box.dstArray, &format, extent, flags));
  box.extent = {extent.width, extent.height, extent.depth > 0 ? extent.depth : 1};
  std::vector<float> values;
  for (size_t i = 0; i < extent.width * extent.height * box.extent.depth; ++i) {
    const size_t row = i / extent.width, layer = row / extent.height;
    values.push_back(i % extent.width + 10 * (row % extent.height) + 100 * layer);
  }
  box.srcPtr = {values.data(), extent.width * sizeof(float), extent.width, extent.height};
  box.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&box));
  return box.dstArray;
}

cudaResourceDesc resource_of(cudaArray_t array) {
  cudaResourceDesc resource{cudaResourceTypeArray};
  resource.res.array.array = array;
  return resource;
}

cudaTextureObject_t new_texture(const cudaResourceDesc& resource, cudaTextureAddressMode mode,
                                bool interpolates, bool is_normalised,
                                cudaTextureReadMode reading = cudaReadModeElementType) {
  cudaTextureDesc settings{
      {mode, mode, mode}, interpolates ? cudaFilterModeLinear : cudaFilterModePoint, reading};
  settings.normalizedCoords = is_normalised;
  cudaTextureObject_t texture = 0;
  OK(cudaCreateTextureObject(&texture, &resource, &settings, nullptr));
  return texture;
}

template <typename Fetch>
__global__ void fetch_once(float* out, Fetch fetch) {
  *out = fetch();
}
template <typename Fetch>
float fetched(Fetch fetch) {
  float* out = allocate<float>(1);
  fetch_once<<<1, 1>>>(out, fetch);
  return value_at(out);
}
float fetched_at(cudaTextureObject_t texture, float x, float y) {
  return fetched([=] __device__() { return tex2D<float>(texture, x, y); });
}

RIGHT(textures_with_each_edge_and_filter) {
  const cudaResourceDesc square = resource_of(new_array({4, 4, 0}));
  const auto clamped = new_texture(square, cudaAddressModeClamp, false, false);
  EXPECT(fetched_at(clamped, 2.9F, 1) == 12 && fetched_at(clamped, -3, 9) == 30);
  EXPECT(fetched_at(new_texture(square, cudaAddressModeBorder, false, false), 4, 1) == 0);
  EXPECT(fetched_at(new_texture(square, cudaAddressModeWrap, false, true), 1.3F, -0.1F) == 31);
  EXPECT(fetched_at(new_texture(square, cudaAddressModeWrap, false, false), 5, 0) == 3);
  EXPECT(fetched_at(new_texture(square, cudaAddressModeMirror, false, true), 1.3F, -0.3F) == 12);
  const auto smooth = new_texture(square, cudaAddressModeClamp, true, false);
  EXPECT(fetched_at(smooth, 1.5F, 2.5F) == 21 && fetched_at(smooth, 1.75F, 2) == 16.25F);
  EXPECT(fetched_at(smooth, 0.6F, 0.5F) == 26.0F / 256);
  EXPECT(fetched_at(new_texture(square, cudaAddressModeWrap, true, true), 0, 0.125F) == 1.5F);
  EXPECT(fetched_at(new_texture(square, cudaAddressModeBorder, true, false), 4, 0.5F) == 1.5F);
  OK(cudaDestroyTextureObject(clamped));
  OK(cudaFreeArray(square.res.array.array));
}

RIGHT(textures_of_each_geometry) {
  const auto on = [](cudaArray_t array, bool interpolates = false) {
    return new_texture(resource_of(array), cudaAddressModeClamp, interpolates, false);
  };
  const auto box = on(new_array({4, 4, 4}), true),
             layers = on(new_array({4, 4, 3}, cudaArrayLayered));
  const auto cube = on(new_array({4, 4, 6}, cudaArrayCubemap)),
             square = on(new_array({4, 4, 0}, cudaArrayTextureGather));
  EXPECT(fetched([=] __device__() { return tex3D<float>(box, 1, 1.5F, 3); }) == 260.5F);
  EXPECT(fetched([=] __device__() { return tex2DLayered<float>(layers, 1, 3, 2); }) == 231);
  EXPECT(fetched([=] __device__() { return texCubemap<float>(cube, 1, 0.3F, -0.8F); }) == 13);
  EXPECT(fetched([=] __device__() { return texCubemap<float>(cube, 0.3F, -1, 0.8F); }) == 302);
  EXPECT(fetched([=] __device__() {
           const float4 four = tex2Dgather<float4>(square, 2, 1, 0);
           return four.x + 100 * four.y + 10000 * four.z + 0.25F * four.w;
         }) == 21211.25F);
}

RIGHT(textures_on_plain_memory) {
  cudaResourceDesc buffer{cudaResourceTypeLinear};
  buffer.res.linear = {counting(64), cudaCreateChannelDesc<int4>(), 64 * sizeof(int)};
  const auto quads = new_texture(buffer, cudaAddressModeClamp, false, false);
  EXPECT(fetched([=] __device__() -> float {
           return tex1Dfetch<int4>(quads, 3).z + tex1Dfetch<int4>(quads, 16).x +
                  tex1Dfetch<int4>(quads, -1).y;
         }) == 14);
  cudaResourceDesc rows{cudaResourceTypePitch2D};
  rows.res.pitch2D = {counting<unsigned char>(256), cudaCreateChannelDesc<uchar2>(), 8, 4, 64};
  const auto pixels =
      new_texture(rows, cudaAddressModeClamp, false, false, cudaReadModeNormalizedFloat);
  EXPECT(std::fabs(fetched([=] __device__() { return tex2D<float2>(pixels, 9, 2).y; }) -
                   143.0F / 255) < 1e-6F);
}

__global__ void double_texels(cudaSurfaceObject_t surface) {
  const int x = threadIdx.x * sizeof(float), y = threadIdx.y;
  surf2Dwrite(2 * surf2Dread<float>(surface, x, y, cudaBoundaryModeZero), surface, x, y,
              cudaBoundaryModeZero);
}
RIGHT(surfaces) {
  const cudaResourceDesc resource = resource_of(new_array({4, 4, 0}, cudaArraySurfaceLoadStore));
  cudaSurfaceObject_t surface = 0;
  OK(cudaCreateSurfaceObject(&surface, &resource));
  double_texels<<<1, dim3(6, 6)>>>(surface);
  float row[2];
  OK(cudaMemcpy2DFromArray(row, sizeof row, resource.res.array.array, 8, 3, sizeof row, 1,
                           cudaMemcpyDeviceToHost));
  EXPECT(row[0] == 64 && row[1] == 66);
  EXPECT(fetched([=] __device__() {
           return surf2Dread<float>(surface, 40, 1, cudaBoundaryModeClamp);
         }) == 26);
}

#ifdef __clang_analyzer__  // clang-tidy does not read the header of the runtime for kernels.
#define cudaStreamTailLaunch cudaStreamLegacy
__device__ cudaError_t cudaStreamCreateWithFlags(cudaStream_t*, unsigned);
__device__ cudaError_t cudaStreamDestroy(cudaStream_t);
__device__ cudaError_t cudaGetLastError();
#endif

__global__ void add_to_each(int* values, int amount) { values[thread_number()] += amount; }
__global__ void double_each(int* values) { values[thread_number()] *= 2; }
__global__ void descend(int* values, int depth) {
  values[threadIdx.x] += 1;
  __syncthreads();
  if (threadIdx.x > 0) return;
  if (depth == 3) double_each<<<2, 32, 0, cudaStreamTailLaunch>>>(values);
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  if (depth > 0) descend<<<1, 64, 0, stream>>>(values, depth - 1);
  if (depth == 0)
    add_to_each<<<4, 16, 0, stream>>>(values, cudaGetLastError() == cudaSuccess ? 10 : 0);
  cudaStreamDestroy(stream);
}
RIGHT(kernels_launch_kernels) {
  int* values = counting(64);
  descend<<<1, 64, 0, new_stream()>>>(values, 3);
  EXPECT(holds(values, 64, [](int i) { return 2 * (i + 14); }));
}

cudaGraph_t graph_that_adds(int* values, const std::vector<int>& amounts) {
  cudaStream_t stream = new_stream();
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (const int amount : amounts) add_to_each<<<1, 8, 0, stream>>>(values, amount);
  cudaGraph_t graph = nullptr;
  OK(cudaStreamEndCapture(stream, &graph));
  return graph;
}
RIGHT(graphs_are_updated) {
  int* values = zeros(8);
  cudaGraph_t graph = graph_that_adds(values, {1});
  cudaGraphExec_t executable = nullptr;
  OK(cudaGraphInstantiate(&executable, graph, 0));
  OK(cudaGraphLaunch(executable, nullptr));
  cudaGraphExecUpdateResultInfo info;
  OK(cudaGraphExecUpdate(executable, graph_that_adds(values, {10}), &info));
  OK(cudaGraphLaunch(executable, nullptr));
  EXPECT(cudaGraphExecUpdate(executable, graph_that_adds(values, {5, 5}), &info) ==
         cudaErrorGraphExecUpdateFailure);
  EXPECT(info.result == cudaGraphExecUpdateErrorTopologyChanged &&
         cudaGetLastError() != cudaSuccess);

  cudaGraphNode_t node = nullptr;
  size_t count = 1;
  cudaGraphNodeType type{};
  cudaKernelNodeParams kernel{};
  OK(cudaGraphGetNodes(graph, &node, &count));
  OK(cudaGraphNodeGetType(node, &type));
  OK(cudaGraphKernelNodeGetParams(node, &kernel));
  EXPECT(type == cudaGraphNodeTypeKernel && *static_cast<int*>(kernel.kernelParams[1]) == 1);
  int amount = 100;
  void* arguments[] = {kernel.kernelParams[0], &amount};
  kernel.kernelParams = arguments;
  OK(cudaGraphExecKernelNodeSetParams(executable, node, &kernel));
  OK(cudaGraphLaunch(executable, nullptr));
  EXPECT(holds(values, 8, [](int) { return 111; }));
}

RIGHT(a_launch_with_a_configuration) {
  int* values = zeros(8);
  const cudaLaunchConfig_t configuration{2, 4};
  OK(cudaLaunchKernelEx(&configuration, add_to_each, values, 3));
  EXPECT(holds(values, 8, [](int) { return 3; }));
}

RIGHT(host_threads_have_their_own_streams_and_errors) {
  const auto work = [](int number) {
    int* values = managed_zeros(64);
    for (int round = 0; round < 50; ++round) {
      add_to_each<<<2, 32, 0, cudaStreamPerThread>>>(values, number);
      if (number == 1) EXPECT(cudaSetDevice(99) != cudaSuccess);
      OK(cudaStreamSynchronize(cudaStreamPerThread));
      EXPECT((cudaGetLastError() == cudaSuccess) == (number != 1));
      values[round] += 1;
    }
    EXPECT(values[0] == 50 * number + 1);
  };
  std::thread first(work, 1), second(work, 2);
  work(3);
  first.join();
  second.join();
}

RIGHT(the_host_waits_for_a_callback_outside_cuda) {
  static std::atomic<bool> is_done{false};
  int* values = managed_zeros(8);
  add_to_each<<<1, 8>>>(values, 4);
  OK(cudaLaunchHostFunc(
      nullptr, [](void*) { is_done = true; }, nullptr));
  while (!is_done) std::this_thread::yield();
  EXPECT(values[7] == 4);
}
