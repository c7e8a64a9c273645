// Numbers as people read them.
#pragma once

#include <string>
#include <string_view>

#include "common/arithmetic.hpp"

namespace toy {

std::string with_commas(Index number);                      // 40,000
std::string counted(Index number, std::string_view noun);   // 1 block; 40,000 blocks
std::string three_digits(double number);                    // 0.0291; 5.61; 2,990
std::string format_ms(double milliseconds);                 // 0.0150 ms; 5.61 ms; 1.20 s
std::string format_bytes(double bytes);                     // 320 kB; 1.07 GB
std::string format_percent(double share);                   // 0.98 gives "98 %"
std::string arithmetic_text(const Arithmetic& arithmetic);  // float add x64; double spmv

}  // namespace toy
