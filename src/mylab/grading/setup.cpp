#include "mylab/grading/setup.hpp"

#include "common/format.hpp"
#include "common/random.hpp"
#include "matrix/recipe.hpp"
#include "mylab/build/report.hpp"
#include "mylab/build/toolchain.hpp"

namespace toy::mylab {
namespace {

Matrix matrix_for(const Case& one, const std::string& seed) {
  const auto number = static_cast<Index>(hash_of(seed + one.name + seed) >> 1);
  if (one.recipe.empty()) return generate_columns(one.lengths, number);
  Recipe recipe = parse_recipe(one.recipe);
  recipe.seed = number;
  return generate(recipe);
}

void require_contained(const Finished& test, const char* machine, const GradingSetup& setup) {
  if (test.ok()) return;
  const std::string cause = first_lines(replaced(test.err, "mylab: ", ""), 5);
  if (!setup.containment || !setup.containment->user.empty()) throw InputError(cause);
  throw InputError(format(
      "{} cannot contain the submissions: {}\nNothing was graded. docs/containment.md says what "
      "the machine needs. With --no-isolation, the submissions run with all of your rights.",
      machine, cause));
}

}  // namespace

Source starter_source(const Rubric& rubric) {
  const std::string name = rubric.exercise.empty() ? "starter" : "starter-" + rubric.exercise;
  return {"the starter", read_text(project_root() / "grading" / (name + ".cu"))};
}

GradingSetup::GradingSetup(Rubric rubric, const std::string& seed, const VariantBuilder& builder,
                           const std::string& launcher, int device_number, fs::path work,
                           std::optional<Containment> containment)
    : rubric(std::move(rubric)),
      work(std::move(work)),
      containment(std::move(containment)),
      builder(builder.isolated_copy(this->work / "harness", this->containment)),
      launcher(launcher, this->work),
      device_number(std::to_string(device_number)),
      nvcc(nvcc_release(project_root())),
      starter(starter_source(this->rubric)) {
  const Command probe{{this->builder.probe().string(), this->device_number}};
  const ScratchFolder folder(this->work);
  const Command nothing = contained({{"true"}, folder.path()}, this->containment, {folder.path()});
  require_contained(run_process(nothing), "this machine", *this);
  const std::vector<Finished> launched = this->launcher.run({probe, nothing});
  device = probe_from(launched.at(0)).device;
  require_contained(launched.at(1), "the launcher's machine", *this);
  if (on_gpu())
    beside_gpu =
        VariantBuilder::for_profiles().isolated_copy(this->work / "emulator", this->containment);
  for (std::size_t i = 0; i < this->rubric.cases.size(); ++i) {
    const Case& one = this->rubric.cases[i];
    if (!one.is_large)
      right_outputs.try_emplace(i, matrices[i] = matrix_for(one, seed), one.arithmetic,
                                Coverage::all);
  }
  const std::optional<SpeedGoal>& speed = this->rubric.speed;
  if (on_gpu() && speed && fs::is_regular_file(project_root() / speed->solution))
    solution = {speed->solution, read_text(project_root() / speed->solution)};
}

}  // namespace toy::mylab
