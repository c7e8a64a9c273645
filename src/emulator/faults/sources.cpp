#include "sources.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <utility>
#include <vector>

#include "emulator/control.hpp"

namespace emulator {
namespace {

struct Sources {
  std::vector<const SourceFile*> files;
  bool nvcc_accepted = false;
  std::map<const void*, Line> by_address;
};

Sources& sources() {
  static auto* const only = new Sources;
  return *only;
}

bool ends_with(std::string_view text, std::string_view end) {
  return text.size() >= end.size() && text.substr(text.size() - end.size()) == end;
}

// Where an address lies in the program's file, or 0 if it is in a shared library.
std::uintptr_t address_in_file(const void* address) {
  Dl_info found{};
  Dl_info own{};
  dladdr(reinterpret_cast<void*>(&address_in_file), &own);
  if (dladdr(address, &found) == 0 || found.dli_fbase != own.dli_fbase) return 0;
  const bool is_relocated = static_cast<const char*>(own.dli_fbase)[16] != 2;  // ELF's ET_EXEC
  return reinterpret_cast<std::uintptr_t>(address) -
         (is_relocated ? reinterpret_cast<std::uintptr_t>(own.dli_fbase) : 0);
}

// addr2line comes with the linker, and conda says in ADDR2LINE what it calls it. It prints each
// address, and then PATH:LINE for each inlined call there, innermost first.
void ask_addr2line(const std::vector<const void*>& return_addresses) {
  std::array<char, 4096> text{};
  if (return_addresses.empty() || readlink("/proc/self/exe", text.data(), text.size() - 1) < 0)
    return;
  setenv("MYTOY_PROGRAM", text.data(), 1);
  std::string command = R"("${ADDR2LINE:-addr2line}" 2>/dev/null -a -i -e "$MYTOY_PROGRAM")";
  for (const void* address : return_addresses) {
    std::snprintf(text.data(), text.size(), " %zx",
                  static_cast<std::size_t>(address_in_file(address) - 1));
    command += text.data();
  }
  std::FILE* answer = popen(command.c_str(), "r");
  if (answer == nullptr) return;
  Line* line = nullptr;
  for (std::size_t next = 0; std::fgets(text.data(), text.size(), answer) != nullptr;) {
    const std::string place = text.data();
    const std::size_t colon = place.rfind(':');
    if (colon == place.npos && next < return_addresses.size())
      line = &sources().by_address[return_addresses[next++]];
    if (colon != place.npos && line != nullptr && line->file == nullptr)
      *line = line_in(place.substr(0, colon).c_str(), std::atoi(&place[colon + 1]));
  }
  static bool has_warned = false;
  if (pclose(answer) != 0 && !std::exchange(has_warned, true))
    std::fputs("note: lines are named only where addr2line, from binutils, is installed\n", stderr);
}

}  // namespace

void add_sources(const SourceFile* files, std::size_t count, bool nvcc_accepted) {
  for (std::size_t i = 0; i < count; ++i) sources().files.push_back(&files[i]);
  sources().nvcc_accepted = sources().nvcc_accepted || nvcc_accepted;
}

bool nvcc_accepted_source() { return sources().nvcc_accepted; }

bool sources_mention(std::string_view word) {
  return std::any_of(sources().files.begin(), sources().files.end(), [&](const SourceFile* file) {
    return std::string_view(file->text).find(word) != word.npos;
  });
}

std::string Line::name() const {
  return file == nullptr ? "" : file->name + (':' + std::to_string(number));
}

std::string_view Line::text() const {
  std::string_view rest = file->text;
  for (int i = 1; i < number; ++i)
    rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
  rest = rest.substr(0, rest.find_first_of("\r\n"));
  return rest.substr(std::min(rest.find_first_not_of(" \t"), rest.size()));
}

Line line_in(const char* path, int number) {
  for (const SourceFile* file : sources().files) {
    std::string_view known = file->path;
    if (known.substr(0, 2) == "./") known.remove_prefix(2);
    if (number > 0 && (known == path || std::string_view(file->name) == path ||
                       ends_with(path, '/' + std::string(known))))
      return {file, number};
  }
  return {};
}

void find_lines_of(const std::vector<const void*>& return_addresses) {
  constexpr std::size_t most_in_one_command = 4096;
  std::vector<const void*> unknown;
  for (const void* address : return_addresses) {
    if (sources().by_address.try_emplace(address).second && address_in_file(address) != 0)
      unknown.push_back(address);
    if (unknown.size() == most_in_one_command) ask_addr2line(std::exchange(unknown, {}));
  }
  ask_addr2line(unknown);
}

Line line_of(const void* return_address) {
  find_lines_of({return_address});
  return sources().by_address[return_address];
}

Line current_line() {
  std::array<void*, 32> frames{};
  const int count = backtrace(frames.data(), frames.size());
  for (int i = 1; i < count; ++i) {
    if (const Line line = line_of(frames[i]); line.file != nullptr) return line;
  }
  return {};
}

}  // namespace emulator
