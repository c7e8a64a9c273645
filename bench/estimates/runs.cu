// Launches, streams, graphs and copies, timed with events. It prints "job,way,microseconds": the
// median of 15 measurements on a GPU, and the estimate on the CPU back end.
#include <algorithm>
#include <functional>

#include "cases.cuh"

using Streams = std::vector<cudaStream_t>;

__global__ void work(float* values, int rounds) {
  float v = values[blockIdx.x * blockDim.x + threadIdx.x];
#pragma unroll 32
  for (int k = 0; k < rounds; ++k) v = v * 0.5F + 1;
  values[blockIdx.x * blockDim.x + threadIdx.x] = v;
}

void time_run(const std::string& job, const std::string& way, const std::function<void()>& run) {
#ifdef MYTOY_EMULATOR
  std::vector<float> samples_ms(1);
#else
  std::vector<float> samples_ms(15);
#endif
  if (job.rfind(wanted_jobs, 0) != 0) return;
  cudaEvent_t start = nullptr, stop = nullptr;
  require_success(cudaEventCreate(&start));
  require_success(cudaEventCreate(&stop));
  for (float& ms : samples_ms) {
    require_success(cudaDeviceSynchronize());
    require_success(cudaEventRecord(start));
    run();
    require_success(cudaEventRecord(stop));
    require_success(cudaEventSynchronize(stop));
    require_success(cudaEventElapsedTime(&ms, start, stop));
  }
  std::sort(samples_ms.begin(), samples_ms.end());
  std::printf("%s,%s,%.2f\n", job.c_str(), way.c_str(), 1e3 * samples_ms[samples_ms.size() / 2]);
}

Streams new_streams(int count) {
  Streams streams(count);
  for (cudaStream_t& stream : streams) require_success(cudaStreamCreate(&stream));
  return streams;
}

cudaGraphExec_t captured(const Streams& streams, const std::function<void()>& launch) {
  cudaEvent_t event = nullptr;
  cudaEventCreate(&event);
  cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal);
  cudaEventRecord(event, streams[0]);
  for (cudaStream_t stream : streams) cudaStreamWaitEvent(stream, event);
  launch();
  for (cudaStream_t stream : streams) {
    cudaEventRecord(event, stream);
    cudaStreamWaitEvent(streams[0], event);
  }
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  require_success(cudaStreamEndCapture(streams[0], &graph));
  require_success(cudaGraphInstantiate(&executable, graph, 0));
  return executable;
}

void time_launches(const std::string& job, int kernels, int blocks, int rounds) {
  float* values = zeros<float>(kernels * blocks * 128);
  for (const int count : {1, 2, 8, 32, 128, 512}) {
    if (count > kernels) break;
    const Streams streams = new_streams(count);
    const auto launch = [&] {
      for (long i = 0; i < kernels; ++i)
        work<<<blocks, 128, 0, streams[i % count]>>>(values + i * blocks * 128, rounds);
    };
    time_run(job, "streams_" + std::to_string(count), launch);
    cudaGraphExec_t graph = captured(streams, launch);
    time_run(job, "graph_of_" + std::to_string(count), [&] { cudaGraphLaunch(graph, streams[0]); });
    for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  }
  time_run(job, "waiting_for_each", [&] {
    for (int i = 0; i < kernels; ++i) {
      work<<<blocks, 128>>>(values, rounds);
      cudaDeviceSynchronize();
    }
  });
}

void time_copies(const char* name, char* host, char* device, std::size_t most) {
  for (const std::size_t bytes :
       {std::size_t{4}, std::size_t{1} << 16, std::size_t{1} << 20, most}) {
    const std::string size = std::to_string(bytes);
    time_run("copy_in_" + size, name,
             [&] { cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice); });
    time_run("copy_out_" + size, name,
             [&] { cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost); });
  }
  for (const int chunks : {1, 4, 16, 256}) {
    const Streams streams = new_streams(std::min(chunks, 4));
    const std::size_t bytes = most / 4 / chunks;
    time_run("pipeline", name + ("_" + std::to_string(chunks)), [&] {
      for (int i = 0; i < chunks; ++i) {
        cudaStream_t stream = streams[i % streams.size()];
        cudaMemcpyAsync(device + i * bytes, host + i * bytes, bytes, cudaMemcpyHostToDevice,
                        stream);
        work<<<bytes / 1024, 256, 0, stream>>>(reinterpret_cast<float*>(device + i * bytes), 64);
        cudaMemcpyAsync(host + i * bytes, device + i * bytes, bytes, cudaMemcpyDeviceToHost,
                        stream);
      }
    });
  }
}

void launch_all() {
  time_launches("one_kernel", 1, 1, 1);
  time_launches("short_kernels", 512, 1, 1);
  time_launches("long_kernels", 256, 1, 16384);
  time_launches("wide_kernels", 8, 2112, 256);

  constexpr std::size_t bytes = 64 << 20;
  char* device = zeros<char>(2 * bytes);
  std::vector<char> pageable(bytes);
  char* pinned = nullptr;
  require_success(cudaMallocHost(&pinned, bytes));
  std::fill_n(pinned, bytes, 0);
  time_copies("pageable", pageable.data(), device, bytes);
  time_copies("pinned", pinned, device, bytes);
  time_run("within_device", "copy",
           [&] { cudaMemcpy(device + bytes, device, bytes, cudaMemcpyDeviceToDevice); });
  time_run("within_device", "memset", [&] { cudaMemset(device, 0, bytes); });
  time_run("host_memory", "in_a_kernel",
           [&] { work<<<16384, 256>>>(reinterpret_cast<float*>(pinned), 1); });
}
