// Follows undefined values through a warp's registers. Such a value comes from unset memory, or
// from a lane that takes no part in a shuffle. Many right programs, and nvcc's own code, fetch such
// a value and then drop it. So it is a fault only once it is an address, decides a branch, or goes
// into a result that is stored.
#pragma once

#include <unordered_map>

#include "unset_copies.hpp"

namespace emulator {

// Where an undefined value came from.
struct Undefined {
  ThreadAt who;
  const Region* region;  // none if a shuffle gave it
  Span span;
  int absent_lane = 0;
  // To copy a struct is to copy its padding too.
  bool may_be_padding = false;
  bool is_computed = false;  // or else it is still as it was loaded
};

// `user` has used the value.
using Reporter = std::function<void(const Undefined& value, ThreadAt user)>;

class UndefinedValues {
 public:
  bool empty() const { return registers_.empty(); }
  void clear() { registers_.clear(); }
  // `place` is the address of the register.
  void set(const char* place, int lane, const Undefined* value);

  const Undefined* find(const char* place, int lane) const;
  Lanes lanes_in(const char* place) const;

  // It does not report a store that only copies unset memory.
  void follow(const Worker& worker, const Op& op, Lanes lanes, const Reporter& report);
  void follow(const Worker& worker, const Meeting& meeting);

 private:
  struct Values {
    Lanes lanes = 0;
    PerLane<Undefined> of;
  };

  const Undefined* in_result(const Op& op, const char* registers, int lane) const;

  std::unordered_map<const char*, Values> registers_;
};

}  // namespace emulator
