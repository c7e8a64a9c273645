#include "lab/experiments/plan.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "common/error.hpp"
#include "common/text.hpp"
#include "matrix/lines.hpp"
#include "matrix/numbers.hpp"
#include "matrix/recipe.hpp"

namespace toy::lab {
namespace {

const std::set<std::string> switch_names{"MU1", "MU2", "MU3", "MU4", "MU5", "UNROLL"};

std::vector<std::string>* find_axis(Axes& axes, const std::string& name) {
  const auto axis = std::find_if(axes.begin(), axes.end(),
                                 [&](const auto& other) { return other.first == name; });
  return axis == axes.end() ? nullptr : &axis->second;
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
  if (name != "TOY" && name != "OPERATIONS" && switch_names.count(name) == 0) {
    throw InputError(excerpt(name) +
                     " is not a setting: choose from MU1 to MU5, UNROLL, OPERATIONS and TOY");
  }
  std::vector<std::string> values = split(rest, ',');
  if (values.empty()) throw InputError(name + "= needs a value");
  for (std::string& value : values) {
    if (name == "MU4" && value == "1") value = "single";
    if (name != "OPERATIONS") continue;
    const auto count = parse_integer(value);
    // 1,024 would otherwise be read as 1 and 24.
    if (!count || *count < 0 || *count > max_operations || value != std::to_string(*count)) {
      throw InputError(
          "OPERATIONS takes whole numbers from 0 to 1000000, with commas only between them: " +
          excerpt(rest));
    }
  }
  return {name, values};
}

}  // namespace

Json to_json(const Plan& plan) {
  return {{"experiment", plan.experiment},
          {"words", plan.words},
          {"a", plan.a},
          {"b", plan.b},
          {"boundary", plan.boundary},
          {"device", plan.device},
          {"repeat", plan.repeat},
          {"rounds", plan.rounds},
          {"question", plan.question},
          {"hypothesis", plan.hypothesis}};
}

Plan plan_from(const Json& json) {
  return {json.at("experiment"), json.at("words"),     json.at("a"),      json.at("b"),
          json.at("boundary"),   json.at("device"),    json.at("repeat"), json.at("rounds"),
          json.at("question"),   json.at("hypothesis")};
}

Axes parse_axes(const std::vector<std::string>& words) {
  Axes axes;
  for (const std::string& word : words) {
    const auto [name, values] = parse_word(word);
    suggest(axes, name, {});
    std::vector<std::string>& axis = *find_axis(axes, name);
    for (const std::string& value : values) {
      if (std::count(axis.begin(), axis.end(), value) == 0) axis.push_back(value);
    }
  }
  return axes;
}

void suggest(Axes& axes, const std::string& name, const std::vector<std::string>& values) {
  if (find_axis(axes, name) == nullptr) axes.emplace_back(name, values);
}

std::vector<Setup> combinations(Axes axes) {
  if (find_axis(axes, "INPUT") == nullptr) {
    throw InputError("give an INPUT: a matrix file, or a recipe such as uniform:nonzeros=1M");
  }
  suggest(axes, "TOY", {"mytoy.cu"});
  suggest(axes, "OPERATIONS", {"4"});
  std::vector<Setup> setups{{}};
  for (const auto& [name, values] : axes) {
    std::vector<Setup> longer;
    for (Setup& setup : setups) {
      for (const std::string& value : values) {
        setup[name] = value;
        longer.push_back(setup);
      }
    }
    setups = std::move(longer);
  }
  return setups;
}

Setup single_setup(const Axes& axes, const std::string& experiment) {
  const auto several = std::find_if(axes.begin(), axes.end(),
                                    [](const auto& axis) { return axis.second.size() > 1; });
  if (several != axes.end())
    throw InputError(experiment + " takes one " + several->first + ": mylab sweep takes several");
  return combinations(axes).front();
}

Switches switches_of(const Setup& setup) {
  Switches switches;
  for (const auto& setting : setup) {
    if (switch_names.count(setting.first) > 0) switches.insert(setting);
  }
  return switches;
}

std::string command_for(const Setup& setup, const Plan& plan) {
  std::vector<std::string> make{"make"};
  if (setup.at("TOY") != "mytoy.cu") make.push_back("TOY=" + setup.at("TOY"));
  for (const auto& [name, value] : switches_of(setup)) make.push_back(join({name, value}, "="));
  std::vector<std::string> run{"./mytoy", std::to_string(plan.device), setup.at("OPERATIONS"),
                               setup.at("INPUT"), "/dev/null"};
  if (plan.repeat > 0) run.insert(run.end(), {"--repeat", std::to_string(plan.repeat)});
  if (plan.experiment == "timeline") run.insert(run.end(), {"--trace", "trace.json"});
  return shell_text(make) + " && " + shell_text(run);
}

}  // namespace toy::lab
