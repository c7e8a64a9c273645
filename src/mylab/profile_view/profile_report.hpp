// A profile with what mylab makes of it. It feeds the terminal, the JSON and the page.
#pragma once

#include "mylab/profile_view/findings.hpp"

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

// The kernels, the lines that matter most, the streams and the worst findings.
std::string profile_text(const ProfileReport& report);
// One file of HTML, without scripts.
std::string profile_page(const ProfileReport& report);

}  // namespace toy::mylab
