// Between the types of a library's elements and those in which the stand-ins compute.
#include "emulator/execute/half_floats.hpp"
#include "routine.hpp"

namespace emulator {
namespace {

template <const HalfFormat& format>
struct Half {
  explicit Half(double value = 0) : bits(static_cast<std::uint16_t>(format.rounded(value))) {}
  explicit operator double() const { return format.widened(bits); }
  std::uint16_t bits;
};

template <typename T>
constexpr bool has_two_parts = std::is_same_v<T, Complex> || std::is_same_v<T, std::complex<float>>;

template <typename To, typename From>
To converted(From value) {
  if constexpr (has_two_parts<From> && !has_two_parts<To>) {
    return converted<To>(value.real());
  } else if constexpr (has_two_parts<From> ||
                       (std::is_arithmetic_v<From> && std::is_arithmetic_v<To>)) {
    return static_cast<To>(value);
  } else {
    return To(static_cast<double>(value));
  }
}

// Calls the function with a value of the type. Returns false if there is no such type here.
template <typename Function>
bool with_type(cudaDataType type, const Function& function) {
  const auto try_one = [&](cudaDataType candidate, auto value) {
    return type == candidate && (function(value), true);
  };
  return try_one(CUDA_R_32F, float{}) || try_one(CUDA_R_64F, double{}) ||
         try_one(CUDA_R_16F, Half<half_format>()) || try_one(CUDA_R_16BF, Half<bfloat_format>()) ||
         try_one(CUDA_C_32F, std::complex<float>()) || try_one(CUDA_C_64F, Complex()) ||
         try_one(CUDA_R_8I, std::int8_t{}) || try_one(CUDA_R_32I, s32{}) ||
         try_one(CUDA_R_32U, u32{}) || try_one(CUDA_R_64I, s64{});
}

}  // namespace

std::size_t bytes_of(cudaDataType type) {
  std::size_t bytes = 0;
  with_type(type, [&](auto value) { bytes = sizeof value; });
  return bytes;
}

template <typename Scalar>
void convert_from(const void* first, cudaDataType type, s64 count, Scalar* values) {
  with_type(type, [&](auto value) {
    const auto* elements = static_cast<const decltype(value)*>(first);
    std::transform(elements, elements + count, values,
                   [](auto element) { return converted<Scalar>(element); });
  });
}

template <typename Scalar>
void convert_to(void* first, cudaDataType type, s64 count, const Scalar* values) {
  with_type(type, [&](auto value) {
    using Element = decltype(value);
    std::transform(values, values + count, static_cast<Element*>(first),
                   [](Scalar own) { return converted<Element>(own); });
  });
}

template void convert_from(const void*, cudaDataType, s64, float*);
template void convert_from(const void*, cudaDataType, s64, double*);
template void convert_from(const void*, cudaDataType, s64, Complex*);
template void convert_from(const void*, cudaDataType, s64, s64*);
template void convert_to(void*, cudaDataType, s64, const float*);
template void convert_to(void*, cudaDataType, s64, const double*);
template void convert_to(void*, cudaDataType, s64, const Complex*);

}  // namespace emulator
