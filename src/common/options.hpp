// What the command lines of both programs share.
#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <string>

#include "common/error.hpp"

namespace toy {

// A whole number in decimal. CLI11 by itself reads 010 as eight, and -1 as a huge unsigned number.
inline CLI::Validator whole_number(long long least, long long most) {
  const std::string range = std::to_string(least) + " to " + std::to_string(most);
  const auto validate = [=](std::string& text) -> std::string {
    const bool digits =
        !text.empty() && text.size() < 19 && text.find_first_not_of("0123456789") == text.npos;
    if (!digits || std::stoll(text) < least || std::stoll(text) > most) {
      return "\"" + text + "\" is not a whole number from " + range;
    }
    text = std::to_string(std::stoll(text));
    return "";
  };
  return {validate, ""};
}

constexpr long long max_ulps = 999'999'999'999'999'999;

// False when the user asked for help, which has then been printed.
inline bool parse_command_line(CLI::App& app, int argc, char** argv, const std::string& advice) {
  try {
    app.parse(argc, argv);
    return true;
  } catch (const CLI::Success& help) {
    app.exit(help);
    return false;
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what() + ("\n" + advice));
  }
}

}  // namespace toy
