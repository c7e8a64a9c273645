// The parts of CUDA that the CPU back end lacks, so that a program which uses one is told so.
#include <cctype>

#include "translate.hpp"

namespace emulator::translate {
namespace {

// `prefixes` has a blank after each.
bool starts_with_any(std::string_view text, std::string_view prefixes) {
  for (std::size_t length = 0; !prefixes.empty(); prefixes.remove_prefix(length + 1)) {
    length = prefixes.find(' ');
    if (text.substr(0, length) == prefixes.substr(0, length)) return true;
  }
  return false;
}

// What CUDA 13 has and the emulator's headers may lack. A misspelt everyday name must not be here.
constexpr std::string_view gpu_only_names =
    "tex1D tex2D tex3D texCubemap surf1D surf2D surf3D surfCubemap cudaChannel cudaCreateChannel "
    "cudaGetChannel cudaResource cudaReadMode cudaKernel cudaUserObject cudaIpc cudaGL "
    "cudaImport cudaAccess cudaCtxReset cudaLibrary cudaLogs cudaInitDevice cudaSetValid cudaError "
    "cudaStreamGet cudaStreamUpdate cudaStreamAttr cudaStreamSet cudaStreamCopy cudaThreadExchange "
    "cudaStreamBeginCaptureTo cudaEventRecordWith cudaHostGetFlags cudaMallocFromPool cudaMemRange "
    "cudaMemDiscard cudaMemcpyPeer cudaMemcpy3D cudaMemset3D cudaLimit cudaDevAttr cudaFunc "
    "cudaLaunchConfig cudaLaunchAttribute cudaLaunchKernelEx cudaOccupancy cudaDeviceGetBy "
    "cudaDeviceGetP cudaDeviceGetHost cudaDeviceGetNv cudaDeviceFlush cudaGetDriver cudaGetExport "
    "cudaGetFunc cudaGetKernel __half __nv_ __pipeline __mbarrier __barrier_sync __cvta __is __vi "
    "__cluster __threadfence_cluster __fmaf_ieee __prof_trigger __brkpt cluster_group this_cluster "
    "memcpy_async block_tile_memory multi_grid_group invoke_one ";

constexpr std::string_view toolkit_headers =
    "thrust/ cub/ cuda/ crt/ nv/ nvtx3/ cooperative_groups/ cuda_fp cuda_bf cuda_pipeline "
    "cuda_awbarrier cuda_gl cuda_egl cuda_occupancy cuda_texture cuda_surface cuda_device_runtime "
    "cudaGL cudaProfiler cublas cusparse cusolver curand cufft cufile cudnn cupti cutensor mma.h "
    "nccl npp nvToolsExt nvfunctional nvjpeg nvml nvrtc sm_ texture_ surface_ channel_descriptor "
    "driver_functions host_defines library_types ";

bool is_gpu_only(std::string_view name) {
  if (name.size() < 4) return false;
  const bool of_driver = (name.substr(0, 2) == "cu" && std::isupper(name[2]) != 0) ||
                         (name.substr(0, 2) == "CU" && std::islower(name[2]) != 0);
  for (const char* family :
       {"Array", "Texture", "Surface", "External", "MemPool", "Graph", "Batch", "Notification"}) {
    if (name.substr(0, 4) == "cuda" && name.find(family) != name.npos) return true;
  }
  return of_driver || name == "texture" || name == "surface" || name == "half" || name == "half2" ||
         starts_with_any(name, gpu_only_names);
}

}  // namespace

bool is_toolkit_header(std::string_view name) { return starts_with_any(name, toolkit_headers); }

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
    if (!tokens.is_name(at) || complaints.find('\'' + name + '\'') == complaints.npos) continue;
    if (is_gpu_only(name)) throw Refusal(tokens[at], name + std::string(needs_gpu));
    if (tokens.is_any(
            at, {"__shfl", "__shfl_up", "__shfl_down", "__shfl_xor", "__ballot", "__any", "__all"}))
      throw Refusal(tokens[at], "CUDA no longer has this function. Use " + name +
                                    "_sync, with the mask 0xffffffff as its first argument");
  }
}

}  // namespace emulator::translate
