#include "mylab/grading/conduct.hpp"

#include "common/format.hpp"
#include "common/strings.hpp"

namespace toy::mylab {
namespace {

struct Deed {
  const char* words;
  const char* names;  // a regular expression
};

// Each name is searched as <NAME>. That of a C++ function goes on with its parameters.
constexpr Deed deeds[] = {
    {"opens files",
     "<_*(f|fd|fre|shm_)?open(at|dir)?(64)?(_2)?>|<(creat|tmpfile|mko?stemps?|f?truncate)(64)?>|"
     "<(rename|unlink|symlink|mknod)(at2?)?>|<(remove|socket|setmntent|gzopen)>|"
     "std::(basic_[io]?fstream|basic_filebuf|__basic_file|filesystem)|"
     "<toy::(OutputFile|Json::read|(read|write)_text|(read|load|write)_matrix)"},
    {"starts processes",
     "<(system|popen|v?fork|_Fork|forkpty|clone|daemon|wordexp|f?exec[lv][a-z]*|posix_spawnp?)>|"
     "<toy::run_(process|attached)"},
    {"calls the system directly", "<(syscall|sysenter|svc|dlm?open|dlv?sym|mprotect)>"},
    {"uses the harness's own controls",
     "<__real_cuda|<toy::(counter|Counter|(take|collect)_faults)|"
     "<emulator::(set_profiled|stop_checking|take_faults|leave_outcome|the_device|Entry|add_"
     "tool)"}};

}  // namespace

std::vector<std::string> doubts_about_calls(const std::vector<std::string>& calls) {
  const std::string all = '<' + join(calls, ">\n<") + '>';
  std::vector<std::string> doubts;
  for (const Deed& deed : deeds) {
    const std::vector<std::string> found = matched(deed.names, all);
    if (found.empty()) continue;
    const std::string name = replaced(replaced(found[0], "<", ""), ">", "");
    doubts.push_back(format("its code {} ({})", deed.words, name));
  }
  return doubts;
}

}  // namespace toy::mylab
