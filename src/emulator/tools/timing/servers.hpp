// Two ways in which jobs share a part of the GPU.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <queue>

namespace emulator {

// Equal servers, such as the SMs. Each job goes to the server that is free first.
class Servers {
 public:
  explicit Servers(std::int64_t count = 0) : unused_(count) {}

  // When the next server is free. It is busy from then on, until give_back() says.
  double take() {
    if (unused_-- > 0 || free_at_.empty()) return 0;
    const double first = free_at_.top();
    free_at_.pop();
    return first;
  }
  void give_back(double free_at) {
    free_at_.push(free_at);
    last_end_ = std::max(last_end_, free_at);
  }
  void add_job(double length) { give_back(take() + length); }
  double last_end() const { return last_end_; }

 private:
  std::int64_t unused_;
  std::priority_queue<double, std::vector<double>, std::greater<>> free_at_;
  double last_end_ = 0;
};

// One server, such as a copy engine, whose jobs are not told in the order of their times.
class Diary {
 public:
  // Takes the first free stretch that is long enough, and returns its start.
  double book(double earliest, double length) {
    auto next = busy_.upper_bound(earliest);
    double start = next == busy_.begin() ? earliest : std::max(earliest, std::prev(next)->second);
    for (; next != busy_.end() && next->first < start + length; ++next) start = next->second;
    if (next != busy_.begin() && std::prev(next)->second == start) {
      std::prev(next)->second += length;
    } else if (length > 0) {
      busy_.emplace_hint(next, start, start + length);
    }
    return start;
  }
  void clear() { busy_.clear(); }

 private:
  std::map<double, double> busy_;  // from a start to its end
};

}  // namespace emulator
