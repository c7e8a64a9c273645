// A profile with what mylab makes of it. It feeds the terminal, the JSON and the page.
#pragma once

#include "mylab/profiling/findings.hpp"
#include "report/step.hpp"

namespace toy::mylab {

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

// The sums over all kernels, each under a name such as global_loads.sectors.
using ProfileTotals = std::map<std::string, double>;
ProfileTotals totals_of(const Profile& profile,
                        const Architecture& architecture = default_architecture);

// What a program that was built for a profile needs in its environment to leave one at `path`. A
// student's file also needs a step.
std::vector<std::string> asking_for_profile(const std::string& path, std::optional<Step> step = {});

}  // namespace toy::mylab
