// tex, tld4, suld and sust. Each becomes ordinary loads or stores, so the checks and the counts see
// them. Source 0 of the other Ops is the object's handle.
#include "accesses.hpp"
#include "texels.hpp"

namespace emulator {
namespace {

const Texture& texture_of(const Op& op, const char* registers, int lane, const Worker& worker) {
  const u64 handle = get_lane(registers, op.sources[0], lane);
  const Textures* all = worker.launch->textures;
  if (all == nullptr || handle - 1 >= all->size())
    throw worker.stop_at(Stop::no_texture, op, lane_bits[lane]);
  return (*all)[handle - 1];
}

std::array<u32, 4> coordinates_of(const Op& op, const char* registers, int lane) {
  std::array<u32, 4> words{};
  for (int i = 1; i < op.source_count; ++i)
    words[i - 1] = static_cast<u32>(get_lane(registers, op.sources[i], lane));
  return words;
}

// The results are the address, and the weight with the bytes to load below it.
void find_texel(const Op& op, char* registers, Lanes lanes, Worker& worker) {
  for (const int lane : EachLane{lanes}) {
    const Texture& texture = texture_of(op, registers, lane, worker);
    const Texel texel =
        texel_at(texture, bit_cast<Fetch>(op.value), coordinates_of(op, registers, lane).data());
    set_lane(registers, op.results[0], lane, texel.address);
    set_lane(registers, op.results[1], lane,
             u64{bit_cast<u32>(texel.weight)} << 32 |
                 (texel.address != 0 && texel.weight != 0 ? texture.texel_bytes() : 0));
  }
}

MYTOY_INLINE bool loads_bytes(u64 weight_and_bytes, u32 bytes) {
  return static_cast<u32>(weight_and_bytes) == bytes;
}

// Adds a texel to the four results. Source 2 holds a texel of up to 4 bytes, and the next two hold
// a larger one.
void add_texel(const Op& op, char* registers, Lanes lanes, Worker& worker) {
  const auto fetch = bit_cast<Fetch>(op.value);
  for (const int lane : EachLane{lanes}) {
    const u64 found = get_lane(registers, op.sources[1], lane);
    const auto weight = bit_cast<float>(static_cast<u32>(found >> 32));
    if (weight == 0) continue;
    const Texture& texture = texture_of(op, registers, lane, worker);
    const std::array<u64, 2> loaded{
        get_lane(registers, op.sources[texture.texel_bytes() > 4 ? 3 : 2], lane),
        get_lane(registers, op.sources[4], lane)};
    const char* bytes =
        static_cast<u32>(found) == 0 ? nullptr : reinterpret_cast<const char*>(loaded.data());
    if (fetch.gathers) {
      set_lane(registers, op.results[std::array{3, 2, 0, 1}[fetch.corner]], lane,
               channel_of(texture, bytes, fetch.channel));
      continue;
    }
    for (int channel = 0; channel < texture.channels; ++channel) {
      const u32 bits = channel_of(texture, bytes, channel);
      const float sum =
          Source<float>(registers, op.results[channel])[lane] + weight * bit_cast<float>(bits);
      set_lane(registers, op.results[channel], lane, weight == 1 ? bits : bit_cast<u32>(sum));
    }
  }
}

// A surface's x counts bytes. The results are the address, and whether it is inside.
void find_in_surface(const Op& op, char* registers, Lanes lanes, Worker& worker) {
  const auto fetch = bit_cast<Fetch>(op.value);
  for (const int lane : EachLane{lanes}) {
    const Texture& surface = texture_of(op, registers, lane, worker);
    const std::array<u32, 4> words = coordinates_of(op, registers, lane);
    std::array<s64, 3> index{0, 0, fetch.is_layered ? words[0] : 0};
    for (int axis = 0; axis < fetch.axes; ++axis)
      index[axis] = static_cast<s32>(words[axis + (fetch.is_layered ? 1 : 0)]);
    const std::array<s64, 3> last{surface.size[0] * surface.texel_bytes() - op.bytes,
                                  surface.size[1] - 1, surface.size[2] - 1};
    bool is_inside = true;
    for (int axis = 0; axis < 3; ++axis) {
      is_inside &= index[axis] >= 0 && index[axis] <= last[axis];
      index[axis] = std::max<s64>(std::min(index[axis], last[axis]), 0);
    }
    if (!is_inside && fetch.boundary == 0)
      throw worker.stop_at(Stop::outside_surface, op, lane_bits[lane]);
    set_lane(registers, op.results[0], lane, surface.row_at(index[1], index[2]) + index[0]);
    set_lane(registers, op.results[1], lane, is_inside || fetch.boundary == 1);
  }
}

Fetch take_geometry(Decoder& decoder) {
  const int geometry = decoder.take_one_of({"1d", "2d", "3d", "cube", "a1d", "a2d", "acube"});
  require(geometry >= 0 && !decoder.instruction().guard);
  Fetch fetch{};
  fetch.axes = std::array<std::uint8_t, 7>{1, 2, 3, 2, 1, 2, 2}[geometry];
  fetch.is_cube = geometry == 3 || geometry == 6;
  fetch.is_layered = geometry >= 4;
  return fetch;
}

// The square brackets hold the handle and the coordinates.
Op& emit_search(Decoder& decoder, Handler run, const ptx::Operand& address, Fetch fetch,
                Registers results) {
  const std::size_t count = 1 + (fetch.is_layered ? 1 : 0) + (fetch.is_cube ? 3 : fetch.axes);
  require(address.kind == ptx::Operand::address && address.items.size() >= count);
  std::array<Register, 5> sources{};
  for (std::size_t i = 0; i < count; ++i)
    sources[i] = decoder.source(address.items[i], i == 0 ? u64_type : f32_type);
  Op& op = decoder.emit(Op::compute, run, results);
  op.sources = sources;
  op.source_count = static_cast<std::uint8_t>(count);
  op.value = bit_cast<s64>(fetch);
  return op;
}

Register new_zero(Decoder& decoder, Type type) {
  return copy_of(decoder, decoder.constant(0, type));
}

// The size of a texel is known only when the kernel runs. So there is a guarded load for each size.
void decode_fetch(Decoder& decoder) {
  Fetch fetch = take_geometry(decoder);
  fetch.gathers = decoder.is("tld4");
  fetch.channel = std::max(decoder.take_one_of({"r", "g", "b", "a"}), 0);
  decoder.take_all({"base", "level", "grad"});  // There are no mipmaps.
  require(decoder.take("v4") && decoder.take_type().bits == 32 &&
          (!fetch.gathers || fetch.axes == 2));
  fetch.has_integer_coordinates = !decoder.take_type().is_real();
  const std::vector<ptx::Operand> results = decoder.items_of(0);
  require(results.size() == 4);

  const Register narrow = new_zero(decoder, u32_type), low = new_zero(decoder, u64_type),
                 high = new_zero(decoder, u64_type);
  const std::array sums{new_zero(decoder, u32_type), new_zero(decoder, u32_type),
                        new_zero(decoder, u32_type), new_zero(decoder, u32_type)};
  const Register address = decoder.temporary(8), found = decoder.temporary(8);
  for (int corner = 0; corner < (fetch.has_integer_coordinates ? 1 : 1 << fetch.axes); ++corner) {
    fetch.corner = corner;
    const Register handle =
        emit_search(decoder, find_texel, decoder.operand(1), fetch, {address, found}).sources[0];
    for (const int bytes : {1, 2, 4, 8, 16}) {
      const Register is_size =
          decoder.compute(vectorised<loads_bytes>(), {found, decoder.constant(bytes)});
      const std::vector<Register> targets = bytes <= 4   ? std::vector{narrow}
                                            : bytes == 8 ? std::vector{low}
                                                         : std::vector{low, high};
      emit_load_at(decoder, 0, address, {Type::unsigned_integer, 8 * std::min(bytes, 8)}, targets)
          .guard = is_size.offset;
    }
    decoder
        .emit(Op::compute, add_texel, {sums[0], sums[1], sums[2], sums[3]},
              {handle, found, narrow, low, high})
        .value = bit_cast<s64>(fetch);
  }
  for (std::size_t i = 0; i < sums.size(); ++i)
    decoder.deliver(copy_of(decoder, sums[i]), results[i]);
}

void decode_surface_access(Decoder& decoder, bool stores) {
  Fetch fetch = take_geometry(decoder);
  fetch.boundary = std::max(decoder.take_one_of({"trap", "clamp", "zero"}), 0);
  decoder.take_all({"v2", "v4", "ca", "cg", "cs", "cv", "wb", "wt"});
  require(decoder.take("b") && !fetch.is_cube);
  const Type type = decoder.take_type();
  const Type word = type.bits == 64 ? u64_type : u32_type;
  const std::vector<ptx::Operand> items = decoder.items_of(stores ? 1 : 0);
  const Register address = decoder.temporary(8), is_inside = decoder.temporary(0);
  emit_search(decoder, find_in_surface, decoder.operand(stores ? 0 : 1), fetch,
              {address, is_inside})
      .bytes = static_cast<std::uint8_t>(type.bytes() * items.size());
  std::vector<Register> values(items.size());
  for (std::size_t i = 0; i < items.size(); ++i)
    values[i] = stores ? resized(decoder, decoder.source(items[i], type), word, word.bytes())
                       : new_zero(decoder, word);
  (stores ? emit_store_at : emit_load_at)(decoder, 0, address, type, values).guard =
      is_inside.offset;
  for (std::size_t i = 0; i < items.size() && !stores; ++i)
    decoder.deliver(copy_of(decoder, values[i]), items[i]);
}

}  // namespace

bool decode_texture(Decoder& decoder) {
  const int kind = decoder.which_of({"tex", "tld4", "suld", "sust"});
  if (kind >= 2) decode_surface_access(decoder, kind == 3);
  if (kind == 0 || kind == 1) decode_fetch(decoder);
  return kind >= 0;
}

}  // namespace emulator
