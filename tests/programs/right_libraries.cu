// Right code: the libraries that come with the CUDA Toolkit as headers.
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <algorithm>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cuda/atomic>

#include "cases.cuh"

constexpr int count = 20'000;

// Each number from 0 to count - 1, once.
int scrambled(int i) { return 7919 * i % count; }

thrust::device_vector<int> scrambled_numbers() {
  std::vector<int> host(count);
  for (int i = 0; i < count; ++i) host[i] = scrambled(i);
  return {host.begin(), host.end()};
}

RIGHT(thrust_sort) {
  thrust::device_vector<int> numbers = scrambled_numbers();
  thrust::sort(numbers.begin(), numbers.end());
  EXPECT(holds(numbers.data().get(), count, [](int i) { return i; }));
}

RIGHT(thrust_reduce_and_scan) {
  thrust::device_vector<int> numbers = scrambled_numbers();
  EXPECT(thrust::reduce(numbers.begin(), numbers.end()) == count / 2 * (count - 1));
  thrust::inclusive_scan(numbers.begin(), numbers.end(), numbers.begin());
  EXPECT(
      holds(numbers.data().get(), count, [sum = 0](int i) mutable { return sum += scrambled(i); }));
}

struct IsEven {
  __host__ __device__ bool operator()(int value) const { return value % 2 == 0; }
};
RIGHT(thrust_copy_if) {
  const thrust::device_vector<int> numbers = scrambled_numbers();
  thrust::device_vector<int> even(count);
  EXPECT(thrust::copy_if(numbers.begin(), numbers.end(), even.begin(), IsEven()) - even.begin() ==
         count / 2);
  EXPECT(holds(even.data().get(), count / 2, [](int i) { return scrambled(2 * i); }));
}

__global__ void scan_and_sum(int* data) {
  using Scan = cub::BlockScan<int, 96>;
  using Reduce = cub::BlockReduce<int, 96>;
  __shared__ union {
    Scan::TempStorage scan;
    Reduce::TempStorage reduce;
  } room;
  int before = 0;
  Scan(room.scan).ExclusiveSum(data[threadIdx.x], before);
  data[threadIdx.x] = before;
  __syncthreads();
  const int sum = Reduce(room.reduce).Sum(static_cast<int>(threadIdx.x), 70);
  if (threadIdx.x == 0) data[96] = sum;
}
RIGHT(cub_in_a_block) {
  int* data = counting(97);
  scan_and_sum<<<1, 96>>>(data);
  EXPECT(holds(data, 96, [](int i) { return i * (i - 1) / 2; }));
  EXPECT(value_at(data + 96) == 70 * 69 / 2);
}

__global__ void hand_over(int* flag, int* data) {
  const cuda::atomic_ref<int, cuda::thread_scope_device> ready(*flag);
  if (blockIdx.x == 1) {
    data[0] = 42;
    ready.store(1, cuda::memory_order_release);
  } else {
    while (ready.load(cuda::memory_order_acquire) == 0) continue;
    data[1] = data[0];
  }
}
RIGHT(release_and_acquire) {
  int* data = zeros(2);
  hand_over<<<2, 1>>>(zeros(1), data);
  EXPECT(value_at(data + 1) == 42);
}
