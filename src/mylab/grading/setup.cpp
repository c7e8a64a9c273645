#include "mylab/grading/setup.hpp"

#include "common/random.hpp"
#include "matrix/recipe.hpp"
#include "mylab/build/report.hpp"

namespace toy::mylab {
namespace {

Matrix matrix_for(const Case& one, const std::string& seed) {
  const auto number = static_cast<Index>(hash_of(seed + one.name + seed) >> 1);
  if (one.recipe.empty()) return generate_columns(one.lengths, number);
  Recipe recipe = parse_recipe(one.recipe);
  recipe.seed = number;
  return generate(recipe);
}

}  // namespace

Source starter_source(const Rubric& rubric) {
  const std::string name = rubric.exercise.empty() ? "starter" : "starter-" + rubric.exercise;
  return {"the starter", read_text(project_root() / "grading" / (name + ".cu"))};
}

GradingSetup::GradingSetup(Rubric rubric, const std::string& seed, const VariantBuilder& builder,
                           const std::string& launcher, int device_number, fs::path work)
    : rubric(std::move(rubric)),
      work(std::move(work)),
      builder(builder.isolated_copy(this->work / "harness")),
      launcher(launcher, this->work),
      device_number(std::to_string(device_number)),
      starter(starter_source(this->rubric)) {
  const Command probe{{this->builder.probe().string(), this->device_number}};
  device = probe_from(this->launcher.run({probe}).front()).device;
  if (on_gpu()) beside_gpu = VariantBuilder::for_profiles().isolated_copy(this->work / "emulator");
  matrices.reserve(this->rubric.cases.size());  // the right outputs refer to them
  for (const Case& one : this->rubric.cases) {
    matrices.push_back(matrix_for(one, seed));
    right_outputs.emplace_back(matrices.back(), one.arithmetic, Coverage::all);
  }
  const std::optional<SpeedGoal>& speed = this->rubric.speed;
  if (on_gpu() && speed && fs::is_regular_file(project_root() / speed->solution))
    solution = {speed->solution, read_text(project_root() / speed->solution)};
}

}  // namespace toy::mylab
