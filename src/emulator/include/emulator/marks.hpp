// What the translator adds to device code for a profile. Each call is known by its return address.
#pragma once

#include <cstddef>
#include <type_traits>
#include <typeinfo>

#include "emulator/calls.hpp"

namespace emulator {

// Before a statement, around the condition of an `if`, and around that of a loop.
void mark_step();
bool mark_branch(bool is_taken);
bool mark_round(bool goes_on);

// Lives as long as the thread is in a loop, or in one side of a branch.
class Scope {
 public:
  explicit Scope(bool is_loop);
  Scope(const Scope&) = delete;
  ~Scope();

 private:
  bool is_loop_;
};

class Switch {
 public:
  Switch();
  Switch(const Switch&) = delete;
  ~Switch() { enter(0); }
  // After each label. Only the first that a thread passes counts.
  void enter(int label);

 private:
  Scope scope_{false};
  const void* code_;
};

// A GPU moves a struct in pieces as wide as its alignment, which the hooks are not told. So a
// kernel notes the types of its pointers, for that launch, and a variable its own.
void note_elements(const volatile void* array, std::size_t bytes, std::size_t alignment);
template <typename T, typename Element = std::remove_all_extents_t<T>,
          std::size_t bytes = sizeof(std::enable_if_t<std::is_class_v<Element>, Element>)>
[[gnu::always_inline]] inline void note_array(T* array, int /*preferred*/) {
  note_elements(array, bytes, alignof(Element));
}
template <typename T>
[[gnu::always_inline]] inline void note_array(const T& /*no_structs*/, long /*otherwise*/) {}

// `tag` is declared inside the kernel, so its name holds the template's arguments.
void note_instance(const Kernel& kernel, const std::type_info& tag);

}  // namespace emulator
