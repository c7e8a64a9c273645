#include "findings.hpp"

#include "emulator/report/words.hpp"
#include "rules.hpp"

namespace emulator {
namespace {

const Configuration* launch_of(const Actor& actor) {
  return actor.task != nullptr && actor.task->operation.launch ? &*actor.task->operation.launch
                                                               : nullptr;
}

std::string name_of(const Party& party, Distance distance) {
  if (party.actor.task == nullptr) return "the host";
  const std::string& operation = party.actor.task->operation.name;
  const Configuration* launch = launch_of(party.actor);
  if (launch == nullptr) return "this " + operation;
  std::string name = thread_name(party.thread, launch->block);
  if (distance >= Distance::grid) name += " of " + block_name(party.actor.block, launch->grid);
  return distance >= Distance::stream ? "in kernel " + operation + ", " + name : name;
}

const char* verb_of(const Site& site) {
  return site.is_atomic()            ? " atomically changes "
         : changes_memory(site.kind) ? " writes "
                                     : " reads ";
}

std::string where(const Actor& actor, bool with_block) {
  return ", in kernel " + actor.task->operation.name +
         (with_block ? ", " + block_name(actor.block, launch_of(actor)->grid) : "");
}

std::string title_of(const Race& race) {
  const Space space = race.region->space;
  const std::string start = std::string("race on ") +
                            (space == Space::shared     ? "shared"
                             : space == Space::pinned   ? "pinned host"
                             : space == Space::managed  ? "managed"
                             : space == Space::constant ? "constant"
                                                        : "global") +
                            " memory ";
  switch (race.distance) {
    case Distance::warp:
      return start + "within a warp" + where(race.now.actor, true);
    case Distance::block:
      return start + "between warps" + where(race.now.actor, true);
    case Distance::grid:
      return start + "between blocks" + where(race.now.actor, false);
    case Distance::stream:
      return start + "between streams";
    default:
      return start + "between the host and unfinished work";
  }
}

// A wait that did nothing, and that would have ordered the two if its event had been recorded.
const CodePlace* vain_wait_in(const Race& race) {
  if (race.distance == Distance::host) return race.vain_wait;
  if (race.distance != Distance::stream) return nullptr;
  for (const auto& [waiter, other] : {std::pair(race.now, race.before), {race.before, race.now}}) {
    const TaskNode& task = *waiter.actor.task;
    const bool should_follow = !changes_memory(waiter.site->kind) || other.actor.task->id < task.id;
    if (task.operation.vain_wait != nullptr && should_follow) return task.operation.vain_wait;
  }
  return nullptr;
}

std::string cure_in_kernel(const Race& race) {
  const Site& now = *race.now.site;
  const Site& before = *race.before.site;
  const bool on_one_line = line_of(now.place) == line_of(before.place);
  const bool both_write = changes_memory(now.kind) && changes_memory(before.kind);
  if (race.takes_lock)
    return "Two threads can both see that the lock is free, before either has taken it. Take a "
           "lock "
           "with while (atomicCAS(lock, 0, 1) != 0) {}.";
  if (race.wait != nullptr)
    return "A flag or a lock orders only what comes before a fence. Call __threadfence() after the "
           "data is written, and before the flag is set or the lock is released. "
           "__threadfence_block() is not enough between blocks. Every thread that uses the data "
           "must take the same lock.";
  if (now.is_atomic() != before.is_atomic() && !both_write &&
      (now.is_atomic() ? before : now).purpose.is_update)
    return "Another thread's atomic can change the value just after it is read. Use the value that "
           "the atomic function returns, as in place = atomicAdd(count, 1).";
  if (now.purpose.is_update && before.purpose.is_update)
    return "Many threads change one value, and each can overwrite what another has just stored. "
           "Use an atomic function such as atomicAdd, or give each thread its own value.";
  if (both_write && on_one_line)
    return "There are many threads on one value. Give each its own index, such as blockIdx.x * "
           "blockDim.x + threadIdx.x, or use an atomic function such as atomicAdd.";
  if (race.distance == Distance::grid)
    return "Blocks run in any order, and no barrier joins them. Split the kernel in two, or give "
           "each thread its own value. If a counter says that the other block is done, that block "
           "must call __threadfence() before it counts.";
  const std::string barrier = race.distance == Distance::warp ? "__syncwarp()" : "__syncthreads()";
  return (race.distance == Distance::warp ? "The lanes of a warp need not run in step. "
                                          : "Nothing orders the two. ") +
         (on_one_line ? "Read into a variable, call " + barrier + ", and then write. Call " +
                            barrier + " again before the next read."
                      : "Put " + barrier + " between them.");
}

std::string cure_for(const Race& race) {
  if (vain_wait_in(race) != nullptr)
    return "A wait for an event that is not yet recorded does nothing. Call cudaEventRecord after "
           "the work, and only then wait for the event.";
  if (race.distance == Distance::host)
    return "Launches and Async copies return before their work is done, so a wait is missing. Call "
           "cudaDeviceSynchronize() or cudaStreamSynchronize() before the host uses the memory.";
  if (is_out_of_scope(*race.now.site, *race.before.site, race.distance))
    return "An atomic function whose name ends in _block is atomic only within one block, and so "
           "is one with thread_scope_block. Between blocks, leave out _block, or use "
           "thread_scope_device.";
  if (race.distance == Distance::stream)
    return "Streams do not wait for each other, so a wait is missing. Put both on one stream, or "
           "put cudaStreamWaitEvent or cudaDeviceSynchronize between them.";
  const bool has_volatile = race.now.site->is_volatile() || race.before.site->is_volatile();
  return (has_volatile ? "volatile makes no access atomic, and makes no thread wait. " : "") +
         cure_in_kernel(race);
}

std::vector<Place> places_of(const Race& race) {
  std::vector<Place> places{
      {line_of(race.now.site->place), name_of(race.now, race.distance) + verb_of(*race.now.site) +
                                          element_at(*race.region, race.span)},
      {line_of(race.before.site->place),
       name_of(race.before, race.distance) + verb_of(*race.before.site) + "it"}};
  if (race.wait != nullptr && race.distance <= Distance::grid)
    places.push_back({line_of(race.wait), "waits for a flag or a lock"});
  if (const CodePlace* wait = vain_wait_in(race))
    places.push_back({line_of(wait), "waits for an event that is not yet recorded"});
  return places;
}

Fault describe(const Race& race) {
  Fault fault{title_of(race), places_of(race), cure_for(race)};
  for (const Party& party : {race.now, race.before}) {
    if (race.distance >= Distance::stream && launch_of(party.actor) != nullptr)
      fault.places.push_back({line_of(party.actor.task->operation.place),
                              "launches " + party.actor.task->operation.name});
  }
  if (race.region->origin == Origin::allocated && race.region->name.empty())
    fault.places.push_back(birthplace_of(*race.region));
  return fault;
}

}  // namespace

// The cure for the widest race between two lines also cures the narrower ones.
void report_race(FaultLog& faults, const Race& race) {
  faults.note({"races", race.now.site, race.before.site, static_cast<int>(race.distance)},
              [&] { return describe(race); });
}

void warn_of_missing_fence(FaultLog& faults, const Race& race) {
  faults.warn({"missing-fences", race.now.site->place}, [&]() -> Fault {
    return {"no fence after a lock or a flag" + where(race.now.actor, false), places_of(race),
            std::string("Without a fence, the access may use an old value from a cache. Call ") +
                (race.distance == Distance::grid ? "__threadfence()" : "__threadfence_block()") +
                " after the lock is taken or the flag is seen."};
  });
}

}  // namespace emulator
