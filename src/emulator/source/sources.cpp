#include "sources.hpp"

#include <algorithm>
#include <filesystem>
#include <mutex>

#include "tokens.hpp"

namespace emulator {
namespace {

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

bool has_word(std::string_view line, std::string_view word) {
  const auto has_letter = [&](std::size_t at) { return at < line.size() && is_letter(line[at]); };
  for (std::size_t at = line.find(word); at != line.npos; at = line.find(word, at + 1)) {
    if (!has_letter(at - 1) && !has_letter(at + word.size())) return true;
  }
  return false;
}

bool declares(std::string_view line, std::string_view variable) {
  line = line.substr(0, line.find("//"));
  return has_word(line, variable) &&
         (has_word(line, "__shared__") || has_word(line, "__constant__") ||
          has_word(line, "__managed__") || has_word(line, "__device__"));
}

std::string normal_form(std::string_view path) {
  return std::filesystem::path(path).lexically_normal().string();
}

}  // namespace

std::string Line::name() const {
  return file == nullptr ? "" : file->name + ':' + std::to_string(number);
}

std::string_view Line::text() const {
  std::string_view rest = file->text;
  for (int i = 1; i < number; ++i) take_line(rest);
  rest = rest.substr(0, rest.find_first_of("\r\n"));
  return rest.substr(std::min(rest.find_first_not_of(" \t"), rest.size()));
}

Line line_of(const CodePlace* place) {
  if (place == nullptr) return {};
  look_up_lines({place});
  return place->line;
}

void look_up_lines(const std::vector<const CodePlace*>& places) {
  static std::mutex turn;  // The checks of several cores may ask at once.
  const std::lock_guard guard(turn);
  for (const CodePlace* place : places) {
    if (place->looks_up != nullptr) return place->looks_up->look_up(places);
  }
}

void Sources::add(SourceFile file) {
  file.path = normal_form(file.path);
  if (line_in(file.path, 1).file == nullptr) files_.push_back(std::move(file));
}

Line Sources::line_in(std::string_view path, int number) const {
  const std::string sought = normal_form(path);
  for (const SourceFile& file : files_) {
    if (file.path == sought || file.name == path) return {&file, number};
  }
  return {};
}

Line Sources::declaration_of(std::string_view variable, Line start) const {
  for (const SourceFile& file : files_) {
    if (start.file != nullptr && start.file != &file) continue;
    std::string_view rest = file.text;
    for (int number = 1; !rest.empty(); ++number) {
      if (declares(take_line(rest), variable) && number >= start.number) return {&file, number};
    }
  }
  return start.file == nullptr ? Line{} : declaration_of(variable, {});
}

const CodePlace* Sources::place_at(Line line, int column) {
  if (line.file == nullptr) return nullptr;
  return &device_places_.try_emplace({line.file, line.number, column}, CodePlace{line})
              .first->second;
}

}  // namespace emulator
