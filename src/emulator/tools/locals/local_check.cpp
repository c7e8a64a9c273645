// The tool that finds local variables which are read before they are set. Right code may copy such
// a value, or compute with it and drop the result. So the value is followed, and is a fault only
// once it is an address, decides a branch, or leaves the block.
#include <unordered_map>

#include "../tools.hpp"
#include "emulator/execute/instructions/accesses.hpp"
#include "emulator/report/words.hpp"

namespace emulator {
namespace {

// A sum that starts unset may be stored only much later. So once a thread has computed with an
// unset value, each Op costs this share of a step.
constexpr int ops_per_step_when_suspicious = 64;

// Of a register, or of a byte of local memory.
struct Mark {
  Lanes unset = 0;
  bool is_masked = false;                  // as a bit field is, just before it is set
  const CodePlace* computed_at = nullptr;  // where the unset value first went into a result

  void set(Lanes lanes, const Mark& value) {
    const Lanes all = (unset & ~lanes) | (value.unset & lanes);
    if ((value.unset & lanes) != 0) *this = value;
    unset = all;
  }
  void add(const Mark& other, Lanes lanes) {
    if ((other.unset & lanes) == 0) return;
    unset |= other.unset & lanes;
    is_masked |= other.is_masked;
    if (computed_at == nullptr) computed_at = other.computed_at;
  }
};

struct FrameMarks {
  u64 serial = 0;
  std::vector<Mark> registers, bytes;

  Mark& of(u32 offset) { return registers[offset / warp_size]; }
};

void copy_marks(FrameMarks& to, const std::vector<LocalPart>& targets, const FrameMarks& from,
                const std::vector<LocalPart>& origins, Lanes lanes) {
  for (std::size_t i = 0; i < std::min(targets.size(), origins.size()); ++i) {
    for (u32 at = 0; at < std::min(targets[i].bytes, origins[i].bytes); ++at)
      to.bytes[targets[i].offset + at].set(lanes, from.bytes[origins[i].offset + at]);
  }
}

bool has_opcode(const Op& op, std::initializer_list<std::string_view> opcodes) {
  return op.instruction != nullptr && is_among(opcode_of(*op.instruction), opcodes);
}

// None unless the Op calls a function of the device's library, such as malloc.
const Call* library_call_of(const Op& op, const Code& code) {
  const bool is_call = op.kind == Op::compute && op.source_count == 0 && has_opcode(op, {"call"}) &&
                       static_cast<std::size_t>(op.value) < code.calls.size();
  return is_call && code.calls[op.value].callee != nullptr ? &code.calls[op.value] : nullptr;
}

// The copy of a struct takes several stores or a loop of single bytes. Some of its members, and its
// padding, may stay unset.
bool may_copy_struct(const Op& store, const Code& code) {
  return store.bytes == 1 || store.source_count > 2 ||
         std::any_of(code.ops.begin(), code.ops.end(), [&](const Op& other) {
           return &other != &store && other.place == store.place && other.kind == Op::memory &&
                  other.result_count == 0 && other.window == store.window;
         });
}

// The values for a printf are stored in local memory just before the call.
bool is_for_printf(const Op& store, const Code& code) {
  for (const Op* op = &store; op->kind < Op::branch && op->place == store.place; ++op) {
    if (const Call* call = library_call_of(*op, code))
      return call->callee->function->name == "vprintf";
  }
  return false;
}

class LocalCheck final : public Tool {
 public:
  LocalCheck(FaultLog& faults, s64& steps) : faults_(faults), steps_(steps) {}

  void block_enters(Worker& worker, bool is_new) override {
    shared_ = &shared_by_slot_[worker.block->slot];
    if (is_new) shared_->clear();
    for (Warp& warp : worker.block->warps) warp.add_follower(*this);
  }

  void executes(Worker& worker, const Op& op, Lanes lanes) override {
    if (!is_suspicious_ || ++ops_ % ops_per_step_when_suspicious == 0) --steps_;
    if (steps_ < 0) throw Stop{Stop::reported};
    const Frame& frame = *worker.path.frame;
    FrameMarks& marks = marks_of(frame);
    use(worker, op, marks.of(op.guard), worker.path.lanes, "in a test");
    if (lanes == 0) return;
    if (op.kind == Op::memory) {
      follow_access(worker, op, lanes, marks);
    } else if (op.kind == Op::ret && frame.caller != nullptr) {
      copy_marks(marks_of(*frame.caller), frame.caller->code.calls[frame.call->value].results,
                 marks, frame.code.results, lanes);
    } else if (op.kind != Op::warp_function) {
      follow_computation(frame, op, lanes, marks);
    }
  }

  void lanes_meet(Worker& /*worker*/, const Meeting& meeting) override {
    if (meeting.function == WarpFunction::sync) return;
    Mark result;
    for (const int lane : EachLane{is_shuffle(meeting.function) ? meeting.lanes : 0}) {
      const int source = meeting.source_lanes[lane];
      if (!has_lane(meeting.lanes, source)) continue;
      const Mark& brought =
          marks_of(*meeting.frames[source]).of(meeting.ops[source]->sources[1].offset);
      if (has_lane(brought.unset, source))
        result.add({all_lanes, false, brought.computed_at}, lane_bits[lane]);
    }
    for (const int lane : EachLane{meeting.lanes}) {
      const Op& op = *meeting.ops[lane];
      for (int i = 0; i < op.result_count; ++i)
        marks_of(*meeting.frames[lane])
            .of(op.results[i].offset)
            .set(lane_bits[lane], i == 0 ? result : Mark());
    }
  }

 private:
  FrameMarks& marks_of(const Frame& frame) {
    if (&frame == recent_frame_ && frame.serial == recent_->serial) return *recent_;
    FrameMarks& marks = frames_[&frame];
    if (marks.serial != frame.serial) {
      marks.serial = frame.serial;
      marks.registers.assign(frame.code.first_registers.size() / warp_size, {});
      for (const Register variable : frame.code.variables)
        marks.of(variable.offset).unset = all_lanes;
      marks.bytes.assign(frame.code.local_bytes, {all_lanes});
      steps_ -= static_cast<s64>(marks.registers.size() + marks.bytes.size()) / 32;
      if (frame.caller != nullptr)
        copy_marks(marks, frame.code.parameters, marks_of(*frame.caller),
                   frame.caller->code.calls[frame.call->value].arguments, all_lanes);
    }
    recent_frame_ = &frame;
    return *(recent_ = &marks);
  }

  void follow_computation(const Frame& frame, const Op& op, Lanes lanes, FrameMarks& marks) {
    if (const Call* call = op.result_count == 0 ? library_call_of(op, frame.code) : nullptr) {
      for (const LocalPart& part : call->results) {
        for (u32 at = 0; at < part.bytes; ++at) marks.bytes[part.offset + at].unset &= ~lanes;
      }
    }
    Mark result;
    for (int i = 0; i < std::min(op.source_count, op.own_lane_sources); ++i) {
      const Mark& source = marks.of(op.sources[i].offset);
      if (source.unset != 0) result.add(source, lanes & lanes_that_need(op, i, frame.registers));
    }
    if (result.unset != 0 && result.computed_at == nullptr) {
      // A value that is put together from set and unset parts counts as set.
      if (has_opcode(op, {"prmt", "bfi"}) || (has_opcode(op, {"or"}) && result.is_masked) ||
          (has_opcode(op, {"mov"}) && op.source_count > 1)) {
        result = {};
      } else if (has_opcode(op, {"and", "shl", "shr", "cvt"})) {
        result.is_masked = true;
      } else if (op.kind == Op::compute && !has_opcode(op, {"mov", "cvta", "ld", "st"})) {
        result.computed_at = place_of(op, frame);
        is_suspicious_ |= !op.is_in_library;
      }
    }
    for (int i = 0; i < op.result_count; ++i) marks.of(op.results[i].offset).set(lanes, result);
  }

  // A choice needs only the side that it takes.
  static Lanes lanes_that_need(const Op& op, int source, const char* registers) {
    if (op.kind != Op::select || source == 2) return all_lanes;
    const auto takes_first = read_as<Lanes>(registers + op.sources[2].offset);
    return source == 0 ? takes_first : ~takes_first;
  }

  void follow_access(Worker& worker, const Op& op, Lanes lanes, FrameMarks& marks) {
    const Frame& frame = *worker.path.frame;
    use(worker, op, marks.of(op.sources[0].offset), lanes, "in an index or as a pointer");
    alignas(32) PerLane<Address> addresses;
    find_addresses(op, frame.registers, addresses);
    const auto lanes_where = [&](const auto& holds) {
      Lanes found = 0;
      for (const int lane : EachLane{lanes}) found |= holds(addresses[lane]) ? lane_bits[lane] : 0;
      return found;
    };
    const Lanes in_local =
        lanes_where([](Address address) { return window_of(address) == local_window; });
    // An atomic changes its word, and does not replace it.
    const Lanes in_shared = lanes_where([&](Address address) {
      return window_of(address) == shared_window && (op.result_count == 0 || op.source_count == 1);
    });
    const Lanes elsewhere = lanes & ~in_local & ~in_shared;
    for (int i = 1; i < op.source_count; ++i) {
      const Mark& value = marks.of(op.sources[i].offset);
      if ((value.unset & in_local) != 0 && is_for_printf(op, frame.code))
        use(worker, op, value, in_local, "in a printf");
      if ((value.unset & elsewhere) != 0 &&
          (op.result_count > 0 || value.computed_at != nullptr || !may_copy_struct(op, frame.code)))
        use(worker, op, value, elsewhere, "in what it stores");
    }
    for (int i = 0; i < op.result_count; ++i) marks.of(op.results[i].offset).set(lanes, {});
    for (const int lane : EachLane{in_shared}) follow_shared(op, lane, addresses[lane], marks);
    // The lanes mostly have the same address in local memory.
    for (lanes = in_local; lanes != 0;) {
      const Address first = addresses[first_lane(lanes)];
      const Lanes alike = lanes_where([&](Address address) { return address == first; });
      if (Mark* bytes = bytes_at(frame, first, op.bytes)) follow_local(op, alike, bytes, marks);
      lanes &= ~alike;
    }
  }

  // A value counts as unset only if all of its bytes are.
  static void follow_local(const Op& op, Lanes lanes, Mark* bytes, FrameMarks& marks) {
    const int each = op.bytes / (op.result_count > 0 ? op.result_count : op.source_count - 1);
    for (int at = 0; at < op.bytes; at += each) {
      if (op.result_count == 0) {
        for (int i = 0; i < each; ++i)
          bytes[at + i].set(lanes, marks.of(op.sources[1 + at / each].offset));
        continue;
      }
      Mark value = bytes[at];
      for (int i = 1; i < each; ++i) value.unset &= bytes[at + i].unset;
      marks.of(op.results[at / each].offset).set(lanes, value);
    }
  }

  void follow_shared(const Op& op, int lane, Address address, FrameMarks& marks) {
    const int each = op.bytes / (op.result_count > 0 ? op.result_count : op.source_count - 1);
    for (int at = 0; at < op.bytes; at += each) {
      if (op.result_count > 0) {
        const auto found = shared_->find(address + at);
        if (found != shared_->end() && found->second.bytes >= each)
          marks.of(op.results[at / each].offset)
              .set(lane_bits[lane], {all_lanes, false, found->second.computed_at});
        continue;
      }
      shared_->erase(shared_->lower_bound(address + at), shared_->lower_bound(address + at + each));
      if (const Mark& value = marks.of(op.sources[1 + at / each].offset);
          has_lane(value.unset, lane))
        (*shared_)[address + at] = {each, value.computed_at};
    }
  }

  // None if the bytes are outside their frame.
  Mark* bytes_at(const Frame& running, Address address, std::size_t count) {
    const Frame* frame = &running;
    while (frame != nullptr && frame->depth != slot_of(address)) frame = frame->caller;
    if (frame == nullptr) return nullptr;
    const Span all{local_window + start_in_slot(frame->depth), frame->code.local_bytes};
    return all.holds(address, count) ? &marks_of(*frame).bytes[all.offset_of(address)] : nullptr;
  }

  // A library may work on all of a tile, and drop the part that lies beyond its input. NVIDIA's own
  // functions have no lines.
  void use(const Worker& worker, const Op& op, const Mark& value, Lanes lanes, const char* how) {
    if ((value.unset & lanes) == 0) return;
    if ((op.is_in_library || op.instruction->location < 0) && op.access < AccessKind::atomic_update)
      return;
    const ThreadAt user = worker.thread_at(op, first_lane(value.unset & lanes));
    const ThreadAt reader{user.thread,
                          value.computed_at != nullptr ? value.computed_at : user.place};
    faults_.note({"unset-variables", reader.place}, [&] {
      const Launch& launch = *worker.launch;
      Fault fault{"read of a variable that nothing set" + in_kernel(launch, worker.block->number),
                  {thread_does(launch, user, std::string("uses an unset value ") + how)},
                  "A local variable or array starts with leftover values, not with zeros. Give the "
                  "variable a value where it is declared, as in float sum[4] = {}. A function must "
                  "return a value on every path."};
      if (!(line_of(reader.place) == line_of(user.place)))
        fault.places = {thread_does(launch, reader, "computes with an unset value"),
                        thread_does(launch, user, std::string("uses the result ") + how)};
      return fault;
    });
    throw Stop{Stop::reported};
  }

  struct SharedMark {
    int bytes;
    const CodePlace* computed_at;
  };
  using SharedMarks = std::map<Address, SharedMark>;  // of the unset values that a block has stored

  FaultLog& faults_;
  s64& steps_;
  s64 ops_ = 0;
  bool is_suspicious_ = false;
  std::unordered_map<const Frame*, FrameMarks> frames_;
  std::map<int, SharedMarks> shared_by_slot_;
  SharedMarks* shared_ = nullptr;
  const Frame* recent_frame_ = nullptr;
  FrameMarks* recent_ = nullptr;
};

}  // namespace

Tool* new_local_check(FaultLog& faults, s64& steps) { return new LocalCheck(faults, steps); }

}  // namespace emulator
