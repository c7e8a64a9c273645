#include "forms.hpp"

#include <sstream>

namespace toy::test {
namespace {

std::vector<std::string> pieces_of(const std::string& text, char separator) {
  std::vector<std::string> pieces;
  std::istringstream stream(text + separator);
  for (std::string piece; std::getline(stream, piece, separator);) pieces.push_back(piece);
  return pieces;
}

// Makes a form of each choice in a pattern. A pattern is "TYPES: CODE", where the first type is
// that of the result. <x/y> is a choice, and $1 repeats what was chosen in the first.
void expand(const std::string& pattern, int choices_made, std::vector<Form>& forms) {
  const std::size_t open = pattern.find('<');
  if (open == pattern.npos) {
    const std::size_t colon = pattern.find(": ");
    const std::vector<std::string> types = pieces_of(pattern.substr(0, colon), ' ');
    forms.push_back({pattern.substr(colon + 2), types[0], {types.begin() + 1, types.end()}});
    return;
  }
  const std::size_t length = pattern.find('>', open) + 1 - open;
  const std::string repeat = '$' + std::to_string(choices_made + 1);
  for (const std::string& choice : pieces_of(pattern.substr(open + 1, length - 2), '/')) {
    std::string chosen = std::string(pattern).replace(open, length, choice);
    for (std::size_t at = 0; (at = chosen.find(repeat)) != chosen.npos;)
      chosen.replace(at, 2, choice);
    expand(chosen, choices_made + 1, forms);
  }
}

// clang-format off
const char* const integer_patterns[] = {
    "<s16/u16/s32/u32/s64/u64> $1 $1: <add/sub/mul.lo/mul.hi/min/max>.$1 r, a, b",
    "<s16/u16/s32/u32/s64/u64> $1 $1 $1: mad.<lo/hi>.$1 r, a, b, c",
    "<s16/u16/s32/u32/s64/u64> $1 $1 $1: sad.$1 r, a, b, c",
    "<s16/u16/s32/u32/s64/u64> $1 $1: setp.eq.$1 p, b, 0; @p mov.$1 b, 5; <div/rem>.$1 r, a, b",
    "<s16/s32/s64> $1: <abs/neg>.$1 r, a",
    "s32 s32 s32: <add.sat/sub.sat/min.relu/max.relu>.s32 r, a, b",
    "s32 s32 s32 s32: <mad/mad24>.hi.sat.s32 r, a, b, c",
    "<s/u>32 $116 $116: mul.wide.$116 r, a, b",
    "<s/u>64 $132 $132: mul.wide.$132 r, a, b",
    "<s/u>32 $116 $116 $132: mad.wide.$116 r, a, b, c",
    "<s/u>64 $132 $132 $164: mad.wide.$132 r, a, b, c",
    "<s32/u32> $1 $1: mul24.<lo/hi>.$1 r, a, b",
    "<s32/u32> $1 $1 $1: mad24.<lo/hi>.$1 r, a, b, c",
    "b32 b32 b32 b32: <dp4a/dp2a.lo/dp2a.hi>.<s32/u32>.<s32/u32> r, a, b, c",
    "b32 b32 b32: <add/min/max>.<s16x2/u16x2> r, a, b",
    "b32 b32 b32: <min/max>.relu.s16x2 r, a, b",
    "b32 b32 b32 b32: vabsdiff<2/4>.u32.u32.u32</.add> r, a, b, c",
    "<u32/u64> $1 $1 $1 $1: add.cc.$1 r, a, b; addc.cc.$1 r, c, d; addc.$1 r, r, r",
    "<u32/u64> $1 $1 $1 $1: sub.cc.$1 r, a, b; subc.cc.$1 r, c, d; subc.$1 r, r, a",
    "<s32/u32/s64/u64> $1 $1 $1 $1: mad.<lo/hi>.cc.$1 r, a, b, c; madc.<lo/hi>.cc.$1 r, a, d, r; addc.$1 r, r, r",
};

const char* const bit_patterns[] = {
    "<pred/b16/b32/b64> $1 $1: <and/or/xor>.$1 r, a, b",
    "<pred/b16/b32/b64> $1: <not/mov>.$1 r, a",
    "<b16/b32/b64> $1: cnot.$1 r, a",
    "<b16/b32/b64> $1 u32: shl.$1 r, a, b",
    "<s16/u16/s32/u32/s64/u64> $1 u32: shr.$1 r, a, b",
    "b32 b32 b32 u32: shf.<l/r>.<wrap/clamp>.b32 r, a, b, c",
    "u32 <b32/b64>: <popc/clz>.$1 r, a",
    "<b32/b64> $1: brev.$1 r, a",
    "u32 <s32/u32/s64/u64>: bfind</.shiftamt>.$1 r, a",
    "<s32/u32/s64/u64> $1 u32 u32: and.b32 b, b, 255; and.b32 c, c, 255; bfe.$1 r, a, b, c",
    "<b32/b64> $1 $1 u32 u32: and.b32 c, c, 255; and.b32 d, d, 255; bfi.$1 r, a, b, c, d",
    "b32 u32 u32: bmsk.<wrap/clamp>.b32 r, a, b",
    "<s32/u32> $1 u32: szext.<wrap/clamp>.$1 r, a, b",
    "b32 b32 b32 s32: and.b32 b, b, 31; rem.s32 c, c, 9; fns.b32 r, a, b, c",
    "b32 b32 b32 b32: prmt.b32</.f4e/.b4e/.rc8/.ecl/.ecr/.rc16> r, a, b, c",
    "b32 b32 b32 b32: lop3.b32 r, a, b, c, <0x1E/0xCA/0x96>",
    "b64 b32 b32: mov.b64 r, {a, b}",
    "b32 b16 b16: mov.b32 r, {a, b}",
    "b64 b16 b16 b16 b16: mov.b64 r, {a, b, c, d}",
    "b32 b64: mov.b64 <{r, x}/{_, r}>, a",
    "b16 b32: mov.b32 <{r, h}/{h, r}>, a",
    "b16 b64: mov.b64 <{h, r, _, _}/{_, _, h, r}>, a",
};

const char* const comparison_patterns[] = {
    "pred <s16/u16/s32/u32/s64/u64> $1: setp.<eq/ne/lt/le/gt/ge>.$1 r, a, b",
    "pred u32 u32: setp.<lo/ls/hi/hs>.u32 r, a, b",
    "pred <f32/f64> $1: setp.<eq/ne/lt/le/gt/ge/equ/neu/ltu/leu/gtu/geu/num/nan>.$1 r, a, b",
    "pred f32 f32: setp.<eq/lt>.ftz.f32 r, a, b",
    "pred s32 s32 pred: setp.lt.<and/or/xor>.s32 <r|p/p|r>, a, b, <c/!c>",
    "pred s32 s32 pred: mov.pred r, c; @r setp.lt.s32 r|p, a, b",
    "<u32/f32> <s16/u64/f32> $2: set.le.$1.$2 r, a, b",
    "s32 f32 f32 pred: set.gtu.or.ftz.s32.f32 r, a, b, c",
    "<b16/b32/f32/b64> $1 $1 pred: selp.$1 r, a, b, c",
    "<b32/b64> $1 $1 <s32/f32>: slct.$1.$2 r, a, b, c",
    "b32 b32 b32 f32: slct.ftz.b32.f32 r, a, b, c",
    "pred <f32/f64>: testp.<finite/infinite/number/notanumber/normal/subnormal>.$1 r, a",
};

const char* const real_patterns[] = {
    "f32 f32 f32: <add/sub/mul></.rn/.rz/.rm/.rp></.ftz/.sat>.f32 r, a, b",
    "f64 f64 f64: <add/sub/mul></.rn/.rz/.rm/.rp>.f64 r, a, b",
    "f32 f32 f32 f32: fma.<rn/rz/rm/rp></.ftz/.sat/.ftz.sat>.f32 r, a, b, c",
    "f64 f64 f64 f64: fma.<rn/rz/rm/rp>.f64 r, a, b, c",
    "<f32/f64> $1 $1 $1: mad.rn.$1 r, a, b, c",
    "f32 f32 f32: div.<rn/rz/rm/rp></.ftz>.f32 r, a, b",
    "f64 f64 f64: div.<rn/rz/rm/rp>.f64 r, a, b",
    "f32 f32: <rcp/sqrt>.<rn/rz/rm/rp></.ftz>.f32 r, a",
    "f64 f64: <rcp/sqrt>.<rn/rz/rm/rp>.f64 r, a",
    "f32 f32: <abs/neg></.ftz>.f32 r, a",
    "f64 f64: <abs/neg>.f64 r, a",
    "f32 f32 f32: <min/max></.ftz/.NaN/.xorsign.abs>.f32 r, a, b",
    "f64 f64 f64: <min/max>.f64 r, a, b",
    "<f32/f64> $1 $1: copysign.$1 r, a, b",
};

// The assembler may fuse a product with a sum, if neither names its rounding.
const char* const fusion_patterns[] = {
    "f32 f32 f32 f32: mul</.rn>.f32 f, a, b; <add/sub/add.rn>.f32 r, <f, c/c, f>",
    "f64 f64 f64 f64: mul.f64 f64, a, b; <add/sub>.f64 r, <f64, c/c, f64>",
    "f32 f32 f32 f32: mul</.ftz/.sat>.f32 f, a, b; add<.ftz/.sat>.f32 r, f, c",
    "f32 f32 f32 f32: mul.f32 f, a, b; <neg/abs/mov>.f32 g, f; add.f32 r, g, c",
    "f32 f32 f32 f32 f32: mul.f32 f, a, b; mul.f32 g, c, d; <add/sub>.f32 r, <f, g/g, f>",
    "f32 f32 f32 f32 f32: mul.f32 f, a, b; add.f32 r, f, c; sub.f32 g, f, d; st.f32 [cell], g",
    "f32 f32 f32 f32: mul.f32 f, a, b; sub.f32 r, f, c; st.f32 [cell], f",
    "f32 f32 f32 f32 f32: mul.f32 f, a, b; mul.f32 g, c, d; sub.f32 r, f, g; st.f32 [cell], <f/g>",
    "f32 f32 f32 f32: mul.f32 f, a, b; mov.f32 a, c; sub.f32 r, f, a",
    "f32 f32 f32 f32: mul.f32 f, a, b; bar.sync 0; sub.f32 r, f, c",
    "f32 f32 f32 f32 pred: mul.f32 f, a, b; mov.f32 r, c; @d bra over; st.f32 [cell], a; sub.f32 r, f, c; over: mov.f32 g, r",
    "f32 f32 f32 f32 u32: mul.f32 f, a, b; mov.f32 r, c; and.b32 d, d, 3; again: sub.f32 r, f, r; sub.u32 d, d, 1; setp.lt.u32 p, d, 9; @p bra again",
};

const char* const conversion_patterns[] = {
    "<s8/u8/s16/u16/s32/u32/s64/u64> <s8/u8/s16/u16/s32/u32/s64/u64>: cvt.$1.$2 r, a",
    "<s8/u8> <s16/u32/s64>: cvt.sat.$1.$2 r, a",
    "<s16/u16> <s32/u32/u64>: cvt.sat.$1.$2 r, a",
    "<s32/u32> <s64/u64>: cvt.sat.$1.$2 r, a",
    "<u32/u64> <s8/s32>: cvt.sat.$1.$2 r, a",
    "s<32/64> u$1: cvt.sat.s$1.u$1 r, a",
    "<b32/b64> b64: cvt.<s16/u16/s32>.<s8/u8/s32> r, a",
    "<f32/f64> <s32/u32/s64/u64>: cvt.<rn/rz/rm/rp>.$1.$2 r, a",
    "<f32/f64> <s8/u8/s16/u16>: cvt.rn.$1.$2 r, a",
    "<s32/u32/s64/u64> <f32/f64>: cvt.<rni/rzi/rmi/rpi>.$1.$2 r, a",
    "<s8/u8/s16/u16> <f32/f64>: cvt.<rni/rzi>.$1.$2 r, a",
    "<s32/u64> f32: cvt.<rmi/rpi>.ftz.$1.f32 r, a",
    "<f32/f64> $1: cvt.<rni/rzi/rmi/rpi/sat/rni.sat>.$1.$1 r, a",
    "f32 f32: cvt.<ftz/ftz.sat/rpi.ftz>.f32.f32 r, a",
    "f32 f64: cvt.<rn/rz/rm/rp></.ftz/.sat>.f32.f64 r, a",
    "f64 f32: cvt</.ftz/.sat>.f64.f32 r, a",
};

const char* const memory_patterns[] = {
    "<b32/b64> b64: st.b64 [cell], a; ld.global.<s8/u8/s16/u16/s32/u32> r, [cell+4]",
    "b64 b64 b64: st.b64 [cell], a; st.global.<b8/b16/b32> [cell+4], b; ld.b64 r, [cell]",
    "b64 b32 b32: st.shared.v4.b32 [tile], {a, b, 7, a}; ld.shared.v2.b64 <{r, x64}/{_, r}>, [tile]",
    "b16 b64: st.shared.b64 [tile], a; ld.shared.v4.<s8/u8/b16> {h, i, r, _}, [tile]",
    "<u32/s32/u64> $1 $1: st.$1 [cell], a; red.global.<add/min/max>.$1 [cell], b; ld.$1 r, [cell]",
    "s64 s64 s64: st.s64 [cell], a; red.<min/max>.s64 [cell], b; ld.s64 r, [cell]",
    "<b32/b64> $1 $1: st.$1 [cell], a; atom.<and/or/xor/exch>.$1 b, [cell], b; ld.$1 r, [cell]; not.$1 b, b; xor.$1 r, r, b",
    "u32 u32 u32: st.u32 [cell], a; red.<inc/dec>.u32 [cell], b; ld.u32 r, [cell]",
    "<b16/b32/b64> $1 $1 $1: st.$1 [cell], a; atom.cas.$1 b, [cell], b, c; ld.$1 r, [cell]",
    "<f32/f64> $1 $1: st.$1 [cell], a; atom.global.add.$1 b, [cell], b; ld.volatile.$1 r, [cell]",
    "<f32/f64> $1 $1: st.shared.$1 [tile], a; atom.shared.add.$1 b, [tile], b; ld.shared.$1 r, [tile]",
    "pred: cvt.u64.u32 x64, tile; cvta.shared.u64 x64, x64; isspacep.<global/shared/local> r, <cell/x64>",
};

const char* const warp_patterns[] = {
    "b32 b32 b32 b32: shfl.sync.<up/down/bfly/idx>.b32 r, a, b, c, -1",
    "pred b32 b32 b32: shfl.sync.<up/down/bfly/idx>.b32 x|r, a, b, c, -1",
    "pred u32: setp.<ne/lt>.u32 p, a, 0x8000; vote.sync.<all/any/uni>.pred r, <p/!p>, -1",
    "b32 pred: vote.sync.ballot.b32 r, a, -1",
    "b32 <b32/b64> $1: match.<any/all>.sync.$1 r, b, -1",
    "pred b32 b32: match.all.sync.b32 x|r, b, -1",
    "<s32/u32> $1: redux.sync.<add/min/max>.$1 r, a, -1",
    "b32 b32 b32: redux.sync.<and/or/xor>.b32 r, b, -1",
    "u32: elect.sync r|p, -1; @p add.u32 r, r, 100",
    "u32 pred: bar.red.popc.u32 r, 0, <a/!a>",
    "pred b32 u32: setp.lt.u32 p, b, 64; bar.red.<and/or>.pred r, 1, p",
    "u32: mov.u32 r, %<laneid/lanemask_eq/lanemask_lt/lanemask_le/lanemask_gt/lanemask_ge/ntid.x/nctaid.x/ntid.z/ctaid.y>",
};

const char* const half_patterns[] = {
    "<f16/f16x2> $1 $1: <add/sub/mul></.ftz/.sat>.$1 r, a, b",
    "<bf16/bf16x2> $1 $1: <add/sub/mul>.$1 r, a, b",
    "<f16/f16x2> $1 $1 $1: fma.rn</.ftz/.sat/.relu>.$1 r, a, b, c",
    "<bf16/bf16x2> $1 $1 $1: fma.rn</.relu>.$1 r, a, b, c",
    "<f16/f16x2/bf16/bf16x2> $1: <neg/abs>.$1 r, a",
    "<f16/bf16x2> $1 $1: <min/max></.NaN/.xorsign.abs>.$1 r, a, b",
    "<f16/bf16> $1 $1 $1: mul</.rn>.$1 h, a, b; <add/sub>.$1 r, <h, c/c, h>",
    "<f16x2/bf16x2> $1 $1 $1: mul.$1 z, a, b; sub.$1 r, c, z",
    "pred f16 f16: setp.<eq/ne/lt/le/gt/ge/equ/neu/ltu/leu/gtu/geu/num/nan>.f16 r, a, b",
    "pred <f16x2/bf16x2> $1: setp.lt.$1 <r|p/p|r>, a, b",
    "<f16/f16x2/bf16/bf16x2> $1 $1: set.<le/nan>.$1.$1 r, a, b",
    "u32 <f16/f16x2/bf16x2> $1: set.gt.u32.$1 r, a, b",
    "<f16/bf16> <f32/f64/s16/s32/u32/s64/u64>: cvt.<rn/rz/rm/rp>.$1.$2 r, a",
    "<f16/bf16> f32: cvt.rn.relu.$1.f32 r, a",
    "<f16x2/bf16x2> f32 f32: cvt.<rn/rz/rn.relu>.$1.f32 r, a, b",
    "<f32/f64> <f16/bf16>: cvt.$1.$2 r, a",
    "<s16/u16/s32/u32/s64/u64> <f16/bf16>: cvt.<rni/rzi>.$1.$2 r, a",
    "<f16/bf16> $1: cvt.<rni/rzi/rmi/rpi>.$1.$1 r, a",
    "bf16 f16: cvt.rn.bf16.f16 r, a",
    "f16 bf16: cvt.rn.f16.bf16 r, a",
    "b32 f32: cvt.<rna/rn/rz>.tf32.f32 r, a",
    "<f16/bf16> $1 $1: st.b16 [cell], a; atom.add.noftz.$1 b, [cell], b; ld.b16 r, [cell]",
    "<f16x2/bf16x2> $1 $1: st.b32 [cell], a; red.add.noftz.$1 [cell], b; ld.b32 r, [cell]",
};

const char* const matrix_patterns[] = {
    "f32 <f16/bf16>x2 $1x2 $1x2 f32: .reg .f32 e; mma.sync.aligned.m16n8k16.row.col.f32.$1.$1.f32 <{r, f, g, e}/{f, g, e, r}>, {a, b, c, a}, {c, b}, {d, d, d, d}",
    "f32 <f16/bf16>x2 $1x2 $1x2 f32: .reg .f32 e; mma.sync.aligned.m16n8k8.row.col.f32.$1.$1.f32 {f, r, g, e}, {a, b}, {c}, {d, d, d, d}",
    "b32 f16x2 f16x2 f16x2 f16x2: mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 <{r, x}/{x, r}>, {a, b, c, a}, {c, b}, {d, a}",
    "f32 f32 f32 f32 f32: .reg .f32 e; mov.b32 x, a; mov.b32 y, b; mov.b32 z, c; mma.sync.aligned.<m16n8k8.row.col.f32.tf32.tf32.f32 {f, g, r, e}, {x, y, z, x}, {z, y}/m16n8k4.row.col.f32.tf32.tf32.f32 {f, g, r, e}, {x, y}, {z}>, {d, d, d, d}",
    "f64 f64 f64 f64: mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 <{r, f64}/{f64, r}>, {a}, {b}, {c, c}",
    "b32 b32 b32 b32 s32: mma.sync.aligned.m16n8k32.row.col</.satfinite>.s32.<s8/u8>.<s8/u8>.s32 {x, y, r, z}, {a, b, c, a}, {c, b}, {d, d, d, d}",
    "b32 b32 b32 s32: mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {x, r}, {a}, {b}, {c, c}",
    "b32 b32: movmatrix.sync.aligned.m8n8.trans.b16 r, a",
    "b32 b32 b32 b32 b32: st.shared.v4.b32 [tile], {a, b, c, d}; bar.sync 0; ldmatrix.sync.aligned.m8n8</.trans>.shared.<x1.b16 {r}/x2.b16 {x, r}/x4.b16 {x, y, r, z}>, [tile]",
    "b32 b32 b32 b32 b32: stmatrix.sync.aligned.m8n8.x4</.trans>.shared.b16 [tile], {a, b, c, d}; bar.sync 0; ld.shared.b32 r, [tile+4]",
};
// clang-format on

}  // namespace

std::vector<Form> exact_forms() {
  std::vector<Form> forms;
  const auto add = [&](const auto&... lists) {
    const auto add_list = [&](const auto& list) {
      for (const char* pattern : list) expand(pattern, 0, forms);
    };
    (add_list(lists), ...);
  };
  add(integer_patterns, bit_patterns, comparison_patterns, real_patterns, fusion_patterns,
      conversion_patterns, memory_patterns, warp_patterns, half_patterns, matrix_patterns);
  return forms;
}

}  // namespace toy::test
