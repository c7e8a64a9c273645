// Gives the blocks of a grid their turns.
#include "grid.hpp"

#include <algorithm>
#include <cstring>
#include <deque>

#include "fibers.hpp"

extern "C" {
emulator::ThreadState emulator_thread_state;
alignas(
    1024) char emulator_dynamic_shared[emulator::most_shared_bytes + 2 * emulator::padding_bytes];
}

namespace emulator {
namespace {

// A GPU too holds only so many threads at once, and later blocks wait for earlier ones to end.
constexpr std::int64_t most_threads_under_way = 4096;

void size_dynamic_shared(const Launch& launch) {
  const Span whole{emulator_dynamic_shared, sizeof emulator_dynamic_shared};
  const Span usable{whole.first + padding_bytes, launch.shape.shared_bytes};
  Region* region = device().regions.around(whole.first);
  if (region == nullptr || region->usable.bytes != usable.bytes)
    region = &device().regions.add(
        {Space::shared, Origin::dynamic_shared, usable, usable, whole, whole});
  region->made_at = launch.call_site;
  fill_as_unset(usable);
}

// Shared variables have one address in all blocks, as on a GPU, so blocks take turns in them.
class SharedMemory {
 public:
  void save(Block& block) {
    if (spans_.empty()) find_spans();
    for (const Span& span : spans_) block.shared_memory.append(span.first, span.bytes);
  }

  void restore(Block& block) const {
    std::size_t at = 0;
    for (const Span& span : spans_) at += block.shared_memory.copy(span.first, span.bytes, at);
    block.shared_memory.clear();
  }

 private:
  void find_spans() {
    for (const auto& [start, region] : device().regions.all()) {
      if (region.space == Space::shared) spans_.push_back(region.usable);
    }
  }

  std::vector<Span> spans_;
};

class Scheduler {
 public:
  explicit Scheduler(const Configuration& shape) : shape_(shape) {}

  void run() {
    while (!running.is_stopped && !running.stops_after_block &&
           (next_ < volume(shape_.grid) || !paused_.empty())) {
      const bool has_room = static_cast<std::int64_t>(paused_.size() + 1) * volume(shape_.block) <=
                            most_threads_under_way;
      const bool is_new = next_ < volume(shape_.grid) && has_room;
      Block& block = is_new ? new_block() : paused_block();
      running.block = &block;
      emulator_thread_state.block_index = block.index;
      tell(&Watcher::block_enters, is_new);
      give_block_a_turn();
      const bool has_ended = block.alive == 0 || running.is_stopped;
      tell(&Watcher::block_leaves, has_ended);
      if (has_ended) {
        spare_slots_.push_back(block.slot);
      } else {
        shared_.save(block);
        paused_.push_back(&block);
      }
    }
  }

 private:
  Block& new_block() {
    static auto* const blocks = new std::deque<Block>;
    if (spare_slots_.empty()) spare_slots_.push_back(slots_++);
    if (slots_ > static_cast<int>(blocks->size())) blocks->emplace_back().slot = slots_ - 1;
    Block& block = (*blocks)[spare_slots_.back()];
    spare_slots_.pop_back();
    show_progress(running.launch->kernel->name, next_, volume(shape_.grid));
    const bool is_swapped = next_ < 2 && device().swaps_starts && volume(shape_.grid) > 1;
    start_block(block, is_swapped ? 1 - next_ : next_);
    ++next_;
    return block;
  }

  Block& paused_block() {
    auto next = std::find_if(paused_.begin(), paused_.end(),
                             [](const Block* block) { return !block->waits_for_grid; });
    if (next == paused_.end()) {
      for (Block* block : paused_) block->waits_for_grid = false;
      tell(&Watcher::grid_synchronized);
      next = paused_.begin();
    }
    Block& block = **next;
    paused_.erase(next);
    shared_.restore(block);
    return block;
  }

  const Configuration& shape_;
  std::int64_t next_ = 0;
  std::deque<Block*> paused_;
  std::vector<int> spare_slots_;
  int slots_ = 0;
  SharedMemory shared_;
};

std::string index_text(std::int64_t number, dim3 size) {
  const uint3 index = index_of(number, size);
  if (size.y * size.z == 1) return std::to_string(number);
  return '(' + std::to_string(index.x) + ", " + std::to_string(index.y) +
         (size.z > 1 ? ", " + std::to_string(index.z) : "") + ')';
}

}  // namespace

void run_grid(const Launch& launch) {
  running = {&launch};
  emulator_thread_state.grid_size = launch.shape.grid;
  emulator_thread_state.block_size = launch.shape.block;
  launch.parameters.copy(emulator_thread_state.parameters, launch.parameters.size());
  size_dynamic_shared(launch);
  tell(&Watcher::grid_starts);
  side = Side::kernel;
  Scheduler(launch.shape).run();
  side = Side::host;
  tell(&Watcher::grid_ends);
  if (running.is_stopped || running.stops_after_block) give_back_all_stacks();
  show_progress(nullptr, 0, 0);
}

bool is_on_device() { return in_kernel(); }
bool is_cooperative_launch() { return running.launch->shape.cooperative; }

uint3 index_of(std::int64_t number, dim3 size) {
  return {static_cast<unsigned>(number % size.x), static_cast<unsigned>(number / size.x % size.y),
          static_cast<unsigned>(number / size.x / size.y)};
}

std::string thread_name(int number, dim3 block) { return "thread " + index_text(number, block); }
std::string block_name(std::int64_t number, dim3 grid) {
  return "block " + index_text(number, grid);
}

std::string running_thread_name() {
  return in_kernel() ? thread_name(running.thread->number, running.launch->shape.block)
                     : "the host";
}

std::string in_running_kernel() {
  if (!in_kernel()) return "";
  return std::string(", in kernel ") + running.launch->kernel->name + ", " +
         block_name(running.block->number, running.launch->shape.grid);
}

}  // namespace emulator
