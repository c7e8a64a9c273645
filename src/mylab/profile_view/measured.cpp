#include "mylab/profile_view/measured.hpp"

#include "common/strings.hpp"
#include "mylab/profile_view/words.hpp"

namespace toy::mylab {

// A trace has a kernel's whole name, as in "void course::sum<float>(float*)".
std::vector<std::optional<double>> measured_us(const Profile& profile, const Json& trace) {
  std::map<std::string, std::pair<Count, double>> sums;
  for (const Json& event : trace["traceEvents"].items()) {
    if (!event.has("cat") || event["cat"].text() != "kernel") continue;
    auto& [launches, us] = sums[' ' + replaced(event["name"].text(), "::", ":: ") + '('];
    ++launches;
    us += event["dur"].number();
  }
  std::vector<std::optional<double>> times;
  for (const KernelProfile& kernel : profile.kernels) {
    std::optional<double>& time = times.emplace_back();
    for (const auto& [name, sum] : sums) {
      if (holds(name, ' ' + replaced(title_of(kernel), "::", ":: ") + '(') &&
          sum.first == kernel.launches)
        time = sum.second;
    }
  }
  return times;
}

}  // namespace toy::mylab
