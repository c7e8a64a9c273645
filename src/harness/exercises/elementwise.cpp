// The game of mytoy.cu: an operation is applied to every value, again and again.
//
// A repetition gets the values rotated by a fresh offset. The first results are compared with the
// reference. Later ones are compared with the first, whole, which is quick, and covers what a
// sample leaves out: a fault that is tied to a place in the buffer hits other values once they are
// rotated.
#include <atomic>
#include <cstring>

#include "common/error.hpp"
#include "common/parallel.hpp"
#include "harness/exercise.hpp"
#include "harness/guarded_buffer.hpp"
#include "matrix/read.hpp"
#include "matrix/write.hpp"
#include "reference/check.hpp"

namespace toy::harness {
namespace {

using Bytes = Array<char>;
constexpr Index grain = 4 << 20;

void copy(char* to, const char* from, Index bytes) {
  parallel_for(bytes, grain,
               [&](Index begin, Index end) { std::memcpy(to + begin, from + begin, end - begin); });
}

void rotate_left(char* to, const char* from, Index bytes, Index by) {
  copy(to, from + by, bytes - by);
  copy(to + bytes - by, from, by);
}

bool same(const Bytes& a, const Bytes& b) {
  std::atomic<bool> equal{true};
  parallel_for(static_cast<Index>(a.size()), grain, [&](Index begin, Index end) {
    if (std::memcmp(&a[begin], &b[begin], end - begin) != 0) equal = false;
  });
  return equal;
}

std::vector<Index> first_differences(const Bytes& a, const Bytes& b, int size) {
  std::vector<Index> positions;
  for (std::size_t at = 0; at < a.size() && positions.size() < 1024; at += size) {
    if (std::memcmp(&a[at], &b[at], size) != 0) positions.push_back(static_cast<Index>(at / size));
  }
  return positions;
}

Bytes values_as(Type type, const Matrix& matrix) {
  Bytes bytes(matrix.nonzeros() * bytes_per_value(type));
  with_type(type, [&](auto zero) {
    auto* values = reinterpret_cast<decltype(zero)*>(bytes.data());
    parallel_for(matrix.nonzeros(), grain / 8, [&](Index begin, Index end) {
      for (Index k = begin; k < end; ++k)
        values[k] = static_cast<decltype(zero)>(convert(matrix.values()[k], type));
    });
  });
  return bytes;
}

Array<double> as_doubles(const Bytes& values, Type type) {
  Array<double> doubles(values.size() / bytes_per_value(type));
  with_type(type, [&](auto zero) {
    const auto* typed = reinterpret_cast<const decltype(zero)*>(values.data());
    parallel_for(static_cast<Index>(doubles.size()), grain / 8, [&](Index begin, Index end) {
      std::copy(typed + begin, typed + end, doubles.data() + begin);
    });
  });
  return doubles;
}

class Elementwise : public Exercise {
 public:
  Elementwise(const Matrix& matrix, const Options& options) : matrix_(matrix), options_(options) {
    for (const std::string& loss : conversion_warnings(matrix, toy_.type)) warn(loss);
  }

  Settings settings() const override { return toy_.settings; }
  Arithmetic arithmetic() const override {
    return {toy_.type, toy_.settings.op, options_.operations};
  }
  Work work() const override {
    return {1.0 * matrix_.nonzeros() * options_.operations, 2.0 * bytes_};
  }

  Steps prepare() override {
    return toy_.prepare({matrix_.columns(), matrix_.columns() - column_lengths(matrix_).empty,
                         matrix_.nonzeros(), matrix_.column_start(), options_.operations, 0,
                         device_.data(), input_.data(), output_.data()});
  }

  void fill(Step step, std::optional<std::uint64_t> variation) override {
    offset_ = variation ? next_offset(*variation) : 0;
    rotate_left(input_.data(), values_.data(), bytes_, offset_ * value_bytes_);
    if (step == Step::kernels) {
      CUDA_CHECK(cudaMemcpy(device_.data(), input_.data(), bytes_, cudaMemcpyHostToDevice));
    } else {
      // Filled by a copy, so that the host's caches hold none of it when the step writes there.
      CUDA_CHECK(cudaMemset(device_.data(), filler_byte, bytes_));
      CUDA_CHECK(cudaMemcpy(output_.data(), device_.data(), bytes_, cudaMemcpyDeviceToHost));
    }
  }

  void fetch(Step step) override {
    if (step == Step::kernels)
      CUDA_CHECK(cudaMemcpy(output_.data(), device_.data(), bytes_, cudaMemcpyDeviceToHost));
    Bytes& results = reference_ ? latest_ : first_;
    results.resize(bytes_);
    rotate_left(results.data(), output_.data(), bytes_, bytes_ - offset_ * value_bytes_);
  }

  Verdict check() override {
    if (!reference_) {
      reference_ = compute_reference(matrix_, arithmetic(), coverage_named(options_.check));
      verdict_ = verdict_on(first_);
    } else if (!same(first_, latest_)) {
      check_latest();
    }
    verdict_.fault = device_.damage(value_bytes_);
    if (verdict_.fault.empty()) verdict_.fault = output_.damage(value_bytes_);
    return verdict_;
  }

  void write(OutputFile& file) const override {
    write_matrix(file, matrix_, as_doubles(first_, toy_.type).data(), title_of(arithmetic()));
  }

  Verdict check_file(const std::string& path) const override {
    return check_matrix(matrix_, *reference_, read_matrix(path), options_.ulps);
  }

 private:
  // Not 0, and not the last one, where there is a choice.
  Index next_offset(std::uint64_t variation) const {
    const Index count = matrix_.nonzeros();
    if (count < 2) return 0;
    return std::max<Index>((offset_ + 1 + static_cast<Index>(variation % (count - 1))) % count, 1);
  }

  Verdict verdict_on(const Bytes& results) const {
    const double filler = as_doubles(Bytes(8, filler_byte), toy_.type)[0];
    return check_values(matrix_, *reference_, as_doubles(results, toy_.type).data(), options_.ulps,
                        filler);
  }

  void check_latest() {
    extend_sample(*reference_, matrix_, first_differences(first_, latest_, value_bytes_));
    verdict_ = verdict_on(first_);
    if (!verdict_.passed()) return;
    verdict_ = verdict_on(latest_);
    if (!verdict_.passed()) first_.swap(latest_);
  }

  const Matrix& matrix_;
  const Options& options_;
  Toy toy_ = mytoy();
  int value_bytes_ = bytes_per_value(toy_.type);
  Index bytes_ = matrix_.nonzeros() * value_bytes_;
  GuardedBuffer device_{GuardedBuffer::Place::device, bytes_, "device_values"};
  GuardedBuffer input_{GuardedBuffer::Place::pinned, bytes_, "host_input"};
  GuardedBuffer output_{GuardedBuffer::Place::pinned, bytes_, "host_output"};
  Bytes values_ = values_as(toy_.type, matrix_);
  Index offset_ = 0;

  std::optional<Reference> reference_;  // computed by the first check
  Verdict verdict_;
  Bytes first_;  // results, with the rotation undone
  Bytes latest_;
};

}  // namespace

const ExerciseKind exercise_kind{
    {"mytoy", "Applies an operation to every nonzero of a matrix on a GPU, times it and checks it.",
     true},
    [](const Matrix& matrix, const Options& options) -> std::unique_ptr<Exercise> {
      return std::make_unique<Elementwise>(matrix, options);
    }};

}  // namespace toy::harness
