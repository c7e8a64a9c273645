#include "core.hpp"

#include <chrono>

namespace emulator {
namespace {

// A shorter share would cost more to start. A longer one would make the relay hold more.
constexpr std::chrono::milliseconds time_for_share{3};
constexpr std::size_t most_reductions = 8192;  // in one piece of the relay's work

// The memory check would have to remember a result that equals the pattern of unset memory.
void apply_all(const std::vector<PostponedAtomic>& reductions) {
  for (const PostponedAtomic& reduction : reductions) {
    reduction.apply(reduction);
    if (is_half_of_pattern(read_as<u32>(pointer_to(address_of(reduction.place) / 4 * 4))))
      throw Interference();
  }
}

}  // namespace

Core::Core(Team& team, Regions& regions, const std::vector<Tool*>& tools)
    : footprint(team.uses),
      worker(regions, *this, tools_),
      team_(team),
      share_(team.launch),
      keeps_order_(team.launch.kernel->blocks_may_cooperate) {
  worker.postponed = &reductions_;
  const TwinSetting setting{team.launch, faults_, [this](std::function<void()> work) {
                              team_.relay.hand_in(share_.first_turn, std::move(work));
                            }};
  for (Tool* tool : tools) {
    keeps_order_ |= tool->must_watch();
    if (std::unique_ptr<Tool> twin = tool->new_twin(setting)) {
      tools_.push_back(twin.get());
      twins_.emplace_back(tool, std::move(twin));
    }
  }
}

// The last shares shrink, so that the cores end together.
void Core::run_shares() {
  const s64 blocks = volume(share_.shape.grid);
  for (s64 wanted = 1; !team_.has_failed;) {
    share_.turns = std::clamp<s64>((blocks - team_.next_block) / (s64{4} * team_.cores), 1, wanted);
    share_.first_turn = team_.next_block.fetch_add(share_.turns);
    if (share_.first_turn >= blocks) break;
    const auto started = std::chrono::steady_clock::now();
    if (worker.run(share_)) throw Interference();
    const bool was_short = std::chrono::steady_clock::now() - started < time_for_share;
    wanted = was_short ? 2 * share_.turns : share_.turns - share_.turns / 4;
    hand_in_reductions();
    team_.relay.close(share_.first_turn, share_.first_turn + share_.turns);
  }
  tell(tools_, &Tool::task_ends);
  look_for_trouble();
}

void Core::run() noexcept {
  try {
    run_shares();
  } catch (...) {
    team_.fail();
  }
  const std::lock_guard guard(team_.turn);
  --team_.running;
  team_.one_has_ended.notify_one();
}

void Core::hand_over() const {
  for (const auto& [tool, twin] : twins_) tool->learn_from(*twin);
}

// On one core, later blocks would have run while this block paused.
void Core::block_enters(Worker& /*worker*/, bool is_new) {
  if (keeps_order_ && (!is_new || worker.block->slot > 0)) throw Interference();
}

void Core::atomics_done(Worker& /*worker*/, const WarpAccess& /*access*/, Lanes /*stored*/) {
  if (reductions_.size() >= most_reductions) hand_in_reductions();
}

// A sum of reals depends on its order. In the order of the blocks it is the same as on one core.
void Core::hand_in_reductions() {
  if (reductions_.empty()) return;
  std::shared_ptr<std::vector<PostponedAtomic>> list = team_.spare_lists.take();
  list->swap(reductions_);
  team_.relay.hand_in(share_.first_turn, [list = std::move(list)] { apply_all(*list); });
}

void Core::pauses(Worker& /*worker*/, const Op& op) {
  look_for_trouble();
  if (!team_.wants_report.exchange(false)) return;
  const std::lock_guard guard(team_.turn);
  team_.progress.pauses(worker, op);
}

void Core::look_for_trouble() const {
  if (team_.has_failed || faults_.has_doubts()) throw Interference();
}

}  // namespace emulator
