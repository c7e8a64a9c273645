#include "findings.hpp"

#include "emulator/report/words.hpp"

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

std::string cure_for(const Race& race) {
  if (race.distance == Distance::host)
    return "Launches and Async copies return before their work is done, so a wait is missing. Call "
           "cudaDeviceSynchronize() or cudaStreamSynchronize() before the host uses the memory.";
  if (race.distance == Distance::stream)
    return "Streams do not wait for each other, so a wait is missing. Put both on one stream, or "
           "put cudaStreamWaitEvent or cudaDeviceSynchronize between them.";
  const Line line = line_of(race.now.site->place);
  const bool on_one_line = line == line_of(race.before.site->place);
  const bool both_write =
      changes_memory(race.now.site->kind) && changes_memory(race.before.site->kind);
  if (both_write && on_one_line)
    return "There are many threads on one value. Give each its own index, such as blockIdx.x * "
           "blockDim.x + threadIdx.x, or use an atomic function such as atomicAdd.";
  if (race.distance == Distance::grid)
    return "Blocks run in any order, and no barrier joins them. Give each thread its own value, "
           "use an atomic function, or split the kernel in two. Behind a lock or a counter, call "
           "__threadfence() before the atomic that hands over.";
  if (on_one_line)
    return "Nothing orders the two. If there are many threads on one value, use an atomic "
           "function. Otherwise read into a variable, call __syncthreads(), and then write. In a "
           "loop, each turn must also end with __syncthreads().";
  return race.distance == Distance::warp
             ? "Nothing orders the two, and the lanes of a warp need not run in step. Put "
               "__syncthreads() between them, or __syncwarp() if only one warp is involved."
             : "Nothing orders the two. Put __syncthreads() between them.";
}

Fault describe(const Race& race) {
  const std::string object = element_at(*race.region, race.span);
  Fault fault{title_of(race),
              {{line_of(race.now.site->place),
                name_of(race.now, race.distance) + verb_of(*race.now.site) + object},
               {line_of(race.before.site->place),
                name_of(race.before, race.distance) + verb_of(*race.before.site) + "it"}},
              cure_for(race)};
  for (const Party& party : {race.now, race.before}) {
    if (race.distance >= Distance::stream && launch_of(party.actor) != nullptr)
      fault.places.push_back({line_of(party.actor.task->operation.place),
                              "launches " + party.actor.task->operation.name});
  }
  if (race.region->origin == Origin::allocated && race.region->name.empty())
    fault.places.push_back(birthplace_of(*race.region));
  if (race.distance != Distance::stream) {
    fault.is_excused = [a = race.now.site, b = race.before.site] {
      return (a->peeks && b->is_atomic()) || (b->peeks && a->is_atomic());
    };
  }
  return fault;
}

}  // namespace

void report_race(FaultLog& faults, const Race& race) {
  faults.note({"races", race.now.site, race.before.site}, [&] { return describe(race); });
}

}  // namespace emulator
