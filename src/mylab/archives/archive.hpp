// Every zip and tar file is read and written here, by libarchive.
#pragma once

#include <cstdint>

#include "common/error.hpp"
#include "common/files.hpp"

namespace toy::mylab {

// The archive is at fault, and not this machine. The message follows its name.
struct BadArchive : InputError {
  using InputError::InputError;
};
struct EmptyArchive : BadArchive {
  EmptyArchive() : BadArchive("is empty") {}
};

// What may still be unpacked.
struct Allowance {
  std::int64_t bytes = 0;
  std::int64_t files = 0;
  // A tar file must be decompressed even to pass over a member, which takes time.
  std::int64_t bytes_left_packed = std::int64_t{16} << 30;
};

// ana, for ana.tar.gz.
std::string without_archive_ending(const std::string& name);
inline bool is_archive(const std::string& name) { return without_archive_ending(name) != name; }

// Returns a new folder in `scratch`, which no member can leave, and lowers the allowance. The lab's
// downloads and builds stay packed. Throws InputError for a problem of this machine.
fs::path unpack(const fs::path& archive, const fs::path& scratch, Allowance& allowance);

// Packs all the files below `folder`. The archive is a zip if it is named so, or else a tar.gz.
void pack(const fs::path& folder, const fs::path& archive);

}  // namespace toy::mylab
