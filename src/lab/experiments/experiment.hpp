// An experiment has two halves. measure() gathers runs into a record. analyse() derives the table
// and the findings from the record alone, so it also works on part of one, or without a GPU.
#pragma once

#include <mutex>
#include <nlohmann/json.hpp>
#include <optional>

#include "common/files.hpp"
#include "lab/experiments/entry.hpp"
#include "lab/launcher.hpp"

namespace toy::lab {

struct Request {
  Setup setup;
  std::string role = {};  // what the run is for, in the experiment's own words
  int round = 0;
};
using Batch = std::vector<Request>;  // run in turn, in one allocation

class Experiment;
struct Method {
  void (*measure)(Experiment&);
  void (*analyse)(Json& record);
  bool needs_gpu = true;
};
extern const Method sweep_method, compare_method, roofline_method, tune_method, timeline_method,
    device_method;
const Method& method_named(const std::string& experiment);

class Experiment {
 public:
  Experiment(const Plan& plan, Venue venue);

  const Plan& plan() const { return plan_; }
  Json& record() { return record_; }
  const fs::path& folder() const { return folder_; }

  // The probe's JSON: see src/probe/main.cpp for the arguments after DEVICE.
  Json probe(const std::vector<std::string>& arguments);
  // Builds what is needed, in parallel, then runs, and saves the record after each batch.
  void run(const std::vector<Batch>& batches);
  // Writes the folder, prints the result and returns the exit status.
  int finish(const std::string& status);

 private:
  const Source& source(const std::string& name);
  void note_input(const std::string& input);
  std::map<Setup, Variant> build(const std::vector<Batch>& batches);
  std::vector<Json> run_batch(const Batch& batch, const std::map<Setup, Variant>& variants) const;
  void save();

  Plan plan_;
  Venue venue_;
  fs::path folder_;
  Workshop workshop_;
  ScratchFolder scratch_;
  Launcher launcher_;
  std::map<std::string, Source> sources_;
  std::optional<Json> old_record_;
  Json record_;
};

}  // namespace toy::lab
