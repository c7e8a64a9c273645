// The fastest product of floats that we could write without tensor cores. It is right at any size.
//
//   make matmul TOY=solutions/matmul-tuned.cu
//
// An SM can start 128 multiply-adds in a cycle, and every other instruction takes the place of one.
// matmul.cu already makes 64 of them for every 4 loads. This file removes the waits that are left:
//   - The next tiles are on their way into shared memory while the block works on the present ones.
//   - A thread loads its next 16 factors into registers while it multiplies the present ones.
//   - If the last wave of blocks would leave SMs idle, several blocks share each of its tiles.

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

// Blocks 0 to whole - 1 take a tile of c each. Each later tile is shared by `parts` blocks, which
// take some of the rounds each and add their sums to c.
struct Plan {
  int across;  // tiles in a row of c
  int whole;
  int shared;
  int parts;
};

// A thread's share of the copies into shared memory. It copies `width` values of b at once.
template <int width>
class Fetcher {
 public:
  // A row or a column beyond the matrix repeats the last one. Its results are never stored.
  __device__ Fetcher(const ProductTask<float>& task, int top, int left, int first)
      : task_(task),
        first_(first),
        b_(task.b + Index{first + b_row_} * task.columns +
           min(left + b_column_, task.columns - width)) {
#pragma unroll
    for (int i = 0; i < a_passes; ++i) {
      const Index row = min(top + a_row_ + i * a_rows, task.rows - 1);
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

// Every other row runs backwards. Each product then shares a factor with the one before, which the
// SM need not read from its registers again.
__device__ void add_products(float (&sum)[each][each], const Factors& factors) {
#pragma unroll
  for (int i = 0; i < each; ++i) {
#pragma unroll
    for (int step = 0; step < each; ++step) {
      const int j = i % 2 == 0 ? step : each - 1 - step;
      sum[i][j] += factors.a[i] * factors.b[j];
    }
  }
}

template <int width>
__global__ void __launch_bounds__(block_size, blocks_per_sm)
    multiply(ProductTask<float> task, Plan plan) {
  int number = static_cast<int>(blockIdx.x);  // of the tile
  int round = 0;
  int end = (task.inner + depth - 1) / depth;
  const bool is_shared = number >= plan.whole;
  if (is_shared) {
    const int part = (number - plan.whole) % plan.parts;
    number = plan.whole + (number - plan.whole) / plan.parts;
    round = end * part / plan.parts;
    end = end * (part + 1) / plan.parts;
  }
  const int top = number / plan.across * tile;
  const int left = number % plan.across * tile;

  __shared__ Tiles tiles[2];
  Fetcher<width> fetcher(task, top, left, round * depth);
  fetcher.fetch(tiles[0]);
  __pipeline_wait_prior(0);
  __syncthreads();

  float sum[each][each] = {};
  Factors factors[2];
  load(factors[0], tiles[0], 0);
#pragma unroll 1
  for (int present = 0; round < end; ++round) {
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

#pragma unroll
  for (int i = 0; i < each; ++i) {
#pragma unroll
    for (int j = 0; j < each; ++j) {
      const int row = top + row_in_tile(i);
      const int column = left + column_in_tile(j);
      if (row >= task.rows || column >= task.columns) continue;
      float* result = task.c + Index{row} * task.columns + column;
      if (is_shared) {
        atomicAdd(result, sum[i][j]);
      } else {
        *result = sum[i][j];
      }
    }
  }
}

// A block clears one row of a shared tile.
__global__ void clear_shared_tiles(ProductTask<float> task, Plan plan) {
  const unsigned number = plan.whole + blockIdx.x;
  const unsigned row = number / plan.across * tile + blockIdx.y;
  const unsigned column = number % plan.across * tile + threadIdx.x;
  if (row < task.rows && column < task.columns) task.c[row * task.columns + column] = 0;
}

// With sides of 3,072 there are 576 tiles, and an H100 holds 264 blocks. After two waves, 48 tiles
// are left. In 5 parts each they make 240 blocks, and the last wave takes a fifth of the time.
Plan prepare(const ProductTask<float>& task) {
  int device = 0;
  int sms = 0;
  CUDA_CHECK(cudaGetDevice(&device));
  CUDA_CHECK(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, device));
  const int room = sms * blocks_per_sm;
  const int across = (task.columns + tile - 1) / tile;
  const int tiles = across * ((task.rows + tile - 1) / tile);
  const int rest = tiles % room;

  Plan best{across, tiles, 0, 1};
  double least = 1;  // the time of the rest, where a whole tile takes 1
  for (int parts = 2; parts <= 8; ++parts) {
    const int waves = (rest * parts + room - 1) / room;
    const double time =
        waves * (1.0 / parts + 8.0 * depth / task.inner);  // the atomics cost 8 rounds
    if (time >= least) continue;
    least = time;
    best = {across, tiles - rest, rest, parts};
  }
  return best;
}

void launch(const ProductTask<float>& task, const Plan& plan) {
  if (plan.shared > 0) clear_shared_tiles<<<dim3(plan.shared, tile), tile>>>(task, plan);
  const int blocks = plan.whole + plan.shared * plan.parts;
  if (task.columns % 4 == 0) {
    multiply<4><<<blocks, block_size>>>(task, plan);
  } else {
    multiply<1><<<blocks, block_size>>>(task, plan);
  }
  CUDA_CHECK(cudaGetLastError());
}

Solution solution() { return {"matmul", block_size, prepare, launch}; }
