// Programs that time themselves repeat one launch many times. Suppose that a launch reads no region
// that it writes, and that none of its regions has changed since the same launch ran. Then running
// it again can change nothing.
#pragma once

#include <functional>
#include <list>

#include "emulator/execute/worker.hpp"

namespace emulator {

struct Touched {
  std::vector<std::pair<const Region*, bool>> regions;  // with whether each is written
  bool must_run_again = false;  // as it does if it reads a region that it writes
};

// This tool is told of every change of device memory. It also notes what a kernel on one core
// touches.
class Repeats final : public Tool {
 public:
  struct Done {
    std::string key;  // all that decides what the work does, beside memory
    Touched touched;
    // With these, the tools that watched the launch count it once more.
    std::map<const Tool*, std::function<void()>> replays = {};
  };

  // None unless the same work is done, and its results still stand.
  Done* find(const std::string& key);
  // Forgets the work whose regions this has written. Returns none unless this can be repeated in
  // vain.
  Done* note(std::string key, Touched touched);
  void forget_all() { done_.clear(); }
  // Of the last kernel that this tool was told of.
  Touched take_touched();

  void region_changed(const Region& region) override;
  void host_accesses(const HostAccess& access) override;
  void accesses(Worker& worker, const WarpAccess& access) override;
  void strays(Worker& /*worker*/, const WarpAccess& /*access*/) override { is_unusual_ = true; }

 private:
  std::list<Done> done_;               // the newest first
  std::map<const Region*, int> uses_;  // 1 for a read, 2 for a write, or both
  std::array<std::pair<const Region*, int*>, 64> recent_{};
  bool is_unusual_ = false;
};

// The bytes of these values, which must have no padding.
template <typename... Values>
std::string key_from(const Values&... values) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): some are pointers
  return (std::string(reinterpret_cast<const char*>(&values), sizeof(Values)) + ...);
}

std::string key_of(const Launch& launch);

}  // namespace emulator
