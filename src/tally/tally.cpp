#include "tally/tally.hpp"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

namespace toy::tally {
namespace {

bool counting = false;
bool has_waited = false;
Counts counts;
std::map<const void*, Counts> by_stream;
std::vector<Work> being_captured;
std::map<const void*, std::vector<Work>> graphs;
std::optional<Launch> rejected;

void add(Counts& sum, const Work& work) {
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

void start() {
  counting = true;
  has_waited = false;
  counts = {};
  by_stream.clear();
}

Counts stop() {
  counting = false;
  for (const auto& [stream, own] : by_stream) {
    counts.streams += own.launches > 0;
    for (const auto part : {&Counts::threads, &Counts::bytes_in, &Counts::bytes_out}) {
      const double share = own.*part / std::max<double>(counts.*part, 1);
      counts.busiest_stream_share = std::max(counts.busiest_stream_share, share);
    }
  }
  return counts;
}

bool is_counting() { return counting; }

void note(const Work& work, bool captured) {
  if (!counting || work.launch.blocks + work.bytes_in + work.bytes_out == 0) return;
  if (captured) {
    being_captured.push_back(work);
    return;
  }
  counts.host_waits += std::exchange(has_waited, false);
  add(counts, work);
  add(by_stream[work.stream], work);
}

void note_wait() {
  if (counting) has_waited = !by_stream.empty();
}

void note_capture_ended(const void* graph) {
  if (counting) graphs[graph] = std::exchange(being_captured, {});
}

void note_instantiated(const void* executable, const void* graph) {
  if (counting) graphs[executable] = graphs[graph];
}

void note_graph_launch(const void* executable) {
  if (!counting) return;
  ++counts.graph_launches;
  for (const Work& work : graphs[executable]) note(work, false);
}

void note_rejected(const Launch& launch) {
  if (!rejected) rejected = launch;
}

bool has_rejected_launch() { return rejected.has_value(); }

std::optional<Launch> take_rejected_launch() { return std::exchange(rejected, std::nullopt); }

}  // namespace toy::tally
