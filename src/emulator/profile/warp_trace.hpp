// What a warp has done since it was last counted. The first lane to do a thing makes an event of
// it, and the others join that.
#pragma once

#include "lane.hpp"
#include "requests.hpp"

namespace emulator {

struct WarpEvent {
  std::uint64_t key;
  CodePlace* place;  // none for memory that is neither global nor shared
  unsigned lanes;
  unsigned taken;
  int detail;  // an access's place among the requests, or a switch's first label
  std::uint8_t round;
  bool is_shared;
  int cause;  // the branch before it; once counted, the one that made it lack lanes
  int again;  // the next event with this key, which a loop without marks makes
};

class WarpTrace {
 public:
  struct Request {
    const char* base;
    Offsets offsets;
  };

  std::array<Lane, 32> lanes;

  void restart();
  std::size_t size() const { return events_.size(); }

  // `describe` gets a new event, and gives it its place.
  template <typename Describe>
  __attribute__((always_inline)) WarpEvent& join(unsigned number, std::uint64_t key,
                                                 const Describe& describe) {
    Lane& lane = lanes[number];
    const unsigned bit = 1U << number;
    int at = lane.next_event;
    if (at == size_ || events_[at].key != key || (events_[at].lanes & bit) != 0) {
      at = find_or_add(key, bit, lane);
      if (events_[at].lanes == 0) describe(events_[at]);
    }
    lane.next_event = at + 1;
    events_[at].lanes |= bit;
    return events_[at];
  }

  void add_request(WarpEvent& event, const char* array);
  Request& request_of(const WarpEvent& event) { return requests_[event.detail]; }

  // Adds the events to their places' counts, and forgets them.
  void count(Count block, int warp);
  Count times_counted() const { return times_counted_; }
  Count steps() const { return steps_; }
  bool touched_memory() const { return touched_memory_; }

  // A long trace is counted once all lanes have come to one round of a loop, which this is the key
  // of.
  std::uint64_t meeting = 0;
  std::size_t lanes_at_meeting = 0;

 private:
  // The first and the last event with a key.
  struct Slot {
    int first = -1, last = -1;
  };

  int find_or_add(std::uint64_t key, unsigned bit, const Lane& lane);
  Slot& slot_of(std::uint64_t key);
  void grow_slots();
  void count_step(const WarpEvent& event, Tally& tally);
  Traffic count_access(const WarpEvent& event, Tally& tally);

  std::vector<WarpEvent> events_;
  int size_ = 0;
  std::vector<Request> requests_;
  std::vector<Slot> slots_ = std::vector<Slot>(least_slots);
  Count times_counted_ = 0;
  Count steps_ = 0;
  bool touched_memory_ = false;

  static constexpr std::size_t least_slots = 64;
};

}  // namespace emulator
