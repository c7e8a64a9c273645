// Faults with tensor cores, textures, launches from kernels, and calls of the libraries.
#include <cublas_v2.h>
#include <curand.h>
#include <cusparse.h>
#include <mma.h>

#include <thread>

#include "cases.cuh"

namespace wmma = nvcuda::wmma;

__global__ void square_tile(const __half* a, float* c, int leading) {
  wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> of_a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::row_major> of_b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, 0);
  wmma::load_matrix_sync(of_a, a, leading);  // FAULT half_a_warp, odd_rows, past_tile, unset_tile
  wmma::load_matrix_sync(of_b, a, 16);
  wmma::mma_sync(sum, of_a, of_b, sum);
  wmma::store_matrix_sync(c, sum, 16, wmma::mem_row_major);  // FAULT two_warps_one_tile
}
WRONG(half_a_warp, "by a part of a warp") {
  square_tile<<<1, 16>>>(zeros<__half>(256), allocate<float>(256), 16);
}
WRONG(odd_rows, "misaligned matrix") {
  square_tile<<<1, 32>>>(zeros<__half>(512), allocate<float>(256), 17);
}
WRONG(past_tile, "out of bounds") {
  square_tile<<<1, 32>>>(zeros<__half>(256), allocate<float>(256), 24);
}
WRONG(unset_tile, "unset") {
  square_tile<<<1, 32>>>(allocate<__half>(256), allocate<float>(256), 16);
}
__global__ void clear_tile(float* c) { c[threadIdx.x] = 1; }
WRONG(two_warps_one_tile, "race") {
  float* c = allocate<float>(256);
  const __half* a = zeros<__half>(256);
  clear_tile<<<1, 32, 0, new_stream()>>>(c);
  square_tile<<<1, 32, 0, new_stream()>>>(a, c, 16);
}

__global__ void fetch(cudaTextureObject_t texture, float* out) {
  out[threadIdx.x] =
      2 * tex1Dfetch<float>(texture, threadIdx.x);  // FAULT no_texture, unset_texels, freed_texels
}
cudaTextureObject_t texture_of(float* values) {
  cudaResourceDesc buffer{cudaResourceTypeLinear};
  buffer.res.linear = {values, cudaCreateChannelDesc<float>(), 32};
  const cudaTextureDesc settings{};
  cudaTextureObject_t texture = 0;
  OK(cudaCreateTextureObject(&texture, &buffer, &settings, nullptr));
  return texture;
}
WRONG(no_texture, "no texture or surface") { fetch<<<1, 8>>>(0, allocate<float>(8)); }
WRONG(unset_texels, "unset") {
  fetch<<<1, 8>>>(texture_of(allocate<float>(8)), allocate<float>(8));
}
WRONG(freed_texels, "after free") {
  float* values = zeros<float>(8);
  const cudaTextureObject_t texture = texture_of(values);
  OK(cudaFree(values));
  fetch<<<1, 8>>>(texture, allocate<float>(8));
}

__global__ void paint(cudaSurfaceObject_t surface) {
  surf2Dwrite(1.0F, surface, 4 * threadIdx.x, 0);  // FAULT past_surface
}
WRONG(past_surface, "out of bounds of a surface") {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource{cudaResourceTypeArray};
  OK(cudaMallocArray(&resource.res.array.array, &format, 4, 4, cudaArraySurfaceLoadStore));
  cudaSurfaceObject_t surface = 0;
  OK(cudaCreateSurfaceObject(&surface, &resource));
  paint<<<1, 5>>>(surface);
}

__global__ void child(int* values) { values[0] = threadIdx.x; }  // FAULT race_in_child
__global__ void parent(int* values, int threads) {
  child<<<1, threads>>>(values);  // FAULT huge_child
}
WRONG(race_in_child, "in kernel child") { parent<<<1, 1>>>(zeros(1), 2); }
WRONG(huge_child, "kernel child cannot be launched") { parent<<<1, 1>>>(zeros(1), 2000); }

WRONG(thread_forgets_to_wait, "the host") {
  std::thread([] {
    int* values = managed_zeros(1);
    child<<<1, 1>>>(values);
    std::printf("%d", values[0]);  // FAULT thread_forgets_to_wait
  }).join();
}

cublasHandle_t new_handle() {
  cublasHandle_t handle = nullptr;
  cublasCreate(&handle);
  return handle;
}

const float one = 1, zero = 0;

// A has 4 rows and 2 columns.
void multiply(const float* a, int lda, const float* beta = &zero,
              cublasHandle_t handle = new_handle()) {
  const float* b = zeros<float>(4);
  float* c = allocate<float>(8);
  constexpr cublasOperation_t n = CUBLAS_OP_N;
  // clang-format off
  cublasSgemm(handle, n, n, 4, 2, 2, &one, a, lda, b, 2, beta, c, 4);  // FAULT small_lda, large_lda, host_matrix, unset_sum, device_beta, no_handle, short_matrix
  // clang-format on
}
WRONG(small_lda, "lda = 2, which is less than its rows") { multiply(zeros<float>(8), 2); }
WRONG(large_lda, "wrong leading dimension, in cublasSgemm") { multiply(zeros<float>(8), 5); }
WRONG(short_matrix, "out of bounds, in cublasSgemm") { multiply(zeros<float>(7), 4); }
WRONG(host_matrix, "gives host memory for A") {
  static float host[8];
  multiply(host, 4);
}
WRONG(unset_sum, "unset") { multiply(zeros<float>(8), 4, &one); }
WRONG(device_beta, "gives device memory for beta") {
  multiply(zeros<float>(8), 4, zeros<float>(1));
}
WRONG(no_handle, "never created") { multiply(zeros<float>(8), 4, &zero, nullptr); }

WRONG(routine_on_another_stream, "this call of cublasSscal") {
  float* values = zeros<float>(32);
  const float two = 2;
  cublasHandle_t handle = new_handle();
  clear_tile<<<1, 32, 0, new_stream(cudaStreamNonBlocking)>>>(values);
  cublasSscal(handle, 32, &two, values, 1);  // FAULT routine_on_another_stream
}

WRONG(column_past_matrix, "finds 2 in csrColInd[1], where 0 to 1 is allowed") {
  cusparseHandle_t handle = nullptr;
  cusparseSpMatDescr_t a = nullptr;
  cusparseDnVecDescr_t x = nullptr, y = nullptr;
  cusparseCreate(&handle);
  cusparseCreateCsr(&a, 1, 2, 2, upload<int>({0, 2}), upload<int>({1, 2}), zeros<float>(2),
                    CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
  cusparseCreateDnVec(&x, 2, zeros<float>(2), CUDA_R_32F);
  cusparseCreateDnVec(&y, 1, zeros<float>(1), CUDA_R_32F);
  // clang-format off
  cusparseSpMV(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a, x, &zero, y, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, nullptr);  // FAULT column_past_matrix
  // clang-format on
}

WRONG(too_many_numbers, "out of bounds, in curandGenerateUniform") {
  curandGenerator_t generator = nullptr;
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
  float* numbers = allocate<float>(8);
  curandGenerateUniform(generator, numbers, 8 * sizeof(float));  // FAULT too_many_numbers
}
