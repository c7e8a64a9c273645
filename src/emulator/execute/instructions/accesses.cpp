// Loads, stores and fences.
#include "accesses.hpp"

namespace emulator {
namespace {

MYTOY_INLINE void add_offset(const Op& op, const char* registers, PerLane<Address>& addresses) {
  const Source<u32> narrow(registers, op.sources[0]);
  const Source<u64> wide(registers, op.sources[0]);
  const Address window = op.window;
  const auto offset = static_cast<u64>(op.value);
  const u64 kept_bits = window == 0 ? ~u64{0} : ~u32{0};
  PerLane<Address> sums;
  if (op.sources[0].width == 4) {
    for (int lane = 0; lane < warp_size; ++lane)
      sums[lane] = window + static_cast<u32>(narrow[lane] + offset);
  } else {
    for (int lane = 0; lane < warp_size; ++lane)
      sums[lane] = window + ((wide[lane] + offset) & kept_bits);
  }
  copy_lanes(addresses.data(), sums);
}

// A warp often covers a few rows of a tile, so a quarter of it is more often regular than the
// whole.
constexpr int quarter = 8;
MYTOY_INLINE bool holds_in_quarter(Lanes since_lane_before, int first) {
  return (since_lane_before >> first & 0xFE) == 0xFE;
}

// NOLINTBEGIN(bugprone-signed-char-misuse): a signed load extends the sign
template <typename T>
MYTOY_INLINE void load_lanes(const WarpAccess& access, char* registers) {
  const Op& op = *access.op;
  const Lanes in_runs = access.lane_stride == 0 && op.result_count == 1 ? access.neighbours : 0;
  const Lanes in_repeats = access.lane_stride == 0 ? access.repeats : 0;
  for (int i = 0; i < op.result_count; ++i) {
    alignas(32) PerLane<BitsOf<T>> values;
    for (int first = 0; first < warp_size; first += quarter) {
      const char* start = access.bytes_of(first) + i * sizeof(T);
      BitsOf<T>* const own = &values[first];
      if (holds_in_quarter(in_runs, first)) {
        prefetch(start, 128);  // for the next block
        for (int k = 0; k < quarter; ++k) own[k] = read_as<T>(start + k * sizeof(T));
      } else if (holds_in_quarter(in_repeats, first)) {
        const BitsOf<T> value = read_as<T>(start);
        for (int k = 0; k < quarter; ++k) own[k] = value;
      } else {
        for (int k = 0; k < quarter; ++k)
          own[k] = read_as<T>(access.bytes_of(first + k) + i * sizeof(T));
      }
    }
    write_lanes(registers + op.results[i].offset, values, access.lanes);
  }
}
// NOLINTEND(bugprone-signed-char-misuse)

template <typename T>
void load(const Op& op, char* registers, Lanes lanes, Worker& worker) {
  for_each_region(op, registers, lanes, worker, [&](const WarpAccess& access, bool /*is_told*/) {
    with_best_vectors<load_lanes<T>>()(access, registers);
  });
  if (op.access != AccessKind::read) worker.spin_watch.note_poll(lanes);
}

template <typename T>
void store(const Op& op, char* registers, Lanes lanes, Worker& worker) {
  for_each_region(op, registers, lanes, worker, [&](const WarpAccess& access, bool is_told) {
    const bool may_copy = sizeof(T) >= 4 && op.source_count == 2 && access.lane_stride == 0;
    for (int first = 0; first < warp_size; first += quarter) {
      const auto value = [&](int source, int lane) {
        return registers + op.sources[source].offset + lane * sizeof(BitsOf<T>);
      };
      if (may_copy && holds_in_quarter(access.neighbours, first)) {
        prefetch(access.bytes_of(first), 128);
        std::memcpy(access.bytes_of(first), value(1, first), quarter * sizeof(T));
        continue;
      }
      for (const int lane : EachLane{access.lanes & 0xFFU << first}) {
        for (int i = 1; i < op.source_count; ++i)
          std::memcpy(access.bytes_of(lane) + (i - 1) * sizeof(T), value(i, lane), sizeof(T));
      }
    }
    if (is_told) worker.spin_watch.note_progress();
    if (is_told && op.access == AccessKind::atomic_write)
      worker.tell_tools(&Tool::atomics_done, access, access.lanes);
  });
}

void tell_of_use(const Op& op, char* registers, Lanes lanes, Worker& worker) {
  alignas(32) PerLane<Address> addresses;
  find_addresses(op, registers, addresses);
  WarpAccess access;
  access.op = &op;
  lanes &= read_as<Lanes>(registers + op.sources[1].offset);
  if (lanes != 0 && find_region(worker, addresses, lanes, access))
    worker.tell_tools(&Tool::uses_loaded, access);
}

// Most kernels are short, so their parameters are a good part of their loads.
template <typename Bits>
MYTOY_INLINE void load_parameter(const Op& op, char* registers, Lanes lanes, Worker& worker) {
  PerLane<Bits> values;
  values.fill(read_as<Bits>(worker.launch->parameters.data() + op.value));
  write_lanes(registers + op.results[0].offset, values, lanes);
}

void fence(const Op& op, char* /*registers*/, Lanes lanes, Worker& worker) {
  worker.tell_tools(&Tool::fences, lanes, op.scope);
  worker.spin_watch.note_poll(lanes);
}

bool decode_parameter_load(Decoder& decoder, Type type) {
  const ptx::Operand& address = decoder.operand(1);
  if (address.kind != ptx::Operand::address || decoder.operand(0).kind != ptx::Operand::reg ||
      type.bits < 32)
    return false;
  const std::optional<LocalPart> part = decoder.kernel_parameter(address.items[0]);
  const u64 offset = address.value + address.items[0].value;
  if (!part || !Span{0, part->bytes}.holds(offset, type.bytes())) return false;
  const Handler run = type.bits == 64 ? with_best_vectors<load_parameter<u64>>()
                                      : with_best_vectors<load_parameter<u32>>();
  decoder.emit(Op::compute, run, {decoder.temporary(type.bytes())}).value =
      static_cast<s64>(part->offset + offset);
  decoder.deliver(resized(decoder, decoder.last_op().results[0], type,
                          decoder.result(decoder.operand(0), type).width));
  return true;
}

void decode_load(Decoder& decoder, Address window, AccessKind kind, Type type, Ordering ordering,
                 bool skips_l1) {
  if (window == parameter_window && decode_parameter_load(decoder, type)) return;
  const std::vector<ptx::Operand> items = decoder.items_of(0);
  const int width = type.bits == 64 ? 8 : 4;
  std::vector<Register> results;
  for (const ptx::Operand& item : items) {
    const Register own = decoder.result(item, type);
    results.push_back(own.width == width ? own : decoder.temporary(width));
  }
  Op& op = emit_load(decoder, window, decoder.operand(1), kind, type, results);
  op.scope = ordering.scope;
  op.acquires = ordering.acquires;
  op.skips_l1 = skips_l1;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const int own_width = decoder.result(items[i], type).width;
    if (own_width != width)
      decoder.deliver(resized(decoder, results[i], type, own_width), items[i]);
  }
}

void decode_store(Decoder& decoder, Address window, AccessKind kind, Type type, Scope scope) {
  std::vector<Register> values;
  for (const ptx::Operand& item : decoder.items_of(1))
    values.push_back(resized(decoder, decoder.source(item, type),
                             type.bits == 64 ? u64_type : u32_type, type.bits == 64 ? 8 : 4));
  emit_store(decoder, window, decoder.operand(0), kind, type, values).scope = scope;
}

ptx::Operand address_zero() {
  return {ptx::Operand::address, false, 0, 0, {}, {{ptx::Operand::integer}}};
}

// These say how to cache, which changes no result.
void take_hints(Decoder& decoder) {
  decoder.take_all({"weak", "nc", "ca", "cs", "lu", "wb", "wt", "L1::evict_normal",
                    "L1::evict_unchanged", "L1::evict_first", "L1::evict_last", "L1::no_allocate",
                    "L2::64B", "L2::128B", "L2::256B", "L2::cache_hint"});
}

}  // namespace

void find_addresses(const Op& op, const char* registers, PerLane<Address>& addresses) {
  with_best_vectors<add_offset>()(op, registers, addresses);
}

// The parameters of a device function, and the arguments of its calls, lie in its frame.
Address take_window(Decoder& decoder) {
  const ptx::StateSpace space = decoder.take_space().value_or(ptx::StateSpace::generic);
  if (space != ptx::StateSpace::parameter)
    return space == ptx::StateSpace::shared  ? shared_window
           : space == ptx::StateSpace::local ? local_window
                                             : 0;
  for (const ptx::Operand& operand : decoder.instruction().operands) {
    if (operand.kind == ptx::Operand::address && decoder.local_part(operand.items[0]))
      return local_window;
  }
  return decoder.function().is_kernel ? parameter_window : local_window;
}

Op& emit_access(Decoder& decoder, Handler run, Address window, const ptx::Operand& address,
                AccessKind kind, int bytes) {
  require(address.kind == ptx::Operand::address && bytes > 0 && (bytes & (bytes - 1)) == 0);
  const ptx::Operand& start = address.items[0];
  if (window == 0 && start.kind == ptx::Operand::variable) {
    const ptx::StateSpace space = decoder.module.program().variables[start.index].space;
    window = space == ptx::StateSpace::shared  ? shared_window
             : space == ptx::StateSpace::local ? local_window
                                               : 0;
  }
  const Register base = decoder.source(start, window == 0 ? u64_type : u32_type);
  require(base.width != 0 && (window != parameter_window || !changes_memory(kind)));
  Op& op = decoder.emit(Op::memory, run, {}, {base});
  op.value = static_cast<s64>(address.value);
  op.window = window;
  op.access = kind;
  op.purpose = decoder.purposes[decoder.position()];
  op.bytes = static_cast<std::uint8_t>(bytes);
  return op;
}

Op& emit_load(Decoder& decoder, Address window, const ptx::Operand& address, AccessKind kind,
              Type type, const std::vector<Register>& results) {
  require(results.size() <= 4);
  const Handler run = type.bits == 64   ? load<u64>
                      : type.bits == 32 ? load<u32>
                      : type.bits == 16
                          ? (type.is_signed() ? load<std::int16_t> : load<std::uint16_t>)
                          : (type.is_signed() ? load<std::int8_t> : load<std::uint8_t>);
  Op& op = emit_access(decoder, run, window, address, kind,
                       type.bytes() * static_cast<int>(results.size()));
  for (const Register result : results) op.results[op.result_count++] = result;
  return op;
}

Op& emit_store(Decoder& decoder, Address window, const ptx::Operand& address, AccessKind kind,
               Type type, const std::vector<Register>& values) {
  require(values.size() <= 4);
  const Handler run = type.bits == 64   ? store<u64>
                      : type.bits == 32 ? store<u32>
                      : type.bits == 16 ? store<std::uint16_t>
                                        : store<std::uint8_t>;
  Op& op = emit_access(decoder, run, window, address, kind,
                       type.bytes() * static_cast<int>(values.size()));
  for (const Register value : values) op.sources[op.source_count++] = value;
  return op;
}

Op& emit_load_at(Decoder& decoder, Address window, Register address, Type type,
                 const std::vector<Register>& results) {
  Op& op = emit_load(decoder, window, address_zero(), AccessKind::read, type, results);
  op.sources[0] = address;
  return op;
}

Op& emit_store_at(Decoder& decoder, Address window, Register address, Type type,
                  const std::vector<Register>& values) {
  Op& op = emit_store(decoder, window, address_zero(), AccessKind::write, type, values);
  op.sources[0] = address;
  return op;
}

void emit_use(Decoder& decoder, const ptx::Instruction& load, std::size_t item, Register users) {
  const int bytes =
      ptx::type_named(load.name.substr(load.name.rfind('.') + 1)).value_or(Type{}).bytes();
  Op& op = emit_access(decoder, tell_of_use, 0, load.operands[1], AccessKind::read, bytes);
  op.kind = Op::compute;
  op.value += static_cast<s64>(item) * bytes;
  op.sources[op.source_count++] = users;
  op.instruction = &load;
  op.purpose = decoder.purposes[&load - decoder.flow.all.data()];
  decoder.module.locate(op, (decoder.has_line(load) ? load : decoder.instruction()).location);
}

Ordering take_ordering(Decoder& decoder) {
  const int semantics = decoder.take_one_of({"relaxed", "acquire", "release", "acq_rel", "sc"});
  const int scope = decoder.take_one_of({"cta", "cluster", "sys", "gpu", "gl"});
  return {semantics >= 0, semantics == 1 || semantics >= 3, semantics >= 2,
          scope == 0 || scope == 1 ? Scope::block
          : scope == 2             ? Scope::system
                                   : Scope::device};
}

void emit_fence(Decoder& decoder, Scope scope) { decoder.emit(Op::compute, fence).scope = scope; }

bool decode_access(Decoder& decoder) {
  if (decoder.which_of({"membar", "fence"}) >= 0) {
    const bool is_for_proxy = decoder.take("proxy");
    decoder.take_all(
        {"alias", "async", "global", "shared::cta", "shared::cluster", "mbarrier_init"});
    const Scope scope = take_ordering(decoder).scope;
    if (!is_for_proxy) emit_fence(decoder, scope);
  } else if (decoder.which_of({"prefetch", "prefetchu"}) >= 0) {
    decoder.take_all({"global", "local", "L1", "L2", "L2::evict_last", "L2::evict_normal"});
  } else if (decoder.which_of({"ld", "ldu", "st"}) >= 0) {
    const Address window = take_window(decoder);
    const Type type = decoder.take_type();
    const bool is_volatile = decoder.take("volatile");
    const Ordering ordering = take_ordering(decoder);
    const bool skips_l1 = decoder.take_one_of({"cg", "cv"}) >= 0;
    take_hints(decoder);
    require(decoder.items_of(decoder.is("st") ? 1 : 0).size() ==
            1U << (1 + decoder.take_one_of({"v2", "v4"})));
    if (ordering.releases) emit_fence(decoder, ordering.scope);
    if (decoder.is("st")) {
      decode_store(decoder, window,
                   ordering.is_given ? AccessKind::atomic_write
                   : is_volatile     ? AccessKind::volatile_write
                                     : AccessKind::write,
                   type, ordering.scope);
    } else {
      decode_load(decoder, window,
                  ordering.is_given ? AccessKind::atomic_read
                  : is_volatile     ? AccessKind::volatile_read
                                    : AccessKind::read,
                  type, ordering, skips_l1);
    }
  } else {
    return false;
  }
  return true;
}

}  // namespace emulator
