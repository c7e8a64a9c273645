// Numbers and lists as people read them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/arithmetic.hpp"

namespace toy {

std::string with_commas(Index number);                     // 40,000
std::string counted(Index number, std::string_view noun);  // 1 block; 40,000 blocks
std::string three_digits(double number);                   // 0.0291; 5.61; 2,990
std::string format_ms(double milliseconds);                // 0.0150 ms; 5.61 ms; 1.20 s
std::string format_bytes(double bytes);                    // 320 kB; 1.07 GB
std::string format_percent(double share);                  // 0.98 gives "98 %"

std::string replaced(std::string text, std::string_view from, std::string_view to);
// The first `most` lines, with a note if there were more. Long lines are cut too.
std::string first_lines(std::string_view text, std::size_t most);

// Empty pieces are left out.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);

}  // namespace toy
