// A vector for gigabytes: it leaves new elements unset, because zeroing them on one thread is slow.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace toy {

// Filling memory costs a page fault for every 4 kB, or after this for every 2 MB.
void ask_for_large_pages(void* start, std::size_t bytes);

template <typename T>
struct LeavesUnset : std::allocator<T> {
  template <typename Other>
  struct rebind {
    using other = LeavesUnset<Other>;
  };

  T* allocate(std::size_t count) {
    T* start = std::allocator<T>::allocate(count);
    ask_for_large_pages(start, count * sizeof(T));
    return start;
  }
  void construct(T* /*element*/) {}
  void construct(T* element, const T& value) { *element = value; }
};

template <typename T>
using Array = std::vector<T, LeavesUnset<T>>;

}  // namespace toy
