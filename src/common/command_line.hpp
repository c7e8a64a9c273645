// The command lines of both programs. Only libraries/command_line.cpp compiles CLI11.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace toy {

constexpr std::int64_t max_ulps = 999'999'999'999'999'999;

// A name that starts with "-" is an option, and any other a positional argument. Each variable
// keeps its value unless the user gives one, and must live until parse() has returned.
class CommandLine {
 public:
  class Argument {
   public:
    explicit Argument(CLI::Option* option) : option_(option) {}
    void required() const;

   private:
    CLI::Option* option_;
  };
  using Words = std::vector<std::string>;

  CommandLine(const std::string& program, const std::string& purpose);

  // `action` runs at the end of parse(), if the user named this command. Without a purpose, the
  // command is left out of the help.
  CommandLine command(const std::string& name, const std::string& purpose,
                      std::function<void()> action);

  Argument text(const std::string& name, std::string& value, const std::string& help);
  Argument words(const std::string& name, Words& values, const std::string& help);
  // An option that takes one value, and may be given again.
  Argument repeated(const std::string& name, Words& values, const std::string& help);
  Argument choice(const std::string& name, std::string& value, const Words& choices,
                  const std::string& help);
  Argument flag(const std::string& name, bool& value, const std::string& help);
  Argument not_negative(const std::string& name, double& value, const std::string& help);
  template <typename Integer>
  Argument whole_number(const std::string& name, Integer& value, std::int64_t least,
                        std::int64_t most, const std::string& help) {
    const auto store = [&value](std::int64_t number) { value = static_cast<Integer>(number); };
    return add_whole_number(name, store, least, most, help);
  }

  // What follows "--" is for another program, and is not parsed.
  void keep_words_after_dashes();

  void footer(const std::string& text);

  // False when the user asked for help, which has then been printed. Throws InputError, which
  // ends with `advice`.
  bool parse(int argc, char** argv, const std::string& advice);
  bool names_a_command() const;
  // For the action of a command that keeps them.
  const Words& words_after_dashes() const { return words_after_dashes_; }
  std::string help() const;

 private:
  Argument add_whole_number(const std::string& name, std::function<void(std::int64_t)> store,
                            std::int64_t least, std::int64_t most, const std::string& help);

  std::shared_ptr<CLI::App> app_;
  std::shared_ptr<Words> commands_that_keep_ = std::make_shared<Words>();
  Words words_after_dashes_;
};

}  // namespace toy
