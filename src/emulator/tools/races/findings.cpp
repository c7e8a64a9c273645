#include "findings.hpp"

#include <cstdlib>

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

// A wait for an event that would have ordered the two, if the event had been recorded in time.
EventWait vain_wait_in(const Race& race) {
  if (race.distance == Distance::host) return {race.vain_wait};
  if (race.distance != Distance::stream) return {};
  for (const auto& [waiter, other] : {std::pair(race.now, race.before), {race.before, race.now}}) {
    const TaskNode& task = *waiter.actor.task;
    const bool should_follow = !changes_memory(waiter.site->kind) || other.actor.task->id < task.id;
    if (task.operation.last_wait.place != nullptr && should_follow) return task.operation.last_wait;
  }
  return {};
}

// For a read that its own thread follows with an atomic on the same word.
const char* cure_for_early_read(Update update) {
  switch (update) {
    case Update::swap:
      return "If the atomicCAS fails, try again in a loop. Use only the value that atomicCAS "
             "returns.";
    case Update::add:
      return "Use the value that the atomic function returns, as in place = atomicAdd(count, 1).";
    default:
      return "Let one atomic function make the whole change, and test the value that it returns.";
  }
}

// Empty unless one of the two is a part of a lock, a flag or an update.
std::string cure_for_shared_word(const Race& race) {
  const Site& now = *race.now.site;
  const Site& before = *race.before.site;
  const Site& reader = changes_memory(now.kind) ? before : now;
  const Site& writer = changes_memory(now.kind) ? now : before;
  if (race.takes_lock)
    return "Two threads can both see that the lock is free, before either thread has taken the "
           "lock. Take the lock with atomicCAS.";
  if ((now.purpose.is_awaited && !before.is_strong()) ||
      (before.purpose.is_awaited && !now.is_strong()))
    return "Every access to a flag must be volatile or atomic. Set the flag with atomicExch.";
  if (writer.is_atomic() && !changes_memory(reader.kind) && reader.purpose.is_update)
    return std::string("Another thread's atomic can change the value just after it is read. ") +
           cure_for_early_read(writer.purpose.update);
  if (race.wait != nullptr)
    return "Waiting for the flag or the lock is not enough to order these two accesses. Call "
           "__threadfence() after the data is written, and before the flag is set or the lock is "
           "released. __threadfence_block() is not enough between blocks. If one thread waits or "
           "signals for its whole block, the block also needs __syncthreads(). Every thread that "
           "uses the data must take the same lock.";
  if (now.purpose.is_update && before.purpose.is_update)
    return "Many threads change one value. Each thread can overwrite what another thread has just "
           "stored. Use an atomic function such as atomicAdd or atomicMax, or give each thread its "
           "own value.";
  if (writer.is_atomic() && !changes_memory(reader.kind) && race.distance == Distance::grid)
    return "Other blocks may still be changing the value. If you need the value that this thread's "
           "own atomic found, use what the atomic function returns. If you need the final value, "
           "read it in a second kernel.";
  return "";
}

std::string cure_in_kernel(const Race& race) {
  if (std::string cure = cure_for_shared_word(race); !cure.empty()) return cure;
  const Site& now = *race.now.site;
  const Site& before = *race.before.site;
  const bool on_one_line = line_of(now.place) == line_of(before.place);
  if (changes_memory(now.kind) && changes_memory(before.kind) && on_one_line)
    return "Many threads write to the same element. Give each thread its own index, such as "
           "blockIdx.x * blockDim.x + threadIdx.x, or use an atomic function such as atomicAdd.";
  if (race.distance == Distance::grid)
    return "Blocks run in any order, and __syncthreads() does not wait for other blocks. Split the "
           "kernel into two kernels, or give each thread its own value. If you order the blocks "
           "with a flag or a counter, that variable must be volatile or atomic. The reading thread "
           "must test the variable. The writing thread must call __syncthreads() and "
           "__threadfence() before it sets the variable.";
  const std::string barrier = race.distance == Distance::warp ? "__syncwarp()" : "__syncthreads()";
  return (race.distance == Distance::warp ? "The lanes of a warp need not run at the same time. "
                                          : "These two accesses can happen in either order. ") +
         (on_one_line ? "Read into a variable, call " + barrier + ", and then write. Call " +
                            barrier + " again before the next read."
                      : "Put " + barrier + " between them.");
}

std::string cure_for(const Race& race) {
  if (const EventWait wait = vain_wait_in(race); wait.place != nullptr)
    return wait.was_recorded
               ? "An event stands for the work that was already in its stream at the last "
                 "cudaEventRecord. A wait for the event does not cover any other work. Record an "
                 "event on the other stream after its work, and only then wait for the event."
               : "A wait for an event that is not yet recorded does nothing. Call "
                 "cudaEventRecord after the work, and only then wait for the event.";
  if (race.distance == Distance::host)
    return "A kernel launch or an asynchronous copy returns before its work is done. The host does "
           "not wait for that work here. Call cudaDeviceSynchronize() or cudaStreamSynchronize() "
           "before the host uses the memory.";
  if (is_out_of_scope(*race.now.site, *race.before.site, race.distance))
    return "An atomic function whose name ends in _block is atomic only within one block. The same "
           "is true of an atomic with thread_scope_block. Between blocks, leave out _block, or use "
           "thread_scope_device.";
  if (race.distance == Distance::stream)
    return "Streams do not wait for each other, so these two accesses can happen in either order. "
           "Put both pieces of work on one stream, or put cudaStreamWaitEvent or "
           "cudaDeviceSynchronize between them.";
  const bool has_volatile = race.now.site->is_volatile() || race.before.site->is_volatile();
  return (has_volatile
              ? "volatile does not make an access atomic, and does not make a thread wait. "
              : "") +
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
  if (const EventWait wait = vain_wait_in(race); wait.place != nullptr)
    places.push_back(
        {line_of(wait.place), wait.was_recorded
                                  ? "waits for an event that is not yet recorded after that work"
                                  : "waits for an event that is not yet recorded"});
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

// Such code relies on the lanes of a warp running in step, as GPUs did until 2017. A rubric can let
// it cost a share of the mark in place of its cases.
bool is_excused(const Race& race) {
  static const bool excuses_volatile = std::getenv("MYTOY_EXCUSE_VOLATILE") != nullptr;
  return excuses_volatile && race.distance == Distance::warp && race.now.site->is_volatile() &&
         race.before.site->is_volatile();
}

}  // namespace

// The cure for the widest race between two lines also cures the narrower ones.
void report_race(FaultLog& faults, const Race& race) {
  if (is_excused(race)) {
    return faults.warn({"races", nullptr}, [&] {
      leave_outcome("volatile-race");
      return describe(race);
    });
  }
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
