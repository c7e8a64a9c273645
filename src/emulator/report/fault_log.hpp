// Collects faults, counts those that repeat, and prints each once.
#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <string>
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
  // Asked just before the fault is printed, when more is known.
  std::function<bool()> is_excused = {};
  // A fault of this topic on the same line is the real cause.
  std::string_view gives_way_to = {};
};

// Faults with the same key are alike.
struct FaultKey {
  std::string_view topic;  // a heading in docs/faults.md
  const void* first;
  const void* second = nullptr;

  bool operator<(const FaultKey& other) const {
    return std::tie(first, second, topic) < std::tie(other.first, other.second, other.topic);
  }
};

class FaultLog {
 public:
  // `describe` returns the Fault. It is slow, and is called only for the first of those alike.
  template <typename Describe>
  void note(const FaultKey& key, const Describe& describe) {
    if (is_new(key)) known_[key] = &waiting_.emplace_back(Entry{key, describe()});
  }

  bool has_waiting() const { return !waiting_.empty(); }
  void print();
  // From now on, faults are kept for take_held() and are not printed.
  void hold() { is_holding_ = true; }
  std::string take_held();
  // For a fault after which the program cannot go on.
  void print_even_if_held();
  [[noreturn]] void end_program();

 private:
  struct Entry {
    FaultKey key;
    Fault fault;
    std::int64_t count = 1;

    bool is_same_as(const Entry& other) const;
    std::string text() const;
  };

  bool is_new(const FaultKey& key);
  bool has_cause_elsewhere(const Fault& fault) const;
  void publish(const std::string& text);

  std::list<Entry> waiting_, printed_, left_out_;
  std::map<FaultKey, Entry*> known_;
  bool is_holding_ = false;
  std::string held_;
};

// Tells mylab what happened, however the program ends. See src/mylab/build/outcome.hpp.
void leave_outcome(const char* name);

// On standard error, after what the program has printed.
void print_note(const std::string& text);

}  // namespace emulator
