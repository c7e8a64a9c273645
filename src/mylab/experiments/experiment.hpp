// Builds and runs what an experiment asks for, and keeps its record.
#pragma once

#include "common/stopwatch.hpp"
#include "mylab/build/launcher.hpp"
#include "mylab/experiments/record_folder.hpp"
#include "mylab/experiments/start.hpp"

namespace toy::mylab {

class Experiment {
 public:
  // A replay takes its sources from the old record.
  Experiment(const Plan& plan, const RunOptions& options, std::optional<Record> replayed);

  const Plan& plan() const { return record_.plan; }
  bool estimates() const { return !builder_.has_gpu_backend(); }
  const Record& record() const { return record_; }
  const fs::path& folder() const { return folder_.path(); }

  // See src/measure/probe/main.cpp for the arguments after DEVICE.
  void probe(const std::vector<std::string>& arguments);
  // Builds what is needed, in parallel, then runs, and saves the record as it goes.
  void run(const std::vector<Batch>& batches);
  // Builds and profiles a file with its own main(), on the CPU back end.
  void run_program(const std::string& file, const std::string& role);
  // Analyses the record, and writes the folder.
  void save(bool complete);

 private:
  using Variants = std::map<std::pair<std::string, Switches>, Variant>;  // by TOY and switches

  void note_source(const std::string& name);
  void note_input(const std::string& input);
  bool is_profiled() const;
  std::vector<Finished> launch(std::vector<Command> commands) const;
  ProfileTotals profile(const Setup& setup, const Variants& variants,
                        const std::string& path) const;
  Variants build(const std::vector<Batch>& batches);
  std::vector<Run> run_batch(const Batch& batch, const Variants& variants) const;

  int jobs_;
  RecordFolder folder_;
  VariantBuilder builder_;
  Launcher launcher_;
  std::optional<Record> replayed_;
  std::map<std::string, Source> sources_;
  std::map<std::string, std::string> exercises_;  // of the sources; empty for the game
  Record record_;
  Stopwatch clock_;
  double next_save_ms_ = 0;
};

}  // namespace toy::mylab
