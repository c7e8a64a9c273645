#include "purposes.hpp"

#include "reading.hpp"

namespace emulator {
namespace {

using Reach = Reading::Reach;

constexpr Updates one_way_updates = just(Update::least) | just(Update::most) | just(Update::swap);

// This is PTX's word for an access that is volatile or atomic.
bool is_strong(const ptx::Instruction& instruction) {
  return is_atomic(instruction) || name_has(instruction, ".volatile") ||
         name_has(instruction, ".relaxed") || name_has(instruction, ".acquire");
}

bool is_call(const ptx::Instruction& instruction) { return opcode_of(instruction) == "call"; }

template <typename Places, typename Sought>
bool has_any(const Places& places, const Sought& is_sought) {
  return std::any_of(places.begin(), places.end(), is_sought);
}

bool stores_constant(const Reading& read, std::size_t at) {
  const ptx::Instruction& store = read.flow.all[at];
  return !is_atomic(store) &&
         read.expressions.origin_of(store.operands.back()).kind == ptx::Operand::integer;
}

bool is_result_tested(const Reading& read, std::size_t atomic) {
  return opcode_of(read.flow.all[atomic]) == "atom" && !Spread(read.flow, atomic).tests.empty();
}

// A look at a flag that does not wait for it, as in `if (*found) return;`.
bool is_flag(const Reading& read) {
  const Spread& spread = read.spread;
  // The caller may wait for it.
  if (spread.is_returned) return true;
  if (spread.tests.empty()) return false;
  const std::vector<ptx::Instruction>& all = read.flow.all;
  const Reach guarded = read.guarded();
  // `if (!*seen) *seen = 1;` is harmless. With more work behind the test, it picks a winner.
  if (const DataFlow::Places marks = read.stores_after_tests(); !marks.empty()) {
    const bool only_marks = !has_any(guarded, [&](std::size_t at) {
      return writes_memory(all[at]) && !(read.has_same_address(at) && stores_constant(read, at));
    });
    return only_marks && !spread.is_data;
  }
  const bool guards_count = has_any(guarded, [&](std::size_t at) {
    return is_atomic(all[at]) && update_of(all[at]) == Update::add && read.has_same_address(at);
  });
  const bool guards_fence = has_any(guarded, [&](std::size_t at) {
    return is_among(opcode_of(all[at]), {"membar", "fence"});
  });
  if (guards_count && spread.is_ranked) return false;
  if (guards_fence && !spread.is_data) return true;
  if (!spread.is_matched_with_constant && (spread.is_data || !spread.is_ranked_with_constant))
    return false;
  // A single look at a shared variable is more likely to lack a barrier.
  return guards_fence || (read.expressions.is_uniform(read.address) &&
                          (!name_has(read.own, ".shared") || read.is_repeated()));
}

// A bound only moves one way, so an old value of it prunes less, and does no other harm.
bool is_bound(const Spread& spread) {
  return !spread.is_data && spread.is_ranked && !spread.is_matched;
}

// The value is the first guess of a loop, which replaces it wherever it was old.
bool starts_swaps(const Reading& read) {
  return has_any(read.spread.swaps, [&](std::size_t at) {
    const Spread retried(read.flow, at);
    return !retried.tests.empty() && !has_any(read.spread.stores, [&](std::size_t store) {
      return std::count(retried.stores.begin(), retried.stores.end(), store) == 0;
    });
  });
}

// Work behind the test that counts, or stores data, would be done by too many threads. It is right
// only behind a test of the atomic's own result.
bool guards_other_work(const Reading& read, const Reach& guarded, std::size_t atomic) {
  const Reach tested_again =
      opcode_of(read.flow.all[atomic]) == "atom" ? Reading(read.flow, atomic).guarded() : Reach();
  return has_any(guarded, [&](std::size_t at) {
    const ptx::Instruction& one = read.flow.all[at];
    const Update update = update_of(one);
    return writes_memory(one) && tested_again.count(at) == 0 &&
           (update == Update::add || update == Update::exchange ||
            (update == Update::store && !stores_constant(read, at)));
  });
}

// The updates that may make the value old, because an atomic looks at the word again.
Updates guarded_updates(const Reading& read) {
  const Spread& spread = read.spread;
  if (!spread.swaps.empty()) return starts_swaps(read) ? all_updates : 0;
  const Reach guarded = spread.is_data ? Reach() : read.guarded();
  Updates updates = 0;
  for (const std::size_t at : guarded) {
    // The atomic may be in the function that is called.
    if (is_call(read.flow.all[at]) && is_bound(spread)) updates |= one_way_updates;
    if (!is_atomic(read.flow.all[at])) continue;
    const Update update = update_of(read.flow.all[at]);
    const bool is_extreme = (update == Update::least || update == Update::most) &&
                            (spread.is_ranked || read.has_same_address(at));
    if ((update == Update::bits || is_extreme) && !guards_other_work(read, guarded, at))
      updates |= just(update) | just(Update::swap);
    if (update == Update::swap || (update == Update::exchange && is_result_tested(read, at)))
      updates |= just(Update::swap) | just(Update::exchange);
    if (update == Update::add && is_strong(read.own) && is_result_tested(read, at))
      updates |= just(update);
  }
  return updates;
}

Updates tolerated_by(const Reading& read, bool is_awaited) {
  if (is_awaited) return all_updates;
  if (is_atomic(read.own)) {
    const Update update = update_of(read.own);
    const bool tries_lock =
        (update == Update::swap || update == Update::exchange) && !read.spread.tests.empty();
    return update == Update::none || tries_lock ? all_updates : 0;
  }
  if (!is_strong(read.own)) return guarded_updates(read);
  if (!name_has(read.own, ".volatile") || is_flag(read)) return all_updates;
  return guarded_updates(read) | (is_bound(read.spread) ? one_way_updates : 0);
}

// As in `word = *flag; while (word < goal) word = *flag;`. nvcc writes most loops so.
bool starts_wait(const Reading& read, const std::vector<Purpose>& purposes) {
  const std::vector<ptx::Instruction>& all = read.flow.all;
  const Reach quiet = DataFlow::reached_from(
      {read.at}, read.flow.successors, [&](std::size_t at) { return writes_memory(all[at]); });
  return !read.spread.tests.empty() && has_any(quiet, [&](std::size_t at) {
    return purposes[at].is_awaited && all[at].name == read.own.name && read.has_same_address(at);
  });
}

// This only chooses among the cures for a race.
void mark_updates(const Reading& read, const DataFlow::Places& atomics,
                  std::vector<Purpose>& purposes) {
  DataFlow::Places stores = read.spread.is_ranked ? read.stores_after_tests() : DataFlow::Places();
  stores.insert(stores.end(), read.spread.stores.begin(), read.spread.stores.end());
  for (const std::size_t store : stores) {
    if (read.has_same_address(store))
      purposes[read.at].is_update = purposes[store].is_update = true;
  }
  purposes[read.at].is_update |= !is_atomic(read.own) && has_any(atomics, [&](std::size_t at) {
    return at > read.at && read.has_same_address(at);
  });
}

}  // namespace

std::vector<Purpose> purposes_in(const DataFlow& flow) {
  std::vector<Purpose> purposes(flow.all.size());
  DataFlow::Places atomics;
  DataFlow::Places reads;
  for (std::size_t at = 0; at < flow.all.size(); ++at) {
    const ptx::Instruction& one = flow.all[at];
    if (address_in(one) == nullptr) continue;
    purposes[at].update = update_of(one);
    if (opcode_of(one) == "mbarrier") purposes[at] = {Update::add, all_updates, true};
    if (is_atomic(one)) atomics.push_back(at);
    if (is_among(opcode_of(one), {"ld", "atom"}) && !name_has(one, ".param") &&
        !name_has(one, ".local") && !name_has(one, ".const"))
      reads.push_back(at);
  }
  const bool may_have_guards = !atomics.empty() || has_any(flow.all, is_call);
  for (const std::size_t at : reads) {
    const Reading read(flow, at);
    const Reading::Loop loop = is_strong(read.own) ? read.loop() : Reading::none;
    purposes[at].is_heeded = read.spread.may_steer;
    purposes[at].is_awaited = loop != Reading::none;
    purposes[at].only_waits = loop == Reading::only_waits;
    if (is_strong(read.own) || may_have_guards)
      purposes[at].tolerates = tolerated_by(read, loop != Reading::none);
    mark_updates(read, atomics, purposes);
  }
  for (const std::size_t at : reads) {
    if (!is_strong(flow.all[at]) || purposes[at].is_awaited ||
        !starts_wait(Reading(flow, at), purposes))
      continue;
    purposes[at].is_awaited = purposes[at].only_waits = true;
    purposes[at].tolerates = all_updates;
  }
  return purposes;
}

}  // namespace emulator
