// Runs commands here, or wherever a launcher such as `srun --gres=gpu:1` sends them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/process.hpp"

namespace toy::mylab {

class Launcher {
 public:
  // `line` is split into words as a shell would split it, and may be empty. `scratch` must be
  // visible, under the same name, where the commands run; so must mylab itself.
  Launcher(const std::string& line, std::filesystem::path scratch);

  // Runs the commands in turn, in one allocation. Time limits start when a command does, not when
  // it is queued. After a command that ran out of time the rest are left out of the result.
  // Throws if the launcher itself fails, which says nothing about the commands.
  std::vector<Finished> run(const std::vector<Command>& commands) const;

 private:
  std::vector<std::string> words_;
  std::filesystem::path scratch_;
};

// An example for messages. Many clusters give a job too little memory unless it asks.
constexpr const char* slurm_launcher = "'srun --gres=gpu:1 --mem=6G'";

// Throws InputError if several timed jobs would share one GPU.
void require_launcher_for(int jobs, const std::string& launcher);

// The other end: `mylab run-batch FOLDER`, which the launcher starts.
void run_batch(const std::filesystem::path& folder);

// Why a command did not succeed, in a few words.
std::string describe_ending(const Finished& finished);

}  // namespace toy::mylab
