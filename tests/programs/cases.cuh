// What the programs in this folder share. Each holds many cases, because a compile is slow.
//
//   PROGRAM         lists the cases, one a line: NAME, or NAME<TAB>PHRASE for one with a fault
//   PROGRAM NAME    runs that case, and exits with 1 if one of its own checks fails
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

struct Case {
  const char* name;
  const char* phrase;  // what the report of its fault must contain; null for right code
  void (*run)();
};

inline std::vector<Case> all_cases;

inline bool add_case(const Case& entry) {
  all_cases.push_back(entry);
  return true;
}

// Each line that the report must name ends in a comment: the word FAULT or WARN, and then
// the names of the cases.
#define WRONG(name, phrase)                                         \
  void case_##name();                                               \
  const bool added_##name = add_case({#name, phrase, case_##name}); \
  void case_##name()
#define WARNED(name, phrase) WRONG(name, phrase)
#define RIGHT(name) WRONG(name, nullptr)

inline void expect(bool holds, const char* what, int line) {
  if (holds) return;
  std::printf("line %d: failed: %s\n", line, what);
  std::exit(1);
}

inline void expect_success(cudaError_t error, int line) {
  expect(error == cudaSuccess, cudaGetErrorString(error), line);
}

#define EXPECT(...) expect((__VA_ARGS__), #__VA_ARGS__, __LINE__)
#define OK(...) expect_success((__VA_ARGS__), __LINE__)

constexpr unsigned all_lanes = 0xffffffff;

// Device memory that nothing has written.
template <typename T = int>
T* allocate(size_t count) {
  T* device = nullptr;
  OK(cudaMalloc(&device, count * sizeof(T)));  // NOLINT(bugprone-sizeof-expression)
  return device;
}

// Waits for the copy, so that non-blocking streams may use the result too.
template <typename T>
T* upload(const std::vector<T>& host) {
  T* device = allocate<T>(host.size());
  OK(cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice));
  OK(cudaDeviceSynchronize());
  return device;
}

template <typename T>
std::vector<T> download(const T* device, size_t count) {
  OK(cudaGetLastError());
  std::vector<T> host(count);
  OK(cudaMemcpy(host.data(), device, count * sizeof(T), cudaMemcpyDeviceToHost));
  return host;
}

template <typename T>
T value_at(const T* device) {
  OK(cudaGetLastError());
  T value{};
  OK(cudaMemcpy(&value, device, sizeof(T), cudaMemcpyDeviceToHost));
  return value;
}

template <typename T = int>
T* zeros(size_t count) {
  return upload(std::vector<T>(count));
}

// 0, 1, 2 and so on, in device memory.
template <typename T = int>
T* counting(size_t count) {
  std::vector<T> host(count);
  for (size_t i = 0; i < count; ++i) host[i] = static_cast<T>(i);
  return upload(host);
}

// Whether device[i] == expected(i) for each i.
template <typename T, typename Expected>
bool holds(const T* device, int count, Expected expected) {
  const std::vector<T> got = download(device, count);
  for (int i = 0; i < count; ++i) {
    if (got[i] == static_cast<T>(expected(i))) continue;
    std::printf("element %d is %g\n", i, static_cast<double>(got[i]));
    return false;
  }
  return true;
}

inline cudaStream_t new_stream(unsigned flags = cudaStreamDefault) {
  cudaStream_t stream = nullptr;
  OK(cudaStreamCreateWithFlags(&stream, flags));
  return stream;
}

inline cudaEvent_t new_event() {
  cudaEvent_t event = nullptr;
  OK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  return event;
}

inline int* pinned_zeros(size_t count, unsigned flags = cudaHostAllocDefault) {
  int* host = nullptr;
  OK(cudaHostAlloc(&host, count * sizeof(int), flags));
  for (size_t i = 0; i < count; ++i) host[i] = 0;
  return host;
}

inline int* managed_zeros(size_t count) {
  int* both = nullptr;
  OK(cudaMallocManaged(&both, count * sizeof(int)));
  for (size_t i = 0; i < count; ++i) both[i] = 0;
  return both;
}

__device__ inline int thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

// NOLINTNEXTLINE(misc-definitions-in-headers): each program is one file.
int main(int argc, char** argv) {
  for (const Case& entry : all_cases) {
    if (argc == 1) {
      std::printf("%s%s%s\n", entry.name, entry.phrase ? "\t" : "",
                  entry.phrase ? entry.phrase : "");
    } else if (std::strcmp(argv[1], entry.name) == 0) {
      entry.run();
      OK(cudaGetLastError());
      OK(cudaDeviceSynchronize());
      return 0;
    }
  }
  if (argc == 1) return 0;
  std::printf("no case is named %s\n", argv[1]);
  return 2;
}
