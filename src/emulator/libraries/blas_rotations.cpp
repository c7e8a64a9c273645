// cuBLAS, level 1: the routines that find a rotation which makes the second of two numbers 0.
#include "blas.hpp"

using namespace emulator;

namespace {

// A routine's numbers, which are in the host's memory or in the device's.
struct Scalars {
  Complex get(int place) const {
    Complex value;
    const Operand& one = all[place];
    routine != nullptr ? routine->read(one, &value) : convert_from(one.first, one.type, 1, &value);
    return value;
  }
  void set(int place, Complex value) const {
    const Operand& one = all[place];
    routine != nullptr ? routine->write(one, &value)
                       : convert_to(const_cast<void*>(one.first), one.type, 1, &value);
  }

  std::vector<Operand> all;
  const Routine* routine;  // none for the host's memory
};

int find_rotation(const char* name, LibraryHandle* handle, const std::vector<Operand>& numbers,
                  void (*find)(const Scalars&)) {
  return call_blas(name, handle, [&](const Routine& call) {
    if (handle->pointer_mode != 0)
      return call.submit(handle->stream, {Work::streaming, 0}, [=](const Routine& routine) {
        find({numbers, &routine});
      });
    for (const Operand& number : numbers) call.require_on_host(number.name, number.first);
    find({numbers, nullptr});
    return true;
  });
}

// The numbers are a, b, c and s. The length goes to a. From what goes to b, c and s can be had
// again.
void real_rotation(const Scalars& numbers) {
  const double a = numbers.get(0).real(), b = numbers.get(1).real();
  const bool a_is_larger = std::abs(a) > std::abs(b);
  const double length = std::copysign(std::hypot(a, b), a_is_larger ? a : b);
  const double c = length == 0 ? 1 : a / length, s = length == 0 ? 0 : b / length;
  numbers.set(0, length);
  numbers.set(1, a_is_larger || length == 0 ? s : c == 0 ? 1 : 1 / c);
  numbers.set(2, c);
  numbers.set(3, s);
}

void complex_rotation(const Scalars& numbers) {
  const Complex a = numbers.get(0), b = numbers.get(1);
  const double length = std::hypot(std::abs(a), std::abs(b));
  const Complex direction = a / std::abs(a);
  numbers.set(0, a == 0.0 ? b : direction * length);
  numbers.set(2, a == 0.0 ? 0 : std::abs(a) / length);
  numbers.set(3, a == 0.0 ? 1 : direction * std::conj(b) / length);
}

// The numbers are d1, d2, x1 and y1, and then the five that rotm takes. The vector is x1 and y1,
// each times the root of its weight d.
void modified_rotation(const Scalars& numbers) {
  Eigen::Array2d weights{numbers.get(0).real(), numbers.get(1).real()};
  const double y = numbers.get(3).real();
  double x = numbers.get(2).real();
  if (weights[0] >= 0 && weights[1] * y == 0) return numbers.set(4, -2);

  const double of_x = weights[0] * x * x, of_y = weights[1] * y * y;
  Eigen::Matrix2d matrix = Eigen::Matrix2d::Zero();
  int form = -1;
  if (weights[0] >= 0 && std::abs(of_x) > std::abs(of_y)) {
    form = 0;
    matrix << 1, weights[1] * y / (weights[0] * x), -y / x, 1;
    weights /= 1 + of_y / of_x;
    x *= 1 + of_y / of_x;
  } else if (weights[0] >= 0 && of_y >= 0) {
    form = 1;
    matrix << weights[0] * x / (weights[1] * y), 1, -1, x / y;
    weights = weights.reverse().eval() / (1 + of_x / of_y);
    x = y * (1 + of_x / of_y);
  } else {
    weights = x = 0;
  }

  // The weights are kept between 2^-24 and 2^24.
  for (int row = 0; row < 2; ++row) {
    for (double& weight = weights[row];
         std::isnormal(weight) && (std::abs(weight) <= 0x1p-24 || std::abs(weight) >= 0x1p24);) {
      const double factor = std::abs(weight) < 1 ? 0x1p-12 : 0x1p12;
      form = -1;
      weight /= factor * factor;
      matrix.row(row) *= factor;
      if (row == 0) x *= factor;
    }
  }
  numbers.set(0, weights[0]);
  numbers.set(1, weights[1]);
  numbers.set(2, x);
  numbers.set(4, form);
  for (int i = 0; i < 4; ++i) {
    const bool is_diagonal = i % 3 == 0;
    if (form < 0 || is_diagonal == (form == 1)) numbers.set(5 + i, matrix(i));
  }
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define MYTOY_ROTG(T, type, real_type, find)                                                    \
  int cublas##T##rotg_v2(LibraryHandle* handle, void* a, void* b, void* c, void* s) {           \
    return find_rotation("cublas" #T "rotg", handle,                                            \
                         {{"a", a, type}, {"b", b, type}, {"c", c, real_type}, {"s", s, type}}, \
                         find);                                                                 \
  }
#define MYTOY_ROTMG(T, type)                                                                    \
  int cublas##T##rotmg_v2(LibraryHandle* handle, void* d1, void* d2, void* x1, const void* y1,  \
                          char* param) {                                                        \
    std::vector<Operand> numbers{                                                               \
        {"d1", d1, type}, {"d2", d2, type}, {"x1", x1, type}, {"y1", y1, type}};                \
    for (int i = 0; i < 5; ++i) numbers.push_back({"param", param + i * bytes_of(type), type}); \
    return find_rotation("cublas" #T "rotmg", handle, numbers, modified_rotation);              \
  }

extern "C" {
MYTOY_ROTG(S, CUDA_R_32F, CUDA_R_32F, real_rotation)
MYTOY_ROTG(D, CUDA_R_64F, CUDA_R_64F, real_rotation)
MYTOY_ROTG(C, CUDA_C_32F, CUDA_R_32F, complex_rotation)
MYTOY_ROTG(Z, CUDA_C_64F, CUDA_R_64F, complex_rotation)
MYTOY_FOR_REAL_TYPES(MYTOY_ROTMG)
}
// NOLINTEND(bugprone-macro-parentheses)
