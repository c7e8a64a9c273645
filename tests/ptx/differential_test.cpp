// Each instruction, on the same operands, here and on a GPU. To record the digests again, run this
// file's tests on a card of sm_90 or later, with RECORD_DIGESTS=tests/ptx/digests.txt set.
#include <cmath>

#include "common/output_file.hpp"
#include "machine.hpp"
#include "real_gpu.hpp"
#include "support/programs.hpp"

namespace toy::test {
namespace {

std::string line_for(const Form& form, const std::vector<Row>& rows) {
  return digest_of_results(rows) + ' ' + form.result_type + ": " + form.code;
}

template <typename Run>
void expect_recorded_digests(const Run& run) {
  const std::vector<std::string> recorded = split(read_text("tests/ptx/digests.txt"), '\n');
  const std::vector<Form> forms = exact_forms();
  ASSERT_EQ(forms.size(), recorded.size());
  ASSERT_GT(forms.size(), 800U);
  for (std::size_t i = 0; i < forms.size(); ++i)
    EXPECT_EQ(line_for(forms[i], run(forms[i])), recorded[i]);
}

// The PTX ISA gives each error, for operands whose magnitudes lie between `least` and `most`.
struct Approximation {
  std::string code;
  long double (*exact)(long double a, long double b);
  double least, most;
  double relative_error, absolute_error;
};

template <typename Real, typename Run>
void expect_within_error(const Approximation& approximation, const Run& run) {
  const std::string type = sizeof(Real) == 4 ? "f32" : "f64";
  int checked = 0;
  for (const Row& row : run(Form{approximation.code, type, {type, type}})) {
    const auto a = emulator::read_as<Real>(&row.operands[0]);
    const auto b = emulator::read_as<Real>(&row.operands[1]);
    const long double exact = approximation.exact(a, b);
    const auto is_covered = [&](Real x) {
      return std::abs(x) >= approximation.least && std::abs(x) <= approximation.most;
    };
    if (!is_covered(a) || !is_covered(b) || !std::isnormal(static_cast<Real>(exact))) continue;
    ++checked;
    EXPECT_LE(std::abs(emulator::read_as<Real>(&row.result) - exact),
              std::abs(exact) * approximation.relative_error + approximation.absolute_error)
        << approximation.code << " of " << a << " and " << b;
  }
  EXPECT_GT(checked, 100) << approximation.code;
}

template <typename Run>
void expect_documented_errors(const Run& run) {
  using Exact = long double;
  const auto reciprocal = [](Exact a, Exact) { return 1 / a; };
  const auto reciprocal_root = [](Exact a, Exact) { return 1 / std::sqrt(a); };
  const auto quotient = [](Exact a, Exact b) { return a / b; };
  constexpr double ulp = 0x1p-23, tiny = 0x1p-126, huge = 0x1p126;
  for (const Approximation& one : std::vector<Approximation>{
           {"div.approx.f32 r, a, b", quotient, tiny, huge, 2 * ulp, 0},
           {"div.full.f32 r, a, b", quotient, tiny, huge, 2 * ulp, 0},
           {"rcp.approx.ftz.f32 r, a", reciprocal, tiny, huge, ulp, 0},
           {"sqrt.approx.f32 r, a", [](Exact a, Exact) { return std::sqrt(a); }, tiny, huge, ulp,
            0},
           {"rsqrt.approx.f32 r, a", reciprocal_root, tiny, huge, std::exp2(-22.9), 0},
           {"sin.approx.f32 r, a", [](Exact a, Exact) { return std::sin(a); }, 0, 6.28, 0,
            std::exp2(-20.5)},
           {"cos.approx.f32 r, a", [](Exact a, Exact) { return std::cos(a); }, 0, 6.28, 0,
            std::exp2(-20.5)},
           {"lg2.approx.f32 r, a", [](Exact a, Exact) { return std::log2(a); }, tiny, huge, 0x1p-22,
            0x1p-22},
           {"ex2.approx.ftz.f32 r, a", [](Exact a, Exact) { return std::exp2(a); }, 0, 120, 2 * ulp,
            0},
           {"tanh.approx.f32 r, a", [](Exact a, Exact) { return std::tanh(a); }, tiny, huge,
            0x1p-11, 0}})
    expect_within_error<float>(one, run);
  // The ISA gives no error for these two. They have 20 bits of fraction, and the last may be wrong.
  expect_within_error<double>({"rcp.approx.ftz.f64 r, a", reciprocal, 1e-300, 1e300, 0x1p-19, 0},
                              run);
  expect_within_error<double>(
      {"rsqrt.approx.ftz.f64 r, a", reciprocal_root, 1e-300, 1e300, 0x1p-19, 0}, run);
}

std::vector<Row> run_here(const Form& form) { return Machine().run(form); }

TEST(Instructions, GiveTheBitsThatWereRecordedOnAGpu) { expect_recorded_digests(run_here); }
TEST(Instructions, ThatApproximateStayWithinTheirDocumentedError) {
  expect_documented_errors(run_here);
}

TEST(Instructions, OnThisMachinesGpuAgreeWithTheRecord) {
  if (!has_gpu() || !RealGpu().is_new_enough()) GTEST_SKIP() << "no GPU of sm_90 or later";
  const auto run_there = [gpu = RealGpu()](const Form& form) { return gpu.run(form); };
  if (const char* path = std::getenv("RECORD_DIGESTS")) {
    std::string lines;
    for (const Form& form : exact_forms()) lines += line_for(form, run_there(form)) + '\n';
    write_text(path, lines);
  }
  expect_recorded_digests(run_there);
  expect_documented_errors(run_there);
}

}  // namespace
}  // namespace toy::test
