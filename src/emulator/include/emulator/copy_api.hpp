// Copying and setting memory. Every form comes down to a box of rows.
#pragma once

#include <cstddef>

#include "emulator/memory_api.hpp"

enum cudaMemcpyKind {
  cudaMemcpyHostToHost,
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault
};

struct cudaPos {
  std::size_t x, y, z;
};
inline cudaPos make_cudaPos(std::size_t x, std::size_t y, std::size_t z) { return {x, y, z}; }

struct cudaMemcpy3DParms {
  struct cudaArray* srcArray;
  cudaPos srcPos;
  cudaPitchedPtr srcPtr;
  struct cudaArray* dstArray;
  cudaPos dstPos;
  cudaPitchedPtr dstPtr;
  cudaExtent extent;
  cudaMemcpyKind kind;
};

namespace emulator {

// One side of a copy.
struct Rows {
  const volatile void* first;
  std::size_t room;  // to the end of its array, where the compiler can tell; otherwise all ones
  std::size_t pitch = 0;
  std::size_t rows_per_slice = 0;
  std::size_t offset = 0;  // from `first`
  bool is_symbol = false;
};
struct Filler {
  Filler(unsigned value, unsigned bytes = 1) : value(value), bytes(bytes) {}
  unsigned value, bytes;
};
struct Timing {
  cudaStream_t stream = nullptr;
  bool async = false;
};

cudaError_t copy(const Rows& to, const Rows& from, cudaExtent extent, cudaMemcpyKind kind,
                 Timing timing);
cudaError_t fill(const Rows& to, Filler filler, cudaExtent extent, Timing timing);

inline Rows rows_of(const cudaPitchedPtr& box, cudaPos at = {}) {
  return {box.ptr, ~std::size_t{0}, box.pitch, box.ysize,
          (at.z * box.ysize + at.y) * box.pitch + at.x};
}
inline Rows symbol_at(const volatile void* symbol, std::size_t offset) {
  return {symbol, ~std::size_t{0}, 0, 0, offset, true};
}

}  // namespace emulator

#if __has_builtin(__builtin_dynamic_object_size)
#define MYTOY_ROWS(pointer, pitch) \
  emulator::Rows { pointer, __builtin_dynamic_object_size(pointer, 0), pitch }
#else
#define MYTOY_ROWS(pointer, pitch) \
  emulator::Rows { pointer, __builtin_object_size(pointer, 0), pitch }
#endif

MYTOY_WRAPPER cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  return emulator::copy(MYTOY_ROWS(to, 0), MYTOY_ROWS(from, 0), {bytes, 1, 1}, kind, {});
}
MYTOY_WRAPPER cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                              cudaStream_t stream = nullptr) {
  return emulator::copy(MYTOY_ROWS(to, 0), MYTOY_ROWS(from, 0), {bytes, 1, 1}, kind,
                        {stream, true});
}
MYTOY_WRAPPER cudaMemcpy2D(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                           std::size_t width, std::size_t height, cudaMemcpyKind kind) {
  return emulator::copy(MYTOY_ROWS(to, to_pitch), MYTOY_ROWS(from, from_pitch), {width, height, 1},
                        kind, {});
}
MYTOY_WRAPPER cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from,
                                std::size_t from_pitch, std::size_t width, std::size_t height,
                                cudaMemcpyKind kind, cudaStream_t stream = nullptr) {
  return emulator::copy(MYTOY_ROWS(to, to_pitch), MYTOY_ROWS(from, from_pitch), {width, height, 1},
                        kind, {stream, true});
}
MYTOY_WRAPPER cudaMemcpy3D(const cudaMemcpy3DParms* box) {
  return emulator::copy(emulator::rows_of(box->dstPtr, box->dstPos),
                        emulator::rows_of(box->srcPtr, box->srcPos), box->extent, box->kind, {});
}
MYTOY_WRAPPER cudaMemcpy3DAsync(const cudaMemcpy3DParms* box, cudaStream_t stream = nullptr) {
  return emulator::copy(emulator::rows_of(box->dstPtr, box->dstPos),
                        emulator::rows_of(box->srcPtr, box->srcPos), box->extent, box->kind,
                        {stream, true});
}
MYTOY_WRAPPER cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                             std::size_t bytes) {
  if (to_device != 0 || from_device != 0) return cudaErrorInvalidDevice;
  return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice);
}

template <typename T>
MYTOY_WRAPPER cudaMemcpyToSymbol(const T& symbol, const void* from, std::size_t bytes,
                                 std::size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return emulator::copy(emulator::symbol_at(&symbol, offset), MYTOY_ROWS(from, 0), {bytes, 1, 1},
                        kind, {});
}
template <typename T>
MYTOY_WRAPPER cudaMemcpyToSymbolAsync(const T& symbol, const void* from, std::size_t bytes,
                                      std::size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                      cudaStream_t stream = nullptr) {
  return emulator::copy(emulator::symbol_at(&symbol, offset), MYTOY_ROWS(from, 0), {bytes, 1, 1},
                        kind, {stream, true});
}
template <typename T>
MYTOY_WRAPPER cudaMemcpyFromSymbol(void* to, const T& symbol, std::size_t bytes,
                                   std::size_t offset = 0,
                                   cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return emulator::copy(MYTOY_ROWS(to, 0), emulator::symbol_at(&symbol, offset), {bytes, 1, 1},
                        kind, {});
}
template <typename T>
MYTOY_WRAPPER cudaMemcpyFromSymbolAsync(void* to, const T& symbol, std::size_t bytes,
                                        std::size_t offset = 0,
                                        cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                        cudaStream_t stream = nullptr) {
  return emulator::copy(MYTOY_ROWS(to, 0), emulator::symbol_at(&symbol, offset), {bytes, 1, 1},
                        kind, {stream, true});
}

MYTOY_WRAPPER cudaMemset(void* to, int byte, std::size_t bytes) {
  return emulator::fill(MYTOY_ROWS(to, 0), byte, {bytes, 1, 1}, {});
}
MYTOY_WRAPPER cudaMemsetAsync(void* to, int byte, std::size_t bytes,
                              cudaStream_t stream = nullptr) {
  return emulator::fill(MYTOY_ROWS(to, 0), byte, {bytes, 1, 1}, {stream, true});
}
MYTOY_WRAPPER cudaMemset2D(void* to, std::size_t pitch, int byte, std::size_t width,
                           std::size_t height) {
  return emulator::fill(MYTOY_ROWS(to, pitch), byte, {width, height, 1}, {});
}
MYTOY_WRAPPER cudaMemset2DAsync(void* to, std::size_t pitch, int byte, std::size_t width,
                                std::size_t height, cudaStream_t stream = nullptr) {
  return emulator::fill(MYTOY_ROWS(to, pitch), byte, {width, height, 1}, {stream, true});
}
MYTOY_WRAPPER cudaMemset3D(cudaPitchedPtr box, int byte, cudaExtent extent) {
  return emulator::fill(emulator::rows_of(box), byte, extent, {});
}
