// Helpers for every test. Tests run in the project's root.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>

#include "common/error.hpp"
#include "common/json.hpp"

namespace toy {

// How GoogleTest shows a value.
inline void PrintTo(const Json& json, std::ostream* out) { *out << json.one_line(); }

}  // namespace toy

namespace toy::test {

// EXPECT_TRUE(contains(text, "part")) shows the text when it fails.
inline testing::AssertionResult contains(const std::string& text, const std::string& part) {
  const bool found = text.find(part) != std::string::npos;
  return testing::AssertionResult(found) << "looked for \"" << part << "\" in:\n" << text;
}

// The message of the Error that `action` throws, or "no error".
template <typename Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

// The bytes that Windows saves a text as, with their byte-order mark.
inline std::string as_utf16(const std::string& text, bool is_big_endian = false) {
  std::string bytes;
  for (const char16_t unit : u"\uFEFF" + std::filesystem::u8path(text).u16string()) {
    bytes += static_cast<char>(is_big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(is_big_endian ? unit : unit >> 8);
  }
  return bytes;
}

inline std::string save(const std::string& path, const std::string& text) {
  std::ofstream(path, std::ios::binary) << text;
  return path;
}

}  // namespace toy::test
