// Times routines of cuBLAS, cuSPARSE and cuRAND, and kernels for tensor cores, halves and textures.
// It prints a row of CSV for each. On the CPU back end the times are the estimates.
//
// usage: mylab run bench/estimates/routines.cu -l cublas -l cusparse -l curand --no-check
#include <cublas_v2.h>
#include <curand.h>
#include <cusparse.h>
#include <mma.h>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <string>
#include <vector>

namespace wmma = nvcuda::wmma;

constexpr size_t buffer_bytes = 256 << 20;

void* new_buffer() {
  void* buffer = nullptr;
  cudaMalloc(&buffer, buffer_bytes);
  cudaMemset(buffer, 0, buffer_bytes);
  return buffer;
}

// The median, with cold caches. The memset before it also hides the time of the call itself.
void report(const std::string& name, const std::function<void()>& work) {
#ifdef MYTOY_EMULATOR
  constexpr int rounds = 1;
#else
  constexpr int rounds = 7;
#endif
  static void* const other = new_buffer();
  cudaEvent_t start = nullptr, stop = nullptr;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  std::vector<float> all_ms(rounds);
  for (float& ms : all_ms) {
    cudaMemsetAsync(other, 0, buffer_bytes);
    cudaEventRecord(start);
    work();
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&ms, start, stop);
  }
  std::sort(all_ms.begin(), all_ms.end());
  std::printf("%s,alone,%.2f\n", name.c_str(),
              cudaGetLastError() == cudaSuccess ? 1e3 * all_ms[rounds / 2] : 0);
}

std::string named(const char* routine, int size) { return routine + ('_' + std::to_string(size)); }

void time_blas(float* a, float* b, float* c) {
  cublasHandle_t handle = nullptr;
  cublasCreate(&handle);
  const float one = 1, zero = 0;
  const double wide_one = 1, wide_zero = 0;
  for (const int n : {1 << 12, 1 << 20, 1 << 25}) {
    float result = 0;
    report(named("saxpy", n), [&] { cublasSaxpy(handle, n, &one, a, 1, c, 1); });
    report(named("sdot", n), [&] { cublasSdot(handle, n, a, 1, b, 1, &result); });
  }
  for (const int n : {256, 2048, 8192}) {
    report(named("sgemv", n),
           [&] { cublasSgemv(handle, CUBLAS_OP_N, n, n, &one, a, n, b, 1, &zero, c, 1); });
    report(named("sgeam", n), [&] {
      cublasSgeam(handle, CUBLAS_OP_T, CUBLAS_OP_N, n, n, &one, a, n, &zero, b, n, c, n);
    });
  }
  const int shapes[][3] = {{64, 64, 64},       {256, 256, 256},    {512, 512, 512},
                           {1024, 1024, 1024}, {2048, 2048, 2048}, {4096, 4096, 4096},
                           {8192, 768, 768},   {128, 128, 8192},   {4096, 4096, 32}};
  for (const auto& shape : shapes) {
    const int m = shape[0], n = shape[1], k = shape[2];
    const auto gemm = [&](const char* name, cudaDataType type, cublasComputeType_t compute) {
      const bool is_wide = type == CUDA_R_64F;
      report(named(named(named(name, m).c_str(), n).c_str(), k), [&] {
        cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, m, n, k,
                     is_wide ? static_cast<const void*>(&wide_one) : &one, a, type, m, b, type, k,
                     is_wide ? static_cast<const void*>(&wide_zero) : &zero, c, type, m, compute,
                     CUBLAS_GEMM_DEFAULT);
      });
    };
    gemm("gemm_f32", CUDA_R_32F, CUBLAS_COMPUTE_32F);
    gemm("gemm_f64", CUDA_R_64F, CUBLAS_COMPUTE_64F);
    gemm("gemm_tf32", CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32);
    gemm("gemm_f16", CUDA_R_16F, CUBLAS_COMPUTE_32F);
  }
}

// Each row has 8 entries, at the start of the vector.
void time_sparse(float* a, float* b, float* c) {
  cusparseHandle_t handle = nullptr;
  cusparseCreate(&handle);
  void *offsets = new_buffer(), *columns = new_buffer();
  for (const int n : {1 << 10, 1 << 17, 1 << 21}) {
    std::vector<int> host(8L * n);
    for (size_t i = 0; i < host.size(); ++i) host[i] = static_cast<int>((i / 8 + i % 8) % n);
    cudaMemcpy(columns, host.data(), host.size() * sizeof(int), cudaMemcpyHostToDevice);
    for (int i = 0; i <= n; ++i) host[i] = 8 * i;
    cudaMemcpy(offsets, host.data(), (n + 1) * sizeof(int), cudaMemcpyHostToDevice);
    cusparseSpMatDescr_t matrix = nullptr;
    cusparseDnVecDescr_t x = nullptr, y = nullptr;
    cusparseCreateCsr(&matrix, n, n, 8L * n, offsets, columns, a, CUSPARSE_INDEX_32I,
                      CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
    cusparseCreateDnVec(&x, n, b, CUDA_R_32F);
    cusparseCreateDnVec(&y, n, c, CUDA_R_32F);
    const float one = 1, zero = 0;
    report(named("spmv", n), [&] {
      cusparseSpMV(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, x, &zero, y, CUDA_R_32F,
                   CUSPARSE_SPMV_ALG_DEFAULT, c + n);
    });
  }
}

void time_random(curandGenerator_t generator, float* c) {
  for (const int n : {1 << 12, 1 << 20, 1 << 25}) {
    report(named("uniform", n), [&] { curandGenerateUniform(generator, c, n); });
    report(named("normal", n), [&] { curandGenerateNormal(generator, c, n, 0, 1); });
    report(named("normal_f64", n),
           [&] { curandGenerateNormalDouble(generator, reinterpret_cast<double*>(c), n, 0, 1); });
  }
}

using OfA = wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major>;
using OfB = wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::col_major>;
using Sum = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

// Each warp makes one tile of the product. With a step of 0, it multiplies the same tiles again.
__global__ void tile_of_product(const __half* a, const __half* b, float* c, int n, int step) {
  const int row = 16 * (blockIdx.x * blockDim.y + threadIdx.y) % n, column = 16 * blockIdx.y;
  OfA of_a;
  OfB of_b;
  Sum sum;
  wmma::fill_fragment(sum, 0);
  for (int k = 0; k < n; k += 16) {
    if (k == 0 || step > 0) {
      wmma::load_matrix_sync(of_a, a + row * n + k, n);
      wmma::load_matrix_sync(of_b, b + column * n + k, n);
    }
    wmma::mma_sync(sum, of_a, of_b, sum);
  }
  wmma::store_matrix_sync(c + row * n + column, sum, n, wmma::mem_row_major);
}

__global__ void multiply_halves(__half2* values, int rounds) {
  __half2& own = values[blockIdx.x * blockDim.x + threadIdx.x];
  __half2 value = own;
  for (int i = 0; i < rounds; ++i) value = __hfma2(value, value, value);
  own = value;
}

__global__ void blur(cudaTextureObject_t texture, float* out, int width) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int i = 0; i < 9; ++i) sum += tex2D<float>(texture, x + i % 3 - 0.7F, y + i / 3 - 0.7F);
  out[y * width + x] = sum;
}

void time_kernels(float* a, float* b, float* c) {
  const auto *half_a = reinterpret_cast<__half*>(a), *half_b = reinterpret_cast<__half*>(b);
  report("wmma_chain", [&] { tile_of_product<<<1, 32>>>(half_a, half_b, c, 8192, 0); });
  report("wmma_rate",
         [&] { tile_of_product<<<dim3(16, 64), dim3(32, 4)>>>(half_a, half_b, c, 1024, 0); });
  for (const int n : {256, 1024})
    report(named("wmma_product", n), [&] {
      tile_of_product<<<dim3(n / 64, n / 16), dim3(32, 4)>>>(half_a, half_b, c, n, 1);
    });
  report("half2_chain", [&] { multiply_halves<<<1, 32>>>(reinterpret_cast<__half2*>(c), 8192); });
  report("half2_rate",
         [&] { multiply_halves<<<1056, 256>>>(reinterpret_cast<__half2*>(c), 1024); });
  for (const cudaTextureFilterMode filter : {cudaFilterModePoint, cudaFilterModeLinear}) {
    cudaResourceDesc rows{cudaResourceTypePitch2D};
    rows.res.pitch2D = {a, cudaCreateChannelDesc<float>(), 2048, 2048, 2048 * sizeof(float)};
    const cudaTextureDesc settings{{}, filter};
    cudaTextureObject_t texture = 0;
    cudaCreateTextureObject(&texture, &rows, &settings, nullptr);
    report(filter == cudaFilterModePoint ? "texture_point" : "texture_linear",
           [&] { blur<<<dim3(128, 128), dim3(16, 16)>>>(texture, c, 2048); });
  }
}

int main() {
  auto *a = static_cast<float*>(new_buffer()), *b = static_cast<float*>(new_buffer()),
       *c = static_cast<float*>(new_buffer());
  // A GPU multiplies zeros faster than other numbers.
  curandGenerator_t generator = nullptr;
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
  for (float* values : {a, b})
    curandGenerateUniform(generator, values, buffer_bytes / sizeof(float));
  time_kernels(a, b, c);
  time_blas(a, b, c);
  time_sparse(a, b, c);
  time_random(generator, c);
}
