#pragma once

#include <vector>

namespace toy {

// These need at least one sample.
double quantile(std::vector<double> samples, double share);
double median(const std::vector<double>& samples);

// The width of the middle half of the samples, as a share of their median.
double spread(const std::vector<double>& samples);

}  // namespace toy
