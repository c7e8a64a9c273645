// cp.async, and the barriers in shared memory that wait for it. Thrust's transform uses them. Here
// a copy is done at once, and the tools are told of the waits.
#include "accesses.hpp"

namespace emulator {
namespace {

// The 64 bits of an mbarrier. A phase ends when no arrival and no byte is pending.
struct MemoryBarrier {
  u64 expected : 20;
  u64 pending : 20;
  u64 pending_bytes : 23;
  u64 phase : 1;
};

u64 initial_barrier(u32 count) {
  return bit_cast<u64>(MemoryBarrier{count & 0xFFFFF, count & 0xFFFFF, 0, 0});
}

u64 after_arrivals(u64 old, u64 arrivals, u64 more_bytes) {
  auto barrier = bit_cast<MemoryBarrier>(old);
  barrier.pending -= arrivals;
  barrier.pending_bytes += more_bytes;
  if (barrier.pending == 0 && barrier.pending_bytes == 0)
    barrier = {barrier.expected, barrier.expected, 0, barrier.phase ^ 1U};
  return bit_cast<u64>(barrier);
}

bool has_left_phase(u64 barrier, u64 phase, bool is_parity) {
  return barrier >> 63 != (is_parity ? phase & 1 : phase >> 63);
}
u64 minus(u32 bytes) { return -u64{bytes}; }
bool is_below(u32 done, u32 bytes) { return done < bytes; }

Register arrive(Decoder& decoder, Address window, const ptx::Operand& barrier, Register arrivals,
                Register more_bytes) {
  emit_fence(decoder, Scope::block);
  return emit_atomic(decoder, run_atomic<u64, after_arrivals>, window, barrier, u64_type, arrivals,
                     more_bytes);
}

void decode_memory_barrier(Decoder& decoder) {
  const Address window = take_window(decoder);
  const auto wide = [&](std::size_t number) {
    return resized(decoder, decoder.source(number, u32_type), u32_type, 8);
  };
  const auto count = [&](u64 value) { return decoder.constant(value, u64_type); };
  take_ordering(decoder);
  require(decoder.take("b64"));
  if (decoder.take("init")) {
    emit_store(decoder, window, decoder.operand(0), AccessKind::write, u64_type,
               {decoder.compute(lane_by_lane<initial_barrier>(), {decoder.source(1, u32_type)})});
  } else if (decoder.take("arrive")) {
    const bool expects_bytes = decoder.take("expect_tx");
    const bool has_count = !expects_bytes && decoder.instruction().operands.size() > 2;
    decoder.deliver(arrive(decoder, window, decoder.operand(1), has_count ? wide(2) : count(1),
                           expects_bytes ? wide(2) : count(0)));
  } else if (decoder.take("expect_tx")) {
    arrive(decoder, window, decoder.operand(0), count(0), wide(1));
  } else if (decoder.take_one_of({"test_wait", "try_wait"}) >= 0) {
    const bool is_parity = decoder.take("parity");
    const Register now = emit_load(decoder, window, decoder.operand(1), AccessKind::atomic_read,
                                   u64_type, {decoder.temporary(8)})
                             .results[0];
    decoder.last_op().acquires = true;
    decoder.deliver(decoder.compute(lane_by_lane<has_left_phase>(),
                                    {now, is_parity ? wide(2) : decoder.source(2, u64_type),
                                     decoder.constant(is_parity, predicate_type)}));
  } else {
    require(decoder.take("inval"));
  }
}

void commit_copies(const Op& /*op*/, char* /*registers*/, Lanes lanes, Worker& worker) {
  worker.tell_tools(&Tool::commits_copies, lanes);
}
void wait_for_copies(const Op& op, char* /*registers*/, Lanes lanes, Worker& worker) {
  worker.tell_tools(&Tool::waits_for_copies, lanes, op.value);
}

// Copies one piece from global to shared memory. `done` is added to both addresses.
void copy_piece(Decoder& decoder, u64 bytes, Register done) {
  const auto move_by_done = [&] {
    Op access = decoder.last_op();
    decoder.code.ops.pop_back();
    access.sources[0] = sum_of(decoder, access.sources[0],
                               resized(decoder, done, u32_type, access.sources[0].width));
    decoder.code.ops.push_back(access);
  };
  require(bytes == 4 || bytes == 8 || bytes == 16);
  std::vector<Register> words(bytes / 4);
  for (Register& word : words) word = decoder.temporary(4);
  emit_load(decoder, 0, decoder.operand(1), AccessKind::read, u32_type, words);
  move_by_done();
  emit_store(decoder, shared_window, decoder.operand(0), AccessKind::write, u32_type, words);
  move_by_done();
}

MYTOY_INLINE bool is_in_part(u32 byte, u32 given, u32 bytes) {
  return byte < given && given < bytes;
}
MYTOY_INLINE u32 with_byte(u32 word, u32 byte, u32 shift) { return word | byte << shift; }

// The fourth operand gives the bytes to read, or says to read none. The rest is filled with zeros.
void copy_with_zeros(Decoder& decoder, u32 bytes) {
  require(!decoder.instruction().guard && (bytes == 4 || bytes == 8 || bytes == 16));
  const Register all = decoder.constant(bytes), none = decoder.constant(0);
  Register given = decoder.source(3, u32_type);
  if (given.width == 0) given = chosen(decoder, none, all, given);
  std::vector<Register> words(bytes / 4);
  for (Register& word : words) word = copy_of(decoder, none);
  const Register is_part = decoder.compute(lane_by_lane<is_below>(), {given, all});
  Op& whole = emit_load(decoder, 0, decoder.operand(1), AccessKind::read, u32_type, words);
  whole.guard = is_part.offset;
  whole.guard_flip = all_lanes;
  for (u32 at = 0; at < bytes; ++at) {
    const Register byte = copy_of(decoder, none);
    const Register is_read =
        decoder.compute(vectorised<is_in_part>(), {decoder.constant(at), given, all});
    Op& load = emit_load(decoder, 0, decoder.operand(1), AccessKind::read,
                         {Type::unsigned_integer, 8}, {byte});
    load.value += at;
    load.guard = is_read.offset;
    decoder.compute(vectorised<with_byte>(),
                    {words[at / 4], byte, decoder.constant(u64{at} % 4 * 8)});
    decoder.last_op().results[0] = words[at / 4];
    decoder.last_op().guard = is_read.offset;
  }
  emit_store(decoder, shared_window, decoder.operand(0), AccessKind::write, u32_type, words);
}

// The barrier hears of the thread's copies when they are done. Without .noinc it expects one
// arrival more for that, so nothing changes.
void decode_arrival_of_copies(Decoder& decoder) {
  require(decoder.take("arrive") && decoder.take("b64"));
  const Address window = take_window(decoder);
  decoder.emit(Op::compute, commit_copies);
  decoder.emit(Op::compute, wait_for_copies);
  if (decoder.take("noinc"))
    arrive(decoder, window, decoder.operand(0), decoder.constant(1, u64_type),
           decoder.constant(0, u64_type));
}

// It becomes a loop of Ops.
void decode_bulk_copy(Decoder& decoder) {
  require(!decoder.instruction().guard && decoder.take("mbarrier::complete_tx::bytes"));
  const Register bytes = decoder.source(2, u32_type);
  const Register done = copy_of(decoder, decoder.constant(0));
  const auto start = static_cast<s64>(decoder.code.ops.size());
  copy_piece(decoder, 16, done);
  sum_of(decoder, done, decoder.constant(16));
  decoder.last_op().results[0] = done;
  const Register goes_on = decoder.compute(lane_by_lane<is_below>(), {done, bytes});
  decoder.emit(Op::branch, nullptr).value = start;
  decoder.last_op().guard = goes_on.offset;
  arrive(decoder, shared_window, decoder.operand(3), decoder.constant(0, u64_type),
         decoder.compute(lane_by_lane<minus>(), {bytes}));
}

}  // namespace

bool decode_async_copy(Decoder& decoder) {
  if (decoder.is("mbarrier")) {
    decode_memory_barrier(decoder);
    return true;
  }
  if (!decoder.is("cp") || !decoder.take("async")) return false;
  if (const int kind = decoder.take_one_of({"commit_group", "wait_group", "wait_all"}); kind >= 0) {
    if (kind != 1) decoder.emit(Op::compute, commit_copies);
    if (kind != 0)
      decoder.emit(Op::compute, wait_for_copies).value =
          kind == 1 ? static_cast<s64>(decoder.operand(0).value) : 0;
    return true;
  }
  if (decoder.take("mbarrier")) {
    decode_arrival_of_copies(decoder);
    return true;
  }
  if (decoder.take("prefetch")) {  // which is only a hint
    decoder.take_all({"bulk", "L2", "global"});
    return true;
  }
  require(decoder.take_one_of({"shared", "shared::cta", "shared::cluster"}) >= 0 &&
          decoder.take("global"));
  decoder.take_all({"ca", "cg", "L2::64B", "L2::128B", "L2::256B"});
  if (decoder.take("bulk")) {
    decode_bulk_copy(decoder);
  } else {
    const ptx::Operand& bytes = decoder.operand(2);
    const ptx::Operand& last = decoder.instruction().operands.back();
    require(bytes.kind == ptx::Operand::integer);
    if (last.kind == ptx::Operand::integer && last.value == bytes.value) {
      copy_piece(decoder, bytes.value, decoder.constant(0));
    } else {
      copy_with_zeros(decoder, static_cast<u32>(bytes.value));
    }
    decoder.last_op().is_async = true;
  }
  return true;
}

}  // namespace emulator
