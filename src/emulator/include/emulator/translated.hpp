// What the translator turns kernels, variables and casts into.
#pragma once

#include <new>
#include <type_traits>

#include "emulator/language.hpp"
#include "emulator/marks.hpp"

// Each kernel declares a type of this name, which stands for it. This one stands for none.
struct mytoy_kernel;

extern "C" char emulator_dynamic_shared[];

namespace emulator {

template <typename Tag>
inline Kernel kernel_of;

// As on a GPU, the functions that a kernel calls are inlined, and parameters are copied as bytes.
template <typename Body>
__attribute__((flatten)) void run_thread() {
  alignas(Body) char own[sizeof(Body)];
  __builtin_memcpy(own, emulator_thread_state.parameters, sizeof own);
  (*reinterpret_cast<Body*>(own))();
}

// `capture` returns the kernel's body as a lambda. Its copies of the parameters are never
// destroyed, because a GPU does not destroy its own.
template <typename Tag, typename Capture>
void launch(const char* name, int most_threads, Capture capture) {
  using Body = decltype(capture());
  static_assert(sizeof(Body) <= sizeof(ThreadState::parameters), "the parameters are too large");
  alignas(Body) char body[sizeof(Body)] = {};
  ::new (static_cast<void*>(body)) Body(capture());
#ifdef MYTOY_PROFILE
  note_instance(kernel_of<Tag>, typeid(Tag*));
#endif
  launch_kernel(kernel_of<Tag>, name, most_threads, run_thread<Body>, body, sizeof body);
}

template <typename T>
struct alignas(256) Padded {
  constexpr Padded() : before{}, none{}, after{} {}
  ~Padded() {}
  char before[padding_bytes];
  union {
    char none;
    std::remove_const_t<T> value;
  };
  char after[padding_bytes];
};

template <typename Variable>
inline Padded<typename Variable::Type> storage_of;

template <typename Variable, typename Owner>
bool declare_variable() {
  auto* const variable = &storage_of<Variable>.value;
  declare(Variable::declaration(), variable, sizeof *variable, padding_bytes, &kernel_of<Owner>);
#ifdef MYTOY_PROFILE
  note_array(variable, 0);
#endif
  return true;
}

template <typename Variable, typename Owner>
inline const bool declared = declare_variable<Variable, Owner>();

// A variable's name becomes a constant reference to this.
template <typename Variable, typename Owner>
constexpr typename Variable::Type& variable() {
  static_cast<void>(&declared<Variable, Owner>);
  return storage_of<Variable>.value;
}

// In a kernel, `(int)x` becomes `(int)(Clamped<int>)x`. A GPU turns a number that does not fit
// into the nearest that does, where a CPU gives anything.
template <typename Integer>
class Clamped {
 public:
  template <typename T, std::enable_if_t<!std::is_class_v<T>, int> = 0>
  constexpr explicit Clamped(T from) : value_(convert(from)) {}
  template <typename T, std::enable_if_t<std::is_class_v<std::decay_t<T>>, int> = 0>
  constexpr explicit Clamped(T&& from) : value_((Integer)from) {}  // NOLINT: never a copy
  constexpr operator Integer() const { return value_; }

 private:
  template <typename T>
  static constexpr Integer convert(T from) {
    if constexpr (std::is_floating_point_v<T>) {
      // Narrower types go by way of 32 bits.
      using Whole =
          std::conditional_t<sizeof(Integer) >= 4, Integer,
                             std::conditional_t<std::is_signed_v<Integer>, int, unsigned>>;
      constexpr Whole most =
          static_cast<std::make_unsigned_t<Whole>>(-1) >> std::is_signed_v<Whole>;
      constexpr Whole least = ~most;
      constexpr Whole top_bit = static_cast<Whole>(1ULL << (8 * sizeof(Whole) - 1));
      if (__builtin_isnan(from))
        return static_cast<Integer>(sizeof(T) + sizeof(Whole) > 8 ? top_bit : 0);
      if (from >= static_cast<T>(most)) return static_cast<Integer>(most);
      return static_cast<Integer>(from <= static_cast<T>(least) ? least : static_cast<Whole>(from));
    } else {
      return (Integer)from;
    }
  }

  Integer value_;
};

// Clang does not test the alignment of a vector that is copied whole, but does that of a reference.
class VectorAddress {
 public:
  template <typename Pointer>
  explicit VectorAddress(const Pointer& pointer) : address_((void*)pointer) {
#ifdef __clang__
    [[maybe_unused]] const float4& vector = *static_cast<const float4*>(address_);
#endif
  }
  explicit operator void*() const { return address_; }

 private:
  void* address_;
};

// In the condition of a while loop.
constexpr bool may_go_round() {
  if (!__builtin_is_constant_evaluated()) count_round();
  return true;
}

// In place of an asm statement, which matters only where it is compiled.
__attribute__((error("inline PTX needs a GPU: the CPU back end lacks it"))) void inline_ptx();

}  // namespace emulator
