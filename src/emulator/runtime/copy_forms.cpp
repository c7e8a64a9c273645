// The many forms of cudaMemcpy and cudaMemset.
#include <cmath>

#include "arrays.hpp"

using namespace emulator;
using std::size_t;

namespace {

Rows rows_of(const cudaPitchedPtr& box, cudaPos at = {}) {
  return {box.ptr, box.pitch, box.ysize, (at.z * box.ysize + at.y) * box.pitch + at.x};
}
Rows symbol_at(const void* symbol, size_t offset) { return {symbol, 0, 0, offset, true}; }

void warn_of_filler(const std::string& value) {
  MYTOY_LOCK();
  const CodePlace* place = device.here();
  device.faults.warn({"cudamemset", place}, [&]() -> Fault {
    return {
        "cudaMemset sets bytes, and not elements",
        {{line_of(place), "gives it " + value}},
        "cudaMemset puts one byte into every byte of the array. A 1 makes each int 16,843,009, and "
        "each float 2.4e-38. For any value but 0, fill the array with a kernel or a copy."};
  });
  device.faults.print();
}

// Values such as -1 and 0x3f3f3f3f have the same byte four times, and do what they seem to do.
Filler byte_of(int value) {
  const auto bits = static_cast<unsigned>(value);
  if ((value < -128 || value > 255) && bits != (bits & 255) * 0x01010101)
    warn_of_filler(with_commas(value) + ", which does not fit a byte");
  return {bits};
}

// With an array, the width and the array's own x count texels.
cudaError_t copy_box(const cudaMemcpy3DParms& box, Timing timing) {
  MYTOY_LOCK();
  const cudaArray* array = box.srcArray != nullptr ? box.srcArray : box.dstArray;
  const size_t bytes = device.arrays.count(array) > 0 ? array->texel_bytes() : 1;
  const auto side = [&](const cudaArray* own, const cudaPitchedPtr& rows, cudaPos at) {
    return own != nullptr ? rows_of_array(own, {at.x * bytes, at.y, at.z}) : rows_of(rows, at);
  };
  return copy(side(box.dstArray, box.dstPtr, box.dstPos),
              side(box.srcArray, box.srcPtr, box.srcPos),
              {box.extent.width * bytes, box.extent.height, box.extent.depth}, box.kind, timing);
}

}  // namespace

// ../driver sends a .cu file's calls of cudaMemcpy here, with the sizes that the compiler can see.
extern "C" cudaError_t emulator_copy(void* to, size_t room_at_to, const void* from,
                                     size_t room_at_from, size_t bytes, cudaMemcpyKind kind,
                                     cudaStream_t stream, bool is_async) {
  return copy({to, 0, 0, 0, false, room_at_to}, {from, 0, 0, 0, false, room_at_from}, {bytes, 1, 1},
              kind, {stream, is_async});
}

// And here it sends each floating-point value that a cudaMemset is given.
extern "C" int emulator_real_as_byte(double value) {
  if (value != 0) warn_of_filler("a floating-point number");
  return std::abs(value) < 2e9 ? static_cast<int>(value) & 255 : 0;
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return copy({to}, {from}, {bytes, 1, 1}, kind, {});
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return copy({to}, {from}, {bytes, 1, 1}, kind, {stream, true});
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
  return copy({to, to_pitch}, {from, from_pitch}, {width, height, 1}, kind, {});
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return copy({to, to_pitch}, {from, from_pitch}, {width, height, 1}, kind, {stream, true});
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* box) { return copy_box(*box, {}); }
cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* box, cudaStream_t stream) {
  return copy_box(*box, {stream, true});
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                           size_t bytes) {
  if (const auto error = cudaSetDevice(to_device | from_device)) return error;
  return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, nullptr);
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  return copy(symbol_at(symbol, offset), {from}, {bytes, 1, 1}, kind, {});
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy(symbol_at(symbol, offset), {from}, {bytes, 1, 1}, kind, {stream, true});
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  return copy({to}, symbol_at(symbol, offset), {bytes, 1, 1}, kind, {});
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return copy({to}, symbol_at(symbol, offset), {bytes, 1, 1}, kind, {stream, true});
}

cudaError_t cudaMemset(void* to, int byte, size_t bytes) {
  return fill({to}, byte_of(byte), {bytes, 1, 1}, {});
}

cudaError_t cudaMemsetAsync(void* to, int byte, size_t bytes, cudaStream_t stream) {
  return fill({to}, byte_of(byte), {bytes, 1, 1}, {stream, true});
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int byte, size_t width, size_t height) {
  return fill({to, pitch}, byte_of(byte), {width, height, 1}, {});
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int byte, size_t width, size_t height,
                              cudaStream_t stream) {
  return fill({to, pitch}, byte_of(byte), {width, height, 1}, {stream, true});
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr box, int byte, cudaExtent extent,
                              cudaStream_t stream) {
  return fill(rows_of(box), byte_of(byte), extent, {stream, true});
}

cudaError_t cudaMemset3D(cudaPitchedPtr box, int byte, cudaExtent extent) {
  return fill(rows_of(box), byte_of(byte), extent, {});
}
