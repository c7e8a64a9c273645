// The last error, and the words for each error.
#include <algorithm>

#include "device.hpp"

using namespace emulator;

namespace {

struct ErrorWords {
  cudaError_t error;
  const char* name;
  const char* text;
};

#define MYTOY_NAMED(error) error, #error
constexpr ErrorWords all_errors[] = {
    {MYTOY_NAMED(cudaSuccess), "no error"},
    {MYTOY_NAMED(cudaErrorInvalidValue), "invalid argument"},
    {MYTOY_NAMED(cudaErrorMemoryAllocation), "out of memory"},
    {MYTOY_NAMED(cudaErrorInitializationError), "the runtime could not start"},
    {MYTOY_NAMED(cudaErrorCudartUnloading), "the runtime is shutting down"},
    {MYTOY_NAMED(cudaErrorInvalidConfiguration), "invalid configuration argument"},
    {MYTOY_NAMED(cudaErrorInvalidPitchValue), "invalid pitch"},
    {MYTOY_NAMED(cudaErrorInvalidSymbol), "not a variable on the device"},
    {MYTOY_NAMED(cudaErrorInvalidHostPointer), "invalid host pointer"},
    {MYTOY_NAMED(cudaErrorInvalidDevicePointer), "invalid device pointer"},
    {MYTOY_NAMED(cudaErrorInvalidMemcpyDirection), "invalid direction for a copy"},
    {MYTOY_NAMED(cudaErrorStubLibrary), "the driver is a stub"},
    {MYTOY_NAMED(cudaErrorInsufficientDriver), "the driver is too old"},
    {MYTOY_NAMED(cudaErrorDevicesUnavailable), "the device is busy"},
    {MYTOY_NAMED(cudaErrorMissingConfiguration), "a kernel was called without <<<>>>"},
    {MYTOY_NAMED(cudaErrorInvalidDeviceFunction), "invalid device function"},
    {MYTOY_NAMED(cudaErrorNoDevice), "no device"},
    {MYTOY_NAMED(cudaErrorInvalidDevice), "invalid device number"},
    {MYTOY_NAMED(cudaErrorNoKernelImageForDevice), "no kernel image for the device"},
    {MYTOY_NAMED(cudaErrorUnsupportedLimit), "no such limit"},
    {MYTOY_NAMED(cudaErrorPeerAccessUnsupported), "the devices cannot reach each other"},
    {MYTOY_NAMED(cudaErrorUnsupportedPtxVersion), "unsupported PTX"},
    {MYTOY_NAMED(cudaErrorInvalidResourceHandle), "invalid resource handle"},
    {MYTOY_NAMED(cudaErrorIllegalState), "the call is not allowed in this state"},
    {MYTOY_NAMED(cudaErrorNotReady), "the work is not done yet"},
    {MYTOY_NAMED(cudaErrorIllegalAddress), "illegal memory access"},
    {MYTOY_NAMED(cudaErrorLaunchOutOfResources), "too many resources for a launch"},
    {MYTOY_NAMED(cudaErrorLaunchTimeout), "the launch timed out"},
    {MYTOY_NAMED(cudaErrorPeerAccessAlreadyEnabled), "peer access is on already"},
    {MYTOY_NAMED(cudaErrorSetOnActiveProcess), "the device is in use already"},
    {MYTOY_NAMED(cudaErrorAssert), "an assertion failed in a kernel"},
    {MYTOY_NAMED(cudaErrorHostMemoryAlreadyRegistered), "the memory is registered already"},
    {MYTOY_NAMED(cudaErrorHostMemoryNotRegistered), "the memory is not registered"},
    {MYTOY_NAMED(cudaErrorMisalignedAddress), "misaligned address"},
    {MYTOY_NAMED(cudaErrorLaunchFailure), "a kernel was stopped"},
    {MYTOY_NAMED(cudaErrorCooperativeLaunchTooLarge), "too many blocks for a cooperative launch"},
    {MYTOY_NAMED(cudaErrorNotPermitted), "the call is not permitted"},
    {MYTOY_NAMED(cudaErrorNotSupported), "the call is not supported"},
    {MYTOY_NAMED(cudaErrorSystemDriverMismatch), "the driver's parts do not match"},
    {MYTOY_NAMED(cudaErrorStreamCaptureUnsupported), "the call is not allowed during a capture"},
    {MYTOY_NAMED(cudaErrorStreamCaptureInvalidated), "an earlier error spoilt the capture"},
    {MYTOY_NAMED(cudaErrorStreamCaptureMerge), "two captures cannot be merged"},
    {MYTOY_NAMED(cudaErrorStreamCaptureUnmatched), "the capture did not begin on this stream"},
    {MYTOY_NAMED(cudaErrorStreamCaptureUnjoined), "a captured stream was not joined"},
    {MYTOY_NAMED(cudaErrorStreamCaptureIsolation), "captured work cannot wait for work outside it"},
    {MYTOY_NAMED(cudaErrorStreamCaptureImplicit),
     "the default stream cannot be used during a capture"},
    {MYTOY_NAMED(cudaErrorCapturedEvent), "the event was recorded in a capture"},
    {MYTOY_NAMED(cudaErrorGraphExecUpdateFailure), "the graph has another shape"},
    {MYTOY_NAMED(cudaErrorInvalidChannelDescriptor), "invalid channel descriptor"},
    {MYTOY_NAMED(cudaErrorInvalidFilterSetting), "the texture cannot be interpolated"},
    {MYTOY_NAMED(cudaErrorInvalidNormSetting), "the texture cannot be read as normalised floats"},
    {MYTOY_NAMED(cudaErrorUnknown), "unknown error"},
};

const ErrorWords& words_for(cudaError_t error) {
  for (const ErrorWords& words : all_errors) {
    if (words.error == error) return words;
  }
  return words_for(cudaErrorUnknown);
}

void forget_errors(Device& device, const std::function<bool(const UnseenError&)>& is_seen) {
  std::vector<UnseenError>& all = device.unseen_errors;
  all.erase(std::remove_if(all.begin(), all.end(), is_seen), all.end());
}

// A program that asks for an error's words has seen the error.
const ErrorWords& words_for_program(cudaError_t error) {
  forget_errors(Entry().device, [&](const UnseenError& one) { return one.error == error; });
  return words_for(error);
}

}  // namespace

std::string emulator::describe_error(cudaError_t error) {
  return words_for(error).name + std::string(" (") + words_for(error).text + ')';
}

Address Device::text_of_error(int error) {
  Address& first = error_texts[error];
  if (first != 0) return first;
  const std::string text = words_for(static_cast<cudaError_t>(error)).text;
  const Region* region =
      regions.allocate(text.size() + 1, Space::global, Origin::variable, nullptr);
  if (region == nullptr) throw std::bad_alloc();
  text.copy(pointer_to(first = region->usable.first), text.size());
  return first;
}

const char* cudaGetErrorName(cudaError_t error) { return words_for_program(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return words_for_program(error).text; }

cudaError_t cudaPeekAtLastError() {
  MYTOY_LOCK();
  const HostThread& thread = this_thread(device);
  forget_errors(device, [&](const UnseenError& one) {
    return one.thread == &thread && one.error != cudaErrorNotReady;
  });
  return thread.last_error;
}

cudaError_t cudaGetLastError() {
  const cudaError_t error = cudaPeekAtLastError();
  this_thread(Entry().device).last_error = cudaSuccess;
  return error;
}
