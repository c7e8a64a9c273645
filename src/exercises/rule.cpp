#include "exercises/rule.hpp"

#include <map>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/strings.hpp"

namespace toy {
namespace {

std::map<std::string_view, Rule>& known_rules() {
  static std::map<std::string_view, Rule> rules;
  return rules;
}

}  // namespace

KnownRule::KnownRule(const Rule& rule) noexcept { known_rules().emplace(rule.name, rule); }

const Rule* find_rule(std::string_view name) {
  const auto found = known_rules().find(name);
  return found == known_rules().end() ? nullptr : &found->second;
}

const Rule& rule_named(std::string_view name) {
  if (const Rule* rule = find_rule(name)) return *rule;
  throw InputError(
      format("there is no exercise {}: choose from {}", excerpt(name), join(rule_names(), ", ")));
}

std::vector<std::string> rule_names() {
  std::vector<std::string> names;
  for (const auto& known : known_rules()) names.emplace_back(known.first);
  return names;
}

}  // namespace toy
