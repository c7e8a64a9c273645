#include "purposes.hpp"

namespace emulator {
namespace {

using Reach = std::set<std::size_t>;

bool name_has(const ptx::Instruction& instruction, const char* part) {
  return instruction.name.find(part) != std::string::npos;
}
bool is_atomic(const ptx::Instruction& instruction) {
  return is_among(opcode_of(instruction), {"atom", "red"});
}
bool is_fence(const ptx::Instruction& instruction) {
  return is_among(opcode_of(instruction), {"membar", "fence"});
}
bool writes_memory(const ptx::Instruction& instruction) {
  return is_atomic(instruction) || opcode_of(instruction) == "st";
}
// This is PTX's word for an access that is volatile or atomic.
bool is_strong(const ptx::Instruction& instruction) {
  return is_atomic(instruction) || name_has(instruction, ".volatile") ||
         name_has(instruction, ".relaxed") || name_has(instruction, ".acquire");
}

// One load or atomic.
class Reading {
 public:
  Reading(const DataFlow& flow, std::size_t at)
      : flow_(flow),
        expressions_(flow),
        at_(at),
        own_(flow.all[at]),
        address_(*address_in(own_)),
        spread_(flow, at) {}

  // Also marks the stores that write the value back.
  void describe(std::vector<Purpose>& purposes, bool has_atomics) const {
    Purpose& purpose = purposes[at_];
    purpose.is_heeded = spread_.may_steer;
    for (const std::size_t store : spread_.stores) {
      if (has_same_address(store)) purpose.is_update = purposes[store].is_update = true;
    }
    for (std::size_t at = at_ + 1; has_atomics && !is_atomic(own_) && at < flow_.all.size(); ++at)
      purpose.is_update |= is_atomic(flow_.all[at]) && has_same_address(at);
    if (is_strong(own_)) purpose.is_awaited = is_awaited();
    if (is_atomic(own_)) {
      const Update update = update_of(own_);
      const bool tries_lock = update == Update::swap || update == Update::exchange;
      if (purpose.is_awaited || update == Update::none || (tries_lock && !spread_.tests.empty()))
        purpose.tolerates = all_updates;
    } else if (is_strong(own_)) {
      purpose.tolerates = !name_has(own_, ".volatile") || purpose.is_awaited || is_flag()
                              ? all_updates
                              : guarded_updates() | updates_of_bound();
    } else if (has_atomics) {
      purpose.tolerates = guarded_updates();
    }
  }

  // As in `word = *flag; while (word < goal) word = *flag;`. nvcc writes most loops so.
  bool starts_wait(const std::vector<Purpose>& purposes) const {
    const Reach quiet = DataFlow::reached_from(
        {at_}, flow_.successors, [&](std::size_t at) { return writes_memory(flow_.all[at]); });
    return !spread_.tests.empty() && std::any_of(quiet.begin(), quiet.end(), [&](std::size_t at) {
      return purposes[at].is_awaited && flow_.all[at].name == own_.name && has_same_address(at);
    });
  }

 private:
  bool has_same_address(std::size_t other) const {
    return expressions_.are_equal(*address_in(flow_.all[other]), address_);
  }

  // What a thread can reach from `start` on, before it comes back to this access.
  template <typename Stops>
  Reach reach_from(std::size_t start, const Stops& stops) const {
    const auto ends = [&](std::size_t at) { return at == at_ || stops(at); };
    Reach reach = ends(start) ? Reach() : DataFlow::reached_from({start}, flow_.successors, ends);
    reach.insert(start);
    return reach;
  }

  // The instructions that a thread reaches only if one of the tests goes one way.
  Reach guarded() const {
    Reach all;
    for (const std::size_t test : spread_.tests) {
      const DataFlow::Places& ways = flow_.successors[test];
      all.insert(test);
      if (ways.size() != 2) continue;
      const auto is_test = [&](std::size_t at) { return at == test; };
      const Reach first = reach_from(ways[0], is_test);
      const Reach second = reach_from(ways[1], is_test);
      std::set_symmetric_difference(first.begin(), first.end(), second.begin(), second.end(),
                                    std::inserter(all, all.end()));
    }
    return all;
  }

  // A thread waits for the value if a test of it decides whether the same word is read again.
  bool is_awaited() const {
    if (std::count(spread_.swaps.begin(), spread_.swaps.end(), at_) > 0) return false;
    Reach moves_on;
    for (const std::size_t reg : expressions_.varying_parts(address_)) {
      if (spread_.registers.count(reg) == 0)
        moves_on.insert(flow_.writers[reg].begin(), flow_.writers[reg].end());
    }
    const auto has_moved_on = [&](std::size_t at) { return moves_on.count(at) > 0; };
    // An outer loop leads back too, but through other work or through a test of its own.
    const auto has_left_wait = [&](std::size_t at) {
      const ptx::Instruction& one = flow_.all[at];
      if (writes_memory(one) && std::count(spread_.stores.begin(), spread_.stores.end(), at) == 0)
        return true;
      return has_moved_on(at) || (one.guard && spread_.registers.count(one.guard->index) == 0 &&
                                  !expressions_.varying_parts(*one.guard).empty());
    };
    return std::any_of(spread_.tests.begin(), spread_.tests.end(), [&](std::size_t test) {
      const DataFlow::Places& ways = flow_.successors[test];
      const auto decides = [&](const auto& stops) {
        return reach_from(ways[0], stops).count(at_) != reach_from(ways[1], stops).count(at_);
      };
      return ways.size() == 2 && (decides(has_moved_on) || decides(has_left_wait));
    });
  }

  // A look at a flag that does not wait for it, as in `if (*found) return;`.
  bool is_flag() const {
    if (spread_.tests.empty()) return false;
    const Reach reach = guarded();
    const auto guards = [&](const auto& is_sought) {
      return std::any_of(reach.begin(), reach.end(),
                         [&](std::size_t at) { return is_sought(flow_.all[at]); });
    };
    const auto counts = [&](const ptx::Instruction& one) {
      return is_atomic(one) && update_of(one) == Update::add &&
             expressions_.are_equal(*address_in(one), address_);
    };
    if (guards(counts) && spread_.is_ranked) return false;
    if (guards(is_fence) && !spread_.is_data) return true;
    if (!spread_.is_matched_with_constant && (spread_.is_data || !spread_.is_ranked_with_constant))
      return false;
    // A single look at a shared variable is more likely to lack a barrier.
    const auto never = [](std::size_t /*at*/) { return false; };
    return guards(is_fence) ||
           (expressions_.is_uniform(address_) &&
            (!name_has(own_, ".shared") ||
             DataFlow::reached_from({at_}, flow_.successors, never).count(at_) > 0));
  }

  // A bound only moves one way, so an old value of it prunes less, and does no other harm.
  Updates updates_of_bound() const {
    const bool is_bound = !spread_.is_data && spread_.is_ranked && !spread_.is_matched;
    return just(Update::none) |
           (is_bound ? just(Update::least) | just(Update::most) | just(Update::swap) : 0);
  }

  bool is_result_tested(std::size_t atomic) const {
    return opcode_of(flow_.all[atomic]) == "atom" && !Spread(flow_, atomic).tests.empty();
  }

  // The updates that may make the value old, because an atomic looks at the word again.
  Updates guarded_updates() const {
    if (!spread_.swaps.empty()) {
      const bool retries = std::any_of(spread_.swaps.begin(), spread_.swaps.end(),
                                       [&](std::size_t at) { return is_result_tested(at); });
      return retries ? all_updates : 0;
    }
    Updates updates = 0;
    for (const std::size_t at : spread_.is_data ? Reach() : guarded()) {
      if (!is_atomic(flow_.all[at])) continue;
      const Update update = update_of(flow_.all[at]);
      const bool is_extreme = update == Update::least || update == Update::most;
      if (update == Update::bits || (is_extreme && (spread_.is_ranked || has_same_address(at))))
        updates |= just(update) | just(Update::swap);
      if (update == Update::swap || (update == Update::exchange && is_result_tested(at)))
        updates |= just(Update::swap) | just(Update::exchange);
      if (update == Update::add && is_strong(own_) && is_result_tested(at)) updates |= just(update);
    }
    return updates;
  }

  const DataFlow& flow_;
  Expressions expressions_;
  std::size_t at_;
  const ptx::Instruction& own_;
  const ptx::Operand& address_;
  Spread spread_;
};

}  // namespace

std::vector<Purpose> purposes_in(const DataFlow& flow) {
  std::vector<Purpose> purposes(flow.all.size());
  const bool has_atomics = std::any_of(flow.all.begin(), flow.all.end(), is_atomic);
  std::vector<std::size_t> strong;
  for (std::size_t at = 0; at < flow.all.size(); ++at) {
    const ptx::Instruction& one = flow.all[at];
    if (address_in(one) == nullptr) continue;
    purposes[at].update = update_of(one);
    if (opcode_of(one) == "mbarrier") purposes[at] = {Update::add, all_updates, true};
    if (!is_among(opcode_of(one), {"ld", "atom"}) || name_has(one, ".param") ||
        name_has(one, ".local") || name_has(one, ".const"))
      continue;
    Reading(flow, at).describe(purposes, has_atomics);
    if (is_strong(one)) strong.push_back(at);
  }
  for (const std::size_t at : strong) {
    if (purposes[at].is_awaited || !Reading(flow, at).starts_wait(purposes)) continue;
    purposes[at].is_awaited = true;
    purposes[at].tolerates = all_updates;
  }
  return purposes;
}

}  // namespace emulator
