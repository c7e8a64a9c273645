// Where a picture is wrong. A missed edge or a missing barrier has a shape that the eye knows.
#pragma once

#include "exercises/expectation.hpp"
#include "matrix/matrix.hpp"

namespace toy {

// out.png gives out-wrong.png.
std::string name_for_wrong_pixels(const std::string& output);
bool is_name_for_wrong_pixels(const std::string& name);

// The right picture in dark grey. A pixel is red if a channel of it is wrong, and blue if that
// channel still holds `filler`.
Matrix wrong_pixels(const Expectation& expected, const Array<double>& found, double filler);

}  // namespace toy
