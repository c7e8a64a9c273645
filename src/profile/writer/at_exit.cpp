// A program that was built for a profile leaves it in the file that MYTOY_PROFILE names.
#include <cstdlib>

#include "common/output_file.hpp"
#include "profile/profile.hpp"

namespace {

// This runs after the emulator's own end, which finishes the work that nothing waited for.
__attribute__((destructor)) void write_profile() {
  const char* path = std::getenv("MYTOY_PROFILE");
  if (path == nullptr) return;
  toy::exit_status_of("mylab", [&] {
    toy::write_text(path, toy::to_json(emulator::make_profile()).one_line());
    return toy::exit_fine;
  });
}

}  // namespace
