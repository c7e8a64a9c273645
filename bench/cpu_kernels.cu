// What the CPU back end's benchmark runs: cpu_kernels CASE SIZE [timed]. It exits with 1 if a
// result is wrong. With `timed`, it records an event first, so that its kernels get estimates. It
// prints the milliseconds for which it has waited for its kernels.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

constexpr int tile = 16;
constexpr int block_size = 256;

__global__ void multiply(const float* a, const float* b, float* c, int n) {
  __shared__ float of_a[tile][tile], of_b[tile][tile];
  const unsigned x = threadIdx.x, y = threadIdx.y;
  const unsigned column = blockIdx.x * tile + x, row = blockIdx.y * tile + y;
  float sum = 0;
  for (int start = 0; start < n; start += tile) {
    of_a[y][x] = a[row * n + start + x];
    of_b[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < tile; ++k) sum += of_a[y][k] * of_b[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

__global__ void add_up(const float* values, float* total) {
  __shared__ float sums[block_size];
  const unsigned t = threadIdx.x;
  sums[t] = values[blockIdx.x * block_size + t];
  __syncthreads();
  for (unsigned half = block_size / 2; half > 0; half /= 2) {
    if (t < half) sums[t] += sums[t + half];
    __syncthreads();
  }
  if (t == 0) atomicAdd(total, sums[0]);
}

__global__ void add_arrays(const float* a, const float* b, float* c, int n) {
  const int i = static_cast<int>(blockIdx.x * block_size + threadIdx.x);
  if (i < n) c[i] = a[i] + b[i];
}

// Each inner cell becomes the mean of its four neighbours, and is heated by `heat`.
__global__ void diffuse(const float* before, float* after, int n, float heat) {
  const int column = static_cast<int>(blockIdx.x * tile + threadIdx.x);
  const int row = static_cast<int>(blockIdx.y * tile + threadIdx.y);
  if (column == 0 || row == 0 || column == n - 1 || row == n - 1) return;
  const int i = row * n + column;
  after[i] = 0.25F * (before[i - 1] + before[i + 1] + before[i - n] + before[i + n]) + heat;
}

__global__ void meet(float* result, int rounds) {
  for (int i = 0; i < rounds; ++i) __syncthreads();
  if (threadIdx.x == 0) *result = rounds;
}

__global__ void add_one(float* value) { *value += 1; }

float* filled(int count, float value) {
  const std::vector<float> values(count, value);
  float* array = nullptr;
  cudaMalloc(&array, count * sizeof(float));
  cudaMemcpy(array, values.data(), count * sizeof(float), cudaMemcpyHostToDevice);
  return array;
}

std::vector<cudaStream_t> new_streams(int count) {
  std::vector<cudaStream_t> streams(count);
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  return streams;
}

// Each case leaves `size` in `result`.

void product(int size, float* result) {
  const int cells = size * size;
  float* c = filled(cells, 0);
  multiply<<<dim3(size / tile, size / tile), dim3(tile, tile)>>>(filled(cells, 1), filled(cells, 1),
                                                                 c, size);
  cudaMemcpy(result, c + cells - 1, sizeof(float), cudaMemcpyDeviceToDevice);
}

void sum(int size, float* result) {
  add_up<<<size / block_size, block_size>>>(filled(size, 1), result);
}

void add(int size, float* result) {
  float* c = filled(size, 0);
  add_arrays<<<size / block_size, block_size>>>(filled(size, 1), filled(size, size - 1), c, size);
  cudaMemcpy(result, c + size - 1, sizeof(float), cudaMemcpyDeviceToDevice);
}

// The edge does not cool the middle cell within these rounds.
void heat(int size, float* result) {
  constexpr int rounds = 20;
  float* plates[] = {filled(size * size, size - rounds), filled(size * size, size - rounds)};
  for (int i = 0; i < rounds; ++i)
    diffuse<<<dim3(size / tile, size / tile), dim3(tile, tile)>>>(plates[i % 2], plates[1 - i % 2],
                                                                  size, 1);
  const int middle = size / 2 * size + size / 2;
  cudaMemcpy(result, plates[0] + middle, sizeof(float), cudaMemcpyDeviceToDevice);
}

void barriers(int size, float* result) { meet<<<1, block_size>>>(result, size); }

void launches(int size, float* result) {
  for (int i = 0; i < size; ++i) add_one<<<1, 1>>>(result);
}

// Each stream's kernel follows one on the default stream.
void streams(int size, float* result) {
  float* own = filled(size, 0);
  for (cudaStream_t stream : new_streams(size)) {
    add_one<<<1, 1>>>(result);
    add_one<<<1, 1, 0, stream>>>(own++);
  }
}

void allocations(int size, float* result) {
  std::vector<float*> all(size);
  for (float*& one : all) {
    add_one<<<1, 1>>>(one = filled(1, 0));
    add_one<<<1, 1>>>(result);
  }
  for (float* one : all) cudaFree(one);
}

// A graph that forks and joins `size` times.
void forks(int size, float* result) {
  float* other = filled(1, 0);
  const std::vector<cudaStream_t> pair = new_streams(2);
  cudaEvent_t event = nullptr;
  cudaEventCreate(&event);
  const auto follow = [&](cudaStream_t later, cudaStream_t earlier) {
    cudaEventRecord(event, earlier);
    cudaStreamWaitEvent(later, event);
  };
  cudaStreamBeginCapture(pair[0], cudaStreamCaptureModeGlobal);
  for (int i = 0; i < size; ++i) {
    follow(pair[1], pair[0]);
    add_one<<<1, 1, 0, pair[i % 2]>>>(result);
    add_one<<<1, 1, 0, pair[1 - i % 2]>>>(other);
    follow(pair[0], pair[1]);
  }
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  cudaStreamEndCapture(pair[0], &graph);
  cudaGraphInstantiate(&ready, graph, 0);
  cudaGraphLaunch(ready, pair[0]);
}

int main(int argc, char** argv) {
  const struct {
    const char* name;
    void (*run)(int, float*);
  } cases[] = {{"add", add},           {"heat", heat},
               {"product", product},   {"sum", sum},
               {"barriers", barriers}, {"launches", launches},
               {"streams", streams},   {"allocations", allocations},
               {"forks", forks}};
  if (argc < 3) return 2;
  if (cudaEvent_t start = nullptr; argc > 3 && cudaEventCreate(&start) == cudaSuccess)
    cudaEventRecord(start);
  const int size = std::atoi(argv[2]);
  float* result = filled(1, 0);
  for (const auto& one : cases) {
    if (std::strcmp(one.name, argv[1]) == 0) one.run(size, result);
  }
  float found = -1;
  const auto started = std::chrono::steady_clock::now();
  cudaMemcpy(&found, result, sizeof found, cudaMemcpyDeviceToHost);
  const std::chrono::duration<double, std::milli> waited =
      std::chrono::steady_clock::now() - started;
  std::printf("%f\n", waited.count());
  return found == static_cast<float>(size) ? 0 : 1;
}
