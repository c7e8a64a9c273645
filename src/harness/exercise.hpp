// What the runner needs of an exercise. exercises/ has one file for the game and one for all the
// others, and a program is the runner linked with one of those and a student's file.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "common/output_file.hpp"
#include "gpu/job.hpp"
#include "harness/options.hpp"
#include "matrix/matrix.hpp"
#include "measure/clock.hpp"
#include "report/result.hpp"

namespace toy::harness {

// It owns the buffers on which the student's steps work. The runner fills, runs, fetches and checks
// for every repetition; with --check off it fetches only once.
class Exercise {
 public:
  virtual ~Exercise() = default;

  virtual Settings settings() const = 0;
  virtual Arithmetic arithmetic() const = 0;
  virtual Work work() const = 0;

  // Runs the student's prepare(), for the options as they are now. An exercise may have no
  // `complete`.
  virtual Steps prepare() = 0;

  // Puts the input where `step` starts from, and filler where it must write. With a `variation`,
  // which is a random number, the right results must differ from those of the repetition before.
  virtual void fill(Step step, std::optional<std::uint64_t> variation) = 0;
  // Takes the results from where `step` left them.
  virtual void fetch(Step step) = 0;
  // About the results that were fetched last, which `step` computed with these `counts`. `faults`
  // is what the CPU back end found meanwhile, which fails them even if they are right.
  virtual Verdict check(Step step, const Counts& counts, const std::string& faults) = 0;

  // For a run of only some blocks: how many of the fetched results differ from their input. It is 0
  // if any of those is wrong.
  virtual Index count_changes_if_right() const { return 0; }

  // Writes the results that were found wrong, or else the first ones.
  virtual void write(OutputFile& file) const = 0;
  // If check() found wrong pixels, this writes a picture of them beside `output`, and returns its
  // name.
  virtual std::string mark_wrong_pixels(const std::string& /*output*/) const { return ""; }
  // About what write() wrote, read back. Only after check() has passed.
  virtual Verdict check_file(const std::string& path) const = 0;
};

struct ExerciseKind {
  Program program;
  // The device is open. Both arguments outlive the exercise.
  std::unique_ptr<Exercise> (*make)(const Matrix& matrix, const Options& options);
};

// Defined by the exercise's file.
ExerciseKind exercise_kind();

// Runs a student's steps again and again: for times on a GPU, with other values on the CPU.
// Fills in the boundaries, the verdict and the costs of the first launch and of checking. Stops at
// the first wrong result, says in `circumstance` when that came, and keeps no time.
void run_repetitions(const Steps& steps, Exercise& exercise, const CacheFlusher& cache,
                     const Options& options, RunResult& result);

}  // namespace toy::harness
