// The mark for a level's goals, and the bounds that they set to the score.
#pragma once

#include "mylab/rubric/counts.hpp"
#include "mylab/rubric/grade.hpp"
#include "mylab/rubric/rubric.hpp"

namespace toy::mylab {

// As the feedback and the handouts put them: "at most 32"; "30 points".
std::string target_of(const Goal& goal);
std::string worth_of(const Goal& goal);

// `trouble` says what was wrong with the counted run; the goals that it met then earn half,
// if its kernels took on nearly all the values.
Mark mark_goals(const Rubric& rubric, const Measured& measured, const std::string& trouble = "");
Mark unmeasured_goals(const Rubric& rubric, const std::string& why);

// `race` is the CPU back end's report.
Mark volatile_race_mark(const Rubric& rubric, const std::vector<Mark>& marks,
                        const std::string& race);

// What the bounds depend on, beside the marks.
struct Effort {
  bool is_untouched = false;
  bool reached_kernels = false;  // they used memory, or CUDA refused them
  bool could_be_counted = true;  // false if the goals needed what the CPU back end lacks
};

// Adds a mark if the score lies outside its bounds, and says whether the file is untouched.
void apply_bounds(const Rubric& rubric, const Effort& effort, Assessment& assessment);

}  // namespace toy::mylab
