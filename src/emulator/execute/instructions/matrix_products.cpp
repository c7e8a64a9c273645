// mma and wmma.mma. One Op computes one register of the result. Its source 0 is that register of C,
// sources 1 and 2 hold its rows of A, and sources 3 and 4 its columns of B.
#include <cmath>
#include <cstdio>

#include "../half_floats.hpp"
#include "fragments.hpp"
#include "reals.hpp"

namespace emulator {
namespace {

// The `value` of the Op.
struct MatrixProduct {
  Element a, b, c, d;
  std::uint8_t tiles;   // along k: 1 or 2
  std::uint8_t column;  // the register's first, among a lane's two
  bool saturates;
  bool unused = false;
};

// A float as the tensor core takes it apart. A zero has no exponent to speak of.
struct Factor {
  double value;
  int exponent;
};

Factor factor_of(float value, int least_exponent) {
  const int exponent = static_cast<int>(bit_cast<u32>(value) >> 23 & 255) - 127;
  return {value, value == 0 ? -1000 : std::max(exponent, least_exponent)};
}

Factor factor_in(Element element, u32 bits) {
  if (element == Element::f16) return factor_of(from_half(bits), half_format.least_exponent);
  return factor_of(element == Element::bf16
                       ? from_bfloat(bits)
                       : bit_cast<float>(element == Element::tf32 ? bits & ~0x1FFFU : bits),
                   -126);
}

// Eight rows of at most 16 values.
using Factors = std::array<std::array<Factor, 16>, 8>;

Factors factors_in(const Op& op, const char* registers, int source, Element element, int tiles) {
  const int run = element == Element::tf32 ? 1 : 2;
  Factors rows;
  for (int tile = 0; tile < tiles; ++tile) {
    const Source<u32> words(registers, op.sources[source + tile]);
    for (int at = 0; at < warp_size * run; ++at)
      rows[at / (4 * run)][tile * 4 * run + at % (4 * run)] =
          factor_in(element, words[at / run] >> 16 * (at % run));
  }
  return rows;
}

// An H100 adds the exact products and C in one step. It first cuts each of them off, 25 bits below
// the largest exponent. tests/ptx holds this to a GPU's results.
double aligned_sum(const Factor* a, const Factor* b, int count, Factor c) {
  int largest = c.exponent;
  double plain = c.value;
  for (int i = 0; i < count; ++i) {
    largest = std::max(largest, a[i].exponent + b[i].exponent);
    plain += a[i].value * b[i].value;
  }
  if (!std::isfinite(plain)) return plain;
  const auto scale = bit_cast<double>(static_cast<u64>(1023 + 25 - std::max(largest, -133)) << 52);
  auto sum = static_cast<s32>(c.value * scale) + s64{0};
  for (int i = 0; i < count; ++i) sum += static_cast<s32>(a[i].value * b[i].value * scale);
  return static_cast<double>(sum) / scale;
}

u32 cut_to_float(double sum) {
  if (std::fabs(sum) >= 0x1p128) return sum > 0 ? 0x7F800000 : 0xFF800000;
  const float near = settled(static_cast<float>(sum));
  const u32 bits = bit_cast<u32>(near) - (std::fabs(near) > std::fabs(sum) ? 1 : 0);
  return bits << 1 == 0 ? 0 : bits;
}

void multiply_floats(const Op& op, char* registers, Lanes /*lanes*/, Worker& /*worker*/) {
  const auto product = bit_cast<MatrixProduct>(op.value);
  const Factors a = factors_in(op, registers, 1, product.a, product.tiles);
  const Factors b = factors_in(op, registers, 3, product.b, product.tiles);
  const int count = product.tiles * (product.a == Element::tf32 ? 4 : 8);
  const Source<u32> c(registers, op.sources[0]);
  for (int lane = 0; lane < warp_size; ++lane) {
    const auto sum = [&](int column) {
      return aligned_sum(
          a[lane / 4].data(), b[lane % 4 * 2 + column].data(), count,
          factor_in(product.c, c[lane] >> (product.c == Element::f16 ? 16 * column : 0)));
    };
    const auto as_half = [&](int column) {
      const u32 bits = half_format.rounded(sum(column));
      return bits == 0x8000 ? 0 : bits;
    };
    set_lane(registers, op.results[0], lane,
             product.d == Element::f16 ? as_half(0) | as_half(1) << 16
                                       : cut_to_float(sum(product.column)));
  }
}

void multiply_doubles(const Op& op, char* registers, Lanes /*lanes*/, Worker& /*worker*/) {
  const auto product = bit_cast<MatrixProduct>(op.value);
  for (int lane = 0; lane < warp_size; ++lane) {
    double sum = Source<double>(registers, op.sources[0])[lane];
    for (int k = 0; k < 4 * product.tiles; ++k) {
      const double a = Source<double>(registers, op.sources[1 + k / 4])[lane / 4 * 4 + k % 4];
      const double b = Source<double>(
          registers, op.sources[3 + k / 4])[(lane % 4 * 2 + product.column) * 4 + k % 4];
      sum = settled(std::fma(a, b, sum), b, sum, a);
    }
    set_lane(registers, op.results[0], lane, bit_cast<u64>(sum));
  }
}

void multiply_bytes(const Op& op, char* registers, Lanes /*lanes*/, Worker& /*worker*/) {
  const auto product = bit_cast<MatrixProduct>(op.value);
  const auto byte = [&](int source, Element element, int row, int k) {
    const int bits =
        read_as<std::uint8_t>(registers + op.sources[source + k / 16].offset + (16 * row + k % 16));
    return element == Element::s8 ? (bits ^ 128) - 128 : bits;
  };
  for (int lane = 0; lane < warp_size; ++lane) {
    s64 sum = Source<s32>(registers, op.sources[0])[lane];
    for (int k = 0; k < 16 * product.tiles; ++k)
      sum += s64{byte(1, product.a, lane / 4, k)} *
             byte(3, product.b, lane % 4 * 2 + product.column, k);
    set_lane(registers, op.results[0], lane,
             product.saturates ? std::clamp<s64>(sum, INT32_MIN, INT32_MAX) : sum);
  }
}

// The types of D, A, B and C. A wmma on halves names only those of D and C.
MatrixProduct take_types(Decoder& decoder) {
  std::vector<Element> types;
  while (const std::optional<Element> type = take_element(decoder)) types.push_back(*type);
  if (types.size() == 2) types.insert(types.begin() + 1, 2, Element::f16);
  require(types.size() == 4 && types[0] == types[3]);
  return {types[1], types[2], types[3], types[0], 0, 0, decoder.take("satfinite")};
}

std::vector<Register> registers_of(Decoder& decoder, std::size_t number, const Fragment& fragment) {
  std::vector<Register> all;
  for (const ptx::Operand& item : decoder.items_of(number)) {
    all.push_back(decoder.source(item, fragment.register_bytes() == 8 ? f64_type : f32_type));
    require(all.back().width == fragment.register_bytes());
  }
  require(fragment.registers() > 0 && all.size() >= static_cast<std::size_t>(fragment.registers()));
  return all;
}

}  // namespace

MatrixShape take_shape(Decoder& decoder) {
  const std::initializer_list<std::string_view> shapes{
      "m16n16k16", "m32n8k16", "m8n32k16", "m16n16k8", "m16n8k4",
      "m16n8k8",   "m16n8k16", "m16n8k32", "m8n8k4",   "m8n8k16"};
  const int place = decoder.take_one_of(shapes);
  MatrixShape shape{};
  require(place >= 0 && std::sscanf(shapes.begin()[place].data(), "m%dn%dk%d", &shape.m, &shape.n,
                                    &shape.k) == 3);
  return shape;
}

std::optional<Element> take_element(Decoder& decoder) {
  const int place = decoder.take_one_of({"f16", "bf16", "tf32", "s8", "u8", "f32", "s32", "f64"});
  return place < 0 ? std::nullopt : std::optional(static_cast<Element>(place));
}

bool decode_matrix_product(Decoder& decoder) {
  if (!decoder.is("mma") && !(decoder.is("wmma") && decoder.take("mma"))) return false;
  decoder.take_all({"sync", "aligned", "row", "col", "rn"});
  const MatrixShape shape = take_shape(decoder);
  MatrixProduct product = take_types(decoder);
  const Fragment a{product.a, shape.m, shape.k, false}, b{product.b, shape.n, shape.k, false},
      d{product.d, shape.m, shape.n, true};
  const int tile_width = 4 * a.run();
  require(shape.k % tile_width == 0 && a.element_bytes() == b.element_bytes() &&
          (a.element == Element::f64) == (d.element == Element::f64));
  const std::vector<Register> of_a = registers_of(decoder, 1, a),
                              of_b = registers_of(decoder, 2, b);
  std::vector<Register> sums = registers_of(decoder, 3, d);
  const std::vector<ptx::Operand> results = decoder.items_of(0);
  require(results.size() == sums.size() && sums.size() == static_cast<std::size_t>(d.registers()));
  const Handler run = product.a == Element::f64 ? multiply_doubles
                      : a.element_bytes() == 1  ? multiply_bytes
                                                : multiply_floats;

  emit_whole_warp(decoder);
  // An H100 makes a wmma of tf32 in two steps.
  product.tiles =
      shape.k == tile_width || (decoder.is("wmma") && product.a == Element::tf32) ? 1 : 2;
  for (int number = 0; number < d.registers(); ++number) {
    const int row = d.row_of(number), column = d.column_of(number);
    product.column = column % 2;
    for (int k = 0; k < shape.k; k += product.tiles * tile_width) {
      const int last = k + (product.tiles - 1) * tile_width;
      Op& op =
          decoder.emit(Op::compute, run, {decoder.temporary(d.register_bytes())},
                       {sums[number], of_a[a.register_at(row, k)], of_a[a.register_at(row, last)],
                        of_b[b.register_at(column, k)], of_b[b.register_at(column, last)]});
      op.value = bit_cast<s64>(product);
      op.own_lane_sources = 3;
      op.tensor_tiles = product.tiles * d.elements_in_register();
      op.tensor_flops = a.element_bytes() == 1 ? 0 : 2 * tile_width * op.tensor_tiles;
      sums[number] = op.results[0];
    }
  }
  for (std::size_t i = 0; i < sums.size(); ++i)
    decoder.deliver(copy_of(decoder, sums[i]), results[i]);
  return true;
}

}  // namespace emulator
