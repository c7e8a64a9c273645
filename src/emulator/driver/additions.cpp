#include "additions.hpp"

#include <iomanip>
#include <sstream>

namespace emulator::driver {
namespace {

using namespace std::string_literals;

// Only the compiler knows where an ordinary array ends, and only in the call of a copy. The second
// emulator_room is for GCC 11, which knows only sizes that are constants.
constexpr const char* sized_copies = R"(
template <typename T> static inline __attribute__((always_inline))
size_t emulator_room(T* p, int, decltype(__builtin_dynamic_object_size(p, 0)) = 0) {
  return __builtin_dynamic_object_size(p, 0);
}
template <typename T> static inline __attribute__((always_inline))
size_t emulator_room(T* p, long) { return __builtin_object_size(p, 0); }
extern "C" {
cudaError_t emulator_copy(void*, size_t, const void*, size_t, size_t, cudaMemcpyKind, cudaStream_t, bool);
inline __attribute__((gnu_inline, always_inline, artificial))
cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return emulator_copy(to, emulator_room(to, 0), from, emulator_room(from, 0), bytes, kind, 0, false);
}
inline __attribute__((gnu_inline, always_inline, artificial))
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return emulator_copy(to, emulator_room(to, 0), from, emulator_room(from, 0), bytes, kind, stream, true);
}
}
)";

// The C library touches memory where the compiler adds no hook, and its free() must not get CUDA's
// memory. This is valid as C too.
constexpr const char* redirections = R"(
void emulator_add_source(const char*, const char*, const char*, unsigned long) __asm__("emulator_add_source");
void emulator_add_ptx(const void*, const char*, const char*, const char*, int) __asm__("emulator_add_ptx");
void emulator_sum_up_at_end(void) __asm__("emulator_sum_up_at_end");
void emulator_use_stream_of_each_thread(void) __asm__("emulator_use_stream_of_each_thread");
__asm__(".set free, emulator_free; .set __assert_fail, emulator_assert_fail");
__asm__(".set memcpy, __tsan_memcpy; .set memmove, __tsan_memmove; .set memset, __tsan_memset");
__asm__(".set memcmp, emulator_memcmp; .set fwrite, emulator_fwrite");
__asm__(".set clock, emulator_clock; .set clock_gettime, emulator_clock_gettime");
__asm__(".set gettimeofday, emulator_gettimeofday; .set timespec_get, emulator_timespec_get");
__asm__(".set omp_get_wtime, emulator_omp_get_wtime");
__asm__(".set _ZNSt6chrono3_V212steady_clock3nowEv, emulator_steady_now");
__asm__(".set _ZNSt6chrono3_V212system_clock3nowEv, emulator_system_now");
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
    if (fs::exists(folder / "crt/host_defines.h", unreadable) ||
        folder.filename() == "nvidia-headers")
      return true;
  }
  return false;
}

// With a default stream for each thread, CUDA's headers add a suffix to the names of most
// functions.
std::string without_suffixes(const std::string& code) {
  std::set<std::string> names;
  for (std::size_t at = 0; (at = code.find("_pt", at + 1)) != code.npos;) {
    if (!is_among(name_at(code, at), {"_ptds", "_ptsz"})) continue;
    const std::string name = name_at(code, code.find_last_of(" (*&\n", at) + 1);
    if (starts_with(name, "cuda") || starts_with(name, "__cuda")) names.insert(name);
  }
  std::string lines;
  for (const std::string& name : names)
    lines += "__asm__(\".set " + name + ", " + name.substr(0, name.rfind('_')) + "\");\n";
  return lines;
}

// The texts are known before any object at file scope can launch a kernel.
std::string with_start(const std::string& code, const std::vector<UserFile>& files, bool is_c,
                       std::string statements) {
  const bool has_stream_of_each_thread = holds(code, "cudaMemcpy_ptds");
  if (has_stream_of_each_thread) statements += "  emulator_use_stream_of_each_thread();\n";
  for (const UserFile& file : files)
    statements += "  emulator_add_source(" + literal_of(fs::absolute(file.path)) + ", " +
                  literal_of(file.name) + ", " + text_and_size(file.path) + ");\n";
  return code + "\n# 1 \"<CPU back end>\" 3\n" +
         (!is_c && holds(code, "/cuda_runtime_api.h\"") ? sized_copies : "") + redirections +
         (has_stream_of_each_thread ? without_suffixes(code) : "") +
         "__attribute__((constructor(101))) static void mytoy_add_texts(void) {\n" + statements +
         "}\n";
}

// A symbol of the host for each function and variable that relocatable PTX offers or needs. So the
// host's linker takes the right members from an archive, and says what is missing.
std::string symbols_of_device_code(const std::string& ptx) {
  std::string offered, needed;
  for (const std::string& line : split(ptx, '\n')) {
    const Words words = split_quoted(line, " \t");
    if (line[0] != '.' || !is_among(words[0], {".visible", ".weak", ".extern"}) ||
        is_among(".shared", words))
      continue;
    const std::string head = line.substr(0, line.find_first_of("=;"));
    const bool has_result = holds(head, "func_retval");
    std::string name;
    for (const std::string& word :
         split_quoted(head.substr(has_result ? head.find(')') : 0), " \t"))
      name = name_at(word, 0).empty() ? name : name_at(word, 0);
    if (words[0] != ".extern") {
      offered +=
          replaced(words[0] == ".weak" ? ".weak @; @:; " : ".globl @; @:; ", "@", name + ".device");
    } else if (!starts_with(name, "cuda") && !starts_with(name, "__") &&
               !is_among(name, {"vprintf", "malloc", "free"})) {
      needed += ".quad " + name + ".device; ";
    }
  }
  return "__asm__(" +
         literal_of(".pushsection .data; " + offered + ".quad 0; " + needed + ".popsection") +
         ");\n";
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

// nvcc's own code registers the file's kernels under the address of a fat binary. With -rdc, it
// calls a function for that, which the device's linker would write.
std::string with_additions(const std::string& code, const std::vector<UserFile>& files,
                           const DeviceTexts& texts, bool runs_alone) {
  // The runtime is not told when such a program reads its clock.
  const bool reads_cycles = holds(code, "\"rdtsc") || holds(code, "= __rdtsc(");
  const std::string binary = "__fatbinwrap";
  const std::size_t use = code.rfind(binary + '_');
  const bool is_relocatable = use != code.npos;
  const std::string module = is_relocatable ? name_at(code, use + binary.size()) : "";
  std::string all = with_start(
      code, files, false,
      (runs_alone || reads_cycles ? "  emulator_sum_up_at_end();\n"s : "") +
          "  emulator_add_ptx(&" + (is_relocatable ? binary + module : "__fatDeviceText") + ", " +
          literal_of(texts.ptx) + ", " + literal_of(texts.usage) + ", " +
          literal_of(texts.unoptimised_ptx) + (is_relocatable ? ", 1);\n" : ", 0);\n"));
  if (!is_relocatable) return all;
  return all + symbols_of_device_code(texts.ptx) + "extern \"C\" void __cudaRegisterLinkedBinary" +
         module +
         "(void (*add)(void**), void* binary, void*, void (*)(void*)) {\n"
         "  add(__cudaRegisterFatBinary(binary));\n}\n";
}

std::string with_additions(const std::string& code, const std::vector<UserFile>& files, bool is_c) {
  return with_start(code, files, is_c, "");
}

}  // namespace emulator::driver
