// The lab of handout 14: a kernel counts the nonzeros in each row of a sparse matrix.
//
//   ./mylab run labs/atomics.cu
#include <string>

#include "common/random.hpp"
#include "gpu/demo.hpp"
using namespace toy;

constexpr int block_size = 256;
constexpr int share = 4096;  // the nonzeros that one block takes
constexpr int rows = 1000;

// `row_of` has the row of each nonzero. `counts` has a counter for each row, and starts as zeros.
__global__ void count_rows(const int* row_of, Index nonzeros, int* counts) {
  const Index first = Index{blockIdx.x} * share;
  for (int k = threadIdx.x; k < share; k += block_size) {
    if (first + k < nonzeros) atomicAdd(&counts[row_of[first + k]], 1);
  }
}

// The rest makes the matrices, times the kernel and checks the results. You need not read it.

constexpr int column_length = 8;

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

// Returns the time of the count, and its largest error.
std::pair<Measurement, double> try_counting(Demo& demo, Index columns, int hot) {
  const Index nonzeros = columns * column_length;
  const std::vector<int> host_row_of = make_rows(columns, hot);
  std::vector<int> expected(rows);
  for (const int row : host_row_of) ++expected[row];
  const DeviceArray<int> row_of = to_device(host_row_of);
  const DeviceArray<int> counts(rows);
  const Measurement time = demo.measure([&] {
    CUDA_CHECK(cudaMemsetAsync(counts, 0, rows * sizeof(int)));
    count_rows<<<(nonzeros + share - 1) / share, block_size>>>(row_of, nonzeros, counts);
  });
  return {time, max_error(counts, rows, [&](Index row) { return expected[row]; })};
}

void try_matrices(Demo& demo) {
  const Index nonzeros = large_count / 4;
  demo.heading(with_commas(nonzeros) + " nonzeros", "GB/s", Demo::Counts::atomics);
  for (const int hot : {0, 4}) {
    const auto [time, error] = try_counting(demo, nonzeros / column_length, hot);
    demo.row(hot == 0 ? "even rows" : "4 hot rows", time, 1.0 * nonzeros * sizeof(int), error);
  }
  // This size leaves the last block and the last warp partly empty.
  demo.check("a small extra matrix", try_counting(demo, 1237, 2).second);
}

int main(int argc, char** argv) { return Demo::run(argc, argv, try_matrices); }
