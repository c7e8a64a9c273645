// Four chunks are copied in, doubled and copied out, in the way that the argument names.
#include <string>
#include <vector>

constexpr int chunks = 4;
constexpr int chunk_size = 256;
constexpr size_t chunk_bytes = chunk_size * sizeof(float);

__global__ void twice(float* values) { values[threadIdx.x] *= 2; }

int main(int /*count*/, char** arguments) {
  const std::string way = arguments[1];
  std::vector<float> pageable(std::size_t{chunks} * chunk_size, 1);
  float* host = pageable.data();
  float* device = nullptr;
  if (way != "pageable") cudaMallocHost(&host, chunks * chunk_bytes);
  for (int i = 0; i < chunks * chunk_size; ++i) host[i] = 1;
  cudaMalloc(&device, chunks * chunk_bytes);
  cudaStream_t streams[chunks];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  cudaEvent_t event = nullptr;
  cudaEventCreate(&event);

  cudaStream_t last = nullptr;
  const auto stream_for = [&](int chunk, int stage) {
    cudaStream_t stream = streams[way == "by_stage" ? stage : way == "single" ? 0 : chunk];
    if (last != nullptr && (way == "chained" || (way == "by_stage" && stage > 0))) {
      cudaEventRecord(event, last);
      cudaStreamWaitEvent(stream, event);
    }
    return last = way == "default" && stage == 1 ? nullptr : stream;
  };
  for (int chunk = 0; chunk < chunks; ++chunk) {
    const int first = chunk * chunk_size;
    cudaMemcpyAsync(device + first, host + first, chunk_bytes, cudaMemcpyHostToDevice,
                    stream_for(chunk, 0));
    twice<<<1, chunk_size, 0, stream_for(chunk, 1)>>>(device + first);
    cudaMemcpyAsync(host + first, device + first, chunk_bytes, cudaMemcpyDeviceToHost,
                    stream_for(chunk, 2));
    if (way == "waiting") cudaStreamSynchronize(last);
  }
  cudaDeviceSynchronize();
  return host[chunks * chunk_size - 1] == 2 ? 0 : 1;
}
