// The operands of a form, and the kernel that reads them.
#include <array>
#include <cstring>
#include <limits>
#include <sstream>

#include "common/random.hpp"
#include "forms.hpp"

namespace toy::test {
namespace {

using Edges = std::array<std::uint64_t, 32>;

bool is_half(const std::string& type) { return type.find("f16") != type.npos; }

int bits_in(const std::string& type) {
  if (is_half(type)) return type.back() == '2' ? 32 : 16;
  return type == "pred" ? 1 : std::stoi(type.substr(1));
}

// The upper half of a pair has another of the edges.
Edges half_edges(const std::string& type) {
  const std::uint64_t unit = type[0] == 'b' ? 0x80 : 0x400;  // of the exponent
  const std::uint64_t one = 0x4000 - unit, infinity = 0x8000 - unit;
  // clang-format off
  const std::array<std::uint64_t, 16> sizes{
      0, 1, unit - 1, unit, one - unit, one - 1, one, one + 1, one + unit / 2, one + unit + unit / 4,
      one + 8 * unit - 1, one + 15 * unit, one - 11 * unit, infinity - 1, infinity, infinity + 5};
  // clang-format on
  Edges edges{};
  for (std::size_t i = 0; i < edges.size(); ++i)
    edges[i] = sizes[i % 16] | i / 16 << 15 | (sizes[i * 7 % 16] | i % 2 << 15) << 16;
  return edges;
}

Edges integer_edges(int bits) {
  const std::uint64_t top = std::uint64_t{1} << (bits - 1);
  const std::uint64_t ones = ~std::uint64_t{0};
  // clang-format off
  return {0, 1, 2, 3, 7, 8, 15, 16, 24, 31, 32, 33, 63, 64, 127, 128, 255, 256, 0x7FFF, 0x8000,
          0xFFFFFF, 0x1000001, top - 1, top, top + 1, ones, ones - 1, ones - 128, ones / 3,
          0x80000000, 0xFFFFFFFF, 0x20000000000001};
  // clang-format on
}

template <typename Real, typename Bits>
Edges real_edges() {
  using Limits = std::numeric_limits<Real>;
  const Real tiny = Limits::min();
  const Real step = Limits::epsilon();
  // clang-format off
  const std::array<Real, 32> values{
      0, -Real{0}, 1, -1, 0.5, -0.5, 1.5, 2.5, -2.5, 3, 1 + step, 1 - step / 2, step / 2, 255.5,
      -32768.5, 65536, 0x1p31, -0x1p31, 0x1p32, 0x1p63, 0x1p64, tiny, -tiny, tiny * (1 - step),
      Limits::denorm_min(), -Limits::denorm_min(), Limits::max(), -Limits::max(),
      Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN(), -Limits::signaling_NaN()};
  // clang-format on
  Edges edges{};
  for (std::size_t i = 0; i < edges.size(); ++i) std::memcpy(&edges[i], &values[i], sizeof(Bits));
  edges[30] |= 0x1234;  // a payload, which some instructions keep
  return edges;
}

Edges edges_of(const std::string& type) {
  if (is_half(type)) return half_edges(type);
  if (type == "f32") return real_edges<float, std::uint32_t>();
  return type == "f64" ? real_edges<double, std::uint64_t>() : integer_edges(bits_in(type));
}

// Random bits alone would make nearly all integers huge, and all reals far apart.
std::uint64_t random_operand(const std::string& type, Random& random) {
  const int bits = bits_in(type);
  if (is_half(type) && bits == 32) {
    const std::string single = type.substr(0, type.size() - 2);
    const std::uint64_t lower = random_operand(single, random);
    return lower | random_operand(single, random) << 16;
  }
  const std::uint64_t any = random.bits() >> (64 - bits);
  const std::int64_t way = random.below(4);
  if (way == 0) return any;
  if (type[0] != 'f' && !is_half(type)) return way == 1 ? any % 70 : any >> random.below(bits);
  const int fraction_bits = type == "bf16" ? 7 : bits == 16 ? 10 : bits == 32 ? 23 : 52;
  const std::uint64_t exponents = (std::uint64_t{1} << (bits - 1 - fraction_bits)) - 1;
  const std::uint64_t exponent =
      exponents / 2 - 3 + random.below(way == 1 ? (bits == 16 ? 12 : 70) : 6);
  return (any & ~(exponents << fraction_bits)) | exponent << fraction_bits;
}

// Registers have at least 16 bits.
std::string register_type(const std::string& type) {
  if (is_half(type)) return 'b' + std::to_string(bits_in(type));
  return bits_in(type) == 8 ? "b16" : type;
}

}  // namespace

std::vector<Row> rows_for(const Form& form) {
  std::vector<Row> rows(threads_of_a_form);
  for (std::size_t k = 0; k < form.operand_types.size(); ++k) {
    const std::string& type = form.operand_types[k];
    const Edges edges = edges_of(type);
    Random random(hash_of(type) + k);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::size_t edge = k == 0 ? i % 32 : k == 1 ? i / 32 : random.below(32);
      rows[i].operands[k] = i < rows.size() / 2 ? edges[edge] : random_operand(type, random);
    }
  }
  return rows;
}

std::string module_for(const Form& form) {
  std::ostringstream out;
  out << ".version 8.0\n.target sm_90\n.address_size 64\n"
      << ".visible .entry form(.param .u64 rows) {\n"
      << ".shared .align 16 .b8 tiles[" << 16 * block_size_of_a_form << "];\n"
      << ".reg .b64 cell, x64, y64; .reg .b32 tile, x, y, z; .reg .b16 h, i; .reg .pred p, q;\n"
      << ".reg .f32 f, g; .reg .f64 f64, g64;\n"
      << "mov.u32 x, %tid.x; mov.u32 tile, tiles; mad.lo.u32 tile, x, 16, tile;\n"
      << "mov.u32 y, %ctaid.x; mad.lo.u32 x, y, " << block_size_of_a_form << ", x;\n"
      << "ld.param.u64 cell, [rows]; mad.wide.u32 cell, x, " << sizeof(Row) << ", cell;\n";
  for (std::size_t k = 0; k < form.operand_types.size(); ++k) {
    const std::string type = register_type(form.operand_types[k]);
    const char name = "abcd"[k];
    const std::size_t offset = offsetof(Row, operands) + 8 * k;
    out << ".reg ." << type << ' ' << name << ";\n";
    if (type == "pred") {
      out << "ld.u32 x, [cell+" << offset << "]; and.b32 x, x, 1; setp.ne.u32 " << name
          << ", x, 0;\n";
    } else {
      out << "ld." << type << ' ' << name << ", [cell+" << offset << "];\n";
    }
  }
  const bool is_predicate = form.result_type == "pred";
  out << ".reg ." << register_type(form.result_type) << " r;\n"
      << form.code << ";\n"
      << (is_predicate ? "selp.u32 x, 1, 0, r; st.u32" : "st." + register_type(form.result_type))
      << " [cell+" << offsetof(Row, result) << (is_predicate ? "], x" : "], r") << ";\nret;\n}\n";
  return out.str();
}

std::string digest_of_results(const std::vector<Row>& rows) {
  std::uint64_t digest = 0;
  for (const Row& row : rows) digest = random_at(digest, row.result);
  std::ostringstream text;
  text << std::hex << (digest >> 16 | std::uint64_t{1} << 47);
  return text.str();
}

}  // namespace toy::test
