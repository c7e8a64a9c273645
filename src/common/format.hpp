// fmt's format strings. Only libraries/format.cpp compiles its implementation.
#pragma once

#include <fmt/core.h>

#include <cstdio>
#include <string>
#include <string_view>

namespace toy {

std::string format_all(std::string_view pattern, fmt::format_args arguments);

template <typename... Arguments>
std::string format(std::string_view pattern, const Arguments&... arguments) {
  return format_all(pattern, fmt::make_format_args(arguments...));
}

// A write that fails is reported at the program's end, by exit_status_of().
template <typename... Arguments>
void print(std::FILE* stream, std::string_view pattern, const Arguments&... arguments) {
  const std::string text = format(pattern, arguments...);
  std::fwrite(text.data(), 1, text.size(), stream);
}

template <typename... Arguments>
void print(std::string_view pattern, const Arguments&... arguments) {
  print(stdout, pattern, arguments...);
}

}  // namespace toy
