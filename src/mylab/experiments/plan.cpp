#include "mylab/experiments/plan.hpp"

#include <algorithm>
#include <set>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/strings.hpp"
#include "common/switches.hpp"
#include "common/text.hpp"
#include "matrix/numbers.hpp"
#include "matrix/recipe.hpp"

namespace toy::mylab {
namespace {

void check_operations(const std::string& value, const std::string& list) {
  const auto count = parse_integer(value);
  // 1,024 would otherwise be read as 1 and 24.
  if (!count || *count < 0 || *count > max_operations || value != std::to_string(*count)) {
    throw InputError(
        "OPERATIONS takes whole numbers from 0 to 1000000, with commas only between them: " +
        excerpt(list));
  }
}

std::pair<std::string, std::vector<std::string>> parse_word(const std::string& word) {
  const std::size_t equals = word.find('=');
  const std::string name = word.substr(0, equals);
  std::error_code unreadable;
  if (equals == word.npos || is_recipe(word) || fs::exists(word, unreadable) ||
      name.find('/') != name.npos) {
    return {fs::path(word).extension() == ".cu" ? "TOY" : "INPUT", {word}};
  }
  const std::string rest = word.substr(equals + 1);
  if (name == "INPUT" || (name == "TOY" && fs::exists(rest, unreadable))) return {name, {rest}};
  if (std::count(setting_names().begin(), setting_names().end(), name) == 0) {
    throw InputError(excerpt(name) + " is not a setting: choose from " +
                     join(setting_names(), ", "));
  }
  std::vector<std::string> values = split(rest, ',');
  if (values.empty()) throw InputError(name + "= needs a value");
  const switch_table::Switch* known = switch_table::find(name);
  for (std::string& value : values) {
    if (name == "OPERATIONS") check_operations(value, rest);
    if (known != nullptr && !known->accepts(value))
      throw InputError(
          format("{}={} is not valid: choose {}", name, printable(value), known->choices));
    if (name == "MU4" && value == "1") value = "single";  // as the report will call it
  }
  return {name, values};
}

}  // namespace

std::string Setup::get(const std::string& name) const {
  if (name == "TOY") return toy;
  if (name == "INPUT") return input;
  if (name == "OPERATIONS") return std::to_string(operations);
  return switches.count(name) > 0 ? switches.at(name) : "";
}

void Setup::set(const std::string& name, const std::string& value) {
  if (name == "OPERATIONS") {
    operations = std::stoi(value);
  } else {
    (name == "TOY" ? toy : name == "INPUT" ? input : switches[name]) = value;
  }
}

const std::vector<std::string>& setting_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all{"TOY", "INPUT", "OPERATIONS"};
    for (const auto& one : switch_table::all) all.emplace_back(one.name);
    return all;
  }();
  return names;
}

void check_run_count(double runs) {
  if (runs <= max_runs) return;
  throw InputError(format("that is {} runs, and the limit is {}: vary fewer settings at a time",
                          three_digits(runs), with_commas(max_runs)));
}

Axes parse_axes(const std::vector<std::string>& words) {
  Axes axes;
  std::set<std::pair<std::string, std::string>> seen;
  for (const std::string& word : words) {
    const auto [name, values] = parse_word(word);
    std::vector<std::string>& axis = suggest(axes, name, {});
    for (const std::string& value : values) {
      if (seen.emplace(name, value).second) axis.push_back(value);
    }
  }
  return axes;
}

std::vector<std::string>& suggest(Axes& axes, const std::string& name,
                                  const std::vector<std::string>& values) {
  for (auto& axis : axes) {
    if (axis.first == name) return axis.second;
  }
  return axes.emplace_back(name, values).second;
}

double count_combinations(const Axes& axes) {
  double count = 1;
  for (const auto& axis : axes) count *= static_cast<double>(axis.second.size());
  return count;
}

std::vector<Setup> combinations(const Axes& axes) {
  if (std::none_of(axes.begin(), axes.end(),
                   [](const auto& axis) { return axis.first == "INPUT"; }))
    throw InputError("give an INPUT: a matrix file, or a recipe such as uniform:nonzeros=1M");
  check_run_count(count_combinations(axes));
  std::vector<Setup> setups(1);
  for (const auto& [name, values] : axes) {
    std::vector<Setup> longer;
    for (Setup& setup : setups) {
      for (const std::string& value : values) {
        setup.set(name, value);
        longer.push_back(setup);
      }
    }
    setups = std::move(longer);
  }
  return setups;
}

Setup single_setup(const Axes& axes, const std::string& experiment) {
  for (const auto& [name, values] : axes) {
    if (values.size() > 1)
      throw InputError(format("{} takes one {}: mylab sweep takes several", experiment, name));
  }
  return combinations(axes).front();
}

void check_exercise(const std::string& exercise, const Setup& setup, Step step) {
  if (exercise.empty()) return;
  if (setup.operations != Setup().operations) throw InputError(exercise + " takes no OPERATIONS");
  if (step == Step::complete)
    throw InputError(exercise + " has no complete(): only its kernels are timed and counted");
}

std::vector<std::string> arguments_for(const std::string& exercise, const Setup& setup,
                                       int device) {
  std::vector<std::string> words{std::to_string(device), setup.input, "/dev/null"};
  if (exercise.empty()) words.insert(words.begin() + 1, std::to_string(setup.operations));
  return words;
}

std::string command_for(const std::string& exercise, const Setup& setup, const Plan& plan) {
  std::vector<std::string> make{"make"};
  if (!exercise.empty()) make.push_back(exercise);
  if (setup.toy != "mytoy.cu") make.push_back("TOY=" + setup.toy);
  for (const auto& [name, value] : setup.switches) make.push_back(join({name, value}, "="));
  Setup typed = setup;
  typed.input = not_an_option(setup.input);
  std::vector<std::string> run = arguments_for(exercise, typed, plan.device);
  run.insert(run.begin(), "./" + (exercise.empty() ? "mytoy" : exercise));
  if (plan.repeat > 0) run.insert(run.end(), {"--repeat", std::to_string(plan.repeat)});
  if (plan.experiment == "timeline") run.insert(run.end(), {"--trace", "trace.json"});
  return shell_text(make) + " && " + shell_text(run);
}

}  // namespace toy::mylab
