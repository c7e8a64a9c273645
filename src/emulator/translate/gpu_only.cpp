// The parts of CUDA that the CPU back end lacks, so that a program which uses one is told so.
#include <algorithm>

#include "translate.hpp"

namespace emulator::translate {
namespace {

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(), [&](std::string_view prefix) {
    return text.substr(0, prefix.size()) == prefix;
  });
}

bool is_gpu_only(std::string_view name) {
  const bool of_driver =
      name.size() > 3 && ((name.substr(0, 2) == "cu" && name[2] >= 'A' && name[2] <= 'Z') ||
                          (name.substr(0, 2) == "CU" && name[2] >= 'a' && name[2] <= 'z'));
  const bool of_textures = name.substr(0, 4) == "cuda" &&
                           (name.find("Array") != name.npos || name.find("Texture") != name.npos ||
                            name.find("Surface") != name.npos);
  return of_driver || of_textures || name == "texture" || name == "surface" || name == "half" ||
         name == "half2" ||
         starts_with_any(name, {"tex1D",
                                "tex2D",
                                "tex3D",
                                "texCubemap",
                                "surf1D",
                                "surf2D",
                                "surf3D",
                                "surfCubemap",
                                "cudaChannel",
                                "cudaCreateChannel",
                                "cudaResource",
                                "cudaReadMode",
                                "cudaGraph",
                                "cudaKernelNodeAttr",
                                "cudaUserObject",
                                "cudaStreamGetCapture",
                                "cudaStreamUpdateCapture",
                                "cudaIpc",
                                "cudaExternal",
                                "cudaImport",
                                "cudaMemPool",
                                "cudaMallocFromPool",
                                "cudaDeviceGetDefaultMemPool",
                                "cudaMemRange",
                                "cudaMemcpyPeerAsync",
                                "cudaDeviceGetP2P",
                                "cudaAccess",
                                "cudaStreamAttr",
                                "cudaStreamSetAttribute",
                                "cudaCtxReset",
                                "cudaLimitPersisting",
                                "cudaLimitDevRuntime",
                                "cudaLaunchConfig",
                                "cudaLaunchAttribute",
                                "cudaLaunchKernelEx",
                                "cudaLibrary",
                                "cudaGL",
                                "__half",
                                "__nv_",
                                "__pipeline",
                                "__mbarrier",
                                "__cvta",
                                "__isShared",
                                "__isGlobal",
                                "__prof_trigger",
                                "__brkpt",
                                "cluster_group",
                                "this_cluster",
                                "memcpy_async",
                                "block_tile_memory",
                                "multi_grid_group"});
}

}  // namespace

bool is_toolkit_header(std::string_view name) {
  return starts_with_any(name, {"thrust/",
                                "cub/",
                                "cuda/",
                                "crt/",
                                "nv/",
                                "nvtx3/",
                                "cooperative_groups/",
                                "cuda_fp",
                                "cuda_bf",
                                "cuda_pipeline",
                                "cuda_awbarrier",
                                "cuda_gl",
                                "cuda_egl",
                                "cuda_occupancy",
                                "cuda_texture",
                                "cuda_surface",
                                "cuda_device_runtime",
                                "cudaGL",
                                "cudaProfiler",
                                "cublas",
                                "cusparse",
                                "cusolver",
                                "curand",
                                "cufft",
                                "cufile",
                                "cudnn",
                                "cupti",
                                "cutensor",
                                "mma.h",
                                "nccl",
                                "npp",
                                "nvToolsExt",
                                "nvfunctional",
                                "nvjpeg",
                                "nvml",
                                "nvrtc",
                                "sm_",
                                "texture_",
                                "surface_",
                                "channel_descriptor",
                                "driver_functions",
                                "host_defines",
                                "library_types"});
}

void refuse_missing_parts(const Tokens& tokens, std::string_view log) {
  std::string complaints;
  for (std::size_t at = 0; at < log.size();) {
    const std::string_view line = log.substr(at, log.find('\n', at) - at);
    at += line.size() + 1;
    // The compiler runs in the C locale. What it suggests instead is of no interest.
    for (const char* words : {"declared", "does not name", "unknown type", "a member", "no member",
                              "no template", "no type", "incomplete type"}) {
      if (line.find(words) != line.npos) complaints += line.substr(0, line.find("did you mean"));
    }
  }
  for (Position at = 0; at < tokens.size(); ++at) {
    const std::string name(tokens[at].word);
    if (is_gpu_only(name) && complaints.find('\'' + name + '\'') != complaints.npos)
      throw Refusal(tokens[at], name + std::string(needs_gpu));
  }
}

}  // namespace emulator::translate
