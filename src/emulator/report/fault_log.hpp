// Collects faults and warnings, counts those that repeat, and prints each once.
#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "emulator/source/sources.hpp"

namespace emulator {

struct Place {
  Line line;
  std::string note;  // what happens there
};

struct Fault {
  std::string title;
  std::vector<Place> places;  // the first is the fault's own
  std::string cure;
  // A fault of this topic on the same line is the real cause.
  std::string_view gives_way_to = {};
};

// Faults with the same key are alike.
struct FaultKey {
  std::string_view topic;  // a heading in docs/faults.md
  const void* first;
  const void* second = nullptr;
  int rank = 0;  // of the faults on the same lines, one with the highest rank is printed

  bool operator<(const FaultKey& other) const {
    return std::tie(first, second, rank, topic) <
           std::tie(other.first, other.second, other.rank, other.topic);
  }
};

class FaultLog {
 public:
  // Such a log only remembers that something was noted.
  static FaultLog only_for_doubts() {
    FaultLog log;
    log.is_only_for_doubts_ = true;
    return log;
  }
  bool has_doubts() const { return has_doubts_; }
  // For what is no fault yet, but what a later check must know of.
  void doubt() { has_doubts_ = true; }

  // `describe` returns the Fault. It is slow, and is called only for the first of those alike.
  template <typename Describe>
  void note(const FaultKey& key, const Describe& describe) {
    if (!is_new(key)) return;
    if (!has_faults_ && before_first_fault) std::exchange(before_first_fault, {})();
    has_faults_ = true;
    known_[key] = &waiting_.emplace_back(Entry{key, describe()});
  }
  // A warning is never held, and leaves the exit status alone.
  template <typename Describe>
  void warn(const FaultKey& key, const Describe& describe) {
    if (is_new(key)) known_[key] = &waiting_.emplace_back(Entry{key, describe(), true});
  }

  // How many faults with this key were noted.
  std::int64_t count_of(const FaultKey& key) const {
    const auto found = known_.find(key);
    return found == known_.end() ? 0 : found->second->count;
  }
  // Counts one more fault with this key. Returns false, and counts nothing, if none is known.
  bool count_again(const FaultKey& key) { return count_of(key) > 0 && !is_new(key); }

  // Notes what waits in another log, which is all of one topic, unless such a fault is known.
  void adopt(const FaultLog& other);

  bool has_faults() const { return has_faults_; }
  bool has_waiting() const { return !waiting_.empty(); }
  // While a kernel runs, the number of faults that are alike is not yet known.
  void print(bool with_counts = true);
  // From now on, faults are kept for take_held() and are not printed.
  void hold() { is_holding_ = true; }
  std::string take_held();
  // For a kernel that may never end. They stay held.
  void show_held();
  // For a fault after which the program cannot go on.
  void print_even_if_held();
  [[noreturn]] void end_program();

  // It may note an earlier cause.
  std::function<void()> before_first_fault;

 private:
  struct Entry {
    FaultKey key;
    Fault fault;
    bool is_warning = false;
    std::int64_t count = 1;

    bool is_same_as(const Entry& other) const;
    std::string text(bool with_count) const;
  };

  bool is_new(const FaultKey& key);
  bool has_cause_elsewhere(const Fault& fault) const;
  void publish(const std::string& text);

  std::list<Entry> waiting_, printed_, warned_, left_out_;
  std::map<FaultKey, Entry*> known_;
  bool is_holding_ = false;
  bool has_faults_ = false;
  bool is_only_for_doubts_ = false;
  bool has_doubts_ = false;
  std::string held_;
  std::size_t held_shown_ = 0;  // so many of its bytes
};

// Tells mylab what happened, however the program ends. See src/mylab/build/outcome.hpp.
void leave_outcome(const char* name);

// On standard error, after what the program has printed.
void print_note(const std::string& text);

}  // namespace emulator
