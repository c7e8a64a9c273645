#include "mylab/archives/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fnmatch.h>

#include <algorithm>
#include <clocale>
#include <fstream>
#include <memory>
#include <set>

#include "common/format.hpp"
#include "common/json.hpp"
#include "common/output_file.hpp"
#include "common/process.hpp"
#include "common/strings.hpp"
#include "common/text.hpp"

namespace toy::mylab {
namespace {

constexpr int deepest_folder = 40;
// What make downloads and builds.
constexpr std::array left_packed{"*.deps/*", "*build/cpu-*", "*build/gpu-*", "*build/host-*"};
using Piece = std::array<char, 1 << 16>;

// libarchive converts names to the thread's locale. While this lives, that locale is UTF-8.
struct Handle : std::unique_ptr<archive, int (*)(archive*)> {
  explicit Handle(archive* handle) : unique_ptr(handle, archive_free) {}
  ~Handle() { uselocale(before); }

  std::string error() const {
    const char* text = archive_error_string(get());
    return text != nullptr ? printable(text) : "it cannot be read to its end";
  }

  inline static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  locale_t before = uselocale(utf8);
};

class Unpacker {
 public:
  Unpacker(const fs::path& file, fs::path folder, Allowance& allowance)
      : folder_(std::move(folder)), allowance_(allowance) {
    for (const auto support : {archive_read_support_format_zip, archive_read_support_format_tar,
                               archive_read_support_format_empty, archive_read_support_filter_gzip,
                               archive_read_support_filter_bzip2, archive_read_support_filter_xz})
      support(reader_.get());
    require_sound(archive_read_open_filename(reader_.get(), file.c_str(), sizeof(Piece)) == 0);
  }

  void run() {
    archive_entry* member = nullptr;
    for (int status; (status = archive_read_next_header(reader_.get(), &member)) != ARCHIVE_EOF;) {
      require_sound(status == ARCHIVE_OK || status == ARCHIVE_WARN);
      throw_if_interrupted();
      take(member);
    }
    if (archive_file_count(reader_.get()) == 0) throw EmptyArchive();
  }

 private:
  void require_sound(bool is_sound) const {
    if (is_sound) return;
    const int cause = archive_errno(reader_.get());
    if (cause == EIO || cause == ESTALE) throw InputError("cannot unpack: " + reader_.error());
    throw BadArchive(cause == EACCES ? "cannot be read: " + reader_.error()
                                     : "is damaged, or is no zip or tar file: " + reader_.error());
  }

  void require_allowed(std::int64_t bytes) const {
    if (bytes > allowance_.bytes)
      throw BadArchive("unpacks to more than " + format_bytes(allowance_.bytes));
    require_room(folder_, bytes);
  }

  fs::path place_of(const std::string& name) const {
    const std::vector<std::string> parts = split(name, '/');
    if (parts.size() > deepest_folder + 1)
      throw BadArchive(format("has folders more than {} deep", deepest_folder));
    fs::path place = folder_;
    for (const std::string& part : parts) {
      if (part != ".." && part != ".") place /= part;
    }
    return place;
  }

  void take(archive_entry* member) {
    // Older versions of Windows write a backslash between folders. libarchive gives no name where a
    // zip claims UTF-8 for one that is not.
    const char* given = archive_entry_pathname(member);
    const std::string name = given != nullptr
                                 ? replaced(given, "\\", "/")
                                 : format("damaged name {}", archive_file_count(reader_.get()));
    const fs::path place = place_of(name);
    const auto fits = [&](const char* pattern) { return fnmatch(pattern, name.c_str(), 0) == 0; };
    if (std::any_of(left_packed.begin(), left_packed.end(), fits)) {
      allowance_.bytes_left_packed -= 512 + std::clamp(archive_entry_size(member), 0L, 1L << 40);
      if (allowance_.bytes_left_packed < 0) throw BadArchive("holds too large a .deps/ or build/");
      return;
    }
    if (--allowance_.files < 0) throw BadArchive("holds too many files");
    if (archive_entry_is_encrypted(member) != 0) throw BadArchive("has a password");
    const bool is_folder =
        archive_entry_filetype(member) == AE_IFDIR || place == folder_ || ends_with(name, "/");
    fs::create_directories(is_folder ? place : place.parent_path());
    if (is_folder) return;
    fs::remove(place);  // an earlier member of the same name
    if (const char* earlier = archive_entry_hardlink(member)) {
      fs::create_hard_link(place_of(earlier), place);
    } else if (archive_entry_filetype(member) == AE_IFREG) {
      require_allowed(archive_entry_size(member));
      write(place);
    } else {
      // A link or a device stays visible, as a link that can lead to no file.
      fs::create_symlink("/dev/null/nowhere", place);
    }
  }

  void write(const fs::path& place) {
    std::ofstream file(place, std::ios::binary);
    Piece piece;
    for (la_ssize_t size;
         file && (size = archive_read_data(reader_.get(), &piece, sizeof piece));) {
      require_sound(size > 0);
      require_allowed(size);  // a header may not tell the truth
      allowance_.bytes -= size;
      file.write(piece.data(), size);
    }
    if (!file.flush())
      throw fs::filesystem_error("cannot unpack", place, {errno, std::generic_category()});
  }

  Handle reader_{archive_read_new()};
  fs::path folder_;
  Allowance& allowance_;
};

// False if libarchive fails.
bool add_member(archive* writer, const fs::path& path, const std::string& name) {
  struct stat facts {};
  std::ifstream file(path, std::ios::binary);
  if (!file || stat(path.c_str(), &facts) != 0) throw InputError("cannot read " + path.string());
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> member(archive_entry_new(),
                                                                        archive_entry_free);
  archive_entry_set_pathname(member.get(), name.c_str());
  archive_entry_set_mode(member.get(), AE_IFREG | ((facts.st_mode & S_IXUSR) != 0 ? 0755 : 0644));
  archive_entry_set_size(member.get(), facts.st_size);
  archive_entry_set_mtime(member.get(), facts.st_mtime, 0);
  bool is_whole = archive_write_header(writer, member.get()) == ARCHIVE_OK;
  for (Piece piece; is_whole && file.read(piece.data(), piece.size()).gcount() > 0;)
    is_whole = archive_write_data(writer, piece.data(), file.gcount()) == file.gcount();
  return is_whole && !file.bad();
}

}  // namespace

// Browsers and course sites number copies, as in lab.tar (1).gz.
std::string without_archive_ending(const std::string& name) {
  const std::vector<std::string> found =
      matched(R"(\.(zip|tgz|tar|tar( ?\([0-9]+\)|-[0-9]+)?\.(gz|bz2|xz))$)", lower_case(name));
  return name.substr(0, name.size() - (found.empty() ? 0 : found[0].size()));
}

fs::path unpack(const fs::path& archive, const fs::path& scratch, Allowance& allowance) {
  int number = 1;
  while (!fs::create_directories(scratch / format("archive-{}", number))) ++number;
  fs::path folder = scratch / format("archive-{}", number);
  try {
    Unpacker(archive, folder, allowance).run();
  } catch (const fs::filesystem_error& error) {
    for (const int cause :
         {ENAMETOOLONG, ENOTDIR, EISDIR, EEXIST, EILSEQ, ENOTEMPTY, ENOENT, EPERM}) {
      if (error.code().value() == cause) throw BadArchive("has a name that no file can have here");
    }
    throw;
  }
  return folder;
}

void pack(const fs::path& folder, const fs::path& archive) {
  std::string bytes;
  const auto append = [](struct archive*, void* to, const void* from, std::size_t size) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(from), size);
    return static_cast<la_ssize_t>(size);
  };
  const Handle writer(archive_write_new());
  if (archive.extension() == ".zip") {
    archive_write_set_format_zip(writer.get());
  } else {
    archive_write_set_format_gnutar(writer.get());
    archive_write_add_filter_gzip(writer.get());
  }
  archive_write_set_bytes_in_last_block(writer.get(), 1);
  bool is_whole = archive_write_open(writer.get(), &bytes, nullptr, append, nullptr) == ARCHIVE_OK;
  for (const fs::path& path : std::set<fs::path>(fs::recursive_directory_iterator(folder), {})) {
    if (is_whole && !fs::is_directory(path))
      is_whole = add_member(writer.get(), path, as_utf8(path.lexically_relative(folder)));
  }
  if (!is_whole || archive_write_close(writer.get()) != ARCHIVE_OK)
    throw InputError("cannot pack " + archive.string() + ": " + writer.error());
  write_text(archive, bytes);
}

}  // namespace toy::mylab
