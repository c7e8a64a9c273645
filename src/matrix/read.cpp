#include "matrix/read.hpp"

#include <zlib.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <memory>

#include "common/error.hpp"
#include "common/process.hpp"
#include "common/progress.hpp"
#include "common/resources.hpp"
#include "common/strings.hpp"
#include "common/text.hpp"
#include "matrix/formats.hpp"
#include "matrix/picture.hpp"
#include "matrix/recipe.hpp"

namespace toy {
namespace {

// No deflate stream expands more than this.
constexpr double most_gzip_ratio = 1032;

void refuse_unless_text(const Lines& lines) {
  const std::string_view beginning = lines.beginning();
  constexpr std::size_t tar_magic = 257;
  if (beginning.size() > tar_magic && beginning.substr(tar_magic, 5) == "ustar") {
    lines.refuse("this is a tar archive. Unpack it, then give the matrix file inside: " +
                 shell_text({"tar", "-xf", lines.source().name}));
  }
  // Some programs pad a title with NULs, so the first line does not count.
  const std::string_view start = beginning.substr(0, 1024);
  if (start.find('\0', start.find('\n') + 1) != start.npos) {
    lines.refuse(
        "this is not plain text. Unpack a zip, bzip2 or xz file first, save text as "
        "UTF-8, and export a .mat or .npz file as Matrix Market");
  }
}

bool is_banner(std::string_view line) {
  const std::size_t name = line.find_first_not_of("% \t");
  return trimmed(line).front() == '%' && name != line.npos &&
         lower_case(line.substr(name, 12)) == "matrixmarket";
}

}  // namespace

Matrix parse_matrix(TextSource source) {
  Lines lines(std::move(source));
  refuse_unless_text(lines);
  if (!lines.next()) lines.refuse("the file is empty");
  try {
    return is_banner(lines.line()) ? parse_matrix_market(lines) : parse_harwell_boeing(lines);
  } catch (const std::bad_alloc&) {
    lines.refuse("the matrix needs more memory than this process may use");
  }
}

namespace {

Matrix read_file(const std::string& path, bool must_be_picture) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) throw InputError("cannot read " + path + ": " + std::strerror(errno));
  std::error_code no_size;
  const auto file_bytes = static_cast<double>(std::filesystem::file_size(path, no_size));

  Progress progress("reading " + path);
  const auto read = [&](char* buffer, std::size_t size) -> std::size_t {
    const int got = gzread(file.get(), buffer, static_cast<unsigned>(size));
    int status = Z_OK;
    gzerror(file.get(), &status);
    if (status == Z_ERRNO) throw InputError("cannot read " + path + ": " + std::strerror(errno));
    if (status != Z_OK) {
      throw InputError(path + ": the gzip stream is " +
                       (status == Z_BUF_ERROR ? "cut short" : "damaged") + ": download it again");
    }
    progress.show(no_size ? gztell(file.get()) : gzoffset(file.get()), no_size ? 0 : file_bytes);
    return got;
  };
  if (gzungetc(gzgetc(file.get()), file.get()) == first_byte_of_png) {
    std::string bytes;
    std::vector<char> part(1 << 16);
    while (const std::size_t got = read(part.data(), part.size())) bytes.append(part.data(), got);
    return parse_png(bytes, path);
  }
  if (must_be_picture) {
    char first = 0;
    read(&first, 1);  // which names the cause, if the file cannot be read
    throw InputError(path + " is no PNG file. Open the picture in a viewer, and save it as PNG");
  }
  TextSource source{path, read};
  source.memory_bytes = host_memory_bytes();
  const bool compressed = gzdirect(file.get()) == 0;
  if (!no_size) source.most_bytes = file_bytes * (compressed ? most_gzip_ratio : 1);

  Matrix matrix = parse_matrix(source);
  // gzip's checksum stands at the very end, after any right-hand sides.
  for (std::vector<char> rest(1 << 16); compressed && read(rest.data(), rest.size()) > 0;) {
  }
  return matrix;
}

}  // namespace

Matrix read_matrix(const std::string& path) { return read_file(path, false); }

Matrix load_picture(const std::string& input) {
  return is_recipe(input) ? load_matrix(input) : read_file(input, true);
}

Matrix load_recipe(const Recipe& recipe) {
  Matrix matrix = generate(recipe);
  const std::string warning = empty_columns_warning(recipe, column_lengths(matrix).empty);
  if (!warning.empty()) warn(warning);
  return matrix;
}

Matrix load_matrix(const std::string& input) {
  if (is_recipe(input)) return load_recipe(parse_recipe(input));
  Matrix matrix = read_matrix(input);
  if (matrix.duplicates_summed > 0) {
    warn(input + ": summed " + counted(matrix.duplicates_summed, "duplicate") +
         " into earlier entries at the same row and column");
  }
  return matrix;
}

}  // namespace toy
