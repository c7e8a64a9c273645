#include "additions.hpp"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <sstream>

namespace emulator::driver {
namespace {

// The C library touches memory where the compiler adds no hook, and its free() must not get CUDA's
// memory. Only the compiler knows where an ordinary array ends, and only in the call of a copy.
// The second emulator_room is for GCC 11, which knows only sizes that are constants.
constexpr const char* redirections = R"(
# 1 "<CPU back end>" 3
template <typename T> static inline __attribute__((always_inline))
size_t emulator_room(T* p, int, decltype(__builtin_dynamic_object_size(p, 0)) = 0) {
  return __builtin_dynamic_object_size(p, 0);
}
template <typename T> static inline __attribute__((always_inline))
size_t emulator_room(T* p, long) { return __builtin_object_size(p, 0); }
extern "C" {
void emulator_add_source(const char* path, const char* name, const char* text, size_t bytes);
void emulator_add_ptx(const void* fat_binary, const char* ptx, const char* usage, const char* unoptimised);
cudaError_t emulator_copy(void*, size_t, const void*, size_t, size_t, cudaMemcpyKind, cudaStream_t, bool);
inline __attribute__((gnu_inline, always_inline, artificial))
cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return emulator_copy(to, emulator_room(to, 0), from, emulator_room(from, 0), bytes, kind, nullptr, false);
}
inline __attribute__((gnu_inline, always_inline, artificial))
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return emulator_copy(to, emulator_room(to, 0), from, emulator_room(from, 0), bytes, kind, stream, true);
}
}
asm(".set free, emulator_free; .set __assert_fail, emulator_assert_fail");
asm(".set memcpy, __tsan_memcpy; .set memmove, __tsan_memmove; .set memset, __tsan_memset");
asm(".set memcmp, emulator_memcmp; .set fwrite, emulator_fwrite");
asm(".set clock, emulator_clock; .set clock_gettime, emulator_clock_gettime");
asm(".set gettimeofday, emulator_gettimeofday; .set timespec_get, emulator_timespec_get");
asm(".set _ZNSt6chrono3_V212steady_clock3nowEv, emulator_steady_now");
asm(".set _ZNSt6chrono3_V212system_clock3nowEv, emulator_system_now");
)";

std::string literal_of(const std::string& text) {
  std::string literal = "\"";
  for (const unsigned char byte : text) {
    if (byte >= ' ' && byte < 127 && byte != '"' && byte != '\\' && byte != '?') {
      literal += static_cast<char>(byte);
    } else {
      literal += {'\\', static_cast<char>('0' + byte / 64), static_cast<char>('0' + byte / 8 % 8),
                  static_cast<char>('0' + byte % 8)};
    }
  }
  return literal + '"';
}

std::string text_and_size(const std::string& path) {
  const std::string text = read_file(path);
  return literal_of(text) + ", " + std::to_string(text.size());
}

bool is_in_toolkit(const fs::path& path) {
  for (fs::path folder = path.parent_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    std::error_code unreadable;
    if (fs::exists(folder / "crt/host_defines.h", unreadable)) return true;
  }
  return false;
}

}  // namespace

const char* const memset_overloads = R"(
#pragma GCC system_header
extern "C" int emulator_real_as_byte(double value);
template <typename T> struct emulator_real {};
template <> struct emulator_real<float> { typedef cudaError_t error; };
template <> struct emulator_real<double> { typedef cudaError_t error; };
template <typename T> typename emulator_real<T>::error cudaMemset(void* to, T value, size_t bytes) {
  return cudaMemset(to, emulator_real_as_byte(value), bytes);
}
template <typename T> typename emulator_real<T>::error
cudaMemsetAsync(void* to, T value, size_t bytes, cudaStream_t stream = 0) {
  return cudaMemsetAsync(to, emulator_real_as_byte(value), bytes, stream);
}
template <typename T> typename emulator_real<T>::error
cudaMemset2D(void* to, size_t pitch, T value, size_t width, size_t height) {
  return cudaMemset2D(to, pitch, emulator_real_as_byte(value), width, height);
}
)";

// A line such as # 12 "file.h" 3 says where the next line came from. The 3 marks a system header.
std::set<std::string> user_headers_in(const std::string& code, const std::string& work) {
  std::set<std::string> named;
  std::set<std::string> of_system;
  std::istringstream lines(code);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t quote = line.rfind("# ", 0) == 0 ? line.find('"') : line.npos;
    if (quote == line.npos) continue;
    std::string path;
    std::istringstream(line.substr(quote)) >> std::quoted(path);
    (line.find('3', line.rfind('"')) == line.npos ? named : of_system).insert(path);
  }
  std::set<std::string> headers;
  for (const std::string& path : named) {
    std::error_code unreadable;
    const bool is_own =
        path.rfind(work, 0) != 0 && fs::is_regular_file(path, unreadable) && !is_in_toolkit(path);
    if (is_own && (of_system.count(path) == 0 || path.rfind("/usr/", 0) != 0)) headers.insert(path);
  }
  return headers;
}

// The texts are known before any object at file scope can launch a kernel. nvcc's own code defines
// __fatDeviceText, and registers the file's kernels under its address.
std::string additions(const std::vector<UserFile>& files, const DeviceTexts& texts) {
  std::string code = redirections;
  code += "__attribute__((constructor(101))) static void mytoy_add_texts() {\n";
  for (const UserFile& file : files)
    code += "  emulator_add_source(" + literal_of(fs::absolute(file.path)) + ", " +
            literal_of(file.name) + ", " + text_and_size(file.path) + ");\n";
  return code + "  emulator_add_ptx(&__fatDeviceText, " + literal_of(texts.ptx) + ", " +
         literal_of(texts.usage) + ", " + literal_of(texts.unoptimised_ptx) + ");\n}\n";
}

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path + ": " + std::strerror(errno));
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

void write_file(const std::string& path, const std::string& text) {
  if (!(std::ofstream(path, std::ios::binary) << text << std::flush))
    throw std::runtime_error("cannot write " + path + ": " + std::strerror(errno));
}

}  // namespace emulator::driver
