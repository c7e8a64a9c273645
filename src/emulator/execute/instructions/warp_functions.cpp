// Shuffles, votes and the like, which ../meetings.cpp carries out. Source 0 of the Op is the mask,
// source 1 the value that a lane brings, and sources 2 and 3 say whose value a shuffle takes.
#include "../worker.hpp"
#include "decoder.hpp"

namespace emulator {
namespace {

void read_active_lanes(const Op& op, char* registers, Lanes lanes, Worker& /*worker*/) {
  for (const int lane : EachLane{lanes}) set_lane(registers, op.results[0], lane, lanes);
}

WarpFunction one_of(WarpFunction first, int place) {
  require(place >= 0);
  return static_cast<WarpFunction>(static_cast<int>(first) + place);
}

WarpFunction function_of(Decoder& decoder, Type type) {
  if (decoder.is("shfl"))
    return one_of(WarpFunction::shuffle_up, decoder.take_one_of({"up", "down", "bfly", "idx"}));
  if (decoder.is("vote"))
    return one_of(WarpFunction::vote_all, decoder.take_one_of({"all", "any", "uni", "ballot"}));
  if (decoder.is("match"))
    return one_of(WarpFunction::match_any, decoder.take_one_of({"any", "all"}));
  const int way = decoder.take_one_of({"add", "and", "or", "xor", "min", "max"});
  require(!type.is_real());
  return one_of(WarpFunction::add, way >= 4 && type.is_signed() ? way + 2 : way);
}

void emit_meeting(Decoder& decoder, WarpFunction function, Registers values) {
  require(decoder.take("sync") && !decoder.instruction().operands.empty());
  const Register mask = decoder.source(decoder.instruction().operands.back(), u32_type);
  require(mask.width == 4);
  Op& op = decoder.emit(Op::warp_function, nullptr, {}, {mask});
  op.value = static_cast<s64>(function);
  for (const Register value : values) op.sources[op.source_count++] = value;
  if (function == WarpFunction::sync) return;
  const std::vector<ptx::Operand> results = decoder.items_of(0);
  require(results.size() == 1 || results.size() == 2);
  for (const ptx::Operand& result : results)
    op.results[op.result_count++] = decoder.result(result, u32_type);
}

}  // namespace

bool decode_warp_function(Decoder& decoder) {
  if (decoder.which_of({"bar", "barrier"}) >= 0) {
    emit_meeting(decoder, WarpFunction::sync, {});
  } else if (decoder.is("elect")) {
    emit_meeting(decoder, WarpFunction::elect, {always_true});
  } else if (decoder.is("activemask") && decoder.take("b32")) {
    decoder.emit(Op::compute, read_active_lanes, {decoder.result(decoder.operand(0), u32_type)});
  } else if (decoder.which_of({"shfl", "vote", "match", "redux"}) >= 0) {
    const Type type = decoder.take_type();
    const WarpFunction function = function_of(decoder, type);
    const Register value = decoder.source(1, decoder.is("vote") ? predicate_type : type);
    if (is_shuffle(function)) {
      emit_meeting(decoder, function,
                   {value, decoder.source(2, u32_type), decoder.source(3, u32_type)});
    } else {
      emit_meeting(decoder, function, {value});
    }
  } else {
    return false;
  }
  return true;
}

}  // namespace emulator
