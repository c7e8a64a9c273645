// Turns a function of one lane's values, such as add(a, b), into the handler of an Op.
#pragma once

#include <type_traits>
#include <utility>

#include "../code.hpp"

namespace emulator {

// What holds a T in one lane of a register.
template <typename T>
using BitsOf = std::conditional_t<sizeof(T) == 8, u64, u32>;
template <typename T>
constexpr std::uint8_t width_of = std::is_same_v<T, bool> ? 0 : sizeof(BitsOf<T>);

// The lanes of a register, read as the type T.
template <typename T>
struct Source {
  MYTOY_INLINE Source(const char* registers, Register source) : place(registers + source.offset) {}
  MYTOY_INLINE T operator[](int lane) const {
    if constexpr (std::is_same_v<T, bool>) return has_lane(read_as<Lanes>(place), lane);
    return read_as<T>(place + lane * sizeof(BitsOf<T>));
  }

  const char* place;
};

inline u64 get_lane(const char* registers, Register source, int lane) {
  if (source.width == 0) return Source<bool>(registers, source)[lane];
  return source.width == 4 ? Source<u32>(registers, source)[lane]
                           : Source<u64>(registers, source)[lane];
}

MYTOY_INLINE void write_predicate(char* place, Lanes values, Lanes lanes) {
  const Lanes merged = (read_as<Lanes>(place) & ~lanes) | (values & lanes);
  std::memcpy(place, &merged, sizeof merged);
}

inline void set_lane(char* registers, Register result, int lane, u64 value) {
  char* const place = registers + result.offset;
  if (result.width == 0) return write_predicate(place, value != 0 ? all_lanes : 0, lane_bits[lane]);
  result.width == 4 ? std::memcpy(place + 4L * lane, &value, 4)
                    : std::memcpy(place + 8L * lane, &value, 8);
}

// One memcpy would store 16 bytes at a time. A CPU stalls if the next Op loads 32 of them at once.
using HostVector __attribute__((vector_size(32))) = u32;
template <typename Bits>
MYTOY_INLINE void copy_lanes(void* to, const PerLane<Bits>& values) {
#pragma GCC unroll 8
  for (std::size_t done = 0; done < sizeof values; done += sizeof(HostVector)) {
    HostVector piece;
    std::memcpy(&piece, &values[done / sizeof(Bits)], sizeof piece);
    std::memcpy(static_cast<char*>(to) + done, &piece, sizeof piece);
  }
}

// The other lanes keep their values, because they may belong to another path.
template <typename Bits>
MYTOY_INLINE void write_lanes(char* place, PerLane<Bits>& values, Lanes lanes) {
  for (int lane = 0; lanes != all_lanes && lane < warp_size; ++lane) {
    const Bits old = read_as<Bits>(place + lane * sizeof(Bits));
    const Bits bit = sizeof(Bits) == 8 ? wide_lane_bits[lane] : lane_bits[lane];
    values[lane] = (lanes & bit) != 0 ? values[lane] : old;
  }
  copy_lanes(place, values);
}

// The function is compiled twice on x86-64: for any CPU, and for one with AVX2 and FMA.
template <auto function, typename Signature = decltype(function)>
struct Clones;
template <auto function, typename Result, typename... Arguments>
struct Clones<function, Result (*)(Arguments...)> {
  static Result plain(Arguments... arguments) { return function(arguments...); }
#if defined(__x86_64__) && !defined(MYTOY_SANITIZE)
  __attribute__((target("avx2,fma"))) static Result wide(Arguments... arguments) {
    return function(arguments...);
  }
  static auto best() {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? wide : plain;
  }
#else
  static auto best() { return plain; }
#endif
};

template <auto function>
auto with_best_vectors() {
  return Clones<function>::best();
}

// A handler, with the widths of the registers that it expects.
struct Computation {
  Handler run;
  std::uint8_t result_width;
  std::array<std::uint8_t, 5> source_widths;
};

template <auto function, typename Signature = decltype(function)>
struct Lanewise;
template <auto function, typename Result, typename... Arguments>
struct Lanewise<function, Result (*)(Arguments...)> {
  template <std::size_t... i>
  MYTOY_INLINE static auto of_lane(const Op& op, const char* registers, int lane,
                                   std::index_sequence<i...>) {
    const Result result = function(Source<Arguments>(registers, op.sources[i])[lane]...);
    if constexpr (std::is_floating_point_v<Result>) return bit_cast<BitsOf<Result>>(result);
    return static_cast<BitsOf<Result>>(result);
  }

  // The `value` of an Op that gives a predicate is the lanes in which the predicate is negated.
  MYTOY_INLINE static void all_at_once(const Op& op, char* registers, Lanes lanes,
                                       Worker& /*worker*/) {
    constexpr std::index_sequence_for<Arguments...> each{};
    if constexpr (std::is_same_v<Result, bool>) {
      Lanes values = 0;
      for (int lane = 0; lane < warp_size; ++lane)
        values |= -of_lane(op, registers, lane, each) & lane_bits[lane];
      write_predicate(registers + op.results[0].offset, values ^ static_cast<Lanes>(op.value),
                      lanes);
    } else {
      alignas(32) PerLane<BitsOf<Result>> values;
      for (int lane = 0; lane < warp_size; ++lane)
        values[lane] = of_lane(op, registers, lane, each);
      write_lanes(registers + op.results[0].offset, values, lanes);
    }
  }

  static void one_by_one(const Op& op, char* registers, Lanes lanes, Worker& /*worker*/) {
    for (const int lane : EachLane{lanes}) {
      const u64 value = of_lane(op, registers, lane, std::index_sequence_for<Arguments...>());
      set_lane(registers, op.results[0], lane,
               std::is_same_v<Result, bool> ? value ^ (op.value & 1) : value);
    }
  }

  static Computation with(Handler run) { return {run, width_of<Result>, {width_of<Arguments>...}}; }
};

// For a common instruction. The function runs in the idle lanes too, so it must accept any values.
template <auto function>
Computation vectorised() {
  return Lanewise<function>::with(with_best_vectors<Lanewise<function>::all_at_once>());
}

// For the other instructions, because vector code takes long to compile.
template <auto function>
Computation lane_by_lane() {
  return Lanewise<function>::with(Lanewise<function>::one_by_one);
}

// These choose the instance of a function template that suits a PTX type. `how` is one of the two
// functions above, as in MYTOY_BY_WIDTH(vectorised, add, type).
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names of templates
#define MYTOY_BY_WIDTH(how, function, type) \
  ((type).bits == 64 ? how<function<u64>>() : how<function<u32>>())
#define MYTOY_BY_INTEGER(how, function, type)                \
  (!(type).is_signed() ? MYTOY_BY_WIDTH(how, function, type) \
   : (type).bits == 64 ? how<function<s64>>()                \
                       : how<function<s32>>())
#define MYTOY_BY_REAL(how, function, type) \
  ((type).bits == 64 ? how<function<double>>() : how<function<float>>())
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace emulator
