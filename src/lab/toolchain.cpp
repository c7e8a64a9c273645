#include "lab/toolchain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "common/files.hpp"
#include "common/output_file.hpp"
#include "common/text.hpp"
#include "matrix/lines.hpp"

namespace toy::lab {
namespace {

int version_after(const std::string& text, const std::string& label) {
  const std::size_t at = text.find(label);
  int major = 0;
  int minor = 0;
  if (at == text.npos ||
      std::sscanf(text.c_str() + at + label.size(), "%d.%d", &major, &minor) != 2)
    return 0;
  return 100 * major + minor;
}

std::string cuda(int version) { return fmt::format("CUDA {}.{}", version / 100, version % 100); }

bool has(const std::vector<std::string>& list, const std::string& item) {
  return std::count(list.begin(), list.end(), item) > 0;
}

Diagnosis diagnose_driver(const Toolchain& tools) {
  if (!tools.driver_trouble.empty()) {
    return {"driver", tools.driver_trouble,
            "After a driver update, restart the machine. On a cluster, ask for a GPU: --launcher "
            "'srun --gres=gpu:1'."};
  }
  if (tools.gpu.empty()) {
    return {"driver", "no NVIDIA GPU was found",
            "With an NVIDIA card, install its driver (for WSL, in Windows). On a cluster, add "
            "--launcher 'srun --gres=gpu:1'. On Colab, choose a GPU runtime."};
  }
  return {
      "driver",
      fmt::format("{} ({}), for up to {}", tools.gpu, tools.architecture, cuda(tools.driver_cuda)),
      ""};
}

Diagnosis diagnose_toolkit(const Toolchain& tools) {
  if (tools.toolkit_cuda == 0)
    return {"toolkit", "nvcc was not found",
            "Install the CUDA toolkit, load its module, or use environment.yml. Then run make."};
  const std::string state = cuda(tools.toolkit_cuda);
  if (tools.toolkit_cuda < 1200)
    return {"toolkit", state + " is too old", "This lab needs CUDA 12 or 13: see environment.yml."};
  // Within one major version, an older driver runs what a newer toolkit builds for its GPU.
  if (tools.driver_cuda > 0 && tools.driver_cuda / 100 < tools.toolkit_cuda / 100) {
    return {"toolkit", state + " is newer than the driver",
            fmt::format("Update the driver, or use a toolkit of CUDA {}: see environment.yml.",
                        tools.driver_cuda / 100)};
  }
  if (!tools.gpu.empty() && !has(tools.toolkit_architectures, tools.architecture)) {
    const bool is_old = tools.architecture.size() == 5 && tools.architecture < "sm_75";
    return {"toolkit", state + " cannot build for " + tools.architecture,
            is_old ? "Use CUDA 12: see environment.yml." : "Install a newer toolkit."};
  }
  return {"toolkit", state, ""};
}

Diagnosis diagnose_build(const Toolchain& tools) {
  if (tools.built_for.empty())
    return {"build", "for the CPU back end",
            tools.gpu.empty() ? ""
                              : "To use the GPU, run make here, or make CUDA_ARCH=" +
                                    tools.architecture + " elsewhere."};
  const bool fits = tools.gpu.empty() || has(tools.built_for, tools.architecture);
  return {"build", "for " + join(tools.built_for, " and "),
          fits ? "" : "Rebuild for this GPU: make CUDA_ARCH=" + tools.architecture};
}

}  // namespace

Toolchain inspect_toolchain(const Switches& configuration, const Launcher& launcher, int device) {
  Toolchain tools;
  const std::vector<Finished> smi =
      launcher.run({{{"nvidia-smi"}},
                    {{"nvidia-smi", "--query-gpu=compute_cap,name", "--format=csv,noheader"}}});
  tools.driver_cuda = version_after(smi[0].out, "CUDA Version:");
  const std::vector<std::string> gpus = split(smi[1].out, '\n');
  if (smi[1].ok() && !gpus.empty()) {
    const std::string& line = gpus[std::min<std::size_t>(device, gpus.size() - 1)];
    tools.architecture = "sm_" + replaced(line.substr(0, line.find(',')), ".", "");
    tools.gpu = trimmed(std::string_view(line).substr(line.find(',') + 1));
  } else if (smi[1].status != 127) {
    tools.driver_trouble = "nvidia-smi says: " + first_lines(smi[1].out + smi[1].err, 2);
  }

  const std::string nvcc = configuration.at("NVCC").empty() ? "nvcc" : configuration.at("NVCC");
  const std::string& compiler = configuration.at("CXX");
  tools.toolkit_cuda = version_after(run_process({{nvcc, "--version"}}).out, "release ");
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
  tools.built_for = split(configuration.at("CUDA_ARCH"), ' ');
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

}  // namespace toy::lab
