#include "common/pattern.hpp"

#include <regex.h>

#include <stdexcept>

namespace toy {

std::vector<std::string> matched(const char* pattern, const std::string& text) {
  regex_t compiled;
  if (regcomp(&compiled, pattern, REG_EXTENDED) != 0)
    throw std::logic_error(std::string("cannot compile ") + pattern);
  std::vector<regmatch_t> places(compiled.re_nsub + 1);
  const bool found = regexec(&compiled, text.c_str(), places.size(), places.data(), 0) == 0;
  regfree(&compiled);
  std::vector<std::string> groups(found ? places.size() : 0);
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (places[i].rm_so >= 0)
      groups[i] = text.substr(places[i].rm_so, places[i].rm_eo - places[i].rm_so);
  }
  return groups;
}

}  // namespace toy
