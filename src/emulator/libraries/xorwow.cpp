#include "xorwow.hpp"

namespace emulator {
namespace {

constexpr std::size_t stream_count = 4096;

// A step is linear in the 160 bits. So many steps are a matrix, here as what each bit becomes.
class Jump {
 public:
  Jump() {
    for (std::size_t bit = 0; bit < images_.size(); ++bit) {
      Xorwow unit{};
      unit.words[bit / 32] = 1U << bit % 32;
      unit.next();
      images_[bit] = unit.words;
    }
  }

  void apply(Xorwow& state) const {
    state.words = image_of(state.words);
    state.counter += counted_;
  }

  void double_length() {
    const Jump once = *this;
    for (Bits& image : images_) image = once.image_of(image);
    counted_ *= 2;
  }

 private:
  using Bits = std::array<u32, 5>;

  Bits image_of(const Bits& bits) const {
    Bits sum{};
    for (std::size_t bit = 0; bit < images_.size(); ++bit) {
      const u32 mask = -(bits[bit / 32] >> bit % 32 & 1);
      for (std::size_t word = 0; word < sum.size(); ++word) sum[word] ^= images_[bit][word] & mask;
    }
    return sum;
  }

  std::array<Bits, 160> images_{};
  u32 counted_ = 362437;
};

// The constants are those of curand_init, in curand_kernel.h.
Xorwow seeded(u64 seed) {
  const u32 low = (static_cast<u32>(seed) ^ 0xAAD26B49U) * 1099087573U;
  const u32 high = (static_cast<u32>(seed >> 32) ^ 0xF7DCEFDDU) * 2591861531U;
  return {{123456789U + low, 362436069U ^ low, 521288629U + high, 88675123U ^ high, 5783321U + low},
          6615241U + low + high};
}

}  // namespace

u32 Xorwow::next() {
  const u32 oldest = words[0] ^ words[0] >> 2;
  words = {words[1], words[2], words[3], words[4], words[4] ^ words[4] << 4 ^ oldest ^ oldest << 1};
  return words[4] + (counter += 362437);
}

XorwowStreams::XorwowStreams(u64 seed, u64 turns) : turn_(turns) {
  Xorwow state = seeded(seed);
  Jump jump;
  for (int power = 0; power < 67; ++power, jump.double_length()) {
    if (power < 64 && (turns / stream_count >> power & 1) != 0) jump.apply(state);
  }
  for (std::size_t i = 0; i < stream_count; ++i, jump.apply(state)) {
    streams_.push_back(state);
    if (i < turns % stream_count) streams_.back().next();
  }
}

}  // namespace emulator
