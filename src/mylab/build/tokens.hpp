// Cuts a student's source into the tokens of C++.
#pragma once

#include <string_view>
#include <vector>

namespace toy::mylab {

// Comments are left out, and so is each directive in the first column, except #define.
// A #define ends with a semicolon, so that it does not join the statement that follows it.
std::vector<std::string_view> tokens_of(std::string_view text);
// A keyword counts as a name.
bool is_name(std::string_view token);

}  // namespace toy::mylab
