// A program for a GPU that links this leaves a trace of all its work, in the file that MYTOY_TRACE
// names.
#include <cstdlib>

#include "common/error.hpp"
#include "common/output_file.hpp"
#include "device/device.hpp"
#include "measure/tracer.hpp"

namespace toy {
namespace {

void write_trace() {
  exit_status_of("mylab", [] {
    cudaDeviceSynchronize();
    write_text(std::getenv("MYTOY_TRACE"), trace_json(finish_tracing(), "", false).one_line());
    return exit_fine;
  });
}

// The runtime is started first. It then ends after the trace has been written.
[[maybe_unused]] const int tracing_status = exit_status_of("mylab", [] {
  if (std::getenv("MYTOY_TRACE") == nullptr) return exit_fine;
  start_tracing();
  cudaFree(nullptr);
  return std::atexit(write_trace);
});

}  // namespace
}  // namespace toy
