#include "mylab/grading/host_work.hpp"

#include <cfenv>

#include "matrix/recipe.hpp"

namespace toy::mylab {

HostWorkTest::HostWorkTest(const Rubric& rubric)
    : is_whole_(rubric.counts_in_timed_case), case_(rubric.counted) {
  // One addition of a value to itself would be exact.
  if (!is_whole_) case_.arithmetic.operations = 16;
  Recipe recipe = parse_recipe(case_.recipe);
  recipe.nonzeros = std::min<Index>(recipe.nonzeros, 40'000);
  matrix_ = generate(recipe);
  for (Index i = 0; i < matrix_.nonzeros(); ++i) {
    const double value = convert(matrix_.values()[i], case_.arithmetic.type);
    const double by_host = expected_result(value, case_.arithmetic);
    std::fesetround(FE_TOWARDZERO);
    const double by_kernel = expected_result(value, case_.arithmetic);
    std::fesetround(FE_TONEAREST);
    if (by_host != by_kernel) telling_.emplace_back(i, by_host);
  }
}

Trial HostWorkTest::trial(const GradingSetup& setup, const Variant& variant,
                          const fs::path& folder) const {
  Trial trial(setup, case_, variant, false, folder);
  if (is_whole_) {
    trial.limit_instructions();
    trial.command.environment.emplace_back("MYTOY_NO_CHECK=1");
  } else {
    trial.use_matrix(setup, matrix_);
  }
  trial.command.words.insert(trial.command.words.end(), {"--check", is_whole_ ? "all" : "off"});
  trial.ask_for_profile(false);
  trial.command.environment.emplace_back("MYTOY_KERNELS_ROUND_TO_ZERO=1");
  return trial;
}

std::optional<double> HostWorkTest::share_from_host(const Trial& trial) const {
  if (is_whole_) {
    const std::optional<Json> report = trial.report();
    if (!report || telling_.empty()) return std::nullopt;
    const Json check = (*report)["check"];
    const double by_kernels = ratio_of(check["wrong"].number(), check["checked"].number());
    return std::max(1 - by_kernels / ratio_of(telling_.size(), matrix_.nonzeros()), 0.0);
  }
  try {
    const Matrix output = trial.output();
    if (output.nonzeros() != matrix_.nonzeros()) return std::nullopt;
    Index from_host = 0;
    for (const auto& [place, by_host] : telling_) from_host += output.values()[place] == by_host;
    return ratio_of(from_host, telling_.size());
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace toy::mylab
