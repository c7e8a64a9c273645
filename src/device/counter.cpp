#include "device/counter.hpp"

#include <algorithm>
#include <utility>

namespace toy {
namespace {

void add_work(Counts& sum, const StreamWork& work) {
  sum.launches += work.launch.blocks > 0;
  sum.blocks += work.launch.blocks;
  sum.threads += work.launch.blocks * work.launch.block_size;
  sum.warps += work.launch.blocks * ((work.launch.block_size + 31) / 32);
  sum.copies_in += work.bytes_in > 0;
  sum.copies_out += work.bytes_out > 0;
  sum.bytes_in += work.bytes_in;
  sum.bytes_out += work.bytes_out;
}

}  // namespace

Counter& counter() {
  static auto* const only = new Counter;
  return *only;
}

void Counter::start() {
  counting_ = true;
  has_waited_ = false;
  counts_ = {};
  by_stream_.clear();
}

Counts Counter::stop() {
  counting_ = false;
  for (const auto& [stream, own] : by_stream_) {
    counts_.streams += own.launches > 0;
    for (const auto part : {&Counts::threads, &Counts::bytes_in, &Counts::bytes_out}) {
      const double share = own.*part / std::max<double>(counts_.*part, 1);
      counts_.busiest_stream_share = std::max(counts_.busiest_stream_share, share);
    }
  }
  return counts_;
}

void Counter::note(const StreamWork& work) {
  if (!counting_ || work.launch.blocks + work.bytes_in + work.bytes_out == 0) return;
  counts_.host_waits += std::exchange(has_waited_, false);
  add_work(counts_, work);
  add_work(by_stream_[work.stream], work);
}

void Counter::note_graph_launch() { counts_.graph_launches += counting_; }

void Counter::note_wait() {
  if (counting_) has_waited_ = !by_stream_.empty();
}

void Counter::note_rejected(const LaunchSize& launch) {
  if (!rejected_) rejected_ = launch;
}

std::optional<LaunchSize> Counter::take_rejected_launch() {
  return std::exchange(rejected_, std::nullopt);
}

}  // namespace toy
