// What a program tells mylab beside its output: each outcome is an empty file, in the folder that
// MYTOY_OUTCOMES names. Neither printing nor an exit status can imitate such a file.
#pragma once

#include <array>

#include "common/files.hpp"

namespace toy::mylab {

enum class Outcome {
  fault,          // the CPU back end named one
  volatile_race,  // it found a race within a warp through volatile, and was asked to go on
  needs_gpu,      // the CPU back end lacks what the program did
  too_long,       // the program reached the limit of instructions that the CPU back end was given
  ended           // the harness or the CPU back end ended the program, and not the student's code
};

inline std::string asking_for_outcomes(const fs::path& folder) {
  return "MYTOY_OUTCOMES=" + folder.string();
}

inline bool has_outcome(const fs::path& folder, Outcome outcome) {
  constexpr std::array names{"fault", "volatile-race", "needs-gpu", "too-long", "ended"};
  return is_plain_file(folder / names[static_cast<int>(outcome)]);
}

}  // namespace toy::mylab
