// What blocks touch in global memory while several cores run them. It tells whether the cores have
// got in each other's way, and it can undo their stores.
#pragma once

#include <atomic>
#include <mutex>

#include "emulator/execute/worker.hpp"

namespace emulator {

constexpr std::size_t footprint_page_bytes = 4096;

// A region that the launch writes. Each page is saved before its first store.
class WrittenRegion {
 public:
  explicit WrittenRegion(const Region& region);
  WrittenRegion(const WrittenRegion&) = delete;
  ~WrittenRegion();

  std::size_t pages() const { return states_.size(); }
  void save(std::size_t page);
  void restore() const;

 private:
  enum State : char { untouched, being_saved, saved };
  std::size_t bytes_in(std::size_t page) const;

  Span span_;
  char* copy_;
  std::vector<std::atomic<State>> states_;
  // A page that repeats one word needs no copy. Most outputs start so, as unset memory or as zeros.
  std::vector<std::optional<u64>> repeated_words_;
};

// Thrown in a core whose work cannot count.
struct Interference {};

// All cores share this. A region that is read first is taken to be one that the launch never
// writes, so that its reads need no record.
class RegionUses {
 public:
  // None for such a region. Throws an Interference if it is written after all.
  WrittenRegion* use(const Region& region, bool writes);
  // Undoes all stores. Returns true if another attempt would know more of what is written.
  bool start_again();

  // Both are for after the cores have stopped. The flag says whether the region is written.
  std::vector<std::pair<const Region*, bool>> all() const;
  bool reads_what_it_writes() const { return reads_written_; }
  void note_read_of_written() { reads_written_ = true; }

 private:
  std::mutex turn_;
  std::map<const Region*, std::unique_ptr<WrittenRegion>> regions_;
  std::vector<const Region*> mistaken_;
  std::atomic<bool> reads_written_{false};
};

// One core's record. It must come before the race check among the core's tools.
class CoreFootprint final : public Tool {
 public:
  explicit CoreFootprint(RegionUses& uses) : uses_(uses) {}

  void accesses(Worker& worker, const WarpAccess& access) override;
  void strays(Worker& /*worker*/, const WarpAccess& /*access*/) override { throw Interference(); }

  // Whether one of the two has changed a byte that the other has touched. Both may reduce into one
  // byte, because reductions are postponed.
  bool collides_with(const CoreFootprint& other) const;

 private:
  struct Page {
    using Bits = std::array<u64, footprint_page_bytes / 64>;  // one for each byte
    Bits touched{}, written{};                                // by other accesses than reductions
    Bits reduced{};
    bool is_saved = false;
  };
  struct Own {
    WrittenRegion* shared = nullptr;
    std::vector<std::unique_ptr<Page>> pages;
    bool was_read = false;
  };

  Own& own_of(const Region& region, bool writes);
  static void mark(Own& own, u64 offset, u64 bytes, const Op& op);

  RegionUses& uses_;
  std::map<const Region*, Own> regions_;
  std::array<std::pair<const Region*, Own*>, 64> recent_{};
};

}  // namespace emulator
