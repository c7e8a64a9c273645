// Many builds run /usr/local/cuda/bin/nvcc, or look for files beside it. A student without root
// cannot put anything there. So `mylab with` has the build's programs load this library, which
// turns such a path into one in the folder that MYTOY_TOOLKIT names.
#include "../usual_place.hpp"

#include <dlfcn.h>

#include <array>
#include <cstdio>
#include <cstdlib>

namespace {

// Each of the functions has at most six arguments, which are pointers or integers.
using Word = const char*;

// Calls the C library's function. The argument with this number is a path.
Word call_redirected(const char* name, void*& function, int number, std::array<Word, 6> words) {
  if (function == nullptr) function = dlsym(RTLD_NEXT, name);
  const char* path = words[number];
  const std::size_t length = path == nullptr ? 0 : emulator::driver::length_of_usual_place(path);
  const char* toolkit = length == 0 ? nullptr : std::getenv("MYTOY_TOOLKIT");
  std::array<char, 4096> other;
  if (toolkit != nullptr) {
    std::snprintf(other.data(), other.size(), "%s%s", toolkit, path + length);
    words[number] = other.data();
  }
  return reinterpret_cast<Word (*)(Word, Word, Word, Word, Word, Word)>(function)(
      words[0], words[1], words[2], words[3], words[4], words[5]);
}

}  // namespace

#define MYTOY_REDIRECT(name, number)                                                     \
  Word redirected_##name(Word a, Word b, Word c, Word d, Word e, Word f) __asm__(#name); \
  Word redirected_##name(Word a, Word b, Word c, Word d, Word e, Word f) {               \
    static void* function = nullptr;                                                     \
    return call_redirected(#name, function, number, {a, b, c, d, e, f});                 \
  }

// NOLINTBEGIN(bugprone-reserved-identifier): the C library sets the names
MYTOY_REDIRECT(access, 0)
MYTOY_REDIRECT(eaccess, 0)
MYTOY_REDIRECT(faccessat, 1)
MYTOY_REDIRECT(execv, 0)
MYTOY_REDIRECT(execve, 0)
MYTOY_REDIRECT(execvp, 0)
MYTOY_REDIRECT(posix_spawn, 1)
MYTOY_REDIRECT(posix_spawnp, 1)
MYTOY_REDIRECT(fopen, 0)
MYTOY_REDIRECT(fopen64, 0)
MYTOY_REDIRECT(open, 0)
MYTOY_REDIRECT(open64, 0)
MYTOY_REDIRECT(opendir, 0)
MYTOY_REDIRECT(realpath, 0)
MYTOY_REDIRECT(__realpath_chk, 0)
MYTOY_REDIRECT(stat, 0)
MYTOY_REDIRECT(stat64, 0)
MYTOY_REDIRECT(lstat, 0)
MYTOY_REDIRECT(lstat64, 0)
MYTOY_REDIRECT(statx, 1)
// A program that was built for glibc before 2.33 calls these in place of stat and lstat.
MYTOY_REDIRECT(__xstat, 1)
MYTOY_REDIRECT(__xstat64, 1)
MYTOY_REDIRECT(__lxstat, 1)
MYTOY_REDIRECT(__lxstat64, 1)
// NOLINTEND(bugprone-reserved-identifier)
