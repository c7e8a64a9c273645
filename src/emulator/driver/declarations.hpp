// What the driver needs to know of a file's text.
#pragma once

#include <string_view>

namespace emulator::driver {

// Whether device code declares a variable without a value, as in `float sum[4];`. It errs towards
// yes.
bool may_leave_variable_unset(std::string_view source);

// As in `__shared__ int count;`.
bool has_shared_scalar(std::string_view source);

// Whether a form of cudaMemset is named without being called. An overload would make that
// ambiguous.
bool passes_memset_on(std::string_view source);

}  // namespace emulator::driver
