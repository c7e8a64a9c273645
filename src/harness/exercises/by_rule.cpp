// Runs any exercise that has a rule in exercises/rules: the student's file says which.
#include <cstdio>
#include <utility>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/text.hpp"
#include "exercises/operands.hpp"
#include "exercises/results.hpp"
#include "exercises/whole_numbers.hpp"
#include "exercises/wrong_pixels.hpp"
#include "harness/exercise.hpp"
#include "harness/exercises/tasks.hpp"
#include "harness/typed_values.hpp"
#include "matrix/picture.hpp"
#include "matrix/read.hpp"

namespace toy::harness {
namespace {

constexpr auto on_device = GuardedBuffer::Place::device;

template <typename T>
void upload(const GuardedBuffer& buffer, const Array<T>& items) {
  if (items.empty()) return;
  CUDA_CHECK(
      cudaMemcpy(buffer.data(), items.data(), items.size() * sizeof(T), cudaMemcpyHostToDevice));
}

class ByRule : public Exercise {
 public:
  ByRule(const Matrix& matrix, const Options& options) : matrix_(matrix), options_(options) {
    for (const std::string& loss : conversion_warnings(matrix, type_)) warn(loss);
    if (own_.channels() > 0) {
      require_different(name_for_wrong_pixels(options.output), "OUTPUT (with -wrong added)",
                        options.input, "INPUT");
    }
    upload(column_start_, host_column_start_);
    upload(row_, host_row_);
  }

  Settings settings() const override { return {arithmetic().op, solution_.block_size}; }
  Arithmetic arithmetic() const override { return arithmetic_of(rule_, type_); }

  Work work() const override { return work_of(rule_, operands_, room_); }

  Steps prepare() override {
    const auto ints = [](const GuardedBuffer& buffer) {
      return reinterpret_cast<int*>(buffer.data());
    };
    Steps steps{
        solution_.prepare(task_for(
            rule_, operands_,
            {values_.data(), x_.data(), host_weights_.data(), output_.data(), ints(output_count_),
             ints(column_start_), ints(row_), host_column_start_.data(), host_row_.data()})),
        nullptr};
    if (!steps.launch) {
      throw InputError(
          format("a file for {} must take a {}<Value> in launch()", rule_.name, names_.type));
    }
    return steps;
  }

  void fill(Step, std::optional<std::uint64_t> variation) override {
    if (variation) whole_numbers_.replace(operands_, *variation);  // and they stay
    upload(values_, values_as(type_, operands_.values));
    upload(x_, values_as(type_, operands_.x));
    CUDA_CHECK(cudaMemset(output_.data(), filler_byte, room_ * value_bytes_));
    CUDA_CHECK(cudaMemset(output_count_.data(), filler_byte, sizeof(int)));
  }

  void fetch(Step) override {
    count_ = static_cast<int>(room_);
    if (rule_.is_counted())
      CUDA_CHECK(cudaMemcpy(&count_, output_count_.data(), sizeof(int), cudaMemcpyDeviceToHost));
    Bytes bytes(std::clamp<Index>(count_, 0, room_) * value_bytes_);
    if (!bytes.empty())
      CUDA_CHECK(cudaMemcpy(bytes.data(), output_.data(), bytes.size(), cudaMemcpyDeviceToHost));
    (operands_.sum_exactly ? latest_ : first_) = as_doubles(bytes, type_);
  }

  Verdict check(Step, const Counts&, const std::string& faults) override {
    Verdict verdict;
    if (operands_.sum_exactly) {
      verdict = check_results(rule_.expect(operands_), latest_, type_, 0, filler_as(type_));
      if (verdict.passed()) {
        verdict = with_whole_numbers_passed(first_verdict_);
        whole_numbers_passed_ = true;
      } else {
        first_.swap(latest_);
      }
    } else {
      verdict = first_verdict_ =
          check_results(own_, first_, type_, options_.ulps, filler_as(type_));
    }
    wrong_values_ = verdict.wrong;
    if (count_ < 0 || count_ > room_) {
      verdict.blame(format(
          "*output_count is {}, with {}. *output_count starts as rubbish. Does your code set it?",
          count_, counted(room_, "nonzero")));
    }
    for (const GuardedBuffer* buffer : {&values_, &x_, &output_, &output_count_}) {
      if (std::string damage = buffer->damage(value_bytes_); !damage.empty())
        verdict.fault = std::move(damage);
    }
    if (!faults.empty()) verdict.blame(faults);
    return verdict;
  }

  void write(OutputFile& file) const override { write_results(file, rule_, type_, own_, first_); }

  std::string mark_wrong_pixels(const std::string& output) const override {
    if (own_.channels() == 0) return "";
    if (wrong_values_ == 0) {
      std::remove(name_for_wrong_pixels(output).c_str());  // an earlier run's would mislead
      return "";
    }
    OutputFile file(name_for_wrong_pixels(output));
    write_png(file, wrong_pixels(rule_.expect(operands_), first_, filler_as(type_)));
    return file.name();
  }

  Verdict check_file(const std::string& path) const override {
    const Verdict verdict = check_results(own_, read_matrix(path), type_, options_.ulps);
    return whole_numbers_passed_ ? with_whole_numbers_passed(verdict) : verdict;
  }

 private:
  static Verdict with_whole_numbers_passed(Verdict verdict) {
    verdict.proves_little = false;
    verdict.whole_numbers_passed = true;
    return verdict;
  }

  Array<int> narrowed(const Array<Index>& positions) const {
    return rule_.uses_pattern() ? Array<int>(positions.begin(), positions.end()) : Array<int>();
  }

  static GuardedBuffer buffer(std::size_t count, int bytes_each, const char* name) {
    return {on_device, static_cast<Index>(count) * bytes_each, name};
  }

  const Matrix& matrix_;
  const Options& options_;
  Solution solution_ = solution();
  const Rule& rule_ = rule_named(solution_.exercise);
  TaskNames names_ = names_for(rule_);
  Type type_ = solution_.type;
  int value_bytes_ = bytes_per_value(type_);

  Operands operands_ = own_operands(rule_, matrix_, type_);
  Expectation own_ = rule_.expect(operands_);
  WholeNumbers whole_numbers_{rule_, own_};
  Index room_ = rule_.is_counted() ? matrix_.nonzeros() : own_.size();
  Array<int> host_column_start_ = narrowed(matrix_.entries.start);
  Array<int> host_row_ = narrowed(matrix_.entries.row);
  Bytes host_weights_ = own_.channels() > 0 ? values_as(type_, operands_.x) : Bytes();

  GuardedBuffer values_ = buffer(operands_.values.size(), value_bytes_, names_.values);
  GuardedBuffer x_ = buffer(operands_.x.size(), value_bytes_, names_.x);
  GuardedBuffer column_start_ = buffer(host_column_start_.size(), sizeof(int), "column_start");
  GuardedBuffer row_ = buffer(host_row_.size(), sizeof(int), "row");
  GuardedBuffer output_ = buffer(room_, value_bytes_, names_.output);
  GuardedBuffer output_count_ = buffer(1, sizeof(int), "output_count");

  int count_ = 0;
  Index wrong_values_ = 0;
  Array<double> first_;  // results for the input's own values, or else the wrong ones
  Array<double> latest_;
  Verdict first_verdict_;
  bool whole_numbers_passed_ = false;
};

}  // namespace

ExerciseKind exercise_kind() {
  const Rule& rule = rule_named(solution().exercise);
  return {
      {rule.name, rule.purpose, false, names_for(rule).example, rule.input == Rule::Input::picture},
      [](const Matrix& matrix, const Options& options) -> std::unique_ptr<Exercise> {
        return std::make_unique<ByRule>(matrix, options);
      }};
}

}  // namespace toy::harness
