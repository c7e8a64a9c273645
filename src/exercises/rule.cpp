#include "exercises/rule.hpp"

#include <limits>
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

// In any order, n products and their sum are off by at most n u times the sum of their sizes, where
// u is half a step (Jeannerod and Rump, SIAM J. Matrix Anal. Appl. 34, 2013). The extra term and
// the 1.001 cover this reference's own rounding. A float atomicAdd flushes tiny numbers to zero.
template <typename T>
double slack_of(long double magnitude, Index terms) {
  using Limits = std::numeric_limits<T>;
  const long double slack =
      1.001L * (terms + 1) * (Limits::epsilon() / 2) * magnitude + 2.0L * terms * Limits::min();
  const bool cannot_overflow = magnitude + slack <= Limits::max();
  return cannot_overflow ? static_cast<double>(slack) : std::numeric_limits<double>::infinity();
}

}  // namespace

Expected Sum::expected() const {
  const auto last_term = static_cast<double>(last_term_);
  if (type_ == Type::int32)
    return {static_cast<double>(static_cast<std::int32_t>(wrapped_)), 0, terms_, last_term};
  const double slack = is_exact_                ? 0
                       : type_ == Type::float64 ? slack_of<double>(magnitude_, terms_)
                                                : slack_of<float>(magnitude_, terms_);
  return {static_cast<double>(total_), slack, terms_, last_term, smallest_term_};
}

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
