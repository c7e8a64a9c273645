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

// A file keeps the channels of a pixel together. This calls visit(place among the file's pixels,
// place in the matrix) for each value.
template <typename Visit>
void for_each_value(const Matrix& picture, Visit visit) {
  const Index width = picture.columns();
  const Index height = picture.height();
  Index in_matrix = 0;
  for (Index x = 0; x < width; ++x) {
    for (Index channel = 0; channel < picture.channels; ++channel) {
      for (Index y = 0; y < height; ++y)
        visit((y * width + x) * picture.channels + channel, in_matrix++);
    }
  }
}

// libpng's simplified reader is shorter to call, but some releases of it garble a file that is
// interlaced and has 16 bits.
class PngReader {
 public:
  PngReader(std::string_view bytes, std::string name) : rest_(bytes), name_(std::move(name)) {
    png_set_read_fn(png, this, deliver);
  }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }

  // After an error libpng jumps back to here, so `calls` must own nothing.
  template <typename Calls>
  void attempt(Calls calls) {
    if (setjmp(png_jmpbuf(png)) != 0)
      throw InputError(format("{}: the PNG file is damaged or cut short ({})", name_, cause_));
    calls();
  }

  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail,
                                           [](png_structp, png_const_charp) {});
  png_infop info = png_create_info_struct(png);

 private:
  static void fail(png_structp png, png_const_charp cause) {
    static_cast<PngReader*>(png_get_error_ptr(png))->cause_ = cause;
    png_longjmp(png, 1);
  }

  static void deliver(png_structp png, png_bytep to, std::size_t count) {
    std::string_view& rest = static_cast<PngReader*>(png_get_io_ptr(png))->rest_;
    if (count > rest.size()) png_error(png, "it ends too early");
    rest.remove_prefix(rest.copy(reinterpret_cast<char*>(to), count));
  }

  std::string_view rest_;
  std::string name_;
  std::string cause_;
};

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
  PngReader reader(bytes, name);
  reader.attempt([&] {
    png_read_info(reader.png, reader.info);
    png_set_expand(reader.png);
    png_set_scale_16(reader.png);
    png_set_interlace_handling(reader.png);
    png_read_update_info(reader.png, reader.info);
  });
  const Index width = png_get_image_width(reader.png, reader.info);
  const Index height = png_get_image_height(reader.png, reader.info);
  const Index channels = png_get_channels(reader.png, reader.info);
  require_host_memory(18.0 * width * height * channels,
                      name + ": a picture of " + picture_text(width, height, channels));
  Array<unsigned char> pixels(width * height * channels);
  std::vector<png_bytep> rows(height);
  for (Index y = 0; y < height; ++y) rows[y] = &pixels[y * width * channels];
  reader.attempt([&] { png_read_image(reader.png, rows.data()); });

  Matrix picture = blank_picture(width, height, channels);
  picture.source = "PNG";
  for_each_value(picture,
                 [&](Index in_file, Index k) { picture.entries.value[k] = pixels[in_file]; });
  return picture;
}

unsigned char as_byte(double value) {
  return value > 0 ? static_cast<unsigned char>(std::min(value + 0.5, 255.0)) : 0;
}

void write_png(OutputFile& file, const Matrix& picture) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  png.width = picture.columns();
  png.height = picture.height();
  png.format = std::array<png_uint_32, 4>{PNG_FORMAT_GRAY, PNG_FORMAT_GA, PNG_FORMAT_RGB,
                                          PNG_FORMAT_RGBA}[picture.channels - 1];
  Array<unsigned char> pixels(picture.nonzeros());
  for_each_value(picture,
                 [&](Index in_file, Index k) { pixels[in_file] = as_byte(picture.values()[k]); });

  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  Array<char> bytes(size);
  if (png_image_write_to_memory(&png, bytes.data(), &size, 0, pixels.data(), 0, nullptr) == 0)
    throw InputError(format("cannot write {}: {}", file.name(), png.message));
  file.write({bytes.data(), size});
  file.commit();
}

}  // namespace toy
