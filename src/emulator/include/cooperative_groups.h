// Cooperative groups. A group is the grid, a block, or some lanes of one warp named by a mask.
#pragma once

#include <stdio.h>  // NOLINT: as in CUDA, the names are global

#include <type_traits>

#include "cuda_runtime.h"

namespace cooperative_groups {
namespace details {

enum class Scope { lanes, block, grid };

inline unsigned long long volume(dim3 size) { return 1ULL * size.x * size.y * size.z; }
inline unsigned long long rank_of(dim3 index, dim3 size) {
  return (1ULL * index.z * size.y + index.y) * size.x + index.x;
}
inline unsigned block_size() { return static_cast<unsigned>(volume(blockDim)); }
inline unsigned rank_in_block() { return static_cast<unsigned>(rank_of(threadIdx, blockDim)); }
inline unsigned long long grid_size() { return volume(gridDim) * block_size(); }
inline unsigned long long rank_in_grid() {
  return rank_of(blockIdx, gridDim) * block_size() + rank_in_block();
}
inline unsigned lane() { return rank_in_block() % 32; }
inline unsigned lanes_below(unsigned count) { return count < 32 ? (1U << count) - 1 : ~0U; }

// The lanes of this thread's warp. The last warp of a block may be short.
inline unsigned warp_mask() { return lanes_below(block_size() - rank_in_block() + lane()); }

// Moves a value of any size by one shuffle for each of its words.
template <typename T, typename Shuffle>
T shuffle_words(T value, Shuffle shuffle) {
  static_assert(std::is_trivially_copyable_v<T>, "only trivially copyable types can be shuffled");
  static_assert(sizeof(T) <= 32, "only types of up to 32 bytes can be shuffled");
  using Word = std::conditional_t<sizeof(T) <= 4, unsigned, unsigned long long>;
  Word words[(sizeof(T) + sizeof(Word) - 1) / sizeof(Word)] = {};
  __builtin_memcpy(words, &value, sizeof(T));
  for (Word& word : words) word = shuffle(word);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

struct Access;

}  // namespace details

// The other groups keep all their state here, so each can be passed by value as a thread_group.
class thread_group {
 public:
  unsigned long long num_threads() const {
    if (scope_ == details::Scope::lanes) return __popc(mask_);
    return scope_ == details::Scope::block ? details::block_size() : details::grid_size();
  }
  unsigned long long size() const { return num_threads(); }
  unsigned long long thread_rank() const {
    if (scope_ == details::Scope::lanes)
      return __popc(mask_ & details::lanes_below(details::lane()));
    return scope_ == details::Scope::block ? details::rank_in_block() : details::rank_in_grid();
  }
  void sync(const char* file = __builtin_FILE(), int line = __builtin_LINE()) const {
    if (scope_ == details::Scope::lanes) __syncwarp(mask_);
    if (scope_ == details::Scope::block) emulator::block_barrier(file, line);
    if (scope_ == details::Scope::grid) emulator::grid_barrier(file, line);
  }

 protected:
  friend details::Access;
  explicit thread_group(details::Scope scope, unsigned mask = 0, unsigned meta_rank = 0,
                        unsigned meta_size = 1)
      : scope_(scope), mask_(mask), meta_rank_(meta_rank), meta_size_(meta_size) {}

  details::Scope scope_;
  unsigned mask_;
  unsigned meta_rank_;
  unsigned meta_size_;
};

class grid_group : public thread_group {
 public:
  bool is_valid() const { return emulator::is_cooperative_launch(); }
  static unsigned long long num_threads() { return details::grid_size(); }
  static unsigned long long size() { return num_threads(); }
  static unsigned long long thread_rank() { return details::rank_in_grid(); }
  static unsigned long long num_blocks() { return details::volume(gridDim); }
  static unsigned long long block_rank() { return details::rank_of(blockIdx, gridDim); }
  static dim3 block_index() { return blockIdx; }
  static dim3 dim_blocks() { return gridDim; }
  static dim3 group_dim() { return gridDim; }
  static dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
  }
  static dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }

 private:
  friend grid_group this_grid();
  grid_group() : thread_group(details::Scope::grid) {}
};

class thread_block : public thread_group {
 public:
  static void sync(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    emulator::block_barrier(file, line);
  }
  static unsigned num_threads() { return details::block_size(); }
  static unsigned size() { return num_threads(); }
  static unsigned thread_rank() { return details::rank_in_block(); }
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 dim_threads() { return blockDim; }
  static dim3 group_dim() { return blockDim; }

 private:
  friend thread_block this_thread_block();
  thread_block() : thread_group(details::Scope::block) {}
};

inline grid_group this_grid() { return {}; }
inline thread_block this_thread_block() { return {}; }

namespace details {

// What tiles and coalesced groups share. In a mask that it returns, bit i stands for rank i.
class LaneGroup : public thread_group {
 public:
  unsigned meta_group_rank() const { return meta_rank_; }
  unsigned meta_group_size() const { return meta_size_; }
  int any(int predicate) const { return __any_sync(mask_, predicate) != 0; }
  int all(int predicate) const { return __all_sync(mask_, predicate) != 0; }
  unsigned ballot(int predicate) const { return to_ranks(__ballot_sync(mask_, predicate)); }
  template <typename T>
  unsigned match_any(T value) const {
    return to_ranks(__match_any_sync(mask_, value));
  }
  template <typename T>
  unsigned match_all(T value, int& all_same) const {
    return to_ranks(__match_all_sync(mask_, value, &all_same));
  }

 protected:
  friend Access;
  explicit LaneGroup(unsigned mask, unsigned meta_rank = 0, unsigned meta_size = 1)
      : thread_group(Scope::lanes, mask, meta_rank, meta_size) {}

 private:
  unsigned to_ranks(unsigned lanes) const {
    unsigned ranks = 0;
    for (unsigned rest = mask_, rank = 0; rest != 0; rest &= rest - 1, ++rank) {
      if ((lanes & rest & -rest) != 0) ranks |= 1U << rank;
    }
    return ranks;
  }
};

struct Access {
  static unsigned mask(const thread_group& group) { return group.mask_; }
  template <typename Group>
  static Group make(unsigned mask, unsigned meta_rank = 0, unsigned meta_size = 1) {
    return Group(LaneGroup(mask, meta_rank, meta_size));
  }
  template <typename Group>
  static Group tile(const thread_group& parent, unsigned size) {
    if (size == 0 || size > 32 || (size & (size - 1)) != 0 || parent.scope_ == Scope::grid) {
      fprintf(stderr,
              "tiled_partition(parent, %u): the size must be 1, 2, 4, 8, 16 or 32, and the parent "
              "a block or a part of one\n",
              size);
      __trap();
    }
    const auto meta_rank = static_cast<unsigned>(parent.thread_rank() / size);
    const auto meta_size = static_cast<unsigned>((parent.size() + size - 1) / size);
    const unsigned lanes = parent.scope_ == Scope::block ? warp_mask() : parent.mask_;
    const unsigned first = __fns(lanes, 0, static_cast<int>(meta_rank * size % 32 + 1));
    const unsigned end = __fns(lanes, first, static_cast<int>(size + 1));
    return make<Group>(lanes & lanes_below(end) & ~lanes_below(first), meta_rank, meta_size);
  }
};

}  // namespace details

class coalesced_group : public details::LaneGroup {
 public:
  unsigned num_threads() const { return __popc(mask_); }
  unsigned size() const { return num_threads(); }
  unsigned thread_rank() const { return static_cast<unsigned>(thread_group::thread_rank()); }

  template <typename T>
  T shfl(T value, int rank) const {
    return read(value, static_cast<unsigned>(rank) % 32);
  }
  template <typename T>
  T shfl_up(T value, int delta) const {
    return read(value, thread_rank() - delta);
  }
  template <typename T>
  T shfl_down(T value, unsigned delta) const {
    return read(value, thread_rank() + delta);
  }

 private:
  friend details::Access;
  explicit coalesced_group(const LaneGroup& lanes) : LaneGroup(lanes) {}

  // A thread that asks for a rank outside the group keeps its own value.
  template <typename T>
  T read(T value, unsigned rank) const {
    const unsigned lane =
        rank < size() ? __fns(mask_, 0, static_cast<int>(rank + 1)) : details::lane();
    return details::shuffle_words(
        value, [&](auto word) { return __shfl_sync(mask_, word, static_cast<int>(lane)); });
  }
};

template <unsigned Size, typename Parent = void>
class thread_block_tile : public details::LaneGroup {
  static_assert(Size <= 32,
                "a tile of more than 32 threads needs a GPU: the CPU back end lacks it");
  static_assert(Size != 0 && (Size & (Size - 1)) == 0, "the size of a tile must be a power of two");

 public:
  // A tile may forget the type of its parent.
  template <typename Other, typename P = Parent, typename = std::enable_if_t<std::is_void_v<P>>>
  thread_block_tile(const thread_block_tile<Size, Other>& tile) : LaneGroup(tile) {}

  static constexpr unsigned num_threads() { return Size; }
  static constexpr unsigned size() { return Size; }
  static unsigned thread_rank() { return details::rank_in_block() % Size; }

  template <typename T>
  T shfl(T value, int rank) const {
    return details::shuffle_words(value,
                                  [&](auto word) { return __shfl_sync(mask_, word, rank, Size); });
  }
  template <typename T>
  T shfl_up(T value, unsigned delta) const {
    return details::shuffle_words(
        value, [&](auto word) { return __shfl_up_sync(mask_, word, delta, Size); });
  }
  template <typename T>
  T shfl_down(T value, unsigned delta) const {
    return details::shuffle_words(
        value, [&](auto word) { return __shfl_down_sync(mask_, word, delta, Size); });
  }
  template <typename T>
  T shfl_xor(T value, unsigned bits) const {
    return details::shuffle_words(value, [&](auto word) {
      return __shfl_xor_sync(mask_, word, static_cast<int>(bits), Size);
    });
  }

 private:
  friend details::Access;
  explicit thread_block_tile(const LaneGroup& lanes) : LaneGroup(lanes) {}
};

// The default argument puts the call of __activemask in the caller's own branch.
inline coalesced_group coalesced_threads(unsigned active = __activemask()) {
  return details::Access::make<coalesced_group>(active);
}
inline thread_block_tile<1> this_thread() {
  return details::Access::tile<thread_block_tile<1>>(this_thread_block(), 1);
}

template <unsigned Size>
thread_block_tile<Size, thread_block> tiled_partition(const thread_block& parent) {
  return details::Access::tile<thread_block_tile<Size, thread_block>>(parent, Size);
}
template <unsigned Size, unsigned ParentSize, typename Grandparent>
auto tiled_partition(const thread_block_tile<ParentSize, Grandparent>& parent) {
  static_assert(Size <= ParentSize, "a tile cannot be larger than its parent");
  using Tile = thread_block_tile<Size, thread_block_tile<ParentSize, Grandparent>>;
  return details::Access::tile<Tile>(parent, Size);
}
inline thread_group tiled_partition(const thread_group& parent, unsigned size) {
  return details::Access::tile<thread_group>(parent, size);
}
inline coalesced_group tiled_partition(const coalesced_group& parent, unsigned size) {
  const auto tile = details::Access::tile<coalesced_group>(parent, size);
  return parent.size() <= size ? parent : tile;
}

inline coalesced_group binary_partition(const details::LaneGroup& parent, bool side) {
  const unsigned all = details::Access::mask(parent), chosen = __ballot_sync(all, side);
  const unsigned mine = side ? chosen : all & ~chosen;
  if (mine == all) return details::Access::make<coalesced_group>(all);
  return details::Access::make<coalesced_group>(mine, side, 2);
}

// The parts are ranked by their lowest lanes.
template <typename Label>
coalesced_group labeled_partition(const details::LaneGroup& parent, Label label) {
  if constexpr (std::is_same_v<Label, bool>) {
    return binary_partition(parent, label);
  } else if constexpr (std::is_pointer_v<Label>) {
    return labeled_partition(parent, reinterpret_cast<unsigned long long>(label));
  } else {
    static_assert(std::is_integral_v<Label>, "a label must be an integer or a pointer");
    const unsigned all = details::Access::mask(parent);
    const unsigned mine = __match_any_sync(all, static_cast<unsigned long long>(label));
    const unsigned leader = __ffs(static_cast<int>(mine)) - 1;
    const unsigned leaders = __ballot_sync(all, details::lane() == leader);
    return details::Access::make<coalesced_group>(
        mine, __popc(leaders & details::lanes_below(leader)), __popc(leaders));
  }
}

inline void sync(const thread_group& group, const char* file = __builtin_FILE(),
                 int line = __builtin_LINE()) {
  group.sync(file, line);
}
template <typename Group>
auto thread_rank(const Group& group) {
  return group.thread_rank();
}
template <typename Group>
auto group_size(const Group& group) {
  return group.num_threads();
}

// Operators for reduce and the scans. `less` and `greater` return a value, not a truth.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define MYTOY_OPERATOR(name, result)                \
  template <typename T>                             \
  struct name {                                     \
    T operator()(T a, T b) const { return result; } \
  };
// NOLINTEND(bugprone-macro-parentheses)
MYTOY_OPERATOR(plus, (a + b))
MYTOY_OPERATOR(less, (b < a ? b : a))
MYTOY_OPERATOR(greater, (a < b ? b : a))
MYTOY_OPERATOR(bit_and, (a & b))
MYTOY_OPERATOR(bit_or, (a | b))
MYTOY_OPERATOR(bit_xor, (a ^ b))
#undef MYTOY_OPERATOR

}  // namespace cooperative_groups
