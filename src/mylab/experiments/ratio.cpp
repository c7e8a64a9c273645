#include "mylab/experiments/ratio.hpp"

#include <cmath>

namespace toy::mylab {

// With t = sqrt(degrees) tan(angle), the density is proportional to cos(angle)^(degrees - 1).
double student_t(double share, int degrees) {
  constexpr int steps = 20'000;
  const double step = M_PI / 2 / steps;
  const auto density = [&](int i) { return std::pow(std::cos((i + 0.5) * step), degrees - 1); };
  double left = 0;
  for (int i = 0; i < steps; ++i) left += share * density(i);
  int reached = 0;
  while (left > 0) left -= density(reached++);
  return std::sqrt(degrees) * std::tan(reached * step);
}

Ratio paired_ratio(const std::vector<double>& a_ms, const std::vector<double>& b_ms) {
  const auto pairs = static_cast<int>(a_ms.size());
  const auto log_ratio = [&](int i) { return std::log(b_ms.at(i) / a_ms[i]); };
  double mean = 0;
  for (int i = 0; i < pairs; ++i) mean += log_ratio(i) / pairs;
  double variance = 0;
  for (int i = 0; i < pairs; ++i) variance += std::pow(log_ratio(i) - mean, 2) / (pairs - 1);
  const double margin = student_t(confidence, pairs - 1) * std::sqrt(variance / pairs);
  return {std::exp(mean), std::exp(mean - margin), std::exp(mean + margin)};
}

}  // namespace toy::mylab
