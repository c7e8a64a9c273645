#include "matrix/picture.hpp"

#include <png.h>

#include "common/files.hpp"
#include "matrix/dense.hpp"
#include "support/checks.hpp"
#include "support/matrices.hpp"

namespace toy::test {
namespace {

// A picture of side x side pixels, in one of the ways in which a PNG file can store it.
struct StoredPng {
  int colour_type;
  int depth;
  std::vector<png_byte> bytes;  // row after row
  std::vector<double> values;   // that it should give: channel after channel, row after row
  std::vector<png_byte> alphas_of_palette = {};
  int side = 2;

  std::string file(int interlace) {
    std::string text;
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    const auto append = [](png_structp from, png_bytep data, std::size_t size) {
      static_cast<std::string*>(png_get_io_ptr(from))->append(data, data + size);
    };
    png_set_write_fn(png, &text, append, [](png_structp) {});
    png_set_IHDR(png, info, side, side, depth, colour_type, interlace, 0, 0);
    const png_color palette[] = {{10, 20, 30}, {40, 50, 60}};
    if (colour_type == PNG_COLOR_TYPE_PALETTE) png_set_PLTE(png, info, palette, 2);
    if (!alphas_of_palette.empty()) png_set_tRNS(png, info, alphas_of_palette.data(), 2, nullptr);
    std::vector<png_bytep> rows(side);
    for (int y = 0; y < side; ++y) rows[y] = &bytes[y * bytes.size() / side];
    png_set_rows(png, info, rows.data());
    png_write_png(png, info, PNG_TRANSFORM_IDENTITY, nullptr);
    png_destroy_write_struct(&png, &info);
    return text;
  }
};

std::vector<double> rows_of(const Matrix& matrix) {
  const Array<double> values = as_rows(matrix);
  return {values.begin(), values.end()};
}

TEST(Pictures, EveryKindOfPngFileGivesItsPixels) {
  const ScratchFolder scratch;
  const std::vector<double> by_palette{10, 40, 40, 40, 20, 50, 50, 50, 30, 60, 60, 60};
  std::vector<double> with_alpha = by_palette;
  with_alpha.insert(with_alpha.end(), {0, 128, 128, 128});
  // Only a picture of 8 x 8 pixels or more has all seven passes of interlacing.
  StoredPng with_all_passes{PNG_COLOR_TYPE_GRAY, 16, {}, {}, {}, 11};
  for (png_byte value = 0; value < 11 * 11; ++value) {
    with_all_passes.bytes.insert(with_all_passes.bytes.end(), 2, value);
    with_all_passes.values.push_back(value);
  }
  for (StoredPng stored : std::vector<StoredPng>{
           with_all_passes,
           {PNG_COLOR_TYPE_GRAY, 8, {1, 2, 3, 255}, {1, 2, 3, 255}},
           {PNG_COLOR_TYPE_GRAY, 1, {0x80, 0x40}, {255, 0, 0, 255}},
           {PNG_COLOR_TYPE_GRAY, 16, {1, 1, 64, 64, 128, 128, 255, 255}, {1, 64, 128, 255}},
           {PNG_COLOR_TYPE_GA, 8, {1, 0, 2, 9, 3, 99, 4, 255}, {1, 2, 3, 4, 0, 9, 99, 255}},
           {PNG_COLOR_TYPE_RGB,
            8,
            {1, 5, 9, 2, 6, 10, 3, 7, 11, 4, 8, 12},
            {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}},
           {PNG_COLOR_TYPE_RGBA,
            8,
            {1, 5, 9, 0, 2, 6, 10, 1, 3, 7, 11, 2, 4, 8, 12, 255},
            {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 0, 1, 2, 255}},
           {PNG_COLOR_TYPE_PALETTE, 8, {0, 1, 1, 1}, by_palette},
           {PNG_COLOR_TYPE_PALETTE, 2, {0x10, 0x50}, with_alpha, {0, 128}}}) {
    for (const int interlace : {PNG_INTERLACE_NONE, PNG_INTERLACE_ADAM7}) {
      SCOPED_TRACE(testing::Message()
                   << stored.colour_type << ' ' << stored.depth << ' ' << interlace);
      const Matrix picture = read_matrix(save(scratch / "in", stored.file(interlace)));
      EXPECT_EQ(picture.channels, stored.values.size() / stored.side / stored.side);
      EXPECT_EQ(rows_of(picture), stored.values);
    }
  }
}

TEST(Pictures, AreWrittenAsTheyAreRead) {
  const ScratchFolder scratch;
  for (const std::string channels : {"1", "2", "3", "4"}) {
    const Matrix picture = load_matrix("picture:width=37,height=5,channels=" + channels);
    OutputFile file(scratch / "out.png");
    write_png(file, picture);
    const Matrix again = read_matrix(scratch / "out.png");
    EXPECT_EQ(std::pair(again.columns(), again.height()), std::pair(Index{37}, Index{5}));
    EXPECT_EQ(triples_of(again), triples_of(picture));
  }
  for (const auto& [value, byte] : {std::pair{0.49, 0}, {0.5, 1}, {-3, 0}, {1e9, 255}, {NAN, 0}})
    EXPECT_EQ(as_byte(value), byte);
}

TEST(Pictures, AFileThatIsNoWholePngIsRefusedWithItsCause) {
  const ScratchFolder scratch;
  const std::string whole = StoredPng{PNG_COLOR_TYPE_GRAY, 8, {1, 2, 3, 4}, {}}.file(0);
  const auto error_for = [&](const std::string& bytes) {
    return error_of([&] { load_picture(save(scratch / "in.png", bytes)); });
  };
  std::string damaged = whole;
  damaged[damaged.find("IDAT") + 8] ^= 1;
  for (const std::string& bytes : {whole.substr(0, 5), whole.substr(0, 45), damaged})
    EXPECT_TRUE(contains(error_for(bytes), "damaged or cut short"));
  EXPECT_TRUE(contains(error_for({"\xFF\xD8\xFF\xE0\0\x10JFIF\0", 11}), "is no PNG file"));
}

// Rubrics and handouts name these recipes, so what they give must never change.
TEST(Pictures, AndDenseMatricesAreTheSameEverywhere) {
  const auto digest = [](const char* recipe) {
    std::uint32_t sum = 0;
    for (const double value : values_of(load_matrix(recipe)))
      sum = 31 * sum + static_cast<std::int32_t>(value);
    return sum;
  };
  EXPECT_EQ(digest("picture:width=61,height=47,channels=4"), 782253291U);
  EXPECT_EQ(digest("dense:rows=7,columns=5,bits=11"), 18965812U);
}

TEST(DenseRecipes, AreFullAndHaveAsManyBitsAsAskedFor) {
  const auto fits_in = [](const Matrix& matrix, int bits) {
    const std::vector<double> values = values_of(matrix);
    return std::all_of(values.begin(), values.end(), [&](double value) {
      return std::fmod(value, std::ldexp(1, std::ilogb(value) + 1 - bits)) == 0;
    });
  };
  const Matrix matrix = load_matrix("dense:rows=30,columns=7,bits=11");
  EXPECT_EQ(triples_of(from_rows(as_rows(matrix), 30, 7)), triples_of(matrix));
  EXPECT_TRUE(fits_in(matrix, 11) && !fits_in(matrix, 10));
  EXPECT_FALSE(fits_in(load_matrix("dense:columns=7"), 52));
  EXPECT_EQ(load_matrix("dense:columns=7").rows(), 7);
}

}  // namespace
}  // namespace toy::test
