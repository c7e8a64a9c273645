#include "device/device.hpp"

#include <cstdlib>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/process.hpp"
#include "common/resources.hpp"
#include "common/text.hpp"
#include "device/errors.hpp"
#include "device/handles.hpp"

#ifdef MYTOY_EMULATOR
#include "emulator/runtime/control.hpp"
#define MYTOY_ARCH "cpu"
#endif

namespace toy {
namespace {

cudaDeviceProp properties_of(int number) {
  cudaDeviceProp properties{};
  CUDA_CHECK(cudaGetDeviceProperties(&properties, number));
  return properties;
}

void select_device(int number) {
  int count = 0;
  if (const cudaError_t error = cudaGetDeviceCount(&count); error != cudaSuccess) {
    throw GpuError("cannot use a GPU: " + explain(error));
  }
  if (number >= count) {
    std::string message = format("there is no device {}. Choose one of these:", number);
    for (int i = 0; i < count; ++i) message += format("\n  {}  {}", i, properties_of(i).name);
    throw GpuError(message);
  }
  CUDA_CHECK(cudaSetDevice(number));
  CUDA_CHECK(cudaFree(nullptr));
}

// As happens after a plain `make` on a cluster's login node.
void warn_if_beside_a_gpu() {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible != nullptr && (*visible == '\0' || *visible == '-')) return;
  Command list{{"nvidia-smi", "-L"}};
  list.timeout_s = 5;
  if (run_process(list).out.rfind("GPU ", 0) == 0) {
    warn(
        "this program was built for the CPU back end, but there is a GPU here. To use it, rebuild "
        "here with make, or elsewhere with make CUDA_ARCH=sm_XX");
  }
}

std::string uuid_text(const cudaUUID_t& uuid) {
  std::string text = "GPU";
  for (int i = 0; i < 16; ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += format("{:02x}", static_cast<unsigned char>(uuid.bytes[i]));
  }
  return text;
}

}  // namespace

DeviceFacts open_device(int number) {
#ifdef MYTOY_EMULATOR
  emulator::set_memory_bytes(static_cast<std::size_t>(host_memory_bytes()));
#endif
  select_device(number);
  const cudaDeviceProp properties = properties_of(number);
  DeviceFacts device;
  device.emulated = emulated;
  device.number = number;
  device.name = properties.name;
  device.built_for = MYTOY_ARCH;
#ifdef __clang__
  device.host_compiler = format("clang {}.{}", __clang_major__, __clang_minor__);
#else
  device.host_compiler = format("gcc {}.{}", __GNUC__, __GNUC_MINOR__);
#endif
  if (emulated) {
    warn_if_beside_a_gpu();
    return device;
  }

  // CUDA 13 keeps the clocks and the watchdog out of cudaDeviceProp.
  const auto attribute = [number](cudaDeviceAttr which) {
    int value = 0;
    CUDA_CHECK(cudaDeviceGetAttribute(&value, which, number));
    return value;
  };
  device.architecture = format("sm_{}{}", properties.major, properties.minor);
  device.uuid = uuid_text(properties.uuid);
  device.multiprocessors = properties.multiProcessorCount;
  device.threads_per_multiprocessor = properties.maxThreadsPerMultiProcessor;
  device.blocks_per_multiprocessor = properties.maxBlocksPerMultiProcessor;
  device.registers_per_multiprocessor = properties.regsPerMultiprocessor;
  device.copy_engines = properties.asyncEngineCount;
  device.watchdog = attribute(cudaDevAttrKernelExecTimeout) != 0;
  device.clock_mhz = attribute(cudaDevAttrClockRate) / 1e3;
  device.peak_memory_gbs =
      2 * (attribute(cudaDevAttrMemoryClockRate) / 1e6) * properties.memoryBusWidth / 8;
  device.l2_bytes = properties.l2CacheSize;
  std::size_t free = 0;
  std::size_t total = 0;
  CUDA_CHECK(cudaMemGetInfo(&free, &total));
  device.memory_bytes = static_cast<Index>(total);
  device.free_memory_bytes = static_cast<Index>(free);
  int driver = 0;
  CUDA_CHECK(cudaDriverGetVersion(&driver));
  device.driver = version_text(driver);
  device.runtime = version_text(CUDART_VERSION);
  return device;
}

void require_device_memory(Index bytes) {
  std::size_t free = 0;
  std::size_t total = 0;
  CUDA_CHECK(cudaMemGetInfo(&free, &total));
  if (static_cast<std::size_t>(bytes) <= free) return;
  throw GpuError(format(
      "too little device memory: this run needs {}, and {} of {} are free. Use a smaller input or "
      "floats (MU1). {}",
      format_bytes(bytes), format_bytes(free), format_bytes(total),
      looks_for_faults() ? "With --check off, the CPU back end has four times as much."
                         : "nvidia-smi shows who else is using the GPU."));
}

}  // namespace toy
