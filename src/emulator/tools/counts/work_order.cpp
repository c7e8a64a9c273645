#include "work_order.hpp"

#include <bitset>
#include <numeric>
#include <set>
#include <utility>

#include "kernel_counts.hpp"

namespace emulator {
namespace {

constexpr int most_drawn = 64;
constexpr int most_streams_drawn = 8;

QueuedWork::Kind kind_of(const Operation& operation) {
  using Kind = QueuedWork::Kind;
  if (operation.launch) return Kind::kernel;
  if (operation.direction == Operation::to_device) return Kind::copy_in;
  return operation.direction == Operation::to_host ? Kind::copy_out : Kind::other;
}

}  // namespace

void WorkOrder::queued(TaskId id, const std::vector<TaskId>& after, const Operation& operation) {
  Node node{{},
            kind_of(operation),
            operation.name,
            operation.place,
            0,
            static_cast<Count>(operation.bytes_copied)};
  if (node.is_work() && operation.stream != nullptr)
    node.stream = streams_.try_emplace(operation.stream, streams_.size() + 1).first->second;
  if (last_wait_ >= 0) node.after.push_back(last_wait_);
  for (const TaskId earlier : after) {
    if (places_.count(earlier) > 0) node.after.push_back(places_[earlier]);
  }
  places_[id] = static_cast<int>(nodes_.size());
  nodes_.push_back(std::move(node));
}

void WorkOrder::ran(TaskId id, Count steps) {
  const auto place = places_.find(id);
  if (place == places_.end()) return;
  nodes_[place->second].size += steps;
  have_run_.push_back(place->second);
  places_.erase(place);  // the wait will stand for it
}

void WorkOrder::host_resumed(const CodePlace* call_site) {
  if (have_run_.empty()) return;
  const auto is_work = [&](int place) { return nodes_[place].is_work(); };
  if (std::none_of(have_run_.begin(), have_run_.end(), is_work)) call_site = nullptr;
  if (last_wait_ >= 0) have_run_.push_back(last_wait_);
  last_wait_ = static_cast<int>(nodes_.size());
  nodes_.push_back({std::exchange(have_run_, {}), Kind::host_wait, "wait", call_site, 0, 0});
}

// Steps and bytes do not compare, so the kernels, the copies in and those out weigh the same in
// all.
void WorkOrder::find_longest_chains(Overlap& overlap) const {
  std::map<Kind, Count> totals;
  for (const Node& node : nodes_) {
    if (node.kind < Kind::other && node.size > 0) totals[node.kind] += node.size;
  }
  std::vector<Count> lengths;
  std::vector<double> weights;
  double heaviest = 0;
  for (const Node& node : nodes_) {
    Count length = 0;
    double weight = 0;
    for (const int earlier : node.after) {
      length = std::max(length, lengths[earlier]);
      weight = std::max(weight, weights[earlier]);
    }
    if (totals.count(node.kind) > 0) weight += 1.0 * node.size / totals[node.kind] / totals.size();
    lengths.push_back(length + node.is_work());
    weights.push_back(weight);
    overlap.longest_chain = std::max(overlap.longest_chain, lengths.back());
    heaviest = std::max(heaviest, weight);
  }
  const bool is_serial = totals.empty() || heaviest > 1 - 1e-9;
  overlap.share = is_serial ? 0 : 1 - heaviest;
}

// A bit for each of 64 copies at a time flows forwards and backwards through the nodes.
Count WorkOrder::bytes_beside_kernels() const {
  const auto size = static_cast<int>(nodes_.size());
  Count bytes = 0;
  for (int next = 0; next < size;) {
    std::vector<Count> sizes;
    std::vector<std::uint64_t> earlier(size);
    for (; next < size && sizes.size() < 64; ++next) {
      if (!nodes_[next].is_copy()) continue;
      earlier[next] = std::uint64_t{1} << sizes.size();
      sizes.push_back(nodes_[next].size);
    }
    std::vector<std::uint64_t> later = earlier;
    for (int i = 0, j = size - 1; i < size; ++i, --j) {
      for (const int other : nodes_[i].after) earlier[i] |= earlier[other];
      for (const int other : nodes_[j].after) later[other] |= later[j];
    }
    std::uint64_t beside = 0;
    for (int i = 0; i < size; ++i)
      beside |= nodes_[i].kind == Kind::kernel ? ~(earlier[i] | later[i]) : 0;
    for (std::size_t bit = 0; bit < sizes.size(); ++bit)
      bytes += (beside >> bit & 1) != 0 ? sizes[bit] : 0;
  }
  return bytes;
}

std::vector<int> WorkOrder::nodes_to_draw() const {
  std::vector<int> places;
  for (int i = 0; i < static_cast<int>(nodes_.size()) && places.size() < most_drawn; ++i) {
    if (nodes_[i].call_site != nullptr && nodes_[i].stream <= most_streams_drawn)
      places.push_back(i);
  }
  return places;
}

void WorkOrder::add_places_to(std::vector<const CodePlace*>& places) const {
  for (const int place : nodes_to_draw()) places.push_back(nodes_[place].call_site);
}

std::vector<QueuedWork> WorkOrder::drawn(std::map<std::string, std::string>& sources) const {
  using Set = std::bitset<most_drawn>;
  const std::vector<int> places = nodes_to_draw();
  std::vector<QueuedWork> list;
  std::vector<Set> follows;  // for each node, the drawn ones that it follows or is
  for (int i = 0; list.size() < places.size(); ++i) {
    const Node& node = nodes_[i];
    Set before;
    for (const int earlier : node.after) before |= follows[earlier];
    follows.push_back(before);
    if (i != places[list.size()]) continue;
    follows.back().set(list.size());
    QueuedWork work{
        node.kind, node.name, source_line(line_of(node.call_site), sources), node.stream, {}};
    for (auto other = static_cast<int>(list.size()) - 1; other >= 0; --other) {
      if (!before[other]) continue;
      work.after.push_back(other);
      before &= ~follows[places[other]];
    }
    list.push_back(std::move(work));
  }
  return list;
}

Overlap WorkOrder::overlap(std::map<std::string, std::string>& sources) const {
  Overlap overlap;
  std::set<int> streams;
  for (const Node& node : nodes_) {
    if (node.is_work()) streams.insert(node.stream);
    overlap.operations += node.is_work();
    overlap.copied_bytes += node.is_copy() ? node.size : 0;
  }
  overlap.streams = static_cast<Count>(streams.size());
  find_longest_chains(overlap);
  if (overlap.share > 0) overlap.bytes_beside_kernels = bytes_beside_kernels();
  overlap.drawn = drawn(sources);
  return overlap;
}

}  // namespace emulator
