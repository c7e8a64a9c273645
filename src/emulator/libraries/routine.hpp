// What the stand-ins for cuBLAS, cuSPARSE and cuRAND share. A routine is a task on a stream. It
// copies its operands out of device memory, computes with Eigen on the host, and copies the results
// back. The checks are told of each of those accesses.
//
// These files include none of the libraries' headers, because a machine may lack them. To the
// linker an enum is an int, and the tests call each function through NVIDIA's own declaration.
#pragma once

#include <library_types.h>

#include <complex>

#include "emulator/runtime/device.hpp"

namespace emulator {

using Complex = std::complex<double>;

// It is 0 for a type that the stand-ins lack.
std::size_t bytes_of(cudaDataType type);
inline bool is_complex(cudaDataType type) { return type == CUDA_C_32F || type == CUDA_C_64F; }

// A matrix in device memory, whose columns are contiguous. A vector with gaps is a matrix of one
// row.
struct Operand {
  const char* name;  // as the library's manual has it
  const void* first;
  cudaDataType type;
  s64 rows = 1, columns = 1;
  s64 leading = 1;                     // elements from one column to the next
  const char* leading_name = nullptr;  // as in "lda"

  s64 count() const { return rows * columns; }
  double bytes() const { return static_cast<double>(count() * bytes_of(type)); }
};

inline Operand list_of(const char* name, const void* first, cudaDataType type, s64 count) {
  return {name, first, type, count, 1, count};
}

// A value such as alpha. One in the host's memory is read at the call, and another when the routine
// runs.
struct Number {
  Operand place;
  std::optional<Complex> value;
};

// What a handle of cuBLAS or cuSPARSE holds.
struct LibraryHandle {
  cudaStream_t stream = nullptr;
  int pointer_mode = 0;  // 1 if numbers and results are in device memory
  int math_mode = 0;
};

// For the estimate. See costs.cpp.
struct Work {
  enum Kind { streaming, reduction, matrix_vector, matrix_product, sparse_product, random_numbers };
  Kind kind;
  double bytes;
  double flops = 0;
  double depth = 0;  // of a matrix product: k
  cudaDataType type = CUDA_R_32F;
  bool may_use_tf32 = false;
};
LibraryCost cost_of(const Work& work);

// The same call is first checked on the host's thread, and later runs as a task.
class Routine {
 public:
  // Thrown after a fault has been noted.
  struct Refusal {};

  Routine(Device& device, std::string name)
      : device_(&device), name_(std::move(name)), place_(device.here()) {}

  [[noreturn]] void refuse(const std::string& title, const std::string& note,
                           const std::string& cure, const Region* region = nullptr) const;
  void require_leading(const Operand& matrix) const;
  void require_on_host(const char* name, const void* pointer) const;
  [[noreturn]] void needs_gpu(const std::string& form) const;
  Number number(const LibraryHandle& handle, const char* name, const void* pointer,
                cudaDataType type) const;

  // Returns false after an error of the runtime.
  bool submit(cudaStream_t stream, const Work& work,
              std::function<void(const Routine&)> compute) const;

  // While it runs. The values have no gaps. A Scalar is float, double, Complex or s64.
  template <typename Scalar>
  void read(const Operand& operand, Scalar* values) const;
  template <typename Scalar>
  void write(const Operand& operand, const Scalar* values) const;
  Complex value_of(const Number& number) const;
  // Refuses unless the whole operand lies in memory that a kernel may use.
  const Region& region_for(const Operand& operand, AccessKind kind) const;

 private:
  void touch(const Operand& operand, AccessKind kind) const;

  Device* device_;
  std::string name_;
  const CodePlace* place_;
};

// For the host's own memory.
template <typename Scalar>
void convert_from(const void* first, cudaDataType type, s64 count, Scalar* values);
template <typename Scalar>
void convert_to(void* first, cudaDataType type, s64 count, const Scalar* values);

// The statuses differ between the libraries.
struct Statuses {
  int not_initialised, invalid_value, failed;
};

// Handles, descriptors and generators are known by their addresses, until they are destroyed.
void* remember(std::shared_ptr<void> object);
bool is_remembered(const void* object);
bool forget(const void* object);

// Starts a function of a library. `body` may throw a Refusal, and returns false after an error.
int call_routine(const std::string& name, const void* handle, Statuses statuses,
                 const std::function<bool(const Routine&)>& body);
// The same for a function that only reads or changes a setting of the handle.
int use_setting(const std::string& name, const void* handle, Statuses statuses,
                const std::function<void()>& use);

}  // namespace emulator
