// On the CPU back end, a game with much work runs all of its blocks with only a few operations. It
// then runs a sample of its blocks with all operations. docs/estimates.md has the rule.
#pragma once

#include "harness/exercise.hpp"

namespace toy::harness {

constexpr int few_operations = 4;

// 1 if every block should run. An output file needs the results of every block.
double share_of_blocks_to_run(const Options& options, Index nonzeros, const OutputFile& output);

// Runs each step once, with that share of its blocks, and sets its counts and its estimate. It
// throws NeedsAllBlocks after a fault, or unless all values that have changed are right. Right code
// can cause that too, if a block reads what a skipped block should have written.
void run_sample(const Steps& steps, Exercise& exercise, double share, RunResult& result);

struct NeedsAllBlocks {};
// Starts this program anew, and it then takes no sample. The checks thereby forget the sample.
[[noreturn]] void run_again_with_all_blocks(char** argv);

}  // namespace toy::harness
