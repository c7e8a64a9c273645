#include "common/command_line.hpp"

#include <CLI/CLI.hpp>

#include "common/error.hpp"

namespace toy {

void CommandLine::Argument::required() const { option_->required(); }

CommandLine::CommandLine(const std::string& program, const std::string& purpose)
    : app_(std::make_shared<CLI::App>(purpose, program)) {}

CommandLine CommandLine::command(const std::string& name, const std::string& purpose,
                                 std::function<void()> action) {
  app_->require_subcommand(0, 1);
  CLI::App* command = app_->add_subcommand(name, purpose)->callback(std::move(action));
  if (purpose.empty()) command->group("");
  CommandLine part = *this;
  part.app_ = std::shared_ptr<CLI::App>(app_, command);
  return part;
}

CommandLine::Argument CommandLine::text(const std::string& name, std::string& value,
                                        const std::string& help) {
  return Argument(app_->add_option(name, value, help));
}

CommandLine::Argument CommandLine::words(const std::string& name, Words& values,
                                         const std::string& help) {
  return Argument(app_->add_option(name, values, help));
}

CommandLine::Argument CommandLine::repeated(const std::string& name, Words& values,
                                            const std::string& help) {
  return Argument(app_->add_option(name, values, help)->allow_extra_args(false));
}

CommandLine::Argument CommandLine::choice(const std::string& name, std::string& value,
                                          const Words& choices, const std::string& help) {
  return Argument(app_->add_option(name, value, help)->check(CLI::IsMember(choices)));
}

CommandLine::Argument CommandLine::flag(const std::string& name, bool& value,
                                        const std::string& help) {
  return Argument(app_->add_flag(name, value, help));
}

CommandLine::Argument CommandLine::not_negative(const std::string& name, double& value,
                                                const std::string& help) {
  return Argument(app_->add_option(name, value, help)->check(CLI::NonNegativeNumber));
}

// Always in decimal. CLI11 by itself reads 010 as eight.
CommandLine::Argument CommandLine::add_whole_number(const std::string& name,
                                                    std::function<void(std::int64_t)> store,
                                                    std::int64_t least, std::int64_t most,
                                                    const std::string& help) {
  const auto convert = [=, store = std::move(store)](const CLI::results_t& given) {
    const std::string& text = given.front();
    const bool digits =
        !text.empty() && text.size() < 19 && text.find_first_not_of("0123456789") == text.npos;
    if (!digits || std::stoll(text) < least || std::stoll(text) > most) {
      throw CLI::ValidationError(name, '"' + text + "\" is not a whole number from " +
                                           std::to_string(least) + " to " + std::to_string(most));
    }
    store(std::stoll(text));
    return true;
  };
  return Argument(app_->add_option(name, CLI::callback_t(convert), help)->type_name("INT"));
}

void CommandLine::keep_words_after_dashes() { commands_that_keep_->push_back(app_->get_name()); }

void CommandLine::footer(const std::string& text) { app_->footer(text); }

bool CommandLine::parse(int argc, char** argv, const std::string& advice) {
  char** const dashes = std::find(argv, argv + argc, std::string("--"));
  if (dashes != argv + argc &&
      std::count(commands_that_keep_->begin(), commands_that_keep_->end(), argv[1]) > 0) {
    words_after_dashes_.assign(dashes + 1, argv + argc);
    argc = static_cast<int>(dashes - argv);
  }
  try {
    app_->parse(argc, argv);
    return true;
  } catch (const CLI::Success& help) {
    app_->exit(help);
    return false;
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what() + ("\n" + advice));
  }
}

bool CommandLine::names_a_command() const { return !app_->get_subcommands().empty(); }

std::string CommandLine::help() const { return app_->help(); }

}  // namespace toy
