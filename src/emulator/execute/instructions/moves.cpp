// mov, with the special registers and the addresses of variables that it reads, and cvta.
#include <algorithm>

#include "../worker.hpp"
#include "accesses.hpp"

namespace emulator {
namespace {

template <typename U>
MYTOY_INLINE U same_bits(U a) {
  return a;
}
MYTOY_INLINE u64 with_part(u64 whole, u32 part, u32 bits) {
  return whole << bits | (part & (~0U >> (32 - bits)));
}
MYTOY_INLINE u32 part_at(u64 whole, u32 first) { return static_cast<u32>(whole >> first); }
MYTOY_INLINE u64 within_window(u64 address, u64 window) {
  return window + static_cast<u32>(address);
}
bool lies_in(u64 address, u64 window) {
  return window == 0 ? address < shared_window : window_of(address) == window;
}

void copy_predicate(const Op& op, char* registers, Lanes lanes, Worker& /*worker*/) {
  write_predicate(registers + op.results[0].offset,
                  read_as<Lanes>(registers + op.sources[0].offset), lanes);
}

MYTOY_INLINE void read_thread_index(const Op& op, char* registers, Lanes lanes, Worker& worker) {
  PerLane<u32> values = worker.warp->thread_index[op.value];
  write_lanes(registers + op.results[0].offset, values, lanes);
}

// The special registers that are the same in all lanes. The first three have an x, a y and a z.
enum Uniform {
  block_size = 0,
  block_index = 3,
  grid_size = 6,
  warp_number = 9,
  multiprocessor,
  multiprocessors,
  dynamic_shared_bytes,
  all_shared_bytes,
  workspace_high,
  workspace_low,
  frame_start
};

u32 uniform_value(s64 which, const Worker& worker) {
  const Launch& launch = *worker.launch;
  if (which < warp_number)
    return (which < block_index ? launch.shape.block
            : which < grid_size ? worker.block->index
                                : launch.shape.grid)[which % 3];
  switch (which) {
    case warp_number:
      return worker.warp->number;
    case multiprocessor:
      return static_cast<u32>(worker.block->number % launch.multiprocessors);
    case multiprocessors:
      return launch.multiprocessors;
    case dynamic_shared_bytes:
      return static_cast<u32>(launch.shape.shared_bytes);
    case all_shared_bytes:
      return static_cast<u32>(launch.kernel->shared_end + launch.shape.shared_bytes);
    case workspace_high:
      return static_cast<u32>(launch.grid_workspace >> 32);
    case workspace_low:
      return static_cast<u32>(launch.grid_workspace);
    default:
      return start_in_slot(worker.path.frame->depth);
  }
}

MYTOY_INLINE void read_uniform(const Op& op, char* registers, Lanes lanes, Worker& worker) {
  PerLane<u32> values;
  values.fill(uniform_value(op.value, worker));
  write_lanes(registers + op.results[0].offset, values, lanes);
}

Register uniform(Decoder& decoder, int which) {
  Op& op = decoder.emit(Op::compute, with_best_vectors<read_uniform>(), {decoder.temporary(4)});
  op.value = which;
  return op.results[0];
}

// It counts its own readings, so a loop that waits for it ends, and always in the same way.
void read_clock(const Op& op, char* registers, Lanes lanes, Worker& worker) {
  worker.clock += 1000;
  worker.spin_watch.note_progress();
  for (const int lane : EachLane{lanes}) set_lane(registers, op.results[0], lane, worker.clock);
}

// For %laneid and the masks that follow from it. None for any other name.
std::optional<Register> of_lane_number(Decoder& decoder, const std::string& name) {
  const std::array<std::string_view, 6> names{"%laneid",      "%lanemask_eq", "%lanemask_lt",
                                              "%lanemask_le", "%lanemask_gt", "%lanemask_ge"};
  const auto which =
      static_cast<std::size_t>(std::find(names.begin(), names.end(), name) - names.begin());
  if (which == names.size()) return {};
  const Register table = decoder.new_register(4);
  for (u32 lane = 0; lane < warp_size; ++lane) {
    const u32 own = 1U << lane;
    set_lane(decoder.code.first_registers.data(), table, static_cast<int>(lane),
             std::array{lane, own, own - 1, 2 * own - 1, ~(2 * own - 1), ~(own - 1)}[which]);
  }
  return table;
}

void decode_mov(Decoder& decoder) {
  const Type type = decoder.take_type();
  const std::vector<ptx::Operand> results = decoder.items_of(0);
  const std::vector<ptx::Operand> sources = decoder.items_of(1);
  const std::size_t parts = results.size() * sources.size();
  require(parts == 1 || ((parts == 2 || parts == 4) &&
                         (results.size() == 1 || sources.size() == 1) && type.bits >= 16));
  if (parts == 1) return decoder.deliver(decoder.source(sources[0], type), results[0]);

  const Type part{Type::untyped, type.bits / static_cast<int>(parts)};
  if (results.size() > 1) {
    const Register whole =
        copy_of(decoder, resized(decoder, decoder.source(sources[0], type), type, 8));
    for (std::size_t i = 0; i < parts; ++i)
      decoder.deliver(decoder.compute(vectorised<part_at>(),
                                      {whole, decoder.constant(i * part.bits)}, Op::copy),
                      results[i]);
    return;
  }
  Register whole = decoder.constant(0, u64_type);
  for (auto item = sources.rbegin(); item != sources.rend(); ++item)
    whole = decoder.compute(vectorised<with_part>(),
                            {whole, decoder.source(*item, part), decoder.constant(part.bits)},
                            Op::copy);
  decoder.deliver(resized(decoder, whole, u64_type, type.bits == 64 ? 8 : 4), results[0]);
}

}  // namespace

Register copy_of(Decoder& decoder, Register value) {
  const Computation copy = value.width == 0   ? Computation{copy_predicate, 0, {}}
                           : value.width == 4 ? vectorised<same_bits<u32>>()
                                              : vectorised<same_bits<u64>>();
  return decoder.compute(copy, {value}, Op::copy);
}

Register special_register(Decoder& decoder, const std::string& name) {
  const std::string stem = name.substr(0, name.find('.'));
  const int axis = name == stem + ".x" ? 0 : name == stem + ".y" ? 1 : name == stem + ".z" ? 2 : -1;
  if (stem == "%tid" && axis >= 0) {
    decoder.emit(Op::compute, with_best_vectors<read_thread_index>(), {decoder.temporary(4)})
        .value = axis;
    return decoder.last_op().results[0];
  }
  const std::map<std::string, Uniform> uniforms{{"%ntid", block_size},
                                                {"%ctaid", block_index},
                                                {"%nctaid", grid_size},
                                                {"%warpid", warp_number},
                                                {"%smid", multiprocessor},
                                                {"%nsmid", multiprocessors},
                                                {"%dynamic_smem_size", dynamic_shared_bytes},
                                                {"%total_smem_size", all_shared_bytes},
                                                {"%envreg1", workspace_high},
                                                {"%envreg2", workspace_low}};
  if (const auto found = uniforms.find(stem);
      found != uniforms.end() && (axis >= 0) == (found->second < warp_number)) {
    decoder.code.reads_grid_workspace |= found->second >= workspace_high;
    return uniform(decoder, found->second + std::max(axis, 0));
  }
  if (name == "%nwarpid") return decoder.constant(64);
  if (const std::optional<Register> table = of_lane_number(decoder, name)) return *table;
  require(name == "%clock" || name == "%clock64" || name == "%globaltimer");
  decoder.code.is_self_contained = false;
  return decoder.emit(Op::compute, read_clock, {decoder.temporary(8)}).results[0];
}

// The address is within the variable's own state space.
Register address_of_name(Decoder& decoder, const ptx::Operand& name) {
  require(name.kind == ptx::Operand::variable || name.kind == ptx::Operand::function);
  if (const std::optional<LocalPart> part = decoder.local_part(name))
    return sum_of(decoder, uniform(decoder, frame_start),
                  decoder.constant(part->offset + name.value));
  if (const std::optional<LocalPart> part = decoder.kernel_parameter(name))
    return decoder.constant(start_in_slot(0) + part->offset + name.value);
  if (name.kind == ptx::Operand::variable &&
      decoder.module.program().variables[name.index].space == ptx::StateSpace::shared) {
    const u32 slot = decoder.code.shared_slots.emplace_back(
        decoder.module.slot_of_shared(name.index, decoder.function()));
    return decoder.constant(start_in_slot(slot) + name.value);
  }
  const Address address = decoder.module.address_of_symbol(name);
  require(address != 0);
  return decoder.constant(address, u64_type);
}

bool decode_move(Decoder& decoder) {
  if (decoder.is("mov")) {
    decode_mov(decoder);
  } else if (decoder.is("cvta")) {
    const Address window = take_window(decoder);
    const bool leaves_window = decoder.take("to");
    const Register address = decoder.source(1, decoder.take_type());
    decoder.deliver(
        window == 0
            ? address
            : decoder.compute(vectorised<within_window>(),
                              {address, decoder.constant(leaves_window ? 0 : window, u64_type)}));
  } else if (decoder.is("isspacep")) {
    const Register window = decoder.constant(take_window(decoder), u64_type);
    decoder.deliver(
        decoder.compute(lane_by_lane<lies_in>(), {decoder.source(1, u64_type), window}));
  } else {
    return false;
  }
  return true;
}

}  // namespace emulator
