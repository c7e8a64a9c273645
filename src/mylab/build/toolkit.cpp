#include "mylab/build/toolkit.hpp"

#include <sys/utsname.h>

#include <cstdlib>
#include <fstream>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/output_file.hpp"
#include "common/random.hpp"
#include "common/strings.hpp"

namespace toy::mylab {
namespace {

// Another build may be using the folder. So each file is replaced in one step, and only if it
// differs.
class ToolkitFolder {
 public:
  explicit ToolkitFolder(fs::path top) : top_(std::move(top)), drafts_(made(top_)) {}

  void link(const fs::path& name, const fs::path& target) const {
    if (fs::is_symlink(top_ / name) && fs::read_symlink(top_ / name) == target) return;
    fs::create_symlink(target, drafts_ / "draft");
    put(name);
  }

  void copy(const fs::path& name, const fs::path& original) const {
    std::error_code absent;
    if (fs::last_write_time(top_ / name, absent) == fs::last_write_time(original)) return;
    fs::copy_file(original, drafts_ / "draft");
    fs::last_write_time(drafts_ / "draft", fs::last_write_time(original));
    put(name);
  }

  void write(const fs::path& name, const std::string& text) const {
    if (fs::exists(top_ / name) && read_text(top_ / name) == text) return;
    write_text(drafts_ / "draft", text);
    put(name);
  }

 private:
  static const fs::path& made(const fs::path& folder) {
    fs::create_directories(folder);
    return folder;
  }
  void put(const fs::path& name) const {
    fs::rename(drafts_ / "draft", made((top_ / name).parent_path()) / name.filename());
  }

  fs::path top_;
  ScratchFolder drafts_;
};

std::string before_own(const char* variable, const fs::path& path) {
  const char* own = std::getenv(variable);
  return format("{}={}{}{}", variable, path.string(), own != nullptr && *own != '\0' ? ":" : "",
                own != nullptr ? own : "");
}

// The linker reads each as a script, which sends it to the runtime.
void add_libraries(const ToolkitFolder& toolkit, const fs::path& runtime) {
  const std::string script = format("INPUT(\"{}\")\n", runtime.string());
  for (const char* name : {"cuda", "cudart", "cudadevrt", "culibos", "cublas", "cublasLt", "cufft",
                           "curand", "cusolver", "cusparse", "nvrtc", "nvToolsExt"}) {
    for (const char* ending : {".so", ".a", "_static.a"})
      toolkit.write(format("lib/lib{}{}", name, ending), script);
  }
}

}  // namespace

std::vector<std::string> prepare_toolkit(const VariantBuilder& builder) {
  const Finished described = builder.make("toolkit-settings");
  if (!described.ok())
    throw InputError("cannot prepare the toolkit:\n" + first_lines(described.err, 30));
  const auto setting = [&](const std::string& name) {
    return fs::path(matched(("(^|\n)" + name + "=([^\n]*)").c_str(), described.out).at(2));
  };
  // CMake remembers this path, and each program names the runtime by it.
  const fs::path top =
      user_cache() / format("toolkit-{:08x}", hash_of(builder.root().string()) >> 32);
  if (top.string().find_first_of(" :\"") != std::string::npos)
    throw InputError("most builds cannot use a toolkit in " + top.string() +
                     ". Set XDG_CACHE_HOME to a folder whose path has no space, colon or quote");
  const ToolkitFolder toolkit(top);
  toolkit.write("mytoy-settings",
                described.out + format("LAB={}\nFETCHED_HEADERS={}\n", builder.root().string(),
                                       builder.fetched_headers().string()));
  toolkit.copy("bin/driver", setting("DRIVER"));
  toolkit.copy("lib/libmytoy.so", setting("RUNTIME"));
  toolkit.copy("lib/usual-place.so", setting("USUAL_PLACE"));
  add_libraries(toolkit, top / "lib/libmytoy.so");

  std::vector<std::string> names{"nvcc", "__nvcc_device_query", "cc", "c++", "gcc", "g++"};
  std::vector<std::string> environment{
      before_own("PATH", top / "bin"), before_own("LD_PRELOAD", top / "lib/usual-place.so"),
      before_own("LIBRARY_PATH", top / "lib"), "CUDACXX=" + (top / "bin/nvcc").string()};
  // As in g++-12 and clang++, and as conda names its compilers.
  const char* path = std::getenv("PATH");
  for (const std::string& bin : split(path != nullptr ? path : "", ':')) {
    std::error_code unreadable;
    for (const fs::path& file : fs::directory_iterator(bin, unreadable)) {
      const char* compiler =
          R"(^(.*-conda-linux-gnu-)?(cc|c\+\+|gcc|g\+\+|clang|clang\+\+)(-[0-9]+)?$)";
      const std::string name = file.filename();
      if ((holds(name, "cc") || holds(name, "++") || holds(name, "clang")) &&
          !matched(compiler, name).empty())
        names.push_back(name);
    }
  }
  for (const std::string& name : names) toolkit.link("bin/" + name, "driver");

  utsname machine{};
  uname(&machine);
  const std::string arch = machine.machine == std::string("aarch64") ? "sbsa" : machine.machine;
  const fs::path real = fs::canonical(setting("NVCC")).parent_path().parent_path();
  toolkit.link("bin/ptxas", real / "bin/ptxas");
  toolkit.link("include", setting("HEADERS"));
  toolkit.link("nvvm", real / "nvvm");
  toolkit.link("lib64", "lib");
  toolkit.link("lib/stubs", ".");
  toolkit.link("targets/" + arch + "-linux", "..");
  for (const char* name : {"MYTOY_TOOLKIT", "CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDA_BIN_PATH"})
    environment.push_back(format("{}={}", name, top.string()));
  return environment;
}

bool is_program(const fs::path& file) {
  std::string start(4, '\0');
  std::error_code absent;
  return fs::is_regular_file(file, absent) && std::ifstream(file).read(start.data(), 4) &&
         start == "\177ELF";
}

// The runtime may come through a shared library of the program's own.
bool is_for_cpu_back_end(const fs::path& program) {
  return holds(run_process({{"ldd", fs::absolute(program)}}).out, "libmytoy.so");
}

}  // namespace toy::mylab
