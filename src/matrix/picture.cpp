#include "matrix/picture.hpp"

#include <png.h>

#include <algorithm>
#include <array>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/resources.hpp"
#include "common/text.hpp"
#include "matrix/dense.hpp"

namespace toy {
namespace {

struct Png : png_image {
  Png() : png_image{} { version = PNG_IMAGE_VERSION; }
  Png(const Png&) = delete;
  Png& operator=(const Png&) = delete;
  ~Png() { png_image_free(this); }

  // A file keeps the channels of a pixel together. This calls visit(place in the file's pixels,
  // place in the matrix) for each value.
  template <typename Visit>
  void for_each_value(Visit visit) const {
    const Index channels = PNG_IMAGE_PIXEL_CHANNELS(format);
    Index in_matrix = 0;
    for (Index x = 0; x < width; ++x) {
      for (Index channel = 0; channel < channels; ++channel) {
        for (Index y = 0; y < height; ++y) visit((y * width + x) * channels + channel, in_matrix++);
      }
    }
  }
};

void require_room(Index width, Index height, Index channels, const std::string& name) {
  const double bytes = 18.0 * width * height * channels;
  if (bytes <= host_memory_bytes()) return;
  throw InputError(format("{}: {} need {} of host memory, and there are {}", name,
                          picture_text(width, height, channels), format_bytes(bytes),
                          format_bytes(host_memory_bytes())));
}

}  // namespace

Matrix blank_picture(Index width, Index height, Index channels) {
  Matrix picture = full_matrix(height * channels, width);
  picture.channels = channels;
  return picture;
}

std::string picture_text(Index width, Index height, Index channels) {
  return format("{} x {} pixels with {}", with_commas(width), with_commas(height),
                counted(channels, "channel"));
}

Matrix parse_png(std::string_view bytes, const std::string& name) {
  Png png;
  const auto require = [&](int succeeded) {
    if (succeeded == 0)
      throw InputError(format("{}: the PNG file is damaged or cut short ({})", name, png.message));
  };
  require(png_image_begin_read_from_memory(&png, bytes.data(), bytes.size()));
  png.format &= PNG_FORMAT_FLAG_COLOR | PNG_FORMAT_FLAG_ALPHA;
  png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;  // as viewers take a file of 16 bits
  const Index channels = PNG_IMAGE_PIXEL_CHANNELS(png.format);
  require_room(png.width, png.height, channels, name);
  Array<unsigned char> pixels(channels * png.width * png.height);
  require(png_image_finish_read(&png, nullptr, pixels.data(), 0, nullptr));

  Matrix picture = blank_picture(png.width, png.height, channels);
  picture.source = "PNG";
  png.for_each_value([&](Index in_file, Index k) { picture.entries.value[k] = pixels[in_file]; });
  return picture;
}

unsigned char as_byte(double value) {
  return value > 0 ? static_cast<unsigned char>(std::min(value + 0.5, 255.0)) : 0;
}

void write_png(OutputFile& file, const Matrix& picture) {
  Png png;
  png.width = picture.columns();
  png.height = picture.height();
  png.format = std::array<png_uint_32, 4>{PNG_FORMAT_GRAY, PNG_FORMAT_GA, PNG_FORMAT_RGB,
                                          PNG_FORMAT_RGBA}[picture.channels - 1];
  Array<unsigned char> pixels(picture.nonzeros());
  png.for_each_value(
      [&](Index in_file, Index k) { pixels[in_file] = as_byte(picture.values()[k]); });

  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  Array<char> bytes(size);
  if (png_image_write_to_memory(&png, bytes.data(), &size, 0, pixels.data(), 0, nullptr) == 0)
    throw InputError(format("cannot write {}: {}", file.name(), png.message));
  file.write({bytes.data(), size});
  file.commit();
}

}  // namespace toy
