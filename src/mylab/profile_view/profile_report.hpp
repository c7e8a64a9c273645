// A profile with what mylab makes of it. It feeds the terminal, the JSON and the page.
#pragma once

#include "profile/occupancy.hpp"

namespace toy::mylab {

// What a teacher would point out in a profile. docs/profile.md lists the thresholds.
struct Finding {
  const char* kind;  // as in the JSON
  std::string problem;
  std::string advice;
  double waste = 0;      // in sectors, wavefronts or steps; it only sets the order
  SourceLine line = {};  // none if it is about a whole kernel
  Act act = Act::step;   // whose example shows it
  int kernel = -1;       // its place in the profile; none if it is about the streams
};

// The worst first.
std::vector<Finding> findings_in(const Profile& profile, const Architecture& architecture);

struct ProfileReport {
  ProfileReport(Profile counts, const std::string& source, const std::string& subject,
                const Architecture& architecture);

  Profile profile;
  std::string source;   // the file that was built
  std::string subject;  // what was run
  Architecture architecture;
  std::vector<Finding> findings;
  std::vector<std::string> warnings;

  std::vector<Finding> worst_findings() const;
};

Json to_json(const ProfileReport& report);

// The kernels, the lines that matter most, the streams and the worst findings.
std::string profile_text(const ProfileReport& report);
// One file of HTML, without scripts.
std::string profile_page(const ProfileReport& report);

}  // namespace toy::mylab
