// Right calls of cuBLAS, cuSPARSE and cuRAND. On a GPU they go to NVIDIA's own libraries.
#include <cublas_v2.h>
#include <curand.h>
#include <curand_kernel.h>
#include <cusparse.h>

#include <array>
#include <cmath>

#include "cases.cuh"

#define DONE(...) EXPECT((__VA_ARGS__) == 0)

cublasHandle_t new_handle() {
  cublasHandle_t handle = nullptr;
  DONE(cublasCreate(&handle));
  return handle;
}

template <typename T>
bool equals(const T* device, const std::vector<double>& expected) {
  return holds(device, expected.size(), [&](int i) { return expected[i]; });
}

RIGHT(vectors_are_changed) {
  cublasHandle_t handle = new_handle();
  float *x = counting<float>(6), *y = upload<float>({1, 1, 1});
  const float two = 2, zero = 0, one = 1;
  DONE(cublasSaxpy(handle, 3, &two, x, 2, y, -1));
  EXPECT(equals(y, {9, 5, 1}));
  DONE(cublasSscal(handle, 2, &two, y, 2));
  DONE(cublasSswap(handle, 3, x, 1, y, 1));
  DONE(cublasSrot(handle, 1, x, 1, y + 1, 1, &zero, &one));
  EXPECT(equals(x, {1, 5, 2, 3, 4, 5}) && equals(y, {0, -18, 2}));
  double* copy = allocate<double>(3);
  DONE(cublasDcopy(handle, 3, counting<double>(9), 4, copy, 1));
  EXPECT(equals(copy, {0, 4, 8}));
  float host[3];
  DONE(cublasSetVector(1, sizeof(float), &two, 1, x + 2, 1));
  DONE(cublasGetVector(3, sizeof(float), x, 2, host, 1));
  EXPECT(host[0] == 1 && host[1] == 2 && host[2] == 4);
  DONE(cublasDestroy(handle));
}

RIGHT(rotations_are_found_and_applied) {
  cublasHandle_t handle = new_handle();
  const auto is_near = [](double value, double expected) {
    return std::fabs(value - expected) < 1e-6;
  };
  float a = 3, b = -4, c = 0, s = 0;
  DONE(cublasSrotg(handle, &a, &b, &c, &s));
  EXPECT(is_near(a, -5) && is_near(c, -0.6) && is_near(s, 0.8) && is_near(b, 1 / -0.6));

  cuDoubleComplex first{0, 3}, second{4, 0}, sine{};
  double cosine = 0;
  cuDoubleComplex* pair = upload<cuDoubleComplex>({first, second});
  DONE(cublasZrotg(handle, &first, &second, &cosine, &sine));
  DONE(cublasZrot(handle, 1, pair, 1, pair + 1, 1, &cosine, &sine));
  EXPECT(is_near(first.y, 5) && is_near(value_at(pair).y, 5) && is_near(value_at(pair + 1).x, 0));

  // The three pairs of weights give the three forms of the matrix. Each leaves some of `param`
  // unset.
  DONE(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
  for (const auto& [d1, d2, form] :
       {std::array<double, 3>{4, 1, 0}, {1, 4, 1}, {1e-9, 1e-10, -1}}) {
    double *numbers = upload<double>({d1, d2, 3, 2}), *param = allocate<double>(5);
    double* vector = upload<double>({3, 2});
    DONE(cublasDrotmg(handle, numbers, numbers + 1, numbers + 2, numbers + 3, param));
    DONE(cublasDrotm(handle, 1, vector, 1, vector + 1, 1, param));
    const double x = value_at(vector);
    EXPECT(value_at(param) == form && is_near(value_at(vector + 1), 0));
    EXPECT(is_near(x, value_at(numbers + 2)) &&
           is_near(value_at(numbers) * x * x / (9 * d1 + 4 * d2), 1));
  }
  DONE(cublasDestroy(handle));
}

RIGHT(vectors_are_reduced) {
  cublasHandle_t handle = new_handle();
  const double* x = upload<double>({2, -6, 3, 6});
  double value = 0;
  int place = 0;
  EXPECT(cublasDdot(handle, 3, x, 1, x + 1, 1, &value) == 0 && value == -12);
  EXPECT(cublasDnrm2(handle, 3, x, 1, &value) == 0 && std::fabs(value - 7) < 1e-14);
  EXPECT(cublasDasum(handle, 4, x, 1, &value) == 0 && value == 17);
  EXPECT(cublasIdamax(handle, 4, x, 1, &place) == 0 && place == 2);
  EXPECT(cublasIdamin(handle, 4, x, 1, &place) == 0 && place == 1);
  cuDoubleComplex product{};
  const auto* z = reinterpret_cast<const cuDoubleComplex*>(x);
  EXPECT(cublasZdotc(handle, 1, z, 1, z + 1, 1, &product) == 0 && product.x == -30 &&
         product.y == 30);

  double *result = allocate<double>(1), *y = zeros<double>(4);
  DONE(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
  DONE(cublasDasum(handle, 2, x, 1, result));
  DONE(cublasDaxpy(handle, 4, result, x, 1, y, 1));
  EXPECT(equals(y, {16, -48, 24, 48}));
}

// The stored matrix {0, 1, 2, ...} with a leading dimension of 3 has the columns (0 1), (3 4) and
// (6 7).
RIGHT(matrices_with_gaps_and_transposes) {
  cublasHandle_t handle = new_handle();
  const float* a = counting<float>(8);
  const float one = 1, two = 2, zero = 0;
  float *c = allocate<float>(4), *y = upload<float>({1, 1, 1});
  DONE(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_T, 2, 2, 3, &one, a, 3, a, 3, &zero, c, 2));
  EXPECT(equals(c, {45, 54, 54, 66}));
  DONE(cublasSgemm(handle, CUBLAS_OP_T, CUBLAS_OP_N, 2, 2, 2, &two, a, 3, a, 2, &one, c, 2));
  EXPECT(equals(c, {47, 62, 60, 102}));
  DONE(cublasSgemv(handle, CUBLAS_OP_T, 2, 3, &one, a, 3, a + 1, 1, &two, y, 1));
  EXPECT(equals(y, {4, 13, 22}));
  DONE(cublasSgeam(handle, CUBLAS_OP_T, CUBLAS_OP_N, 2, 2, &one, a, 3, &zero, nullptr, 2, c, 2));
  DONE(cublasSger(handle, 2, 2, &one, a + 1, 1, a, 1, c, 2));
  EXPECT(equals(c, {0, 3, 2, 6}));
}

RIGHT(batches_and_other_types) {
  cublasHandle_t handle = new_handle();
  const double one = 1, zero = 0;
  double *a = counting<double>(8), *c = allocate<double>(2);
  DONE(cublasDgemmStridedBatched(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 2, &one, a, 1, 2, a + 4, 2,
                                 0, &zero, c, 1, 1, 2));
  EXPECT(equals(c, {5, 23}));
  double** list = upload<double*>({a + 2, a});
  DONE(cublasDgemmBatched(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 2, &one, list, 1, list, 2, &zero,
                          upload<double*>({c, c + 1}), 1, 2));
  EXPECT(equals(c, {13, 1}));

  const __half* halves = counting<__half>(4);
  const float three = 3, none = 0;
  float* floats = allocate<float>(4);
  DONE(cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &three, halves, CUDA_R_16F, 2,
                    halves, CUDA_R_16F, 2, &none, floats, CUDA_R_32F, 2, CUBLAS_COMPUTE_32F,
                    CUBLAS_GEMM_DEFAULT));
  EXPECT(equals(floats, {6, 9, 18, 33}));
  const __half half_one = 1, half_zero = 0;
  __half* product = allocate<__half>(4);
  DONE(cublasHgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &half_one, halves, 2, halves, 2,
                   &half_zero, product, 2));
  EXPECT(equals(product, {2, 3, 6, 11}));
  const cuComplex i{0, 1}, nothing{0, 0};
  const cuComplex* z = upload<cuComplex>({{1, 2}});
  DONE(cublasCgemm(handle, CUBLAS_OP_C, CUBLAS_OP_N, 1, 1, 1, &i, z, 1, z, 1, &nothing,
                   reinterpret_cast<cuComplex*>(floats), 1));
  EXPECT(equals(floats, {0, 5}));
}

__global__ void add_one(float* values) { values[threadIdx.x] += 1; }
RIGHT(a_routine_keeps_its_place_in_a_stream_and_in_a_graph) {
  cublasHandle_t handle = new_handle();
  cudaStream_t stream = new_stream(cudaStreamNonBlocking);
  float* x = counting<float>(2);
  DONE(cublasSetStream(handle, stream));
  cudaGraph_t graph = nullptr;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  add_one<<<1, 2, 0, stream>>>(x);
  float factor = 3;
  DONE(cublasSscal(handle, 2, &factor, x, 1));
  factor = 0;
  OK(cudaStreamEndCapture(stream, &graph));
  cudaGraphExec_t executable = nullptr;
  OK(cudaGraphInstantiate(&executable, graph, 0));
  for (int i = 0; i < 2; ++i) OK(cudaGraphLaunch(executable, stream));
  OK(cudaStreamSynchronize(stream));
  EXPECT(equals(x, {12, 21}));
}

// The matrix has the rows (1 0 2) and (0 3 0).
RIGHT(sparse_products_in_each_format) {
  cusparseHandle_t handle = nullptr;
  DONE(cusparseCreate(&handle));
  cusparseSpMatDescr_t csr = nullptr, csc = nullptr, coo = nullptr;
  float* values = upload<float>({1, 2, 3});
  DONE(cusparseCreateCsr(&csr, 2, 3, 3, upload<int>({0, 2, 3}), upload<int>({0, 2, 1}), values,
                         CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                         CUDA_R_32F));
  DONE(cusparseCreateCsc(&csc, 2, 3, 3, upload<long>({0, 1, 2, 3}), upload<long>({0, 1, 0}),
                         upload<float>({1, 3, 2}), CUSPARSE_INDEX_64I, CUSPARSE_INDEX_64I,
                         CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
  DONE(cusparseCreateCoo(&coo, 2, 3, 3, upload<int>({1, 1, 2}), upload<int>({1, 3, 2}), values,
                         CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ONE, CUDA_R_32F));
  for (cusparseSpMatDescr_t matrix : {csr, csc, coo}) {
    float *three = upload<float>({1, 10, 100}), *two = allocate<float>(2);
    cusparseDnVecDescr_t x = nullptr, y = nullptr;
    DONE(cusparseCreateDnVec(&x, 3, three, CUDA_R_32F));
    DONE(cusparseCreateDnVec(&y, 2, two, CUDA_R_32F));
    const auto multiply = [&](cusparseOperation_t operation, cusparseDnVecDescr_t in, float beta,
                              cusparseDnVecDescr_t out) {
      const float alpha = 2;
      size_t bytes = 0;
      DONE(cusparseSpMV_bufferSize(handle, operation, &alpha, matrix, in, &beta, out, CUDA_R_32F,
                                   CUSPARSE_SPMV_ALG_DEFAULT, &bytes));
      DONE(cusparseSpMV(handle, operation, &alpha, matrix, in, &beta, out, CUDA_R_32F,
                        CUSPARSE_SPMV_ALG_DEFAULT, allocate<char>(bytes)));
    };
    multiply(CUSPARSE_OPERATION_NON_TRANSPOSE, x, 0, y);
    multiply(CUSPARSE_OPERATION_TRANSPOSE, y, 1, x);
    EXPECT(equals(two, {402, 60}) && equals(three, {805, 370, 1708}));
    DONE(cusparseDestroySpMat(matrix));
  }
}

// The host's generator gives 4,096 of the device's streams their turns.
__global__ void draw_in_kernel(float* uniform, double* normal, unsigned* bits) {
  curandState state;
  curand_init(7, 4093, 1, &state);
  *uniform = curand_uniform(&state);
  curand_init(7, 1, 2, &state);
  *normal = curand_normal2_double(&state).y;
  curand_init(9, 2, 1'000'000, &state);
  *bits = curand(&state);
}
RIGHT(random_numbers_are_those_of_the_devices_generator) {
  float *uniform = allocate<float>(8192), *one_uniform = allocate<float>(1);
  double *normal = allocate<double>(4), *one_normal = allocate<double>(1);
  unsigned *bits = allocate<unsigned>(1), *own_bits = allocate<unsigned>(1);
  draw_in_kernel<<<1, 1>>>(one_uniform, one_normal, own_bits);
  curandGenerator_t generator = nullptr;
  DONE(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT));
  DONE(curandSetPseudoRandomGeneratorSeed(generator, 7));
  DONE(curandGenerateUniform(generator, uniform, 8192));
  DONE(curandGenerateNormalDouble(generator, normal, 4, 10, 2));
  DONE(curandSetPseudoRandomGeneratorSeed(generator, 9));
  DONE(curandSetGeneratorOffset(generator, 4'096'000'002));
  DONE(curandGenerate(generator, bits, 1));
  EXPECT(value_at(uniform + 4096 + 4093) == value_at(one_uniform) &&
         value_at(bits) == value_at(own_bits));
  EXPECT(std::fabs(value_at(normal + 3) - 10 - 2 * value_at(one_normal)) < 1e-12);
  DONE(curandDestroyGenerator(generator));
}
