// Texture objects and surface objects. One that is destroyed stays usable, as a kernel that was
// launched before may not have run yet.
#include "arrays.hpp"

using namespace emulator;

namespace {

Texture texture_on(const void* first, const cudaChannelFormatDesc& format, std::size_t pitch,
                   cudaExtent extent) {
  const auto length = [](std::size_t texels) { return std::max<s64>(static_cast<s64>(texels), 1); };
  return {address_of(first),
          pitch,
          {length(extent.width), length(extent.height), length(extent.depth)},
          static_cast<Texture::Channel>(format.f),
          (format.x + format.y + format.z + format.w) / std::max(format.x, 1),
          format.x / 8};
}

cudaError_t describe_memory(Device& device, const cudaResourceDesc& resource, Texture& texture) {
  if (resource.resType == cudaResourceTypeMipmappedArray)
    end_for_want_of_gpu(device, "a texture with mipmaps");
  if (resource.resType == cudaResourceTypeArray) {
    const cudaArray* array = resource.res.array.array;
    if (device.arrays.count(array) == 0) return device.fail(cudaErrorInvalidResourceHandle);
    texture = texture_on(array->first, array->format, array->pitch(), array->extent);
    return cudaSuccess;
  }
  const auto& rows = resource.res.pitch2D;
  const auto& buffer = resource.res.linear;
  const bool has_rows = resource.resType == cudaResourceTypePitch2D;
  texture =
      has_rows ? texture_on(rows.devPtr, rows.desc, rows.pitchInBytes, {rows.width, rows.height, 1})
               : texture_on(buffer.devPtr, buffer.desc, 0, {});
  const int bytes = texture.texel_bytes();
  if (texture.channel > Texture::real || bytes <= 0 || bytes > 16 || (bytes & (bytes - 1)) != 0)
    return device.fail(cudaErrorInvalidChannelDescriptor,
                       "A texel has 1, 2 or 4 channels, of 8, 16 or 32 bits each.");
  if (!has_rows) texture.size[0] = static_cast<s64>(buffer.sizeInBytes / bytes);
  if (texture.first == 0 || texture.first % h100().textureAlignment != 0 ||
      texture.pitch % h100().texturePitchAlignment != 0)
    return device.fail(cudaErrorInvalidValue,
                       "A texture starts at a multiple of 512 bytes, and its pitch is a multiple "
                       "of 32 bytes. cudaMallocPitch gives both.");
  return cudaSuccess;
}

}  // namespace

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* object, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* settings,
                                    const cudaResourceViewDesc* view) {
  MYTOY_ENTER();
  if (view != nullptr || settings->sRGB != 0)
    end_for_want_of_gpu(device, "a texture with a view or with sRGB");
  Texture texture;
  if (const auto error = describe_memory(device, *resource, texture)) return error;
  texture.normalises_values = settings->readMode == cudaReadModeNormalizedFloat;
  if (texture.normalises_values && (texture.channel == Texture::real || texture.channel_bytes == 4))
    return device.fail(cudaErrorInvalidNormSetting,
                       "Only integers of 8 or 16 bits can be read as normalised floats.");
  // A plain buffer has no other settings, and gives 0 outside.
  if (resource->resType != cudaResourceTypeLinear) {
    texture.interpolates = settings->filterMode == cudaFilterModeLinear;
    texture.has_normalised_coordinates = settings->normalizedCoords != 0;
    std::copy_n(settings->borderColor, 4, texture.border_colour.begin());
    for (int axis = 0; axis < 3; ++axis) {
      const auto edge = static_cast<Texture::Edge>(settings->addressMode[axis]);
      texture.edges[axis] =
          texture.has_normalised_coordinates || edge == Texture::border ? edge : Texture::clamp;
    }
  }
  if (texture.interpolates && texture.channel != Texture::real && !texture.normalises_values)
    return device.fail(cudaErrorInvalidFilterSetting,
                       "Only a texture that is read as floats can be interpolated.");
  device.textures.push_back(texture);
  *object = device.textures.size();
  return cudaSuccess;
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* object, const cudaResourceDesc* resource) {
  MYTOY_ENTER();
  if (resource->resType != cudaResourceTypeArray)
    return device.fail(cudaErrorInvalidValue, "A surface needs a CUDA array.");
  const cudaTextureDesc plain{};
  return cudaCreateTextureObject(object, resource, &plain, nullptr);
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object) {
  MYTOY_LOCK();
  return object <= device.textures.size() ? device.status() : device.fail(cudaErrorInvalidValue);
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t object) {
  return cudaDestroyTextureObject(object);
}
