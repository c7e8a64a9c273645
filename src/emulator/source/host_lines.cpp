// From return addresses in host code to lines of the user's source.
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "sources.hpp"

namespace emulator {
namespace {

// Where an address lies in the file from which it was loaded.
struct PlaceInFile {
  const void* base = nullptr;  // none if the file is unknown
  std::uintptr_t offset = 0;
  std::string path = {};
};

PlaceInFile place_in_file(const void* address) {
  Dl_info found{};
  link_map* file = nullptr;
  if (dladdr1(address, &found, reinterpret_cast<void**>(&file), RTLD_DL_LINKMAP) == 0) return {};
  std::error_code unreadable;
  return {found.dli_fbase, reinterpret_cast<std::uintptr_t>(address) - file->l_addr,
          *file->l_name != '\0'
              ? file->l_name
              : std::filesystem::read_symlink("/proc/self/exe", unreadable).string()};
}

}  // namespace

void Sources::add_code_near(const void* address) {
  users_files_.insert(place_in_file(address).base);
}

const CodePlace* Sources::place_of_calls(std::vector<const void*> return_addresses) {
  const auto [entry, is_new] = host_places_.try_emplace(std::move(return_addresses));
  if (is_new) entry->second = {{}, this, entry->first};
  return &entry->second;
}

const CodePlace* Sources::current_place() {
  std::array<void*, 32> frames{};
  const int count = backtrace(frames.data(), frames.size());
  return place_of_calls(std::vector<const void*>(frames.begin(), frames.begin() + count));
}

void Sources::look_up(const std::vector<const CodePlace*>& places) {
  constexpr std::size_t most_in_one_command = 4096;
  std::map<const void*, std::vector<const void*>> unknown;  // by their files
  for (const CodePlace* place : places) {
    for (const void* address : place->return_addresses) {
      if (!lines_by_address_.try_emplace(address).second) continue;
      const void* base = place_in_file(address).base;
      if (users_files_.count(base) == 0) continue;
      unknown[base].push_back(address);
      if (unknown[base].size() == most_in_one_command)
        ask_addr2line(std::exchange(unknown[base], {}));
    }
  }
  for (const auto& [base, addresses] : unknown) ask_addr2line(addresses);
  for (const CodePlace* place : places) {
    for (const void* address : place->return_addresses) {
      for (const Line line : lines_by_address_[address]) {
        if (place->caller.file == nullptr && !(line == place->line))
          (place->line.file == nullptr ? place->line : place->caller) = line;
      }
    }
    place->looks_up = nullptr;
  }
}

// addr2line comes with the linker, and conda says in ADDR2LINE what it calls it. It prints each
// address, and then PATH:LINE for each inlined call there, innermost first.
void Sources::ask_addr2line(const std::vector<const void*>& return_addresses) {
  std::array<char, 4096> text{};
  if (return_addresses.empty()) return;
  setenv("MYTOY_PROGRAM", place_in_file(return_addresses[0]).path.c_str(), 1);
  std::string command = R"("${ADDR2LINE:-addr2line}" 2>/dev/null -a -i -e "$MYTOY_PROGRAM")";
  for (const void* address : return_addresses) {
    std::snprintf(text.data(), text.size(), " %zx",
                  static_cast<std::size_t>(place_in_file(address).offset - 1));
    command += text.data();
  }
  std::FILE* answer = popen(command.c_str(), "r");
  if (answer == nullptr) return;
  std::vector<Line>* lines = nullptr;
  for (std::size_t next = 0; std::fgets(text.data(), text.size(), answer) != nullptr;) {
    const std::string place = text.data();
    const std::size_t colon = place.rfind(':');
    if (colon == place.npos && next < return_addresses.size())
      lines = &lines_by_address_[return_addresses[next++]];
    const int number = colon == place.npos ? 0 : std::atoi(&place[colon + 1]);
    const Line line = number > 0 ? line_in(place.substr(0, colon), number) : Line();
    if (lines != nullptr && line.file != nullptr) lines->push_back(line);
  }
  if (pclose(answer) != 0 && !std::exchange(has_missed_addr2line_, true))
    std::fputs(
        "note: the lines of host code are named only where addr2line, from binutils, is "
        "installed\n",
        stderr);
}

}  // namespace emulator
