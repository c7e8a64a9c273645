// wmma.load, wmma.store, ldmatrix, stmatrix and movmatrix. Each becomes ordinary loads or stores,
// so the checks and the counts see them.
#include "accesses.hpp"
#include "fragments.hpp"

namespace emulator {
namespace {

void require_whole_warp(const Op& op, char* /*registers*/, Lanes lanes, Worker& worker) {
  if (lanes != all_lanes) throw worker.stop_at(Stop::part_of_warp_at_tensor_core, op, lanes);
}

// Source 0 is the address of a row, and source 1 the bytes from one row to the next.
void require_aligned_rows(const Op& op, char* registers, Lanes /*lanes*/, Worker& worker) {
  for (int lane = 0; lane < op.value; ++lane) {
    if ((get_lane(registers, op.sources[0], lane) | get_lane(registers, op.sources[1], lane)) %
            16 !=
        0)
      throw worker.stop_at(Stop::misaligned_matrix, op, lane_bits[lane]);
  }
}

// Of a tile of 8 by 8 values of 16 bits.
void transpose_tile(const Op& op, char* registers, Lanes /*lanes*/, Worker& /*worker*/) {
  const auto tile = read_as<std::array<std::uint16_t, 64>>(registers + op.sources[0].offset);
  std::array<std::uint16_t, 64> other{};
  for (int at = 0; at < 64; ++at) other[at] = tile[at % 8 * 8 + at / 8];
  std::memcpy(registers + op.results[0].offset, other.data(), sizeof other);
}

// For ldmatrix, eight lanes from `value` on give the addresses of a tile's rows.
void address_in_row(const Op& op, char* registers, Lanes /*lanes*/, Worker& /*worker*/) {
  for (int lane = 0; lane < warp_size; ++lane)
    set_lane(registers, op.results[0], lane,
             get_lane(registers, op.sources[0], static_cast<int>(op.value) + lane / 4) +
                 u64{4} * (lane % 4));
}

// `place` has the row and the column of lane 0, and `run_and_bytes` is as Fragment has them. The
// matrix is transposed if a tile's row is a column in memory.
template <bool is_transposed>
MYTOY_INLINE u64 address_of_element(u64 first, u64 pitch, u32 lane, u32 place, u32 run_and_bytes) {
  const u32 row = (place >> 8) + lane / 4;
  const u32 column = (place & 255) + lane % 4 * (run_and_bytes >> 8);
  return first + (is_transposed ? column : row) * pitch +
         u64{is_transposed ? row : column} * (run_and_bytes & 255);
}

MYTOY_INLINE u64 plus_offset(u64 address, u64 offset) { return address + offset; }
MYTOY_INLINE u64 in_bytes(u32 elements, u32 bytes) { return u64{elements} * bytes; }
u32 of_bytes(u32 a, u32 b, u32 c, u32 d) { return a | b << 8 | c << 16 | d << 24; }

Register transposed(Decoder& decoder, Register tile) {
  require(tile.width == 4);
  Op& op = decoder.emit(Op::compute, transpose_tile, {decoder.temporary(4)}, {tile});
  op.own_lane_sources = 0;
  return op.results[0];
}

// What the square brackets hold, as 8 bytes.
Register address_in_brackets(Decoder& decoder, std::size_t number, Address window) {
  const ptx::Operand& address = decoder.operand(number);
  require(address.kind == ptx::Operand::address);
  const Register base = decoder.source(address.items[0], window == 0 ? u64_type : u32_type);
  return decoder.compute(vectorised<plus_offset>(),
                         {resized(decoder, base, base.width == 8 ? u64_type : u32_type, 8),
                          decoder.constant(address.value, u64_type)});
}

// wmma.load and wmma.store.
class FragmentMove {
 public:
  FragmentMove(Decoder& decoder, bool stores) : decoder_(decoder), window_(take_window(decoder)) {
    const int matrix = decoder.take_one_of({"a", "b", "c", "d"});
    const int layout = decoder.take_one_of({"row", "col"});
    const MatrixShape shape = take_shape(decoder);
    const std::optional<Element> element = take_element(decoder);
    if (matrix < 0 || layout < 0 || !element) throw Undecodable{};
    fragment_ = {*element, matrix == 1 ? shape.n : shape.m, matrix < 2 ? shape.k : shape.n,
                 matrix >= 2};
    is_transposed_ = (layout == 1) != (matrix == 1);
    emit_whole_warp(decoder);
    first_ = address_in_brackets(decoder, stores ? 0 : 1, window_);
    const Register stride =
        decoder.instruction().operands.size() > 2
            ? decoder.source(2, u32_type)
            : decoder.constant(is_transposed_ ? fragment_.rows : fragment_.columns);
    pitch_ = decoder.compute(vectorised<in_bytes>(),
                             {stride, decoder.constant(fragment_.element_bytes())});
    decoder.emit(Op::compute, require_aligned_rows, {}, {first_, pitch_}).value = 1;
    lane_ = resized(decoder, special_register(decoder, "%laneid"), u64_type, 4);
  }

  // A fragment of halves has more registers than it needs, and repeats its values.
  void load() {
    const std::vector<ptx::Operand> items = decoder_.items_of(0);
    require(items.size() >= static_cast<std::size_t>(fragment_.registers()));
    std::vector<Register> values(fragment_.registers());
    for (int number = 0; number < fragment_.registers(); ++number) values[number] = loaded(number);
    for (std::size_t i = 0; i < items.size(); ++i)
      decoder_.deliver(copy_of(decoder_, values[i % values.size()]), items[i]);
  }

  void store() {
    const std::vector<ptx::Operand> items = decoder_.items_of(1);
    require(items.size() == static_cast<std::size_t>(fragment_.registers()));
    for (int number = 0; number < fragment_.registers(); ++number) {
      const Register value = decoder_.source(items[number], word());
      require(value.width == fragment_.register_bytes());
      emit_store_at(decoder_, window_, address_of_register(number), word(),
                    {turns_tiles() ? transposed(decoder_, value) : value});
    }
  }

 private:
  Type word() const { return {Type::untyped, 8 * fragment_.register_bytes()}; }
  // Pairs of 16 bits are then moved as they lie in memory, and the lanes exchange them.
  bool turns_tiles() const { return is_transposed_ && fragment_.element_bytes() == 2; }

  Register address_of_register(int number, int element = 0) {
    const int row = fragment_.row_of(number), column = fragment_.column_of(number) + element;
    return decoder_.compute(
        is_transposed_ && !turns_tiles() ? vectorised<address_of_element<true>>()
                                         : vectorised<address_of_element<false>>(),
        {first_, pitch_, lane_,
         decoder_.constant(turns_tiles() ? column << 8 | row : row << 8 | column),
         decoder_.constant(fragment_.run() << 8 | fragment_.element_bytes())});
  }

  Register loaded(int number) {
    const auto load_at = [&](int element, Type type) {
      const Register address = address_of_register(number, element);
      return emit_load_at(decoder_, window_, address, type,
                          {decoder_.temporary(fragment_.register_bytes())})
          .results[0];
    };
    if (turns_tiles()) return transposed(decoder_, load_at(0, word()));
    if (!is_transposed_ || fragment_.element_bytes() > 1) return load_at(0, word());
    constexpr Type byte{Type::unsigned_integer, 8};
    return decoder_.compute(lane_by_lane<of_bytes>(), {load_at(0, byte), load_at(1, byte),
                                                       load_at(2, byte), load_at(3, byte)});
  }

  Decoder& decoder_;
  Address window_;
  Fragment fragment_{};
  bool is_transposed_ = false;
  Register first_, pitch_, lane_;
};

void decode_tiles(Decoder& decoder, bool stores) {
  const Address window = take_window(decoder);
  const bool transposes = decoder.take("trans");
  const std::vector<ptx::Operand> items = decoder.items_of(stores ? 1 : 0);
  require(static_cast<int>(items.size()) ==
          1 << std::max(decoder.take_one_of({"x1", "x2", "x4"}), 0));
  emit_whole_warp(decoder);
  const Register rows = address_in_brackets(decoder, stores ? 0 : 1, window);
  decoder.emit(Op::compute, require_aligned_rows, {}, {rows, rows}).value =
      8 * static_cast<s64>(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    const Register address = decoder.temporary(8);
    decoder.emit(Op::compute, address_in_row, {address}, {rows}).value = 8 * static_cast<s64>(i);
    decoder.last_op().own_lane_sources = 0;
    const Register value =
        stores
            ? decoder.source(items[i], u32_type)
            : emit_load_at(decoder, window, address, u32_type, {decoder.temporary(4)}).results[0];
    require(value.width == 4);
    const Register turned = transposes ? transposed(decoder, value) : value;
    if (stores) emit_store_at(decoder, window, address, u32_type, {turned});
    if (!stores) decoder.deliver(turned, items[i]);
  }
}

}  // namespace

void emit_whole_warp(Decoder& decoder) {
  decoder.emit(Op::warp_function, nullptr, {}, {decoder.constant(all_lanes)}).value =
      static_cast<s64>(WarpFunction::sync);
  decoder.emit(Op::compute, require_whole_warp);
}

bool decode_fragment_move(Decoder& decoder) {
  const int of_tiles = decoder.which_of({"ldmatrix", "stmatrix", "movmatrix"});
  const int of_wmma = decoder.is("wmma") ? decoder.take_one_of({"load", "store"}) : -1;
  if (of_tiles < 0 && of_wmma < 0) return false;
  decoder.take_all({"sync", "aligned"});
  if (of_tiles >= 0) require(decoder.take("m8n8") && decoder.take("b16"));
  if (of_tiles == 2 && decoder.take("trans")) {
    emit_whole_warp(decoder);
    decoder.deliver(transposed(decoder, decoder.source(1, u32_type)));
    return true;
  }
  if (of_wmma == 0) FragmentMove(decoder, false).load();
  if (of_wmma == 1) FragmentMove(decoder, true).store();
  if (of_tiles >= 0) decode_tiles(decoder, of_tiles == 1);
  emit_whole_warp(decoder);
  return true;
}

}  // namespace emulator
