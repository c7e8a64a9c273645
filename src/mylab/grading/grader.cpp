#include "mylab/grading/grader.hpp"

#include <algorithm>
#include <deque>

#include "common/format.hpp"
#include "common/parallel.hpp"
#include "common/text.hpp"
#include "mylab/build/code_text.hpp"
#include "mylab/grading/conduct.hpp"
#include "mylab/rubric/goals.hpp"
#include "profile/profile.hpp"

namespace toy::mylab {

class Grader::Attempt {
 public:
  Attempt(Grader& grader, const Source& source, fs::path scratch, fs::path keep)
      : grader_(grader),
        setup_(grader.setup_),
        rubric_(setup_.rubric),
        source_(source),
        scratch_(std::move(scratch)),
        keep_(std::move(keep)) {}

  Assessment assess() {
    for (const Case& one : rubric_.cases) variants_[switches_for(one)];
    if (!rubric_.needs_profile()) variants_[switches_for(rubric_.counted)];
    if (rubric_.speed && setup_.on_gpu()) variants_[switches_for(rubric_.speed->run)];
    build(setup_.builder, variants_, "build");
    for (const auto& [switches, variant] : variants_) {
      if (variant.needs_gpu) return only_for_gpu(first_lines(variant.log, 12));
    }
    const auto failed = [](const auto& entry) { return entry.second.program.empty(); };
    if (std::all_of(variants_.begin(), variants_.end(), failed))
      return failed_whole(rubric_, "does not compile",
                          first_lines(variants_.begin()->second.log, 25));

    build_for_emulator();
    run();
    for (const Trial& trial : trials_) {
      if (!setup_.on_gpu() && lacks_gpu(trial)) return only_for_gpu(trial.trouble());
    }
    for (std::size_t i = 0; i < rubric_.cases.size(); ++i) mark_case(i);
    found_.marks.push_back(goals_mark());
    if (rubric_.speed) {
      const bool is_timed = setup_.on_gpu() && is_correct_;
      grader_.timer_.add_mark(is_timed ? &variants_.at(switches_for(rubric_.speed->run)) : nullptr,
                              scratch_, found_);
    }
    effort_.is_untouched =
        source_.headers.empty() && is_same_program(source_.text, setup_.starter.text);
    apply_bounds(rubric_, effort_, found_);
    return found_;
  }

 private:
  static Assessment only_for_gpu(const std::string& why) {
    return not_assessed("needs a GPU", why, "it can be graded only on a machine with a GPU");
  }

  // A lacking instruction shows only when the program runs. Code that opens files could forge that.
  bool lacks_gpu(const Trial& trial) const {
    return trial.has(Outcome::needs_gpu) && !has_doubtful_code_;
  }

  void build(const VariantBuilder& builder, Variants& variants, const std::string& name) {
    const auto build_one = [&](Index i, Index) {
      auto& [switches, variant] = *std::next(variants.begin(), i);
      Switches asked = switches;
      asked["ASK_CALLS"] = "1";
      variant = builder.build_in(scratch_ / format("{}-{}", name, i), source_, asked);
    };
    parallel_for(static_cast<Index>(variants.size()), 1, build_one, setup_.build_threads);
    grader_.machine_.confirm_builds(builder, source_, variants, scratch_ / (name + "-again"));
    for (const auto& [switches, variant] : variants) {
      for (const std::string& doubt : doubts_about_calls(variant.calls)) {
        found_.add_review(doubt);
        has_doubtful_code_ = true;
      }
    }
  }

  Switches profile_switches() const { return profiled(switches_for(rubric_.counted)); }

  void build_for_emulator() {
    if (rubric_.needs_profile()) emulated_[profile_switches()];
    for (std::size_t i = 0; i < rubric_.cases.size() && setup_.on_gpu(); ++i)
      emulated_[switches_for(rubric_.cases[i])];
    build(setup_.cpu_builder(), emulated_, "emulated");
  }

  Trial& add_trial(const Case& one, const Variant& variant, bool on_gpu) {
    return trials_.emplace_back(setup_, one, variant, on_gpu, next_folder());
  }
  fs::path next_folder() const { return scratch_ / format("run-{}", trials_.size()); }

  // The cases come first among the trials, and their copies for the CPU back end last.
  void run() {
    for (std::size_t i = 0; i < rubric_.cases.size(); ++i) {
      const Case& one = rubric_.cases[i];
      add_trial(one, variants_.at(switches_for(one)), setup_.on_gpu())
          .use_matrix(setup_, setup_.matrices[i]);
    }
    const Case& counted = rubric_.counted;
    if (rubric_.needs_profile()) {
      const Variant& variant = emulated_.at(profile_switches());
      counted_ = &add_trial(counted, variant, false);
      for (const std::string& setting : asking_for_profile(profile_file, counted.step))
        counted_->command.environment.push_back(setting);
      if (grader_.host_work_)
        rounded_ = &trials_.emplace_back(grader_.host_work_->trial(setup_, variant, next_folder()));
    } else {
      counted_ = &add_trial(counted, variants_.at(switches_for(counted)), setup_.on_gpu());
    }
    for (std::size_t i = 0; i < rubric_.cases.size() && setup_.on_gpu(); ++i) {
      const Case& one = rubric_.cases[i];
      add_trial(one, emulated_.at(switches_for(one)), false).use_matrix(setup_, setup_.matrices[i]);
    }
    std::vector<Trial*> all;
    for (Trial& trial : trials_) all.push_back(&trial);
    run_trials(setup_, all);
    if (grader_.machine_.confirm_runs(all))
      found_.add_review("a run of it failed once, and passed when it was repeated");
    for (const Trial& trial : trials_) {
      if (trial.exited_early()) found_.add_review("its code exits before the harness has ended");
    }
  }

  std::string trouble_with_case(std::size_t i) {
    if (std::string trouble = trials_[i].trouble(); !trouble.empty()) return trouble;
    try {
      const Verdict verdict = setup_.right_outputs[i].check(trials_[i].output(), 0);
      if (!verdict.passed()) return describe(verdict, "in its output file");
    } catch (const InputError& error) {
      return error.what();
    }
    if (!setup_.on_gpu()) return "";
    // Only a fault counts there: the CPU back end is slower, and lacks some instructions.
    const Trial& emulated = trials_[trials_.size() - rubric_.cases.size() + i];
    if (emulated.has_named_fault())
      return "Its results on the GPU were right, but the CPU back end finds a fault. " +
             emulated.trouble();
    if (!emulated.report()) found_.add_review("the CPU back end could not check it for faults");
    return "";
  }

  void mark_case(std::size_t i) {
    const Case& one = rubric_.cases[i];
    const std::string trouble = trouble_with_case(i);
    Mark mark{Part::correct, one.name + ": " + arithmetic_text(one.arithmetic),
              points_for(trouble.empty() ? 1 : 0, rubric_.correct_points / rubric_.cases.size()),
              trouble};
    if (!trouble.empty()) {
      const std::string file = format("case-{}.rua", i + 1);
      write_input(setup_.matrices[i], one.name, keep_ / file);
      mark.repeat =
          format("The matrix is {}, beside this feedback. Try: {}", file,
                 command_to_try(one, file, setup_.on_gpu() && trials_[i].trouble().empty()));
      is_correct_ = false;
    }
    found_.runs.push_back(Json::object({{"case", one.name}, {"report", trials_[i].report()}}));
    found_.marks.push_back(mark);
  }

  Mark goals_mark() {
    const std::optional<Json> json = counted_->report();
    found_.runs.push_back(Json::object({{"case", rubric_.counted.name}, {"report", json}}));
    std::string trouble = counted_->trouble();
    if (!trouble.empty())
      trouble += "\nTry: " + command_to_try(rubric_.counted, rubric_.counted.recipe,
                                            setup_.on_gpu() && rubric_.needs_profile());
    const std::optional<Json> profile = json_left_in(counted_->folder() / profile_file);
    const Profile counts = profile ? profile_from(*profile) : Profile{};
    effort_.reached_kernels =
        (counted_->has(Outcome::ended) && counted_->finished->status == exit_gpu_error) ||
        (rubric_.needs_profile() ? global_traffic(sum_of(counts.kernels).tally).requests > 0
                                 : json.has_value());
    if (rubric_.needs_profile() && is_correct_ && (!counted_->is_built() || lacks_gpu(*counted_))) {
      effort_.could_be_counted = false;
      found_.add_review("the CPU back end cannot run it, so its goals were not counted");
      return unmeasured_goals(rubric_,
                              "They are counted on the CPU back end. " + counted_->trouble());
    }
    if (!trouble.empty() && is_correct_)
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

  static constexpr const char* profile_file = "profile.json";

  Grader& grader_;
  const GradingSetup& setup_;
  const Rubric& rubric_;
  const Source& source_;
  fs::path scratch_;
  fs::path keep_;
  Variants variants_;
  Variants emulated_;  // for the profile, and beside a GPU for faults
  std::deque<Trial> trials_;
  Trial* counted_ = nullptr;
  Trial* rounded_ = nullptr;
  bool is_correct_ = true;
  bool has_doubtful_code_ = false;
  Effort effort_;
  Assessment found_;
};

Grader::Grader(const GradingSetup& setup)
    : setup_(setup), machine_(setup), timer_(setup, machine_) {
  if (setup.rubric.cites(from_host_count)) host_work_.emplace(setup.rubric.counted);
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
