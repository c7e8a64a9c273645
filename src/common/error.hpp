// Errors carry a message for the user (what, where, what to do) and the exit status it leads to.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>

namespace toy {

constexpr int exit_fine = 0;
constexpr int exit_check_failed = 1;
constexpr int exit_bad_input = 2;
constexpr int exit_gpu_error = 3;
constexpr int exit_interrupted = 130;

class Error : public std::runtime_error {
 public:
  Error(int status, const std::string& message) : std::runtime_error(message), status_(status) {}
  int status() const { return status_; }

 private:
  int status_;
};

// Bad arguments, input or output.
struct InputError : Error {
  explicit InputError(const std::string& message) : Error(exit_bad_input, message) {}
};

struct GpuError : Error {
  explicit GpuError(const std::string& message) : Error(exit_gpu_error, message) {}
};

// Runs a program's body, and turns whatever it throws into a message and an exit status.
int exit_status_of(const char* program, const std::function<int()>& body);

// Prints "warning: MESSAGE" on standard error.
void warn(const std::string& message);

}  // namespace toy
