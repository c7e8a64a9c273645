// An experiment has two halves. measure() gathers runs into a record. analyse() derives the table
// and the findings from the record alone, so it also works on part of one, or without a GPU.
#pragma once

#include "mylab/experiments/record.hpp"

namespace toy::mylab {

class Experiment;

struct ExperimentKind {
  const char* name;
  void (*measure)(Experiment&);
  void (*analyse)(const Record&, Analysis&);
};
extern const ExperimentKind sweep_kind, compare_kind, compare_programs_kind, roofline_kind,
    tune_kind, timeline_kind, device_kind;

// Throws InputError if there is none of that name.
const ExperimentKind& kind_named(const std::string& name);

// The summary and the verdict of a comparison. Estimates within the model's error are undecided.
void judge_estimates(double a_ms, double b_ms, Analysis& analysis);

// By the record's own kind, with the warnings that all kinds share.
Analysis analyse(const Record& record);

}  // namespace toy::mylab
