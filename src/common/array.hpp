// A vector for gigabytes: it leaves new elements unset, because zeroing them on one thread is slow.
#pragma once

#include <memory>
#include <vector>

namespace toy {

template <typename T>
struct LeavesUnset : std::allocator<T> {
  template <typename Other>
  struct rebind {
    using other = LeavesUnset<Other>;
  };

  void construct(T* /*element*/) {}
  void construct(T* element, const T& value) { *element = value; }
};

template <typename T>
using Array = std::vector<T, LeavesUnset<T>>;

}  // namespace toy
