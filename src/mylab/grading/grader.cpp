#include "mylab/grading/grader.hpp"

#include <algorithm>
#include <deque>

#include "common/format.hpp"
#include "common/text.hpp"
#include "mylab/build/code_text.hpp"
#include "mylab/grading/builds.hpp"
#include "mylab/grading/speed_mark.hpp"
#include "mylab/rubric/goals.hpp"

namespace toy::mylab {

class Grader::Attempt {
 public:
  Attempt(Grader& grader, const Source& source, const fs::path& scratch, fs::path keep)
      : grader_(grader),
        setup_(grader.setup_),
        rubric_(setup_.rubric),
        source_(source),
        scratch_(scratch),
        keep_(std::move(keep)),
        builds_(setup_, grader.machine_, source, scratch) {}

  Assessment assess() {
    const Variants& variants = builds_.make(setup_.on_gpu());
    for (const auto& [switches, variant] : variants) {
      if (variant.needs_gpu) return only_for_gpu(first_lines(variant.log, 12));
    }
    const auto failed = [](const auto& entry) { return entry.second.program.empty(); };
    if (std::all_of(variants.begin(), variants.end(), failed))
      return failed_whole(rubric_, "does not compile",
                          first_lines(variants.begin()->second.log, 25));
    if (setup_.on_gpu()) builds_.make(false);
    for (const std::string& doubt : builds_.doubts()) found_.add_review(doubt);

    run();
    for (const Trial& trial : trials_) {
      if (!setup_.on_gpu() && truly_has(trial, Outcome::needs_gpu))
        return only_for_gpu(trial.trouble());
    }
    for (std::size_t i = 0; i < rubric_.cases.size(); ++i) mark_case(i);
    if (timed_ != nullptr) estimate();
    found_.marks.push_back(goals_mark());
    if (rubric_.speed_points > 0) mark_speed();
    mark_volatile_race();
    effort_.is_untouched =
        source_.headers.empty() && is_same_program(source_.text, setup_.starter.text);
    apply_bounds(rubric_, effort_, found_);
    return found_;
  }

 private:
  static Assessment only_for_gpu(const std::string& why) {
    return not_assessed("needs a GPU", why, "it can be graded only on a machine with a GPU");
  }

  // For an outcome that spares a file its verdict. Code that opens files could forge it.
  bool truly_has(const Trial& trial, Outcome outcome) const {
    return trial.has(outcome) && builds_.doubts().empty();
  }

  fs::path next_folder() const { return scratch_ / format("run-{}", trials_.size()); }
  Trial& add_trial(const Case& one, bool on_gpu) {
    return trials_.emplace_back(setup_, one, builds_.of(one, on_gpu), on_gpu, next_folder());
  }
  void add_cases(bool on_gpu) {
    for (std::size_t i = 0; i < rubric_.cases.size(); ++i) {
      Trial& trial = add_trial(rubric_.cases[i], on_gpu);
      if (!rubric_.cases[i].is_large) trial.use_matrix(setup_, setup_.matrices.at(i));
      if (!on_gpu) emulated_.push_back(&trial);
    }
  }

  // The cases come first among the trials. A trial that runs out of time ends those after it, so
  // beside a GPU their copies for the CPU back end come last.
  void run() {
    add_cases(setup_.on_gpu());
    if (grader_.host_work_) {
      rounded_ = &trials_.emplace_back(
          grader_.host_work_->trial(setup_, builds_.of(rubric_.counted, false), next_folder()));
    }
    if (!rubric_.counts_in_timed_case) {
      counted_ = &add_trial(rubric_.counted, setup_.counts_on_gpu());
      if (rubric_.needs_profile()) counted_->ask_for_profile(rubric_.cites(kernels_time_count));
    }
    if (rubric_.log_scale() != nullptr) {
      timed_ = &trials_.emplace_back(
          estimating_trial(setup_, builds_.of(rubric_.speed->run, false), next_folder()));
      if (rubric_.counts_in_timed_case) counted_ = timed_;
    }
    if (setup_.on_gpu()) add_cases(false);
    std::vector<Trial*> all;
    for (Trial& trial : trials_) all.push_back(&trial);
    run_and_confirm(all);
  }

  void run_and_confirm(const std::vector<Trial*>& trials) {
    run_trials(setup_, trials);
    if (grader_.machine_.confirm_runs(trials))
      found_.add_review("a run of it failed once, and passed when it was repeated");
    for (const Trial* trial : trials) {
      if (trial->exited_early()) found_.add_review("its code exits before the harness has ended");
    }
  }

  std::string trouble_with_case(std::size_t i) {
    const Trial& emulated = *emulated_[i];
    if (std::string trouble = trials_[i].trouble(); !trouble.empty()) {
      if (!setup_.on_gpu() || !emulated.has_named_fault()) return trouble;
      return "It failed on the GPU, and the CPU back end finds a fault. " + emulated.trouble();
    }
    try {
      if (!rubric_.cases[i].is_large) {
        const Verdict verdict = setup_.right_outputs.at(i).check(trials_[i].output(), 0);
        if (!verdict.passed()) return describe(verdict, "in its output file");
      }
    } catch (const InputError& error) {
      return error.what();
    }
    // Beside a GPU, only a fault counts: the CPU back end is slower, and lacks some instructions.
    if (emulated.has_named_fault())
      return "Its results on the GPU were right, but the CPU back end finds a fault. " +
             emulated.trouble();
    if (!emulated.report()) found_.add_review("the CPU back end could not check it for faults");
    return "";
  }

  std::string how_to_repeat(std::size_t i) const {
    const Case& one = rubric_.cases[i];
    const bool needs_cpu = setup_.on_gpu() && trials_[i].trouble().empty();
    const bool is_picture = setup_.matrices.at(i).is_picture();
    const std::string file = format("case-{}.{}", i + 1, is_picture ? "png" : "rua");
    write_input(setup_.matrices.at(i), one.name, keep_ / file);
    return format("The {} is {}, beside this feedback. Try: {}", is_picture ? "picture" : "matrix",
                  file, command_to_try(one, file, needs_cpu));
  }

  void mark_case(std::size_t i) {
    const Case& one = rubric_.cases[i];
    const std::string trouble = trouble_with_case(i);
    Mark mark{Part::correct, one.name + ": " + arithmetic_text(one.arithmetic),
              points_for(trouble.empty() ? 1 : 0, rubric_.correct_points / rubric_.cases.size()),
              trouble};
    if (truly_has(trials_[i], Outcome::too_long) && !trials_[i].has(Outcome::fault)) {
      mark.points.reset();
      found_.add_review("a large case needs too long on the CPU back end, and was not graded");
    } else if (!trouble.empty() && one.is_large) {
      mark.output += "\nTry: " + command_to_try(one, one.recipe,
                                                setup_.on_gpu() && trials_[i].trouble().empty());
    } else if (!trouble.empty()) {
      mark.repeat = how_to_repeat(i);
    }
    is_correct_ &= !mark.points || mark.points->passed;
    found_.runs.push_back(Json::object({{"case", one.name}, {"report", trials_[i].report()}}));
    found_.marks.push_back(mark);
  }

  void estimate() {
    Trial* sampled = nullptr;
    if (timed_->has(Outcome::too_long)) {
      sampled = &trials_.emplace_back(
          sampling_trial(setup_, builds_.of(rubric_.speed->run, false), next_folder()));
      run_and_confirm({sampled});
      if (counted_ == timed_) counted_ = sampled;
    }
    estimated_.emplace(rubric_.speed->run.step, *timed_, sampled);
    found_.runs.push_back(estimated_->evidence());
  }

  Mark goals_mark() {
    const std::optional<Json> json = counted_->report();
    const bool is_timed = rubric_.counts_in_timed_case;
    if (!is_timed)
      found_.runs.push_back(Json::object({{"case", rubric_.counted.name}, {"report", json}}));
    std::string trouble = is_timed ? estimated_->trouble : counted_->trouble();
    if (!trouble.empty())
      trouble += "\nTry: " + command_to_try(rubric_.counted, rubric_.counted.recipe,
                                            setup_.on_gpu() && rubric_.needs_profile());
    const std::optional<Profile> profile = counted_->profile();
    const Profile counts = profile.value_or(Profile{});
    effort_.reached_kernels =
        (counted_->has(Outcome::ended) && counted_->finished->status == exit_gpu_error) ||
        (rubric_.needs_profile() ? global_traffic(sum_of(counts.kernels).tally).requests > 0
                                 : json.has_value());
    if (rubric_.needs_profile() && is_correct_ &&
        (!counted_->is_built() || truly_has(*counted_, Outcome::needs_gpu))) {
      effort_.could_be_counted = false;
      found_.add_review("the CPU back end cannot run it, so its goals were not counted");
      return unmeasured_goals(rubric_,
                              "The goals are counted on the CPU back end. " + counted_->trouble());
    }
    if (is_timed && !estimated_->profile)
      return unmeasured_goals(rubric_,
                              "The goals are counted in the timed case, which has no profile.");
    if (!trouble.empty() && is_correct_ && !is_timed)
      found_.add_review("it passed every case, but not the counted run");
    if (!json || (rubric_.needs_profile() && !profile) ||
        (!trouble.empty() && !effort_.reached_kernels))
      return unmeasured_goals(rubric_, trouble.empty() ? "It left no profile." : trouble);

    const Report report = report_from(*json);
    Measured measured{report.of(rubric_.counted.step).counts, report.matrix,
                      rubric_.counted.arithmetic.type, counts};
    if (rounded_ != nullptr) {
      const std::optional<double> share = grader_.host_work_->share_from_host(*rounded_);
      if (!share && trouble.empty())
        found_.add_review("it is not known whether its kernels computed the results");
      measured.share_from_host = share.value_or(0);
    }
    return mark_goals(rubric_, measured, trouble);
  }

  void mark_speed() {
    const Variant* on_gpu = setup_.on_gpu() ? &builds_.of(rubric_.speed->run, true) : nullptr;
    if (!estimated_)
      return grader_.timer_.add_linear_mark(is_correct_ ? on_gpu : nullptr, scratch_, found_);
    const Points right = total_of(found_.marks, Part::correct);
    SpeedEvidence evidence{*estimated_, std::nullopt, right.earned / right.most, source_.name};
    if (right.earned > 0 && needs_clock(setup_, *estimated_))
      evidence.clocked = grader_.timer_.clock(*on_gpu, scratch_, found_);
    add_speed_mark(setup_, evidence, found_);
  }

  void mark_volatile_race() {
    for (const Trial* trial : emulated_) {
      if (!rubric_.volatile_race || !trial->has(Outcome::volatile_race) ||
          !trial->trouble().empty())
        continue;
      return found_.marks.push_back(
          volatile_race_mark(rubric_, found_.marks, first_lines(trial->finished->err, 14)));
    }
  }

  Grader& grader_;
  const GradingSetup& setup_;
  const Rubric& rubric_;
  const Source& source_;
  fs::path scratch_;
  fs::path keep_;
  Builds builds_;
  std::deque<Trial> trials_;
  std::vector<const Trial*> emulated_;  // the cases on the CPU back end
  Trial* counted_ = nullptr;
  Trial* rounded_ = nullptr;
  Trial* timed_ = nullptr;  // on the CPU back end
  std::optional<EstimatedRun> estimated_;
  bool is_correct_ = true;
  Effort effort_;
  Assessment found_;
};

Grader::Grader(const GradingSetup& setup)
    : setup_(setup), machine_(setup), timer_(setup, machine_) {
  if (setup.rubric.cites(from_host_count)) host_work_.emplace(setup.rubric);
}

Assessment Grader::assess(const Source& source, const fs::path& scratch, const fs::path& keep) {
  const std::string program = program_of(source.text);
  if (!program.empty() && program != setup_.rubric.program()) {
    Assessment assessment =
        failed_whole(setup_.rubric, "wrong file",
                     format("It is a file for {}, and this level needs one for {}.", program,
                            setup_.rubric.program()));
    assessment.add_review("it is a file for " + program);
    return assessment;
  }
  try {
    return Attempt(*this, source, scratch, keep).assess();
  } catch (const JsonError& error) {
    Assessment assessment = failed_whole(setup_.rubric, "unreadable report", error.what());
    assessment.add_review("its report is not one that the harness writes");
    return assessment;
  }
}

Assessment failed_whole(const Rubric& rubric, const std::string& status, const std::string& why) {
  const double points = rubric.correct_points + rubric.count_points + rubric.speed_points;
  return {status, "", {{Part::build, "Build", points_for(0, points), why}}, {}};
}

Assessment not_assessed(const std::string& status, const std::string& why,
                        const std::string& review) {
  return {status, review, {{Part::build, "Build", std::nullopt, why}}, {}};
}

}  // namespace toy::mylab
