#include "common/error.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <new>

#include "common/process.hpp"

namespace toy {

int exit_status_of(const char* program, const std::function<int()>& body) {
  const auto fail = [program](const char* message, int status) {
    std::fflush(stdout);
    std::fprintf(stderr, "%s: %s\n", program, message);
    return status;
  };
  try {
    // If it is closed, the next file to be opened takes its place, and would get the report.
    if (fcntl(STDOUT_FILENO, F_GETFD) < 0) throw InputError("standard output is closed");
    const int status = body();
    // An earlier write may have failed too.
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw InputError("cannot write to standard output: is the disk full?");
    return status;
  } catch (const Error& error) {
    return fail(error.what(), error.status());
  } catch (const Interrupted& interruption) {
    return fail(interruption.what(), exit_interrupted);
  } catch (const std::bad_alloc&) {
    return fail("out of host memory: use a smaller input, or ask for more memory", exit_bad_input);
  } catch (const std::exception& error) {
    return fail(error.what(), exit_bad_input);
  }
}

void warn(const std::string& message) { std::fprintf(stderr, "warning: %s\n", message.c_str()); }

}  // namespace toy
