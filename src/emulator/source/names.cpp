#include <cxxabi.h>

#include <cstdlib>

#include "sources.hpp"

namespace emulator {

// "void course::sum<float, 256>(float*)" gives sum and <float, 256>, and "sum(float*)::tile" gives
// tile. The name is the last word that stands outside all brackets.
PlainName plain_name_of(const std::string& mangled) {
  char* demangled = mangled.rfind("_Z", 0) == 0
                        ? abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr)
                        : nullptr;
  const std::string full = demangled == nullptr ? mangled : demangled;
  std::free(demangled);

  PlainName plain;
  int depth = 0;
  char outermost = '\0';
  for (const char letter : full) {
    if ((letter == '<' || letter == '(') && depth++ == 0) outermost = letter;
    if (depth == 0 && (letter == ':' || letter == ' ')) {
      plain = {};
    } else if (depth == 0) {
      plain.name += letter;
    } else if (outermost == '<') {
      plain.template_arguments += letter;
    }
    if (letter == '>' || letter == ')') --depth;
  }
  return plain;
}

}  // namespace emulator
