#pragma once

#include <filesystem>
#include <string>

namespace toy {

namespace fs = std::filesystem;

// The whole of a small file. Throws InputError.
std::string read_text(const std::filesystem::path& path);

// A new, empty folder that is removed with all that it holds.
class ScratchFolder {
 public:
  explicit ScratchFolder(
      const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }
  std::string operator/(const std::string& name) const { return (path_ / name).string(); }

 private:
  std::filesystem::path path_;
};

}  // namespace toy
