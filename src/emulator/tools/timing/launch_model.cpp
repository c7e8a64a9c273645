#include "launch_model.hpp"

#include <cmath>

namespace emulator {
namespace {

constexpr double split_cycles = 20;  // that a branch takes in addition, if the lanes part there
constexpr double spill_cycles = 4;
// A division or a root tests its operands and branches, when this much of its time has passed.
constexpr double share_before_test = 0.7;
// This much of the time for which a block keeps its SM busy is not hidden in its warps' waits.
constexpr double unhidden_share = 0.5;
// L1 and shared memory are one store. Lines fill only a part of what shared memory leaves.
constexpr int l1_kib_beyond_shared = 28;
constexpr double useful_share_of_l1 = 0.8;

constexpr std::size_t number_of(u32 register_offset) { return register_offset / warp_size; }

}  // namespace

void LaunchModel::grid_starts(const Launch& launch) {
  const Kernel& kernel = *launch.kernel;
  const BlockNeeds needs = kernel.needs_of(launch.shape);
  const int on_each = std::max(residency_of(needs, card_.architecture).blocks, 1);
  const auto multiprocessors = static_cast<s64>(card_.multiprocessors);
  const s64 blocks = volume(launch.shape.grid);
  launch_ = &launch;
  warps_in_block_ = needs.warps();
  places_on_gpu_ = on_each * multiprocessors;
  resident_blocks_ = std::min(blocks, places_on_gpu_);
  places_ = Servers(resident_blocks_);
  schedulers_ = l1s_ = Servers(multiprocessors);
  const double l1_bytes =
      1024.0 * l1_kib_beyond_shared +
      std::max(1024.0 * card_.architecture.shared_kib - 1.0 * on_each * needs.shared_bytes, 0.0);
  memory_.start_launch(useful_share_of_l1 * l1_bytes, std::min(blocks, multiprocessors),
                       resident_blocks_ * warps_in_block_);
  blocks_started_ = blocks_skipped_ = 0;
  spills_ = loads_ = register_count_ = 0;
  totals_ = {};
  local_ = {};
  entered_.clear();
  blocks_.resize(std::min<std::size_t>(blocks_.size(), 1));
  enter(*kernel.code);
  double weights = 0;
  for (const Step& step : tables_.of(*kernel.code)) weights += step.spill_weight;
  const double spills = (kernel.usage.spill_store_bytes + kernel.usage.spill_load_bytes) / 4.0;
  spills_for_each_weight_ = spills > 0 ? spills / weights : 0;
}

void LaunchModel::enter(const Code& code) {
  function_ = &functions_[&code];
  if (std::count(entered_.begin(), entered_.end(), function_) > 0) return;
  entered_.push_back(function_);
  if (function_->code == nullptr) *function_ = {&code, tables_.of(code).data(), {}};
  function_->spent.assign(code.ops.size(), {});
  function_->first_register = register_count_;
  register_count_ += number_of(code.first_registers.size());
  for (BlockClock& block : blocks_) {
    for (WarpClock& warp : block.warps) warp.ready.resize(register_count_);
  }
}

void LaunchModel::block_enters(u32 slot, bool is_new) {
  if (blocks_.size() <= slot) blocks_.resize(slot + 1);
  block_ = &blocks_[slot];
  if (!is_new) return;
  const double start = places_.take();
  const auto multiprocessor =
      static_cast<int>(blocks_started_++ % static_cast<s64>(card_.multiprocessors));
  *block_ = {start, multiprocessor, {}, 0, 0, std::move(block_->warps)};
  block_->warps.resize(warps_in_block_);
  for (WarpClock& warp : block_->warps) {
    warp = {start, start, {}, 0, 0, 0, std::move(warp.ready)};
    warp.ready.assign(register_count_, 0);
  }
}

MYTOY_INLINE void LaunchModel::issue(const Cost& cost) {
  Cost& sum = block_->issued;
  sum.slots += cost.slots;
  sum.doubles += cost.doubles;
  sum.specials += cost.specials;
  warp_->issued_slots += cost.slots;
}

void LaunchModel::take_turn(double cycles) {
  WarpClock& warp = *warp_;
  const double before = warp.last_turn;
  warp.last_turn = warp.last_start = std::max(before + warp.issued_slots, warp.last_start) + cycles;
  warp.issued_slots = warp.rounds = 0;
  totals_.of_warps += warp.last_turn - before;
}

// Returns the cycles until the Op's result can be used.
double LaunchModel::cycles_of_unusual(const Step& step, const Op& op, TraceEvent event) {
  double cycles = step.cost.cycles;
  if (step.kind == Step::turn) {
    take_turn(cycles + (event.lanes != 0 && !event.has_whole_path ? split_cycles : 0));
  } else if (step.kind == Step::may_be_slow) {
    if (event.is_unusual) {
      const Cost more = slow_path_of(step, card_);
      issue(more);
      cycles += more.cycles;
    }
    warp_->last_start = std::max(warp_->last_start, start_ + share_before_test * cycles);
    take_turn(0);
  } else if (event.is_unusual) {
    access_locals(op);
  }
  if (step.kind == Step::shuffle || op.kind == Op::barrier) note({0, 1}, op);
  return cycles;
}

// `start` is when the Op's operands are ready.
void LaunchModel::follow_copies(const Step& step, const Op& op, double start, Spent& spent) {
  WarpClock& warp = *warp_;
  auto& done = warp.copies_done;
  ++spent.times;
  if (step.copy == Step::Copy::arrives) {
    done[0] = std::max(done[0], start);
  } else if (step.copy == Step::Copy::commits) {
    std::copy_backward(done.begin(), done.end() - 1, done.end());
  } else {
    const std::size_t groups = step.copy == Step::Copy::waits ? op.value + 1 : 0;
    const double arrival = groups < done.size() ? done[groups] : 0;
    spent.waited_cycles += std::max(arrival - warp.last_start, 0.0);
    warp.last_start = std::max(warp.last_start, arrival);
    take_turn(0);
  }
}

MYTOY_INLINE void LaunchModel::executes(TraceEvent event) {
  const Op& op = function_->code->ops[event.number];
  const Step& step = function_->steps[event.number];
  Spent& spent = function_->spent[event.number];
  WarpClock& warp = *warp_;
  if (step.rounds > 1 && event.has_whole_path && ++warp.rounds < step.rounds) return;

  double* const ready = &warp.ready[function_->first_register];
  double start = std::max(warp.last_turn, ready[number_of(op.guard)]);
  for (int i = 0; i < op.source_count; ++i)
    start = std::max(start, ready[number_of(op.sources[i].offset)]);
  if (step.copy != Step::Copy::none) return follow_copies(step, op, start, spent);
  if (op.kind == Op::memory && !step.is_read_only) {
    double& last_store = warp.last_stores[op.window == 0 ? 0 : op.window == shared_window ? 1 : 2];
    start = std::max(start, last_store);
    if (changes_memory(op.access)) last_store = start;
  }
  start_ = start;

  double cycles = step.cost.cycles;
  // What costs no slot is no instruction, and so holds nothing up.
  if (step.cost.slots > 0 || step.kind == Step::turn || op.kind == Op::memory) {
    const double before = warp.last_start;
    warp.last_start = std::max(before, start);
    issue(step.cost);
    if (step.kind > Step::access) cycles = cycles_of_unusual(step, op, event);
    spent.waited_cycles += warp.last_start - before;
  }
  for (int i = 0; i < op.result_count; ++i) {
    double& result = ready[number_of(op.results[i].offset)];
    result = std::max(result, start + cycles);
  }
  ++spent.times;
  spent.lanes += event.lanes;
  if (spills_for_each_weight_ == 0) return;
  for (warp.spills_due += step.spill_weight * spills_for_each_weight_; warp.spills_due >= 1;
       --warp.spills_due)
    note(spill(), op);
}

void LaunchModel::note(const Served& served, const Op& op) {
  function_->spent[&op - function_->code->ops.data()].served += served;
  block_->wavefronts += served.wavefronts;
  if (served.cycles == 0) return;
  for (int i = 0; i < op.result_count; ++i) {
    double& result = warp_->ready[function_->first_register + number_of(op.results[i].offset)];
    result = std::max(result, start_ + served.cycles);
  }
  if (++loads_ % 256 != 0) return;
  const double cycles = totals_.of_warps + warp_->last_start - warp_->last_turn + card_.dram_cycles;
  memory_.note_progress(cycles / resident_blocks_ / warps_in_block_, blocks_started_);
}

void LaunchModel::accesses(u32 number) {
  const Op& op = function_->code->ops[number];
  const Step& step = function_->steps[number];
  if (step.kind == Step::poll) start_ = warp_->last_start;
  const Served served =
      memory_.serve(*trace_, *next_request_++, op, {block_->multiprocessor, start_});
  // Loads that have become one share its slot.
  if (step.merged_bytes > 0 && served.wavefronts < 1)
    issue({1.0 * op.bytes / step.merged_bytes - 1});
  note(served, op);
  if (step.kind == Step::poll) take_turn(served.cycles);
}

void LaunchModel::access_locals(const Op& op) {
  const MemoryRequest& request = *next_request_++;
  const Served served = memory_.serve_local(&trace_->parts[request.first_part], request.parts,
                                            op.bytes, changes_memory(op.access));
  local_ += served;
  note(served, op);
}

// The assembler tells how many spills a kernel's code has, and not where they are. So they are
// spread over the code, and a loop gets more of them.
Served LaunchModel::spill() {
  const Kernel& kernel = *launch_->kernel;
  const u64 stores = kernel.usage.spill_store_bytes, loads = kernel.usage.spill_load_bytes;
  const bool is_store = ++spills_ * stores % (stores + loads) < stores;
  const u64 offset = spills_ / 2 * 4 % std::max<u64>(kernel.frame_bytes_of(*kernel.code), 4);
  const LinePart whole_line{offset / 4, 0xF, line_bytes};
  Served served = memory_.serve_local(&whole_line, 1, 4, is_store);
  local_ += served;
  issue({1});
  warp_->issued_slots += spill_cycles;
  served.cycles = 0;
  return served;
}

// An instruction on doubles holds its scheduler for a second cycle. A special function unit gives
// 16 results in a cycle of an SM.
double LaunchModel::issue_cycles(const Cost& issued) const {
  return warp_size * std::max({(issued.slots + issued.doubles) / card_.float_lanes,
                               issued.doubles / card_.double_lanes, issued.specials / 16});
}

// The warps of a block take turns at one SM. So the last of them comes to the barrier later than
// its own chain of instructions says.
void LaunchModel::barrier_opens(u32 alive_warps) {
  const double busy = std::max(issue_cycles(block_->issued), block_->wavefronts);
  double opens = 0;
  for (const WarpClock& warp : block_->warps) opens = std::max(opens, warp.last_turn);
  opens += unhidden_share * (busy - std::exchange(block_->busy_at_barrier, busy));
  for (const int warp : EachLane{alive_warps}) {
    WarpClock& clock = block_->warps[warp];
    totals_.of_warps += opens - clock.last_turn;
    clock.last_turn = clock.last_start = opens;
  }
}

// From the end of a block until the next one runs in its place.
double LaunchModel::block_change_cycles() const { return 200 + 4 * warps_in_block_; }

// A block keeps its place until L2 has taken its last store.
void LaunchModel::block_ends() {
  double end = 0;
  for (const WarpClock& warp : block_->warps)
    end = std::max(
        {end, warp.last_turn, warp.last_stores[0] > 0 ? warp.last_stores[0] + card_.l2_cycles : 0});
  end += block_change_cycles();
  for (const WarpClock& warp : block_->warps) totals_.of_warps += end - warp.last_turn;
  places_.give_back(end);
  last_block_cycles_ = end - block_->start;
  count_block_on_multiprocessor();
}

// It counts as a copy of the last block that has run.
void LaunchModel::block_is_skipped() {
  ++blocks_skipped_;
  places_.add_job(last_block_cycles_);
  count_block_on_multiprocessor();
}

void LaunchModel::count_block_on_multiprocessor() {
  schedulers_.add_job(issue_cycles(block_->issued));
  l1s_.add_job(block_->wavefronts);
  totals_.of_schedulers += issue_cycles(block_->issued);
  totals_.of_l1 += block_->wavefronts;
}

void LaunchModel::follow(const Trace& trace) {
  trace_ = &trace;
  next_request_ = trace.requests.data();
  for (const TraceEvent event : trace.events) {
    const u32 number = event.number;
    if (event.kind == TraceEvent::executes) {
      executes(event);
    } else if (event.kind == TraceEvent::accesses) {
      accesses(number);
    } else if (event.kind == TraceEvent::warp_runs) {
      warp_ = &block_->warps[number];
    } else if (event.kind == TraceEvent::takes_turns) {
      function_->spent[number].served +=
          memory_.take_turns(trace, *next_request_++, function_->code->ops[number]);
    } else if (event.kind == TraceEvent::function_runs) {
      enter(*trace.functions[number]);
    } else if (event.kind == TraceEvent::barrier_opens) {
      barrier_opens(number);
    } else if (event.kind == TraceEvent::block_ends) {
      block_ends();
    } else if (event.kind == TraceEvent::block_is_skipped) {
      block_is_skipped();
    } else {
      block_enters(number, event.kind == TraceEvent::block_starts);
    }
  }
}

// In any unit for each limit.
PerLimit LaunchModel::demand_of(const Step& step, const Spent& spent) const {
  PerLimit demand;
  demand[Limit::dram] = spent.served.dram_ns;
  demand[Limit::l2] = spent.served.l2_ns;
  demand[Limit::l1] = spent.served.wavefronts;
  demand[Limit::issue] = spent.times * issue_cycles(step.cost);
  demand[Limit::latency] = spent.waited_cycles;
  demand[Limit::atomics] = spent.served.atomic_ns;
  return demand;
}

PerLimit LaunchModel::whole_demand() const {
  PerLimit all;
  for (const Function* function : entered_) {
    for (std::size_t i = 0; i < function->spent.size(); ++i)
      all += demand_of(function->steps[i], function->spent[i]);
  }
  return all;
}

LaunchEstimate LaunchModel::grid_ends() const {
  const PerLimit demand = whole_demand();
  const double all = blocks_for_each_that_ran();
  const double cycle_us = 1e-3 / card_.clock_ghz;
  PerLimit us;
  us[Limit::blocks] = all * blocks_started_ * card_.block_ns / 1e3;
  us[Limit::dram] = std::max(all * demand[Limit::dram] - memory_.unwritten_ns(all), 0.0) / 1e3;
  us[Limit::l2] = all * demand[Limit::l2] / 1e3;
  us[Limit::l1] = l1s_.last_end() * cycle_us;
  us[Limit::issue] = schedulers_.last_end() * cycle_us;
  us[Limit::latency] = std::max(places_.last_end() - block_change_cycles(), 0.0) * cycle_us;
  us[Limit::atomics] = memory_.busiest_atomics_ns() / 1e3;

  // Other kernels can use the SMs that this one leaves idle.
  PerLimit spread = us;
  spread[Limit::l1] = totals_.of_l1 / card_.multiprocessors * cycle_us;
  spread[Limit::issue] = totals_.of_schedulers / card_.multiprocessors * cycle_us;
  spread[Limit::latency] = all * totals_.of_warps / warps_in_block_ / places_on_gpu_ * cycle_us;
  spread[Limit::atomics] = 0;
  return {us, std::min(combined_us(spread), combined_us(us)), resident_blocks_ == places_on_gpu_};
}

// Each line gets its share of each limit.
void LaunchModel::add_to(KernelEstimate& kernel, const LaunchEstimate& launch) const {
  kernel.microseconds += kernel_start_us + combined_us(launch.alone_us);
  kernel.alone_us += launch.alone_us;
  kernel.alone_us[Limit::launches] += kernel_start_us;
  for (const auto& [name, count] : named_cache_counts)
    kernel.caches.*count += blocks_for_each_that_ran() * memory_.counts().*count;
  const PerLimit all = whole_demand();
  const auto share_of = [&](PerLimit part) {
    for (std::size_t i = 0; i < kernel_limits; ++i)
      part.each[i] *= all.each[i] > 0 ? launch.alone_us.each[i] / all.each[i] : 0;
    return part;
  };
  kernel.local_us += share_of(demand_of({}, {0, 0, spills_ * (spill_cycles + 1), local_}));
  for (const Function* function : entered_) {
    for (std::size_t i = 0; i < function->spent.size(); ++i) {
      const Step& step = function->steps[i];
      const Spent& spent = function->spent[i];
      if (spent.times == 0) continue;
      double& flops = step.is_tensor   ? kernel.tensor_flops
                      : step.is_double ? kernel.double_flops
                                       : kernel.float_flops;
      flops += blocks_for_each_that_ran() * spent.lanes * step.flops;
      if (step.is_tensor && step.flops > 0)
        kernel.tensor_cycles += blocks_for_each_that_ran() * demand_of(step, spent)[Limit::issue];
      const Line line = line_of(function->code->ops[i].place);
      if (line.file != nullptr)
        kernel.lines[{line.file->name, line.number}] += share_of(demand_of(step, spent));
    }
  }
}

}  // namespace emulator
