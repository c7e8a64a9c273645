// Branches, calls and barriers. ../paths.cpp and the files beside it carry them out.
#include "../worker.hpp"
#include "decoder.hpp"

namespace emulator {
namespace {

bool has_index(u32 index, u32 sought) { return index == sought; }

// The barrier for a grid traps if the launch has given it no workspace.
void trap(const Op& op, char* /*registers*/, Lanes lanes, Worker& worker) {
  const bool lacks_workspace = op.is_in_library && worker.path.frame->code.reads_grid_workspace &&
                               worker.launch->grid_workspace == 0;
  throw worker.stop_at(lacks_workspace ? Stop::grid_barrier_in_ordinary_launch : Stop::trap, op,
                       lanes);
}

void sleep(const Op& /*op*/, char* /*registers*/, Lanes lanes, Worker& worker) {
  worker.spin_watch.note_poll(lanes);
}

void decode_jump_table(Decoder& decoder) {
  const ptx::Operand& table = decoder.operand(1);
  require(decoder.take("idx") && !decoder.instruction().guard && table.kind == ptx::Operand::label);
  const Register index = decoder.source(0, u32_type);
  u32 number = 0;
  for (const ptx::Operand& target : decoder.function().labels[table.index].targets) {
    const Register is_taken =
        decoder.compute(lane_by_lane<has_index>(), {index, decoder.constant(number++)});
    decoder.branch_to(target);
    decoder.last_op().guard = is_taken.offset;
  }
  decoder.emit(Op::compute, trap);
}

std::vector<LocalPart> parts_in(const Decoder& decoder, const ptx::Operand& list) {
  std::vector<LocalPart> parts;
  for (const ptx::Operand& item : list.items) {
    const std::optional<LocalPart> part = decoder.local_part(item);
    if (!part) throw Undecodable{};
    parts.push_back(*part);
  }
  return parts;
}

// As in "call (result), function, (arguments)". Both lists may be missing.
void decode_call(Decoder& decoder) {
  const std::size_t place = decoder.operand(0).kind == ptx::Operand::list ? 1 : 0;
  const ptx::Operand& target = decoder.operand(place);
  Call call{
      nullptr, {}, place == 1 ? parts_in(decoder, decoder.operand(0)) : std::vector<LocalPart>()};
  if (place + 1 < decoder.instruction().operands.size())
    call.arguments = parts_in(decoder, decoder.operand(place + 1));

  if (target.kind != ptx::Operand::function) {
    require(
        decoder.emit(Op::call, nullptr, {}, {decoder.source(target, u64_type)}).sources[0].width ==
        8);
  } else if (call.callee = &decoder.module.code_of(target.index); call.callee->function->has_body) {
    require(!call.callee->function->is_kernel);
    decoder.emit(Op::call, nullptr);
  } else {
    decoder.code.is_self_contained &= call.callee->function->name.rfind("__cuda", 0) != 0;
    require(decoder.emit(Op::compute, library_function(call.callee->function->name)).run !=
            nullptr);
  }
  decoder.last_op().value = static_cast<s64>(decoder.code.calls.size());
  if (call.callee != nullptr && call.callee->function->name == "__assertfail")
    decoder.emit(Op::exit, nullptr);
  decoder.code.calls.push_back(std::move(call));
}

void decode_barrier(Decoder& decoder) {
  decoder.take_all({"cta", "aligned"});
  const int form = decoder.take_one_of({"sync", "arrive", "red"});
  const int vote = decoder.take_one_of({"popc", "and", "or"});
  require(form >= 0 && (form == 2) == (vote >= 0));
  const std::size_t operands = decoder.instruction().operands.size();
  const std::size_t first = vote >= 0 ? 1 : 0;
  const Register number = decoder.source(first, u32_type);
  const Register count =
      operands > 1 + 2 * first ? decoder.source(first + 1, u32_type) : decoder.constant(0);
  const Register votes = vote >= 0 ? decoder.source(operands - 1, predicate_type) : always_true;
  require(number.width == 4 && count.width == 4 && votes.width == 0);
  if (vote >= 0) {
    decoder.emit(Op::barrier, nullptr, {decoder.result(decoder.operand(0), decoder.take_type())},
                 {number, count, votes});
  } else {
    decoder.emit(Op::barrier, nullptr, {}, {number, count, votes});
  }
  decoder.last_op().value = form + std::max(vote, 0);
}

}  // namespace

bool decode_control(Decoder& decoder) {
  if (decoder.which_of({"bra", "brx", "call", "ret"}) >= 0) decoder.take("uni");
  if (decoder.is("bra")) {
    decoder.branch_to(decoder.operand(0));
  } else if (decoder.is("brx")) {
    decode_jump_table(decoder);
  } else if (decoder.is("call")) {
    decode_call(decoder);
  } else if (decoder.which_of({"ret", "exit"}) >= 0) {
    decoder.emit(decoder.is("ret") ? Op::ret : Op::exit, nullptr);
  } else if (decoder.which_of({"trap", "brkpt"}) >= 0) {
    decoder.emit(Op::compute, trap);
  } else if (decoder.is("nanosleep") && decoder.take("u32")) {
    decoder.emit(Op::compute, sleep);
  } else if (decoder.is("griddepcontrol")) {
    // A kernel here starts only after the kernel before it has ended.
    decoder.take_all({"launch_dependents", "wait"});
  } else if (decoder.which_of({"bar", "barrier"}) >= 0 && !decoder.take("warp")) {
    decode_barrier(decoder);
  } else {
    return false;
  }
  return true;
}

}  // namespace emulator
