// The runtime's errors, with NVIDIA's names and values.
#pragma once

#define MYTOY_CUDA_ERRORS(X)                                                                   \
  X(cudaSuccess, 0, "no error")                                                                \
  X(cudaErrorInvalidValue, 1, "invalid argument")                                              \
  X(cudaErrorMemoryAllocation, 2, "out of memory")                                             \
  X(cudaErrorInitializationError, 3, "the runtime could not start")                            \
  X(cudaErrorCudartUnloading, 4, "the runtime is shutting down")                               \
  X(cudaErrorInvalidConfiguration, 9, "invalid configuration argument")                        \
  X(cudaErrorInvalidPitchValue, 12, "invalid pitch")                                           \
  X(cudaErrorInvalidSymbol, 13, "not a variable on the device")                                \
  X(cudaErrorInvalidHostPointer, 16, "invalid host pointer")                                   \
  X(cudaErrorInvalidDevicePointer, 17, "invalid device pointer")                               \
  X(cudaErrorInvalidMemcpyDirection, 21, "invalid direction for a copy")                       \
  X(cudaErrorStubLibrary, 34, "the driver is a stub")                                          \
  X(cudaErrorInsufficientDriver, 35, "the driver is too old")                                  \
  X(cudaErrorDevicesUnavailable, 46, "the device is busy")                                     \
  X(cudaErrorMissingConfiguration, 52, "a kernel was called without <<<>>>")                   \
  X(cudaErrorInvalidDeviceFunction, 98, "invalid device function")                             \
  X(cudaErrorNoDevice, 100, "no device")                                                       \
  X(cudaErrorInvalidDevice, 101, "invalid device number")                                      \
  X(cudaErrorNoKernelImageForDevice, 209, "no kernel image for the device")                    \
  X(cudaErrorUnsupportedLimit, 215, "no such limit")                                           \
  X(cudaErrorPeerAccessUnsupported, 217, "the devices cannot reach each other")                \
  X(cudaErrorUnsupportedPtxVersion, 222, "unsupported PTX")                                    \
  X(cudaErrorInvalidResourceHandle, 400, "invalid resource handle")                            \
  X(cudaErrorIllegalState, 401, "the call is not allowed in this state")                       \
  X(cudaErrorNotReady, 600, "the work is not done yet")                                        \
  X(cudaErrorIllegalAddress, 700, "illegal memory access")                                     \
  X(cudaErrorLaunchOutOfResources, 701, "too many resources for a launch")                     \
  X(cudaErrorLaunchTimeout, 702, "the launch timed out")                                       \
  X(cudaErrorPeerAccessAlreadyEnabled, 704, "peer access is on already")                       \
  X(cudaErrorSetOnActiveProcess, 708, "the device is in use already")                          \
  X(cudaErrorAssert, 710, "an assertion failed in a kernel")                                   \
  X(cudaErrorHostMemoryAlreadyRegistered, 712, "the memory is registered already")             \
  X(cudaErrorHostMemoryNotRegistered, 713, "the memory is not registered")                     \
  X(cudaErrorMisalignedAddress, 716, "misaligned address")                                     \
  X(cudaErrorLaunchFailure, 719, "a kernel was stopped")                                       \
  X(cudaErrorCooperativeLaunchTooLarge, 720, "too many blocks for a cooperative launch")       \
  X(cudaErrorNotPermitted, 800, "the call is not permitted")                                   \
  X(cudaErrorNotSupported, 801, "the call is not supported")                                   \
  X(cudaErrorSystemDriverMismatch, 803, "the driver's parts do not match")                     \
  X(cudaErrorStreamCaptureUnsupported, 900, "the call is not allowed during a capture")        \
  X(cudaErrorStreamCaptureInvalidated, 901, "an earlier error spoilt the capture")             \
  X(cudaErrorStreamCaptureMerge, 902, "two captures cannot be merged")                         \
  X(cudaErrorStreamCaptureUnmatched, 903, "the capture did not begin on this stream")          \
  X(cudaErrorStreamCaptureUnjoined, 904, "a captured stream was not joined")                   \
  X(cudaErrorStreamCaptureIsolation, 905, "captured work cannot wait for work outside it")     \
  X(cudaErrorStreamCaptureImplicit, 906, "the default stream cannot be used during a capture") \
  X(cudaErrorCapturedEvent, 907, "the event was recorded in a capture")                        \
  X(cudaErrorUnknown, 999, "unknown error")

#define MYTOY_ENUMERATOR(name, value, text) name = (value),
enum cudaError { MYTOY_CUDA_ERRORS(MYTOY_ENUMERATOR) };
#undef MYTOY_ENUMERATOR
using cudaError_t = cudaError;

const char* cudaGetErrorName(cudaError_t error);
const char* cudaGetErrorString(cudaError_t error);
cudaError_t cudaGetLastError();
cudaError_t cudaPeekAtLastError();
