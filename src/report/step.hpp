#pragma once

#include <array>
#include <string_view>

namespace toy {

// The two timed steps of a student's file, launch() and complete(), as reports name them.
enum class Step { kernels, complete };

constexpr std::array<Step, 2> all_steps{Step::kernels, Step::complete};

constexpr std::string_view name_of(Step step) {
  return step == Step::kernels ? "kernels" : "complete";
}

}  // namespace toy
