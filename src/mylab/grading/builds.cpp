#include "mylab/grading/builds.hpp"

#include "common/format.hpp"
#include "common/parallel.hpp"
#include "mylab/grading/conduct.hpp"

namespace toy::mylab {

// A build for a profile serves the cases with the same switches too.
Switches Builds::switches_of(const Case& one, bool on_gpu) const {
  const Rubric& rubric = setup_.rubric;
  const Switches switches = switches_for(one);
  const bool is_profiled =
      (rubric.needs_profile() && switches == switches_for(rubric.counted)) ||
      (rubric.log_scale() != nullptr && switches == switches_for(rubric.speed->run));
  return is_profiled && !on_gpu ? profiled(switches) : switches;
}

const Variant& Builds::of(const Case& one, bool on_gpu) const {
  return (on_gpu ? for_gpu_ : for_cpu_).at(switches_of(one, on_gpu));
}

const Variants& Builds::make(bool on_gpu) {
  const Rubric& rubric = setup_.rubric;
  Variants& variants = on_gpu ? for_gpu_ : for_cpu_;
  for (const Case& one : rubric.cases) variants[switches_of(one, on_gpu)];
  if (on_gpu == setup_.counts_on_gpu()) variants[switches_of(rubric.counted, on_gpu)];
  if (rubric.speed && (on_gpu || rubric.log_scale() != nullptr))
    variants[switches_of(rubric.speed->run, on_gpu)];

  const VariantBuilder& builder = on_gpu ? setup_.builder : setup_.cpu_builder();
  const std::string name = on_gpu == setup_.on_gpu() ? "build" : "emulated";
  const auto build_one = [&](Index i, Index) {
    auto& [switches, variant] = *std::next(variants.begin(), i);
    Switches asked = switches;
    asked["ASK_CALLS"] = "1";
    variant = builder.build_in(scratch_ / format("{}-{}", name, i), source_, asked);
  };
  parallel_for(static_cast<Index>(variants.size()), 1, build_one, setup_.build_threads);
  machine_.confirm_builds(builder, source_, variants, scratch_ / (name + "-again"));
  for (const auto& [switches, variant] : variants) {
    const std::vector<std::string> more = doubts_about_calls(variant.calls);
    doubts_.insert(doubts_.end(), more.begin(), more.end());
  }
  return variants;
}

}  // namespace toy::mylab
