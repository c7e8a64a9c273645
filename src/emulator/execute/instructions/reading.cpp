#include "reading.hpp"

namespace emulator {

bool name_has(const ptx::Instruction& instruction, const char* part) {
  return instruction.name.find(part) != std::string::npos;
}

bool is_atomic(const ptx::Instruction& instruction) {
  return is_among(opcode_of(instruction), {"atom", "red"}) && address_in(instruction) != nullptr;
}

bool writes_memory(const ptx::Instruction& instruction) {
  return is_atomic(instruction) ||
         (opcode_of(instruction) == "st" && address_in(instruction) != nullptr &&
          !name_has(instruction, ".local") && !name_has(instruction, ".param"));
}

Reading::Reading(const DataFlow& flow, std::size_t at)
    : flow(flow),
      expressions(flow),
      at(at),
      own(flow.all[at]),
      address(*address_in(own)),
      spread(flow, at) {}

bool Reading::has_same_address(std::size_t other) const {
  return expressions.are_equal(*address_in(flow.all[other]), address);
}

template <typename Stops>
Reading::Reach Reading::reach_from(std::size_t start, const Stops& stops) const {
  const auto ends = [&](std::size_t other) { return other == at || stops(other); };
  Reach reach = ends(start) ? Reach() : DataFlow::reached_from({start}, flow.successors, ends);
  reach.insert(start);
  return reach;
}

Reading::Reach Reading::guarded() const {
  Reach all;
  for (const std::size_t test : spread.tests) {
    const DataFlow::Places& ways = flow.successors[test];
    all.insert(test);
    if (ways.size() != 2) continue;
    const auto is_test = [&](std::size_t other) { return other == test; };
    const Reach first = reach_from(ways[0], is_test);
    const Reach second = reach_from(ways[1], is_test);
    std::set_symmetric_difference(first.begin(), first.end(), second.begin(), second.end(),
                                  std::inserter(all, all.end()));
  }
  return all;
}

DataFlow::Places Reading::stores_after_tests() const {
  DataFlow::Places stores;
  const auto branches = [&](std::size_t other) { return flow.all[other].guard.has_value(); };
  for (const std::size_t other : DataFlow::reached_from(spread.tests, flow.successors, branches)) {
    if (writes_memory(flow.all[other]) && !is_atomic(flow.all[other]) && has_same_address(other))
      stores.push_back(other);
  }
  return stores;
}

// The threads of a block cannot wait for each other across a barrier.
bool Reading::ends_loop(std::size_t other) const {
  return name_has(own, ".shared") && is_among(opcode_of(flow.all[other]), {"bar", "barrier"}) &&
         !name_has(flow.all[other], ".warp");
}

bool Reading::is_repeated() const {
  return DataFlow::reached_from({at}, flow.successors, [&](std::size_t other) {
           return ends_loop(other);
         }).count(at) > 0;
}

Reading::Loop Reading::loop() const {
  if (std::count(spread.swaps.begin(), spread.swaps.end(), at) > 0) return none;
  Reach moves_on;
  for (const std::size_t reg : expressions.varying_parts(address)) {
    if (spread.registers.count(reg) == 0)
      moves_on.insert(flow.writers[reg].begin(), flow.writers[reg].end());
  }
  const auto has_moved_on = [&](std::size_t other) {
    return moves_on.count(other) > 0 || ends_loop(other);
  };
  // An outer loop leads back too, but through other work or through a test of its own.
  const auto has_left_wait = [&](std::size_t other) {
    const ptx::Instruction& one = flow.all[other];
    if (writes_memory(one) && std::count(spread.stores.begin(), spread.stores.end(), other) == 0)
      return true;
    return has_moved_on(other) || (one.guard && spread.registers.count(one.guard->index) == 0 &&
                                   !expressions.varying_parts(*one.guard).empty());
  };
  const auto is_decided = [&](const auto& stops) {
    return std::any_of(spread.tests.begin(), spread.tests.end(), [&](std::size_t test) {
      const DataFlow::Places& ways = flow.successors[test];
      return ways.size() == 2 &&
             reach_from(ways[0], stops).count(at) != reach_from(ways[1], stops).count(at);
    });
  };
  return is_decided(has_left_wait) ? only_waits : is_decided(has_moved_on) ? works_meanwhile : none;
}

}  // namespace emulator
