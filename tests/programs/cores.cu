// CI runs this under Helgrind, to find state that the cores of the CPU back end share by mistake.
// Each block writes a page of its own, because Helgrind cannot tell how two cores share a page.
constexpr int blocks = 24, threads = 1024, n = blocks * threads;

__device__ __noinline__ float half_of(float value) { return value / 2; }

__global__ void mix(const int* in, float* out) {
  __shared__ int tile[threads];
  const unsigned i = blockIdx.x * threads + threadIdx.x;
  int own[4];
  for (unsigned k = 0; k < 4; ++k) own[k] = in[i * (k + 1) % n];
  tile[threadIdx.x] = own[in[i] % 4];
  __syncthreads();
  out[i] = half_of(static_cast<float>(tile[threadIdx.x * (i / 32) % threads]));
}

int main() {
  int* in = nullptr;
  float* out = nullptr;
  cudaMalloc(&in, n * sizeof(int));
  cudaMalloc(&out, n * sizeof(float));
  cudaMemset(in, 0, n * sizeof(int));
  mix<<<blocks, threads>>>(in, out);
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
