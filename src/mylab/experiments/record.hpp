// What an experiment has found. docs/records.md describes it as record.json.
#pragma once

#include <map>
#include <optional>

#include "mylab/build/report.hpp"
#include "mylab/experiments/plan.hpp"
#include "mylab/tables/table.hpp"
#include "profile/occupancy.hpp"
#include "report/trace.hpp"

namespace toy::mylab {

struct Request {
  Setup setup;
  std::string role = {};  // what the run is for, in the experiment's own words
  int round = 0;
};
using Batch = std::vector<Request>;  // run in turn, in one allocation

struct Trace {
  Json json;
  Json::Members summary;
  Overlap overlap;
};

struct Run : Request {
  std::string command;
  std::string failure;  // empty if there was none. A student's file has then left a report
  std::string output;
  std::optional<Report> report;
  std::optional<Trace> trace;
  ProfileTotals profile = {};  // on the CPU back end, of the plan's boundary

  bool succeeded() const { return failure.empty(); }
  bool is_timed() const { return succeeded() && report && report->kernels.times; }
  bool is_estimated() const { return succeeded() && report && report->kernels.estimate; }
};

struct ProbeRun {
  std::string command;
  Probe output;
};

// Derived from the rest of a record.
struct Analysis {
  std::vector<std::string> findings;
  std::vector<std::string> warnings;
  Json::Members summary;  // what the chart needs beside the table
  Table table;
  std::vector<Table> parts;  // of the table, if it is too wide to read in one piece

  // What the terminal and the note show. table.csv and record.json always have the whole table.
  std::vector<Table> tables_to_read() const {
    return parts.empty() ? std::vector<Table>{table} : parts;
  }
};

struct ReplayedRecord {
  std::string started;
  DeviceFacts device;
  Table table;
};

struct Record {
  Plan plan;
  bool complete = false;
  std::string started;
  DeviceFacts device;
  std::map<std::string, std::string> sources;  // each name with its copy in the folder
  std::map<std::string, std::string> inputs;   // each name with its checksum, or "recipe"
  std::vector<std::string> notices;
  std::vector<ProbeRun> probes;
  std::vector<Run> runs;
  Analysis analysis;
  std::optional<ReplayedRecord> replay_of;
  fs::path file;  // from which it was loaded, if it was

  const char* status() const { return complete ? "complete" : "interrupted"; }
  // Of a run that is timed, at the plan's boundary.
  const Times& times_of(const Run& run) const { return *run.report->of(plan.boundary).times; }
  const EstimatedTime& estimate_of(const Run& run) const {
    return *run.report->of(plan.boundary).estimate;
  }

  // A record holds either measured times or estimates. These serve for both.
  bool has_ms(const Run& run) const {
    return device.emulated ? run.is_estimated() : run.is_timed();
  }
  double ms_of(const Run& run) const {
    return device.emulated ? estimate_of(run).ms : times_of(run).median_ms;
  }
  const char* ms_heading() const { return device.emulated ? "estimate_ms" : "median_ms"; }
};

}  // namespace toy::mylab
