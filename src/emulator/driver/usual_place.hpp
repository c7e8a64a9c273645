// Where most builds expect the CUDA Toolkit to be.
#pragma once

#include <cstddef>
#include <cstring>

namespace emulator::driver {

constexpr const char* usual_place = "/usr/local/cuda";

// How much of the path is /usr/local/cuda, or a folder such as /usr/local/cuda-11.8. Otherwise 0.
inline std::size_t length_of_usual_place(const char* path) {
  if (std::strstr(path, usual_place) != path) return 0;
  std::size_t length = std::strlen(usual_place);
  if (path[length] == '-') length += 1 + std::strspn(path + length + 1, "0123456789.");
  return path[length] == '/' || path[length] == '\0' ? length : 0;
}

}  // namespace emulator::driver
