// nvcc may load a variable in threads that do not need it, where that saves a branch. For
//
//   if (threadIdx.x == 0 && total > 5) total = 5;
//
// every thread loads `total`. The source has no race, so such a speculative load must count as a
// read only in the threads that use its value. The Ops that this class adds find those threads.
//
// nvcc may also take such a test out of a loop, and make the loop twice. Every thread then makes
// the test, and the code no longer shows which threads need it. So for a shared scalar that test
// counts as no use. The rehearsal (runtime/rehearsal.cpp) finds the races that this hides.
#pragma once

#include <functional>
#include <map>

#include "../code.hpp"
#include "data_flow.hpp"

namespace emulator {

class Decoder;

class Speculation {
 public:
  // `is_moved` says whether a load of a shared scalar has left the line that names the scalar.
  Speculation(const DataFlow& flow, const std::function<bool(const ptx::Instruction&)>& is_moved);

  bool is_speculative(std::size_t load) const;
  // Before the Ops of each instruction.
  void emit(Decoder& decoder);

 private:
  // A register that may depend on a loaded value.
  struct Dependent {
    Register lanes;  // a predicate: the lanes in which it does
    // A later instruction may read it after these, which include barriers.
    std::set<std::size_t> live_after;
  };
  // One value that a load gives. A vector has several.
  struct Value {
    std::size_t load;
    std::size_t item;
    bool is_moved;
    std::map<std::size_t, Dependent> dependents = {};
    Register is_fresh = {};  // the lanes that have passed no barrier or the like since the load
  };

  std::size_t register_of(const Value& value) const;
  bool is_test_out_of_loop(const Value& value, std::size_t at) const;
  bool is_surely_used(const Value& value) const;
  void add(Value value);
  Register lanes_that_read(Decoder& decoder, const Value& value, bool heeds_choices) const;

  const DataFlow& flow_;
  std::vector<Value> values_;
  std::vector<std::vector<std::size_t>> values_at_;  // that each instruction has to do with
};

}  // namespace emulator
