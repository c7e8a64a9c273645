// A profile with what mylab makes of it. It feeds the terminal, the JSON and the page.
#pragma once

#include "mylab/build/cards.hpp"
#include "profile/occupancy.hpp"

namespace toy::mylab {

// What a teacher would point out in a profile. docs/profile.md lists the thresholds.
struct Finding {
  const char* kind;  // as in the JSON
  std::string problem;
  std::string advice;
  double saved_us = 0;        // by curing it, as estimated
  SourceLine line = {};       // none if it is about a whole kernel
  Act act = Act::step;        // whose example shows it
  int kernel = -1;            // its place in the profile; none if it is about the streams
  bool saves_in_run = false;  // and not in the estimate of one kernel
};

// Those first that would save most.
std::vector<Finding> findings_in(const Profile& profile, const Target& target);

struct ProfileReport {
  // `trouble` says why the code may be wrong, and is empty if it is right.
  ProfileReport(Profile counts, const std::string& source, const std::string& subject,
                Target target, const std::string& trouble);
  // Leaves out the other kernels. Throws InputError if none has the name.
  void keep_only(const std::string& kernel);

  Profile profile;
  std::string source;   // the file that was built
  std::string subject;  // what was run
  Target target;
  Count launches;  // of all kernels
  std::vector<Finding> findings;
  std::vector<std::string> warnings;
  std::vector<std::string> changes;
  std::vector<std::optional<double>> measured_us;  // for each kernel, if it has run on a GPU

  // Wrong code gets no estimate.
  bool is_estimated() const { return profile.path_us.sum() > 0; }
  std::vector<Finding> worst_findings() const;
};

Json to_json(const ProfileReport& report);

// The estimates, the kernels, the lines that matter most, the streams and the worst findings.
std::string profile_text(const ProfileReport& report);
// One file of HTML, without scripts.
std::string profile_page(const ProfileReport& report);

}  // namespace toy::mylab
