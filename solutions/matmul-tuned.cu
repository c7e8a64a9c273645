// The fastest product of floats that we could write without tensor cores. It is right at any size.
//
//   make matmul TOY=solutions/matmul-tuned.cu
//
// An SM can start 128 multiply-adds in a cycle, and every other instruction takes the place of one.
// matmul.cu already makes 64 of them for every 4 loads. This file removes the waits that are left:
//   - The next tiles are on their way into shared memory while the block works on the present ones.
//   - A thread loads its next 16 factors into registers while it multiplies the present ones.
//   - If the last wave of blocks would leave SMs idle, its tiles are cut into equal shares.

#include <cuda_pipeline.h>

#include "gpu/toy.cuh"
using namespace toy;

constexpr int block_size = 256;
constexpr int blocks_per_sm = 2;
constexpr int tile = 128;  // a block computes tile x tile values of c
constexpr int depth = 16;  // a round takes so many columns of a, and rows of b
constexpr int each = 8;    // a thread computes each x each values of c

// What one round needs. The tile of a is transposed, and its padding avoids bank conflicts.
struct alignas(16) Tiles {
  float a[depth][tile + 4];
  float b[depth][tile];
};

// The work of one block: some or all of the rounds of one tile of c.
struct alignas(16) Piece {
  int top;
  int left;
  int first_round;
  int end_round;
};

// A thread's share of the copies into shared memory. It copies `width` values of b at once.
template <int width>
class Fetcher {
 public:
  // A row or a column beyond the matrix starts again from the first. Its results are never stored.
  __device__ Fetcher(const ProductTask<float>& task, int top, int left, int first)
      : task_(task),
        first_(first),
        b_(task.b + Index{first + b_row_} * task.columns + (left + b_column_) % task.columns) {
#pragma unroll
    for (int i = 0; i < a_passes; ++i) {
      const Index row = (top + a_row_ + i * a_rows) % task.rows;
      a_[i] = task.a + row * task.inner + first + a_column_;
    }
  }

  // Starts the copies of the next round.
  __device__ void fetch(Tiles& tiles) {
    if (first_ + depth <= task_.inner) {
      copy<false>(tiles);
    } else if (first_ < task_.inner) {
      copy<true>(tiles);
    }
    __pipeline_commit();
    first_ += depth;
    b_ += Index{depth} * task_.columns;
#pragma unroll
    for (const float*& row : a_) row += depth;
  }

 private:
  static constexpr int a_rows = block_size / 8;  // of one pass, in which a warp takes 4 x 8 values
  static constexpr int a_passes = tile / a_rows;
  static constexpr int b_rows = block_size * width / tile;

  // The last round may reach beyond the inner size, and takes zeros there.
  template <bool is_last>
  __device__ void copy(Tiles& tiles) const {
#pragma unroll
    for (int i = 0; i < a_passes; ++i) {
#pragma unroll
      for (int k = 0; k < depth; k += 8) {
        copy_or_clear<1>(&tiles.a[a_column_ + k][a_row_ + i * a_rows], a_[i] + k,
                         is_last && first_ + a_column_ + k >= task_.inner);
      }
    }
#pragma unroll
    for (int k = 0; k < depth; k += b_rows) {
      copy_or_clear<width>(&tiles.b[b_row_ + k][b_column_], b_ + Index{k} * task_.columns,
                           is_last && first_ + b_row_ + k >= task_.inner);
    }
  }

  template <int count>
  __device__ static void copy_or_clear(float* to, const float* from, bool is_beyond) {
    if (!is_beyond) return __pipeline_memcpy_async(to, from, count * sizeof(float));
    for (int i = 0; i < count; ++i) to[i] = 0;
  }

  const int a_row_ = static_cast<int>(threadIdx.x / 8);
  const int a_column_ = static_cast<int>(threadIdx.x % 8);
  const int b_row_ = static_cast<int>(threadIdx.x * width / tile);
  const int b_column_ = static_cast<int>(threadIdx.x * width % tile);
  const ProductTask<float>& task_;
  int first_;  // the next round's first column of a
  const float* b_;
  const float* a_[a_passes];
};

// A warp computes 32 x 64 results. A thread has two runs of 4 rows, which lie 16 apart, and two
// runs of 4 columns, which lie 32 apart. Four neighbouring lanes form a square, so that each of
// their vector loads wants only two addresses.
__device__ int row_in_tile(int i) {
  return static_cast<int>(threadIdx.x / 64 * 32 + threadIdx.x / 2 % 4 * 4) + i / 4 * 16 + i % 4;
}
__device__ int column_in_tile(int j) {
  const unsigned lane = threadIdx.x % 32;
  return static_cast<int>(threadIdx.x / 32 % 2 * 64 + (lane / 8 * 2 + lane % 2) * 4) + j / 4 * 32 +
         j % 4;
}

struct alignas(16) Factors {
  float a[each];
  float b[each];
};

__device__ void load(Factors& factors, const Tiles& tiles, int k) {
#pragma unroll
  for (int i = 0; i < each; i += 4)
    reinterpret_cast<float4&>(factors.a[i]) =
        reinterpret_cast<const float4&>(tiles.a[k][row_in_tile(i)]);
#pragma unroll
  for (int j = 0; j < each; j += 4)
    reinterpret_cast<float4&>(factors.b[j]) =
        reinterpret_cast<const float4&>(tiles.b[k][column_in_tile(j)]);
}

// Every other column runs backwards. Each product then shares a factor with the one before, which
// the SM need not read from its registers again. Small changes here, or in write_results, change
// how the assembler assigns the registers, and that can cost 5 %: measure after each.
__device__ void add_products(float (&sum)[each][each], const Factors& factors) {
#pragma unroll
  for (int j = 0; j < each; ++j) {
#pragma unroll
    for (int step = 0; step < each; ++step) {
      const int i = j % 2 == 0 ? step : each - 1 - step;
      sum[i][j] += factors.a[i] * factors.b[j];
    }
  }
}

// Half of a warp's results, on their way to c. They pass through shared memory, so that the lanes
// of a store or of an atomic take neighbouring columns.
struct Results {
  float at[16][65];  // The padding spreads the rows over the banks.
};
static_assert(block_size / 32 * sizeof(Results) <= 2 * sizeof(Tiles));

__device__ void write_results(const ProductTask<float>& task, const Piece& piece,
                              const float (&sum)[each][each], Results& results) {
  const bool is_shared = piece.first_round > 0 || piece.end_round * depth < task.inner;
#pragma unroll
  for (int half = 0; half < each; half += 4) {
#pragma unroll
    for (int i = half; i < half + 4; ++i) {
#pragma unroll
      for (int j = 0; j < each; ++j)
        results.at[row_in_tile(i) % 16][column_in_tile(j) % 64] = sum[i][j];
    }
    __syncwarp();
    const int top = piece.top + row_in_tile(half) / 16 * 16;
    const int left = piece.left + column_in_tile(0) / 64 * 64;
#pragma unroll 8
    for (int place = static_cast<int>(threadIdx.x % 32); place < 16 * 64; place += 32) {
      const int i = place / 64;
      const int j = place % 64;
      if (top + i >= task.rows || left + j >= task.columns) continue;
      float* result = task.c + Index{top + i} * task.columns + left + j;
      if (is_shared) {
        atomicAdd(result, results.at[i][j]);
      } else {
        *result = results.at[i][j];
      }
    }
    __syncwarp();
  }
}

template <int width>
__global__ void __launch_bounds__(block_size, blocks_per_sm)
    multiply(ProductTask<float> task, const Piece* pieces) {
  const Piece piece = pieces[blockIdx.x];
  __shared__ Tiles tiles[2];
  Fetcher<width> fetcher(task, piece.top, piece.left, piece.first_round * depth);
  fetcher.fetch(tiles[0]);
  __pipeline_wait_prior(0);
  __syncthreads();

  float sum[each][each] = {};
  Factors factors[2];
  load(factors[0], tiles[0], 0);
#pragma unroll 1
  for (int round = piece.first_round, present = 0; round < piece.end_round; ++round) {
    fetcher.fetch(tiles[1 - present]);
#pragma unroll
    for (int k = 0; k < depth; ++k) {
      if (k == depth - 1) {
        __pipeline_wait_prior(0);
        __syncthreads();  // the next tiles are full, and the present ones are used up
        present = 1 - present;
      }
      load(factors[(k + 1) % 2], tiles[present], (k + 1) % depth);
      add_products(sum, factors[k % 2]);
    }
  }

  __syncthreads();  // the results take the place of the tiles
  write_results(task, piece, sum, reinterpret_cast<Results*>(tiles)[threadIdx.x / 32]);
}

// Several blocks add to the tiles from `first` on, so those must start as zeros.
__global__ void clear_tiles(ProductTask<float> task, int first, int across) {
  const unsigned number = first + blockIdx.x;
  const unsigned column = number % across * tile + threadIdx.x;
  for (unsigned i = threadIdx.y; i < tile; i += blockDim.y) {
    const unsigned row = number / across * tile + i;
    if (row < task.rows && column < task.columns) task.c[row * task.columns + column] = 0;
  }
}

int blocks_at_once() {
  int device = 0;
  int sms = 0;
  CUDA_CHECK(cudaGetDevice(&device));
  CUDA_CHECK(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, device));
  return sms * blocks_per_sm;
}

struct Plan {
  int across;  // tiles in a row of c
  int tiles;
  int whole;  // tiles that are one piece each. They come first
  int blocks;
  DeviceArray<Piece> pieces;
};

// With sides of 3,072 there are 576 tiles of 192 rounds, and an H100 holds 264 blocks. After two
// waves, 48 tiles are left. Their 9,216 rounds make 264 shares of 35, so the last wave takes less
// than a fifth of the time. A share that reaches into the next tile becomes two pieces.
Plan prepare(const ProductTask<float>& task) {
  constexpr int cost_of_sharing = 8;  // a piece's start and its atomics take about so many rounds
  const int room = blocks_at_once();
  const int across = (task.columns + tile - 1) / tile;
  const int tiles = across * ((task.rows + tile - 1) / tile);
  const int rounds = (task.inner + depth - 1) / depth;
  const int share = std::max((tiles % room * rounds + room - 1) / room, cost_of_sharing);
  const int whole = share + cost_of_sharing < rounds ? tiles - tiles % room : tiles;

  std::vector<Piece> pieces;
  for (int number = 0; number < tiles; ++number) {
    for (int first = 0; first < rounds; first = pieces.back().end_round) {
      const int length =
          number < whole ? rounds : share - ((number - whole) * rounds + first) % share;
      pieces.push_back({number / across * tile, number % across * tile, first,
                        std::min(first + length, rounds)});
    }
  }
  // Blocks usually start in the order of their numbers, so the short pieces fill the last gaps.
  std::stable_sort(pieces.begin(), pieces.end(), [](const Piece& a, const Piece& b) {
    return a.end_round - a.first_round > b.end_round - b.first_round;
  });

  Plan plan{across, tiles, whole, static_cast<int>(pieces.size()),
            DeviceArray<Piece>(pieces.size())};
  CUDA_CHECK(cudaMemcpy(plan.pieces, pieces.data(), pieces.size() * sizeof(Piece),
                        cudaMemcpyHostToDevice));
  return plan;
}

void launch(const ProductTask<float>& task, const Plan& plan) {
  if (plan.whole < plan.tiles)
    clear_tiles<<<plan.tiles - plan.whole, dim3(tile, 8)>>>(task, plan.whole, plan.across);
  if (task.columns % 4 == 0) {
    multiply<4><<<plan.blocks, block_size>>>(task, plan.pieces);
  } else {
    multiply<1><<<plan.blocks, block_size>>>(task, plan.pieces);
  }
  CUDA_CHECK(cudaGetLastError());
}

Solution solution() { return {"matmul", block_size, prepare, launch}; }
