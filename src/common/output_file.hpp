// A file that appears whole or not at all. The text goes to a neighbour first, which takes the
// file's place once it is complete. Devices and pipes are written directly, and links stay links.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace toy {

class OutputFile {
 public:
  // Throws InputError now if the file cannot be written. Changes nothing.
  explicit OutputFile(std::string name);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view text);
  void commit();

  const std::string& name() const { return name_; }
  // False for devices and pipes, which cannot be read back.
  bool is_regular() const { return !target_.empty(); }
  bool is_null() const;

 private:
  void open();
  void discard();
  void overwrite_target();
  [[noreturn]] void fail(int error_number) const;

  std::string name_;
  std::filesystem::path target_;  // the name with its symbolic links followed
  std::string draft_;
  int standard_stream_ = -1;  // set when the name leads to our own output, as /dev/stdout does
  int descriptor_ = -1;
};

void write_text(const std::filesystem::path& path, std::string_view text);

// Throws InputError if writing `output` would replace `other`. The roles name them in the message.
void require_different(const std::string& output, const char* output_role, const std::string& other,
                       const char* other_role);

}  // namespace toy
