#include "device/errors.hpp"

#include <string_view>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/text.hpp"
#include "device/counter.hpp"
#include "device/handles.hpp"

#ifdef MYTOY_EMULATOR
#include "emulator/runtime/control.hpp"
#endif

namespace toy {
namespace {

std::string driver_advice() {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) {
    return "No NVIDIA driver was found. On a cluster, run on a GPU node (srun --gres=gpu:1 "
           "--mem=6G ...). On Colab, choose a GPU runtime. Under WSL, install the driver in "
           "Windows, not in Linux. To work without a GPU: make BACKEND=cpu";
  }
  return format(
      "The driver supports CUDA {0}, but this program was built with CUDA {1}. Update the driver, "
      "or rebuild with a toolkit no newer than {0} (see environment.yml).",
      version_text(driver), version_text(CUDART_VERSION));
}

std::string architecture_advice() {
  int device = 0;
  cudaDeviceProp properties{};
  cudaGetDevice(&device);
  cudaGetDeviceProperties(&properties, device);
  return format(
      "This program was built for another GPU architecture. Rebuild it for this "
      "one: make CUDA_ARCH=sm_{}{}",
      properties.major, properties.minor);
}

std::string advice_for(cudaError_t error) {
  if (const auto launch = counter().take_rejected_launch();
      launch && (error == cudaErrorInvalidValue || error == cudaErrorInvalidConfiguration ||
                 error == cudaErrorLaunchOutOfResources)) {
    return format(
        "A launch of {} of {} was rejected. A grid needs at least 1 block (at most 65,535 along y "
        "and z), and a block 1 to 1,024 threads, or fewer if the kernel needs many registers.",
        counted(launch->blocks, "block"), counted(launch->block_size, "thread"));
  }
  switch (error) {
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
    case cudaErrorUnsupportedPtxVersion:
      return driver_advice();
    case cudaErrorSystemDriverMismatch:
      return "The driver was updated while the machine was running. Restart it.";
    case cudaErrorNoDevice:
      return "No GPU is visible. Check nvidia-smi and CUDA_VISIBLE_DEVICES; on a cluster, ask for "
             "one (srun --gres=gpu:1 --mem=6G ...). To work without a GPU: make BACKEND=cpu";
    case cudaErrorDevicesUnavailable:
      return "Another process has this GPU to itself. Wait, or choose another DEVICE.";
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorInvalidDeviceFunction:
      return architecture_advice();
    case cudaErrorMemoryAllocation:
      return "Use a smaller input, floats (MU1) or fewer streams (MU4). nvidia-smi shows who else "
             "is using the GPU's memory.";
    case cudaErrorLaunchTimeout:
      return "This GPU also drives a display, whose watchdog stops kernels after a few seconds. "
             "Use fewer OPERATIONS, a smaller input or shorter kernels (MU5=column).";
    case cudaErrorIllegalAddress:
      return "A kernel used memory that it may not: an index far out of range, or a pointer to "
             "host memory such as job.column_start. make BACKEND=cpu names the line.";
    case cudaErrorMisalignedAddress:
      return "A value such as a float4 must start at an address that is a multiple of the value's "
             "size.";
    case cudaErrorStreamCaptureUnjoined:
      return "Every stream that took part in a capture must rejoin the first one, through an "
             "event.";
    default:
      return "";
  }
}

}  // namespace

#ifdef MYTOY_EMULATOR
void collect_faults(bool look) {
  emulator::hold_faults();
  if (!look) emulator::stop_checking();
}

bool looks_for_faults() { return emulator::checks_accesses(); }

std::string take_faults() {
  const std::string text = emulator::take_faults();
  return text.substr(0, text.rfind('\n'));
}
#else
void collect_faults(bool /*look*/) {}
bool looks_for_faults() { return false; }
std::string take_faults() { return ""; }
#endif

std::string version_text(int version) {
  return format("{}.{}", version / 1000, version % 1000 / 10);
}

std::string explain(cudaError_t error) {
  const std::string faults = take_faults();
  const std::string advice = faults.empty() ? advice_for(error) : faults;
  return format("{} ({}){}{}", cudaGetErrorString(error), cudaGetErrorName(error),
                advice.empty() ? "" : "\n", advice);
}

void throw_cuda_error(cudaError_t error, const char* call, const char* file, int line) {
  const std::string_view place = file;
  throw GpuError(
      format("{}:{}: {}: {}", place.substr(place.rfind('/') + 1), line, call, explain(error)));
}

void finish_checked(const char* step) {
  cudaError_t error = cudaGetLastError();
  if (error == cudaSuccess) error = cudaDeviceSynchronize();
  // The code may have fetched a launch's error itself, and ignored it.
  if (error == cudaSuccess && counter().has_rejected_launch())
    error = cudaErrorInvalidConfiguration;
  if (error != cudaSuccess) throw GpuError(format("CUDA failed {}: {}", step, explain(error)));
}

}  // namespace toy
