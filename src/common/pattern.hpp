#pragma once

#include <string>
#include <vector>

namespace toy {

// What a POSIX extended regular expression matches in a text, and then each of its groups. Empty if
// it matches nothing. The C library's serve, because <regex> would add seconds to the first build.
std::vector<std::string> matched(const char* pattern, const std::string& text);

}  // namespace toy
