// Lab 14: how many nonzeros has each row of a sparse matrix? The matrix is stored column after
// column, so a row's nonzeros lie all over the array, and many threads add to the same counter.
//
//   make labs && labs/bin/atomics
#include <string>

#include "common/random.hpp"
#include "gpu/demo.hpp"
using namespace toy;

constexpr int block_size = 256;
constexpr int nonzeros_per_block = 8192;  // with private copies
constexpr int rows = 1000;                // a counter for each must fit in shared memory
constexpr int column_length = 8;

__global__ void count_in_global(const int* row_of, Index nonzeros, int* counts) {
  const Index i = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < nonzeros) atomicAdd(&counts[row_of[i]], 1);
}

// A block counts its share of the nonzeros in a copy of its own, and then adds that to the result.
__global__ void count_in_private(const int* row_of, Index nonzeros, int* counts) {
  __shared__ int own[rows];
  for (unsigned row = threadIdx.x; row < rows; row += block_size) own[row] = 0;
  __syncthreads();  // the copy is clear

  const Index first = Index{blockIdx.x} * nonzeros_per_block;
  for (unsigned k = threadIdx.x; k < nonzeros_per_block; k += block_size) {
    if (first + k < nonzeros) atomicAdd(&own[row_of[first + k]], 1);
  }
  __syncthreads();  // the copy is complete

  for (unsigned row = threadIdx.x; row < rows; row += block_size) atomicAdd(&counts[row], own[row]);
}

// The row of each nonzero. Every column has one in each of the first `hot` rows. The other rows
// are cut into equal bands, and the column has one at a random place in each band.
std::vector<int> make_rows(Index columns, int hot) {
  const int band = (rows - hot) / (column_length - hot);
  Random random(1);
  std::vector<int> row_of(columns * column_length);
  for (size_t i = 0; i < row_of.size(); ++i) {
    const int k = static_cast<int>(i % column_length);
    row_of[i] = k < hot ? k : hot + (k - hot) * band + static_cast<int>(random.below(band));
  }
  return row_of;
}

void compare_on(Demo& demo, Index columns, int hot) {
  const Index nonzeros = columns * column_length;
  const std::vector<int> host_row_of = make_rows(columns, hot);
  std::vector<int> expected(rows);
  for (const int row : host_row_of) ++expected[row];
  const DeviceArray<int> row_of = to_device(host_row_of);
  const DeviceArray<int> counts(rows);

  const auto run = [&](const char* name, auto kernel, int share) {
    const Index blocks = (nonzeros + share - 1) / share;
    const Measurement time = demo.measure([&] {
      CUDA_CHECK(cudaMemsetAsync(counts, 0, rows * sizeof(int)));
      kernel<<<blocks, block_size>>>(row_of, nonzeros, counts);
    });
    const double error = max_error(counts, rows, [&](Index row) { return expected[row]; });
    demo.row(name, time, 1.0 * nonzeros * sizeof(int), error);
  };
  const std::string kind = hot == 0 ? "Even rows" : std::to_string(hot) + " hot rows";
  demo.heading(kind + ", " + std::to_string(nonzeros) + " nonzeros", "GB/s", Demo::Counts::atomics);
  run("global atomics", count_in_global, block_size);
  run("private copies", count_in_private, nonzeros_per_block);
}

void compare_histograms(Demo& demo) {
  const Index columns = demo.large_count() / column_length;
  compare_on(demo, columns, 0);
  compare_on(demo, columns, 4);
  // This size leaves the last block and the last warp partly empty. It is here for the check.
  compare_on(demo, 1237, 2);
}

int main(int argc, char** argv) { return Demo::run(argc, argv, compare_histograms); }
