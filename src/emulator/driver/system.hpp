// Text, files and processes, as far as the driver needs them.
#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

namespace emulator::driver {

namespace fs = std::filesystem;

using Words = std::vector<std::string>;
Words operator+(Words first, const Words& second);
Words& operator+=(Words& first, const Words& second);

bool is_among(const std::string& word, const Words& choices);
bool starts_with(const std::string& text, const std::string& start);
bool holds(const std::string& text, const std::string& part);
std::string replaced(std::string text, const std::string& from, const std::string& to);
// Empty pieces are left out.
Words split(const std::string& text, char separator);
// The same for several separators, which quotes and a backslash protect as they do in a shell.
Words split_quoted(const std::string& text, const std::string& separators);
// The letters, digits and underscores from `at` on.
std::string name_at(const std::string& text, std::size_t at);

// Both throw if they fail.
std::string read_file(const std::string& path);
void write_file(const std::string& path, const std::string& text);

// A tool has failed, and has said why.
struct ToolFailed : std::runtime_error {
  ToolFailed() : std::runtime_error("") {}
};

struct Ending {
  bool has_succeeded;
  std::string messages;  // from standard output and standard error
};
Ending execute(const Words& command);
// These two leave the command its input and output. The first throws a ToolFailed.
void execute_openly(const Words& command);
[[noreturn]] void become(const Words& command);

// It is removed with all that it holds.
class WorkFolder {
 public:
  explicit WorkFolder(std::string path);
  // Among the system's temporary files.
  WorkFolder();
  WorkFolder(const WorkFolder&) = delete;
  ~WorkFolder();

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + '/' + name; }

 private:
  std::string path_;
};

}  // namespace emulator::driver
