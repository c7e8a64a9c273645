#include "harness/buffers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "common/parallel.hpp"
#include "common/text.hpp"
#include "gpu/device.hpp"
#include "reference/reference.hpp"

namespace toy::harness {
namespace {

// cudaMalloc rounds sizes up, so a kernel without a bounds test usually writes into slack and
// passes. Guards on both sides catch it. A sanitizer does better, and needs them out of its way.
#ifdef MYTOY_SANITIZE
constexpr Index guard_bytes = 0;
#else
constexpr Index guard_bytes = 64 << 10;
#endif

// Repeated, this byte is an ordinary number of every type, which every operation changes.
constexpr char filler_byte = 0x49;
constexpr Index grain = 4 << 20;

void copy(char* to, const char* from, Index bytes) {
  parallel_for(bytes, grain,
               [&](Index begin, Index end) { std::memcpy(to + begin, from + begin, end - begin); });
}

void rotate_left(char* to, const char* from, Index bytes, Index by) {
  copy(to, from + by, bytes - by);
  copy(to + bytes - by, from, by);
}

Index checked_size(Index bytes, const DeviceFacts& device) {
  require_device_memory(bytes + 2 * guard_bytes + CacheFlusher::bytes_for(device));
  return bytes;
}

}  // namespace

Buffers::Buffers(const Matrix& matrix, Type type, const DeviceFacts& device)
    : matrix_(matrix),
      type_(type),
      bytes_(checked_size(matrix.nonzeros() * bytes_per_value(type), device)),
      values_(bytes_),
      device_(bytes_ + 2 * guard_bytes),
      input_(bytes_ + 2 * guard_bytes),
      output_(bytes_ + 2 * guard_bytes),
      cache_(device) {
  with_type(type, [&](auto zero) {
    auto* values = reinterpret_cast<decltype(zero)*>(values_.data());
    parallel_for(matrix.nonzeros(), grain / 8, [&](Index begin, Index end) {
      for (Index k = begin; k < end; ++k)
        values[k] = static_cast<decltype(zero)>(convert(matrix.values()[k], type));
    });
  });
  for (const Index guard : {Index{0}, guard_bytes + bytes_}) {
    std::fill_n(input_ + guard, guard_bytes, filler_byte);
    std::fill_n(output_ + guard, guard_bytes, filler_byte);
    CUDA_CHECK(cudaMemset(device_ + guard, filler_byte, guard_bytes));
  }
}

AnyJob Buffers::job(int operations) const {
  return {matrix_.columns(),
          matrix_.columns() - column_lengths(matrix_).empty,
          matrix_.nonzeros(),
          matrix_.column_start(),
          operations,
          0,
          device_ + guard_bytes,
          input_ + guard_bytes,
          output_ + guard_bytes};
}

void Buffers::reset(Step step, Index offset) {
  rotate_left(input_ + guard_bytes, values_.data(), bytes_, offset * bytes_per_value(type_));
  if (step == Step::launch) {
    CUDA_CHECK(
        cudaMemcpy(device_ + guard_bytes, input_ + guard_bytes, bytes_, cudaMemcpyHostToDevice));
  } else {
    // Filled by a copy, so that the host's caches hold none of it when the step writes there.
    CUDA_CHECK(cudaMemset(device_ + guard_bytes, filler_byte, bytes_));
    CUDA_CHECK(
        cudaMemcpy(output_ + guard_bytes, device_ + guard_bytes, bytes_, cudaMemcpyDeviceToHost));
  }
  cache_.flush();
}

void Buffers::fetch(Step step, Index offset, Bytes& results) {
  if (step == Step::launch) {
    CUDA_CHECK(
        cudaMemcpy(output_ + guard_bytes, device_ + guard_bytes, bytes_, cudaMemcpyDeviceToHost));
  }
  results.resize(bytes_);
  rotate_left(results.data(), output_ + guard_bytes, bytes_,
              bytes_ - offset * bytes_per_value(type_));
}

std::string Buffers::damaged_guards() const {
  const Index size = bytes_per_value(type_);
  const std::vector<char> intact(guard_bytes, filler_byte);
  std::vector<char> from_device(guard_bytes);
  const auto changed = [&](const char* guard) {
    Index count = 0;
    if (std::equal(intact.begin(), intact.end(), guard)) return count;
    for (Index at = 0; at < guard_bytes; at += size)
      count += std::memcmp(guard + at, intact.data(), size) != 0;
    return count;
  };
  for (const auto& [guard, where] :
       {std::pair{guard_bytes + bytes_, "past the end"}, {0, "before the start"}}) {
    CUDA_CHECK(
        cudaMemcpy(from_device.data(), device_ + guard, guard_bytes, cudaMemcpyDeviceToHost));
    if (const Index count = changed(from_device.data())) {
      return fmt::format(
          "out of bounds: {} {} of device_values changed.\nDoes the kernel test its index? "
          "make SANITIZE=1 shows the line.",
          counted(count, "value"), where);
    }
    if (const Index count = changed(output_ + guard)) {
      return fmt::format("out of bounds: {} {} of host_output changed.\nIs a copy too long?",
                         counted(count, "value"), where);
    }
  }
  return "";
}

Eigen::ArrayXd Buffers::as_doubles(const Bytes& values) const {
  Eigen::ArrayXd doubles(values.size() / bytes_per_value(type_));
  with_type(type_, [&](auto zero) {
    const auto* typed = reinterpret_cast<const decltype(zero)*>(values.data());
    parallel_for(doubles.size(), grain / 8, [&](Index begin, Index end) {
      std::copy(typed + begin, typed + end, doubles.data() + begin);
    });
  });
  return doubles;
}

double Buffers::filler() const { return as_doubles(Bytes::Constant(8, filler_byte))[0]; }

}  // namespace toy::harness
