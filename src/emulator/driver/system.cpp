#include "system.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

#include "../source/tokens.hpp"

namespace emulator::driver {
namespace {

std::runtime_error cannot(const std::string& deed, int error = errno) {
  return std::runtime_error("cannot " + deed + ": " + std::strerror(error));
}

std::vector<char*> pointers_to(const Words& command) {
  std::vector<char*> words;
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  return words;
}

pid_t start(const Words& command, const posix_spawn_file_actions_t* files) {
  pid_t child = 0;
  if (const int error = posix_spawnp(&child, command.at(0).c_str(), files, nullptr,
                                     pointers_to(command).data(), environ))
    throw cannot("run " + command[0], error);
  return child;
}

bool succeeds(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

}  // namespace

Words operator+(Words first, const Words& second) { return first += second; }

Words& operator+=(Words& first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

bool is_among(const std::string& word, const Words& choices) {
  return std::find(choices.begin(), choices.end(), word) != choices.end();
}

bool starts_with(const std::string& text, const std::string& start) {
  return text.rfind(start, 0) == 0;
}

bool holds(const std::string& text, const std::string& part) {
  return text.find(part) != text.npos;
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != text.npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

Words split(const std::string& text, char separator) {
  Words pieces;
  std::istringstream rest(text);
  for (std::string piece; std::getline(rest, piece, separator);) {
    if (!piece.empty()) pieces.push_back(piece);
  }
  return pieces;
}

Words split_quoted(const std::string& text, const std::string& separators) {
  std::string marked;  // with a null character for each separator
  char quote = '\0';
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '\\' && at + 1 < text.size()) {
      marked += text[++at];
    } else if (quote == '\0' ? letter == '"' || letter == '\'' : letter == quote) {
      quote = quote == '\0' ? letter : '\0';
    } else {
      marked += quote == '\0' && separators.find(letter) != separators.npos ? '\0' : letter;
    }
  }
  return split(marked, '\0');
}

std::string name_at(const std::string& text, std::size_t at) {
  std::size_t end = at;
  while (end < text.size() && is_letter(text[end])) ++end;
  return text.substr(at, end - at);
}

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw cannot("read " + path);
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

void write_file(const std::string& path, const std::string& text) {
  if (!(std::ofstream(path, std::ios::binary) << text << std::flush)) throw cannot("write " + path);
}

Ending execute(const Words& command) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw cannot("run " + command.at(0));
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_adddup2(&files, ends[1], stream);
  const pid_t child = start(command, &files);
  posix_spawn_file_actions_destroy(&files);
  close(ends[1]);
  std::string messages;
  std::array<char, 4096> piece{};
  for (ssize_t bytes = 0; (bytes = read(ends[0], piece.data(), piece.size())) > 0;)
    messages.append(piece.data(), bytes);
  close(ends[0]);
  return {succeeds(child), messages};
}

void execute_openly(const Words& command) {
  if (!succeeds(start(command, nullptr))) throw ToolFailed();
}

void become(const Words& command) {
  execvp(command.at(0).c_str(), pointers_to(command).data());
  throw cannot("run " + command[0]);
}

WorkFolder::WorkFolder(std::string path) : path_(std::move(path)) { fs::create_directory(path_); }

WorkFolder::WorkFolder() : path_(fs::temp_directory_path() / "mytoy-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw cannot("make the folder " + path_);
}

WorkFolder::~WorkFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace emulator::driver
