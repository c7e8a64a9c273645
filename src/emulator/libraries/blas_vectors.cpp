// cuBLAS, level 1: routines on vectors. They compute with doubles, and round once.
#include "blas.hpp"

using namespace emulator;

namespace {

// Calls the function with a value of the type to compute with.
template <typename Function>
auto with_wide_scalar(const BlasVector& vector, const Function& function) {
  return is_complex(vector.operand.type) ? function(Complex()) : function(0.0);
}

// x becomes a * x + b * y, and y becomes c * x + d * y. An operand that plays no part is not
// touched.
struct Mixture {
  Complex a = 1, b = 0, c = 0, d = 1;
};

template <typename Scalar>
void mix(const Routine& routine, const BlasVector& x, const BlasVector& y, const Mixture& mixture) {
  const bool changes_x = mixture.a != 1.0 || mixture.b != 0.0,
             changes_y = mixture.c != 0.0 || mixture.d != 1.0;
  const auto old = [&](const BlasVector& vector, Complex for_x, Complex for_y) {
    return (changes_x && for_x != 0.0) || (changes_y && for_y != 0.0) ? vector.read<Scalar>(routine)
                                                                      : Dense<Scalar>();
  };
  const Dense<Scalar> old_x = old(x, mixture.a, mixture.c), old_y = old(y, mixture.b, mixture.d);
  const auto sum = [&](Complex of_x, Complex of_y) {
    Dense<Scalar> values = Dense<Scalar>::Zero(x.operand.count(), 1);
    if (of_x != 0.0) values = as_scalar<Scalar>(of_x) * old_x;
    if (of_y != 0.0) values += as_scalar<Scalar>(of_y) * old_y;
    return values;
  };
  if (changes_x) x.write(routine, sum(mixture.a, mixture.b));
  if (changes_y) y.write(routine, sum(mixture.c, mixture.d));
}

// A number such as alpha.
struct Factor {
  const char* name;
  const void* pointer;
  cudaDataType type;
};
// Gives a routine's factor by its place among them. Only those that are asked for are read.
using Factors = std::function<Complex(int)>;

// `passes` counts the vectors that the routine reads and writes.
int mix_vectors(const char* name, LibraryHandle* handle, const BlasVector& x, const BlasVector& y,
                int passes, const std::vector<Factor>& factors,
                Mixture (*mixture_for)(const Factors&)) {
  return call_blas(name, handle, [&](const Routine& call) {
    std::vector<Number> numbers;
    numbers.reserve(factors.size());
    for (const Factor& factor : factors)
      numbers.push_back(call.number(*handle, factor.name, factor.pointer, factor.type));
    return call.submit(
        handle->stream, {Work::streaming, passes * x.operand.bytes()}, [=](const Routine& routine) {
          const Mixture mixture = mixture_for([&](int i) { return routine.value_of(numbers[i]); });
          with_wide_scalar(x, [&](auto zero) { mix<decltype(zero)>(routine, x, y, mixture); });
        });
  });
}

Mixture for_axpy(const Factors& factor) { return {1, 0, factor(0), 1}; }
Mixture for_scal(const Factors& factor) { return {factor(0)}; }
Mixture for_copy(const Factors& /*none*/) { return {1, 0, 1, 0}; }
Mixture for_swap(const Factors& /*none*/) { return {0, 1, 1, 0}; }
Mixture for_rot(const Factors& factor) {
  const Complex c = factor(0), s = factor(1);
  return {c, s, -std::conj(s), c};
}

// The first factor says which of the matrix's entries are given. The others are those, by columns.
Mixture for_rotm(const Factors& factor) {
  const double form = factor(0).real();
  if (form == -2) return {};
  if (form < 0) return {factor(1), factor(3), factor(2), factor(4)};
  return form == 0 ? Mixture{1, factor(3), factor(2), 1} : Mixture{factor(1), 1, -1, factor(4)};
}
std::vector<Factor> factors_of_rotm(const void* param, cudaDataType type) {
  std::vector<Factor> factors(5, {"param", param, type});
  for (std::size_t i = 0; i < factors.size(); ++i)
    factors[i].pointer = pointer_to(address_of(param) + i * bytes_of(type));
  return factors;
}

enum class Reduction {
  dot,
  conjugated_dot,
  norm,
  sum_of_sizes,
  place_of_largest,
  place_of_smallest
};

// BLAS takes a complex number's size as the sum of its parts' sizes, and counts places from 1.
template <typename Scalar>
Complex reduced(const Routine& routine, Reduction kind, const BlasVector& x, const BlasVector& y) {
  const Dense<Scalar> values = x.read<Scalar>(routine);
  if (kind == Reduction::dot) return values.cwiseProduct(y.read<Scalar>(routine)).sum();
  if (kind == Reduction::conjugated_dot)
    return values.conjugate().cwiseProduct(y.read<Scalar>(routine)).sum();
  if (values.size() == 0 || x.is_reversed) return 0;
  if (kind == Reduction::norm) return values.col(0).hypotNorm();
  const Dense<double> sizes = values.unaryExpr(
      [](Scalar value) { return std::abs(std::real(value)) + std::abs(std::imag(value)); });
  const double* first = sizes.data();
  if (kind == Reduction::sum_of_sizes) return sizes.sum();
  const double* found = kind == Reduction::place_of_largest
                            ? std::max_element(first, first + sizes.size())
                            : std::min_element(first, first + sizes.size());
  return static_cast<double>(found - first + 1);
}

// A result in the host's memory makes the call wait.
int reduce_vectors(const char* name, LibraryHandle* handle, Reduction kind, const BlasVector& x,
                   const BlasVector& y, void* result, cudaDataType result_type) {
  return call_blas(name, handle, [&](const Routine& call) {
    const bool is_for_host = handle->pointer_mode == 0;
    if (is_for_host) call.require_on_host("the result", result);
    const auto value = std::make_shared<Complex>();
    const auto compute = [=](const Routine& routine) {
      *value = with_wide_scalar(
          x, [&](auto zero) { return reduced<decltype(zero)>(routine, kind, x, y); });
      if (!is_for_host) routine.write(Operand{"the result", result, result_type}, value.get());
    };
    const double bytes = x.operand.bytes() * (kind <= Reduction::conjugated_dot ? 2 : 1);
    if (!call.submit(handle->stream, {Work::reduction, bytes}, compute)) return false;
    if (!is_for_host) return true;
    if (cudaStreamSynchronize(handle->stream) != cudaSuccess) return false;
    convert_to(result, result_type, 1, value.get());
    return true;
  });
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define MYTOY_X(type) BlasVector("x", x, type, n, incx)
#define MYTOY_Y(type) BlasVector("y", y, type, n, incy)
#define MYTOY_X_AND_Y void *x, int incx, void *y, int incy

#define MYTOY_SCAL(name, type, factor_type)                                               \
  int name##_v2(LibraryHandle* handle, int n, const void* alpha, void* x, int incx) {     \
    const BlasVector vector("x", x, type, incx > 0 ? n : 0, incx);                        \
    return mix_vectors(#name, handle, vector, vector, 2, {{"alpha", alpha, factor_type}}, \
                       for_scal);                                                         \
  }
#define MYTOY_MIXTURES(T, type)                                                                    \
  int cublas##T##axpy_v2(LibraryHandle* handle, int n, const void* alpha, MYTOY_X_AND_Y) {         \
    return mix_vectors("cublas" #T "axpy", handle, MYTOY_X(type), MYTOY_Y(type), 3,                \
                       {{"alpha", alpha, type}}, for_axpy);                                        \
  }                                                                                                \
  int cublas##T##copy_v2(LibraryHandle* handle, int n, MYTOY_X_AND_Y) {                            \
    return mix_vectors("cublas" #T "copy", handle, MYTOY_X(type), MYTOY_Y(type), 2, {}, for_copy); \
  }                                                                                                \
  int cublas##T##swap_v2(LibraryHandle* handle, int n, MYTOY_X_AND_Y) {                            \
    return mix_vectors("cublas" #T "swap", handle, MYTOY_X(type), MYTOY_Y(type), 4, {}, for_swap); \
  }                                                                                                \
  MYTOY_SCAL(cublas##T##scal, type, type)
#define MYTOY_ROT(T, type, c_type, s_type)                                          \
  int cublas##T##rot_v2(LibraryHandle* handle, int n, MYTOY_X_AND_Y, const void* c, \
                        const void* s) {                                            \
    return mix_vectors("cublas" #T "rot", handle, MYTOY_X(type), MYTOY_Y(type), 4,  \
                       {{"c", c, c_type}, {"s", s, s_type}}, for_rot);              \
  }
#define MYTOY_ROTM(T, type)                                                                \
  int cublas##T##rotm_v2(LibraryHandle* handle, int n, MYTOY_X_AND_Y, const void* param) { \
    return mix_vectors("cublas" #T "rotm", handle, MYTOY_X(type), MYTOY_Y(type), 4,        \
                       factors_of_rotm(param, type), for_rotm);                            \
  }
#define MYTOY_DOT(name, kind, type)                                                             \
  int name##_v2(LibraryHandle* handle, int n, MYTOY_X_AND_Y, void* result) {                    \
    return reduce_vectors(#name, handle, Reduction::kind, MYTOY_X(type), MYTOY_Y(type), result, \
                          type);                                                                \
  }
#define MYTOY_REDUCTION(name, kind, type, result_type)                                          \
  int name##_v2(LibraryHandle* handle, int n, void* x, int incx, void* result) {                \
    return reduce_vectors(#name, handle, Reduction::kind, MYTOY_X(type), MYTOY_X(type), result, \
                          result_type);                                                         \
  }
#define MYTOY_REDUCTIONS(T, t, type, real_type)                         \
  MYTOY_REDUCTION(cublas##T##nrm2, norm, type, real_type)               \
  MYTOY_REDUCTION(cublas##T##asum, sum_of_sizes, type, real_type)       \
  MYTOY_REDUCTION(cublasI##t##amax, place_of_largest, type, CUDA_R_32I) \
  MYTOY_REDUCTION(cublasI##t##amin, place_of_smallest, type, CUDA_R_32I)

extern "C" {
MYTOY_FOR_BLAS_TYPES(MYTOY_MIXTURES)
MYTOY_ROT(S, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F)
MYTOY_ROT(D, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F)
MYTOY_ROT(C, CUDA_C_32F, CUDA_R_32F, CUDA_C_32F)
MYTOY_ROT(Z, CUDA_C_64F, CUDA_R_64F, CUDA_C_64F)
MYTOY_ROT(Cs, CUDA_C_32F, CUDA_R_32F, CUDA_R_32F)
MYTOY_ROT(Zd, CUDA_C_64F, CUDA_R_64F, CUDA_R_64F)
MYTOY_FOR_REAL_TYPES(MYTOY_ROTM)
MYTOY_SCAL(cublasCsscal, CUDA_C_32F, CUDA_R_32F)
MYTOY_SCAL(cublasZdscal, CUDA_C_64F, CUDA_R_64F)
MYTOY_DOT(cublasSdot, dot, CUDA_R_32F)
MYTOY_DOT(cublasDdot, dot, CUDA_R_64F)
MYTOY_DOT(cublasCdotu, dot, CUDA_C_32F)
MYTOY_DOT(cublasZdotu, dot, CUDA_C_64F)
MYTOY_DOT(cublasCdotc, conjugated_dot, CUDA_C_32F)
MYTOY_DOT(cublasZdotc, conjugated_dot, CUDA_C_64F)
MYTOY_REDUCTIONS(S, s, CUDA_R_32F, CUDA_R_32F)
MYTOY_REDUCTIONS(D, d, CUDA_R_64F, CUDA_R_64F)
MYTOY_REDUCTIONS(Sc, c, CUDA_C_32F, CUDA_R_32F)
MYTOY_REDUCTIONS(Dz, z, CUDA_C_64F, CUDA_R_64F)
}
// NOLINTEND(bugprone-macro-parentheses)
