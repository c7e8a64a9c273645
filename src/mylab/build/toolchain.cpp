#include "mylab/build/toolchain.hpp"

#include <algorithm>
#include <cstdio>

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/format.hpp"
#include "common/output_file.hpp"
#include "common/strings.hpp"

namespace toy::mylab {
namespace {

int version_after(const std::string& text, const std::string& label) {
  const std::size_t at = text.find(label);
  int major = 0;
  int minor = 0;
  if (at == text.npos ||
      std::sscanf(text.c_str() + at + label.size(), "%d.%d", &major, &minor) != 2)
    return 0;
  return 1000 * major + 10 * minor;
}

std::string release_text(int version) {
  return format("{}.{}", version / 1000, version % 1000 / 10);
}
std::string cuda(int version) { return "CUDA " + release_text(version); }

std::string nvcc_of(const fs::path& root) {
  const std::string nvcc = last_build_config(root).nvcc;
  return holds(nvcc, "/") ? (root / nvcc).string() : nvcc;
}

int version_of_nvcc(const fs::path& root) {
  return version_after(run_process({{nvcc_of(root), "--version"}}).out, "release ");
}

bool has(const std::vector<std::string>& list, const std::string& item) {
  return std::count(list.begin(), list.end(), item) > 0;
}

std::string describe(const Gpu& gpu) { return format("{} ({})", gpu.name, gpu.architecture); }

Diagnosis diagnose_driver(const Toolchain& tools) {
  if (!tools.driver_trouble.empty()) {
    return {"driver", tools.driver_trouble,
            format("After a driver update, restart the machine. On a cluster, ask for a GPU: "
                   "--launcher {}.",
                   slurm_launcher)};
  }
  if (tools.gpus.empty()) {
    return {"driver", "no NVIDIA GPU is visible",
            format("With an NVIDIA card, install its driver (for WSL, in Windows), and check "
                   "CUDA_VISIBLE_DEVICES. On a cluster, add --launcher {}. On Colab, choose a GPU "
                   "runtime.",
                   slurm_launcher)};
  }
  std::string others;
  for (const Gpu& gpu : tools.gpus) {
    if (&gpu != tools.chosen())
      others += format("\n--device {} is {}", &gpu - tools.gpus.data(), describe(gpu));
  }
  if (tools.chosen() == nullptr)
    return {"driver", format("there is no device {}{}", tools.device, others), "Choose another."};
  const std::string reach = tools.driver_cuda > 0 ? ", for up to " + cuda(tools.driver_cuda) : "";
  return {"driver", describe(*tools.chosen()) + reach + others, ""};
}

Diagnosis diagnose_toolkit(const Toolchain& tools) {
  if (tools.toolkit_cuda == 0)
    return {"toolkit", "nvcc was not found",
            "Install the CUDA toolkit, load its module, or use environment.yml. Then run make."};
  const std::string state = cuda(tools.toolkit_cuda);
  if (tools.toolkit_cuda < 12000)
    return {"toolkit", state + " is too old", "This lab needs CUDA 12 or 13: see environment.yml."};
  // Within one major version, an older driver runs what a newer toolkit builds for its GPU.
  if (tools.driver_cuda > 0 && tools.driver_cuda / 1000 < tools.toolkit_cuda / 1000) {
    return {"toolkit", state + " is newer than the driver",
            format("Update the driver, or use a toolkit of CUDA {}: see environment.yml.",
                   tools.driver_cuda / 1000)};
  }
  if (const Gpu* gpu = tools.chosen();
      gpu != nullptr && !has(tools.toolkit_architectures, gpu->architecture)) {
    const bool is_old = gpu->architecture.size() == 5 && gpu->architecture < "sm_75";
    return {"toolkit", state + " cannot build for " + gpu->architecture,
            is_old ? "Use CUDA 12: see environment.yml." : "Install a newer toolkit."};
  }
  return {"toolkit", state, ""};
}

Diagnosis diagnose_build(const Toolchain& tools) {
  const std::string state =
      tools.built_for.empty() ? "for the CPU back end" : "for " + join(tools.built_for, " and ");
  const Gpu* gpu = tools.chosen();
  if (gpu == nullptr || has(tools.built_for, gpu->architecture)) return {"build", state, ""};
  const std::string command = "make CUDA_ARCH=" + gpu->architecture;
  return {"build", state,
          tools.built_for.empty() ? "To use the GPU, run make here, or " + command + " elsewhere."
                                  : "Rebuild for this GPU: " + command};
}

// From the lines that src/device/list_gpus prints.
void read_gpu_list(const std::string& list, Toolchain& tools) {
  for (std::string_view rest : split(list, '\n')) {
    const std::string_view kind = take_word(rest);
    if (kind == "trouble") tools.driver_trouble = trimmed(rest);
    if (kind == "driver") tools.driver_cuda = std::stoi(std::string(rest));
    if (kind == "gpu") {
      const std::string architecture(take_word(rest));
      tools.gpus.push_back({std::string(trimmed(rest)), architecture});
    }
  }
}

}  // namespace

std::string nvcc_release(const fs::path& root) { return release_text(version_of_nvcc(root)); }

Toolchain inspect_toolchain(const fs::path& root, const Launcher& launcher, int device) {
  const BuildConfig config = last_build_config(root);
  Toolchain tools;
  tools.device = device;
  const Finished listed = launcher.run({{{(root / "build/tools/list-gpus").string()}}}).front();
  if (!listed.ok()) throw InputError("cannot list the GPUs: " + first_lines(listed.err, 4));
  read_gpu_list(listed.out, tools);

  const std::string nvcc = nvcc_of(root);
  const std::string& compiler = config.cxx;
  tools.toolkit_cuda = version_of_nvcc(root);
  tools.toolkit_architectures = split(run_process({{nvcc, "--list-gpu-code"}}).out, '\n');
  const std::string version = run_process({{compiler, "--version"}}).out;
  tools.host_compiler = version.substr(0, version.find('\n'));
  if (tools.toolkit_cuda > 0) {
    const ScratchFolder scratch;
    write_text(scratch / "empty.cu", "__global__ void kernel() {}\n");
    const Finished trial =
        run_process({{nvcc, "-ccbin", compiler, "-c", "empty.cu"}, scratch.path()});
    if (!trial.ok()) tools.host_compiler_trouble = first_lines(trial.err, 4);
  }
  tools.built_for = split(config.cuda_arch, ' ');
  return tools;
}

std::vector<Diagnosis> diagnose(const Toolchain& tools) {
  Diagnosis compiler{"compiler", tools.host_compiler, ""};
  if (!tools.host_compiler_trouble.empty()) {
    compiler.state += ", which nvcc cannot use:\n" + tools.host_compiler_trouble;
    compiler.fix =
        "Choose one that this toolkit supports, as in make CXX=g++-12, or use environment.yml.";
  }
  return {diagnose_driver(tools), diagnose_toolkit(tools), compiler, diagnose_build(tools)};
}

}  // namespace toy::mylab
