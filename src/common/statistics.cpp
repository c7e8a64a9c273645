#include "common/statistics.hpp"

#include <algorithm>

namespace toy {

double quantile(std::vector<double> samples, double share) {
  std::sort(samples.begin(), samples.end());
  const double place = share * static_cast<double>(samples.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  const double above = samples.at(std::min(below + 1, samples.size() - 1));
  return samples[below] + (place - static_cast<double>(below)) * (above - samples[below]);
}

double median(const std::vector<double>& samples) { return quantile(samples, 0.5); }

double spread(const std::vector<double>& samples) {
  return (quantile(samples, 0.75) - quantile(samples, 0.25)) / median(samples);
}

}  // namespace toy
