#define FMT_HEADER_ONLY
#include "common/format.hpp"

#include <fmt/format.h>

namespace toy {

std::string format_all(std::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

}  // namespace toy
