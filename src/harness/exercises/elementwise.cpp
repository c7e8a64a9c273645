// The game of mytoy.cu: an operation is applied to every value, again and again.
//
// A repetition gets the values rotated by a fresh offset. The first results are compared with the
// reference. Later ones are compared with the first, whole, which is quick, and covers what a
// sample leaves out: a fault that is tied to a place in the buffer hits other values once they are
// rotated. Rotating equal values changes nothing, so some of those are replaced as well.
#include <atomic>
#include <cstring>
#include <set>
#include <utility>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/parallel.hpp"
#include "common/random.hpp"
#include "device/errors.hpp"
#include "harness/exercise.hpp"
#include "harness/typed_values.hpp"
#include "matrix/read.hpp"
#include "matrix/write.hpp"
#include "reference/check.hpp"

namespace toy::harness {
namespace {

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
    reference_.reset();
    return toy_.prepare({matrix_.columns(), matrix_.columns() - column_lengths(matrix_).empty,
                         matrix_.nonzeros(), matrix_.column_start(), options_.operations, 0,
                         device_.data(), input_.data(), output_.data()});
  }

  void fill(Step step, std::optional<std::uint64_t> variation) override {
    const Index offset_before = std::exchange(offset_, variation ? next_offset(*variation) : 0);
    rotate_left(input_.data(), values_.data(), bytes_, offset_ * value_bytes_);
    replaced_.clear();
    if (variation) replace_unchanged_values(offset_before, *variation);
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

  Verdict check(Step step, const Counts& counts, const std::string& faults) override {
    const std::string stale = check_replaced_values();
    if (!reference_) {
      reference_ = compute_reference(matrix_, arithmetic(), coverage_named(options_.check));
      verdict_ = verdict_on(first_);
    } else if (!same(first_, latest_)) {
      check_latest();
    }
    verdict_.fault = stale;
    for (const GuardedBuffer* buffer : {&input_, &output_, &device_}) {
      if (std::string damage = buffer->damage(value_bytes_); !damage.empty())
        verdict_.fault = std::move(damage);
    }
    const bool may_race = !faults.empty() || !looks_for_faults();
    const bool shares_values = may_race && step == Step::kernels && seems_to_share_values(counts);
    if (!faults.empty()) verdict_.blame(faults);
    if (shares_values) {
      verdict_.pattern = "many threads on one value";
      verdict_.hint =
          "There are enough threads, yet most values got none. Does the index leave out blockIdx.x "
          "* blockDim.x?";
    }
    return verdict_;
  }

  Index count_changes_if_right() const override {
    std::vector<Index> changed;
    for (Index at = 0; at < bytes_; at += value_bytes_) {
      if (std::memcmp(&first_[at], &values_[at], value_bytes_) != 0)
        changed.push_back(at / value_bytes_);
    }
    if (changed.empty()) return 0;
    Reference reference{arithmetic(), {changed[0]}, {}};
    extend_sample(reference, matrix_, changed);
    const Verdict verdict =
        check_values(matrix_, reference, as_doubles(first_, toy_.type).data(), options_.ulps);
    return verdict.passed() ? verdict.checked : 0;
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

  char* value_in(Bytes& values, Index position) const {
    return &values[position % matrix_.nonzeros() * value_bytes_];
  }

  void replace_unchanged_values(Index offset_before, std::uint64_t variation) {
    constexpr int places_tried = 64;
    replacement_ = 2 + (replacement_ + 1 + static_cast<int>(variation % 89)) % 97;
    Random random(variation);
    for (int i = 0; i < places_tried && bytes_ > 0; ++i) {
      const Index place = random.below(matrix_.nonzeros());
      if (std::memcmp(value_in(values_, place + offset_), value_in(values_, place + offset_before),
                      value_bytes_) != 0)
        continue;
      with_type(toy_.type, [&](auto zero) {
        reinterpret_cast<decltype(zero)*>(input_.data())[place] = replacement_;
      });
      replaced_.insert((place + offset_) % matrix_.nonzeros());
    }
  }

  // Afterwards the latest results are as if no value had been replaced.
  std::string check_replaced_values() {
    if (replaced_.empty()) return "";
    const double expected = expected_result(replacement_, arithmetic());
    std::string fault;
    for (const Index position : replaced_) {
      char* result = value_in(latest_, position);
      const double found = as_doubles(Bytes(result, result + value_bytes_), toy_.type)[0];
      if (const std::uint64_t distance = ulps_between(expected, found, toy_.type);
          distance == unrelated || distance > options_.ulps)
        fault = format("a value was changed to {}, and its result is {} instead of {}",
                       replacement_, found, expected);
      std::memcpy(result, value_in(first_, position), value_bytes_);
    }
    return fault;
  }

  bool seems_to_share_values(const Counts& counts) const {
    if (verdict_.pattern != "never touched") return false;
    const bool some_were_taken =
        verdict_.wrong < verdict_.checked || verdict_.first_wrong[0].pattern != verdict_.pattern;
    return counts.threads >= matrix_.nonzeros() && 2 * verdict_.wrong > verdict_.checked &&
           some_were_taken;
  }

  Verdict verdict_on(const Bytes& results) const {
    return check_values(matrix_, *reference_, as_doubles(results, toy_.type).data(), options_.ulps,
                        filler_as(toy_.type));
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
  Bytes values_ = values_as(toy_.type, matrix_.entries.value);
  Index offset_ = 0;
  std::set<Index> replaced_;  // positions in the matrix, for this repetition
  int replacement_ = 0;

  std::optional<Reference> reference_;  // computed by the first check
  Verdict verdict_;
  Bytes first_;  // results, with the rotation undone
  Bytes latest_;
};

}  // namespace

ExerciseKind exercise_kind() {
  return {
      {"mytoy",
       "Applies an operation to every nonzero of a matrix on a GPU, times it and checks it.", true},
      [](const Matrix& matrix, const Options& options) -> std::unique_ptr<Exercise> {
        return std::make_unique<Elementwise>(matrix, options);
      }};
}

}  // namespace toy::harness
