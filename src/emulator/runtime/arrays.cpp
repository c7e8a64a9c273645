#include "arrays.hpp"

using namespace emulator;
using std::size_t;

Rows emulator::rows_of_array(const cudaArray* array, cudaPos place) {
  if (Entry().device.arrays.count(array) == 0) return {nullptr};
  return {array->first, array->pitch(), array->rows(),
          (place.z * array->rows() + place.y) * array->pitch() + place.x};
}

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMalloc3DArray(cudaArray_t* result, const cudaChannelFormatDesc* format,
                              cudaExtent extent, unsigned flags) {
  MYTOY_ENTER();
  if (format->f > cudaChannelFormatKindNone)
    end_for_want_of_gpu(device, "an array with this kind of channel");
  auto array = std::make_unique<cudaArray>(cudaArray{nullptr, *format, extent, flags});
  const size_t bytes = array->texel_bytes();
  if (bytes == 0 || (bytes & (bytes - 1)) != 0)
    return device.fail(cudaErrorInvalidChannelDescriptor,
                       "A texel has 1, 2 or 4 channels, of 8, 16 or 32 bits each.");
  if (const auto error = cudaMalloc(
          &array->first, array->pitch() * array->rows() * std::max<size_t>(extent.depth, 1)))
    return error;
  device.arrays.insert(*result = array.release());
  return cudaSuccess;
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width,
                            size_t height, unsigned flags) {
  return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  MYTOY_LOCK();
  if (array == nullptr) return device.status();
  if (device.arrays.erase(array) == 0) return device.fail(cudaErrorInvalidValue);
  return cudaFree(std::unique_ptr<cudaArray>(array)->first);
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags,
                             cudaArray_t array) {
  MYTOY_ENTER();
  if (device.arrays.count(array) == 0) return device.fail(cudaErrorInvalidResourceHandle);
  if (format != nullptr) *format = array->format;
  if (extent != nullptr) *extent = array->extent;
  if (flags != nullptr) *flags = array->flags;
  return cudaSuccess;
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  return cudaArrayGetInfo(format, nullptr, nullptr, const_cast<cudaArray_t>(array));
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
  return copy(rows_of_array(to, {x, y, 0}), {from, pitch}, {width, height, 1}, kind, {});
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                     size_t pitch, size_t width, size_t height, cudaMemcpyKind kind,
                                     cudaStream_t stream) {
  return copy(rows_of_array(to, {x, y, 0}), {from, pitch}, {width, height, 1}, kind,
              {stream, true});
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, cudaMemcpyKind kind) {
  return copy({to, pitch}, rows_of_array(from, {x, y, 0}), {width, height, 1}, kind, {});
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t height, cudaMemcpyKind kind,
                                       cudaStream_t stream) {
  return copy({to, pitch}, rows_of_array(from, {x, y, 0}), {width, height, 1}, kind,
              {stream, true});
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                              cudaMemcpyKind kind) {
  return copy(rows_of_array(to, {x, y, 0}), {from}, {bytes, 1, 1}, kind, {});
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind kind) {
  return copy({to}, rows_of_array(from, {x, y, 0}), {bytes, 1, 1}, kind, {});
}
