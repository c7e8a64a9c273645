// What loads, stores, atomics and the device's library share.
#pragma once

#include "../worker.hpp"
#include "decoder.hpp"

namespace emulator {

// Takes the instruction's state space. The window is 0 for a space whose addresses are the host's.
Address take_window(Decoder& decoder);

// An Op for the address in square brackets. The caller adds its results and its other sources.
Op& emit_access(Decoder& decoder, Handler run, Address window, const ptx::Operand& address,
                AccessKind kind, int bytes);
Op& emit_load(Decoder& decoder, Address window, const ptx::Operand& address, AccessKind kind,
              Type type, const std::vector<Register>& results);
Op& emit_store(Decoder& decoder, Address window, const ptx::Operand& address, AccessKind kind,
               Type type, const std::vector<Register>& values);

// The same two for a plain access, at an address of 8 bytes that the decoder has computed.
Op& emit_load_at(Decoder& decoder, Address window, Register address, Type type,
                 const std::vector<Register>& results);
Op& emit_store_at(Decoder& decoder, Address window, Register address, Type type,
                  const std::vector<Register>& values);

// The semantics and the scope of an instruction, as in ".release.gpu".
struct Ordering {
  bool is_given;
  bool acquires;
  bool releases;
  Scope scope;
};
Ordering take_ordering(Decoder& decoder);
void emit_fence(Decoder& decoder, Scope scope);

// Sets the addresses that the lanes give.
void find_addresses(const Op& op, const char* registers, PerLane<Address>& addresses);

// Calls `move` for each group of lanes that access one region, and tells the tools.
template <typename Move>
MYTOY_INLINE void for_each_region(const Op& op, const char* registers, Lanes lanes, Worker& worker,
                                  const Move& move) {
  alignas(32) PerLane<Address> addresses;
  find_addresses(op, registers, addresses);
  worker.spin_watch.note_address(addresses[first_lane(lanes)]);
  if (op.purpose.is_awaited && op.window != shared_window) worker.spin_watch.note_wait();
  WarpAccess access;
  access.op = &op;
  access.registers = registers;
  for (; lanes != 0; lanes &= ~access.lanes) {
    const bool is_inside = find_region(worker, addresses, lanes, access);
    if (!is_inside) worker.tell_tools(&Tool::strays, access);
    const bool is_told = is_inside && access.region->space < Space::local;
    if (is_told && changes_memory(op.access)) worker.tell_tools(&Tool::accesses, access);
    move(access, is_told);
    if (is_told && !changes_memory(op.access)) worker.tell_tools(&Tool::accesses, access);
  }
}

template <typename T, T (*update)(T old, T b, T c)>
void apply_reduction(const PostponedAtomic& reduction) {
  const T fresh = update(read_as<T>(reduction.place), static_cast<T>(reduction.first_operand),
                         static_cast<T>(reduction.second_operand));
  std::memcpy(reduction.place, &fresh, sizeof fresh);
}

// The handler of an atomic. `update` gives what a lane stores, from the old value and two operands.
// A thread cannot wait with a reduction, so that counts as a store and not as a poll.
template <typename T, T (*update)(T old, T b, T c)>
void run_atomic(const Op& op, char* registers, Lanes lanes, Worker& worker) {
  const Source<T> b(registers, op.sources[1]), c(registers, op.sources[2]);
  for_each_region(op, registers, lanes, worker, [&](const WarpAccess& access, bool is_told) {
    const bool is_postponed = worker.postponed != nullptr && op.is_reduction && is_told &&
                              access.region->space != Space::shared;
    Lanes changed = 0;
    for (const int lane : EachLane{access.lanes}) {
      if (is_postponed) {
        worker.postponed->emplace_back() = {apply_reduction<T, update>, access.bytes_of(lane),
                                            b[lane], c[lane]};
        continue;
      }
      const T old = read_as<T>(access.bytes_of(lane));
      const T fresh = update(old, b[lane], c[lane]);
      std::memcpy(access.bytes_of(lane), &fresh, sizeof fresh);
      set_lane(registers, op.results[0], lane, old);
      changed |= fresh != old ? lane_bits[lane] : 0;
    }
    if (changed != 0 || op.is_reduction) worker.spin_watch.note_progress();
    if (is_told)
      worker.tell_tools(&Tool::atomics_done, access,
                        op.access == AccessKind::atomic_exchange ? access.lanes : changed);
  });
  if (!op.is_reduction) worker.spin_watch.note_poll(lanes);
}

// Whether the instruction is a red, or an atom whose result no instruction reads.
bool drops_old_value(const Decoder& decoder);

// Returns a temporary register with the old value.
Register emit_atomic(Decoder& decoder, Handler run, Address window, const ptx::Operand& address,
                     Type type, Register b, Register c);

}  // namespace emulator
