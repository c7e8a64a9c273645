// CUDA's device library. These tests must pass on the CPU back end and on a GPU.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuComplex.h>
#include <gtest/gtest.h>
#include <math_constants.h>

#include <climits>
#include <vector>

#include "device/handles.hpp"

// runtime_test.cu has a variable of the same name.
static __device__ int of_this_file = 2;
int value_in_library_test() {
  int value = 0;
  cudaMemcpyFromSymbol(&value, of_this_file, sizeof value);
  return value;
}

namespace toy::test {
namespace {

namespace cg = cooperative_groups;

template <typename T>
constexpr bool has_layout(size_t size, size_t alignment) {
  return sizeof(T) == size && alignof(T) == alignment;
}
static_assert(has_layout<char3>(3, 1) && has_layout<uchar4>(4, 4) && has_layout<short4>(8, 8));
static_assert(has_layout<int1>(4, 4) && has_layout<float2>(8, 8) && has_layout<float3>(12, 4));
static_assert(has_layout<uint4>(16, 16) && has_layout<long2>(16, 16) && has_layout<double3>(24, 8));
#if CUDART_VERSION >= 13000
static_assert(has_layout<double4_16a>(32, 16) && has_layout<ulonglong4_32a>(32, 32));
#endif
static_assert(uint3(dim3(2, 3)).y == 3 && dim3(uint3{2, 3, 4}).z == 4 && dim3().x == 1);

// Each thread of a kernel under test notes the first line at which it finds something untrue.
constexpr int passed = -1;
#define REQUIRE(...) note(lines, (__VA_ARGS__), __LINE__)

__device__ void note(int* lines, bool holds, int line) {
  int& mine = lines[cg::this_grid().thread_rank()];
  if (!holds && mine == passed) mine = line;
}

// Keeps the compiler from working out a result that the device should.
template <typename T>
__device__ T opaque(T value) {
  volatile T stored = value;
  return stored;
}

__device__ bool is_near(double value, double expected, double tolerance = 1e-14) {
  return fabs(value - expected) <= tolerance * fabs(expected);
}

using Lines = std::vector<int>;

Lines failed_lines(void (*kernel)(int*), dim3 grid = 1, dim3 block = 1) {
  const size_t threads = size_t{grid.x} * grid.y * block.x * block.y;
  Lines lines(threads), failed;
  DeviceArray<int> device(threads);
  CUDA_CHECK(cudaMemset(device, passed, threads * sizeof(int)));
  kernel<<<grid, block>>>(device.get());
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaMemcpy(lines.data(), device, threads * sizeof(int), cudaMemcpyDeviceToHost));
  for (const int line : lines) {
    if (line != passed && (failed.empty() || failed.back() != line)) failed.push_back(line);
  }
  return failed;
}

__global__ void untruth(int* lines) { REQUIRE(threadIdx.x == 0); }

TEST(Library, AFalseRequirementIsReported) { EXPECT_EQ(failed_lines(untruth, 1, 2).size(), 1U); }

__global__ void min_and_max(int* lines) {
  const float nan = opaque(CUDART_NAN_F);
  REQUIRE(min(nan, 2.0F) == 2 && min(2.0F, nan) == 2 && max(nan, -2.0) == -2);
  REQUIRE(min(opaque(-1), 1U) == 1 && max(opaque(-1LL), 1ULL) == ULLONG_MAX);
  REQUIRE(min(opaque(-1L), 1L) == -1 && umin(3, 4) == 3 && llmax(-3, -4) == -3);
}

TEST(Library, MinAndMaxSkipNanAndPreferUnsigned) { EXPECT_EQ(failed_lines(min_and_max), Lines{}); }

__global__ void integers(int* lines) {
  const unsigned low = opaque(0x33221100U), high = opaque(0x77665544U);
  REQUIRE(__popc(low) == 8 && __popcll(opaque(~0ULL)) == 64 && __ffs(opaque(0)) == 0);
  REQUIRE(__clz(opaque(0)) == 32 && __clzll(opaque(1LL)) == 63 && __ffsll(opaque(1LL << 40)) == 41);
  REQUIRE(__brev(low) == 0x008844cc && __brevll(opaque(6ULL)) == 3ULL << 61);
  REQUIRE(__byte_perm(low, high, opaque(0x0725)) == 0x00772255);
  REQUIRE(__funnelshift_l(low, high, 40) == 0x66554433 && __funnelshift_lc(low, high, 40) == low);
  REQUIRE(__funnelshift_r(low, high, 40) == 0x44332211 && __funnelshift_rc(low, high, 40) == high);
  REQUIRE(__fns(low, 0, 2) == 12 && __fns(low, 20, -1) == 17 && __fns(low, 9, 0) == ~0U);
  REQUIRE(__mul24(opaque(0x01ffffff), 3) == -3 && __umul24(opaque(0x01000002U), 3) == 6);
  REQUIRE(__mulhi(opaque(INT_MIN), 4) == -2 && __umulhi(opaque(~0U), ~0U) == ~1U);
  REQUIRE(__mul64hi(opaque(-1LL), 1) == -1 && __umul64hi(opaque(1ULL << 63), 6) == 3);
  REQUIRE(__sad(opaque(-3), 4, 10) == 17 && __usad(opaque(3U), 9, 1) == 7);
  REQUIRE(__rhadd(opaque(-3), 0) == -1 && __uhadd(opaque(~0U), ~0U) == ~0U);
  REQUIRE(__dp4a(opaque(0x01ff0203), 0x04050607, 100) == 132);
  REQUIRE(__dp2a_hi(opaque(0x00020003U), 0x04050607U, 1U) == 24);
  REQUIRE(__vadd4(opaque(0xff01U), 0x0202) == 0x0103 &&
          __vaddus4(opaque(0xff01U), 0x0202) == 0xff03);
  REQUIRE(__vsubss2(opaque(0x80000005U), 0x00010007) == 0x8000fffe && __vsadu4(low, high) == 0x110);
  REQUIRE(__vcmplts4(opaque(0x8001U), 0) == 0xff00 && __vabsss4(opaque(0x80ffU)) == 0x7f01);
  REQUIRE(__vavgs4(opaque(0xfd03U), 0) == 0xfe02);
}

TEST(Library, IntegerIntrinsicsAreExact) { EXPECT_EQ(failed_lines(integers), Lines{}); }

__global__ void rounding(int* lines) {
  const float one = opaque(1.0F), tiny = 0x1p-60F, above = 1 + 0x1p-23F, below = 1 - 0x1p-24F;
  REQUIRE(__fadd_rn(one, tiny) == 1 && __fadd_ru(one, tiny) == above && __fadd_rd(one, tiny) == 1);
  REQUIRE(__fsub_rz(one, tiny) == below && __fsub_rz(tiny, one) == -below);
  REQUIRE(__float_as_uint(__fsub_rd(one, opaque(1.0F))) == 0x80000000);
  REQUIRE(__fmul_rz(opaque(CUDART_MAX_NORMAL_F), 2) == CUDART_MAX_NORMAL_F);
  REQUIRE(__fmul_ru(opaque(0x1p-100F), 0x1p-100F) == CUDART_MIN_DENORM_F);
  REQUIRE(__fdiv_rd(one, 3) == 0x1.555554p-2F && __frcp_ru(3 * one) == 0x1.555556p-2F);
  REQUIRE(__fsqrt_rd(2 * one) == 0x1.6a09e6p0F && __fsqrt_ru(2 * one) == 0x1.6a09e8p0F);
  REQUIRE(__fmaf_ru(tiny, tiny, one) == above && __frsqrt_rn(4 * one) == 0.5F);
  REQUIRE(__dadd_ru(one, 0x1p-200) == 1 + 0x1p-52 && __fma_rd(tiny, -tiny, one) == 1 - 0x1p-53);
  REQUIRE(__ddiv_ru(one, 3) == 0x1.5555555555556p-2 && __dsqrt_rz(2 * one) == 0x1.6a09e667f3bccp0);
  REQUIRE(__fadd_rn(__fmul_rn(opaque(above), above), -1 - 0x1p-22F) == 0);
  REQUIRE(opaque(1.0F) + tiny == 1 && opaque(1.0F) - tiny == 1);
}

TEST(Library, ArithmeticRoundsAsItsNameSays) { EXPECT_EQ(failed_lines(rounding), Lines{}); }

__global__ void conversions(int* lines) {
  const float half = opaque(-2.5F), huge = opaque(1e30F), nan = opaque(CUDART_NAN_F);
  REQUIRE(__float2int_rn(half) == -2 && __float2int_rd(half) == -3 && __float2int_ru(-half) == 3);
  REQUIRE(__float2int_rz(huge) == INT_MAX && __float2int_rz(-huge) == INT_MIN);
  REQUIRE(__float2uint_rn(half) == 0 && __float2ull_rn(huge) == ULLONG_MAX);
  REQUIRE(__double2ll_rz(opaque(0x1p63)) == LLONG_MAX &&
          __double2uint_ru(opaque(4294967295.5)) == ~0U);
  REQUIRE(__float2int_rn(nan) == 0 && __float2uint_rz(nan) == 0);
  REQUIRE(__float2ll_rn(nan) == LLONG_MIN && __double2int_rn(opaque(CUDART_NAN)) == INT_MIN);
  REQUIRE(__int2float_rn(opaque(INT_MAX)) == 0x1p31F &&
          __int2float_rz(opaque(INT_MAX)) == 0x1p31F - 128);
  REQUIRE(__ull2double_rd(opaque(~0ULL)) == 0x1p64 - 2048);
  REQUIRE(__double2float_rz(opaque(-1e300)) == -CUDART_MAX_NORMAL_F);
  REQUIRE(__saturatef(nan) == 0 && __saturatef(half) == 0 && __saturatef(huge) == 1);
  REQUIRE(__float_as_uint(half) == 0xc0200000 && __double2hiint(-half) == 0x40040000);
  REQUIRE(__hiloint2double(opaque(-0x40100000), -1) == -0x1.00000ffffffffp0);
}

TEST(Library, ConversionsRoundAndSaturate) { EXPECT_EQ(failed_lines(conversions), Lines{}); }

__global__ void functions(int* lines) {
  const double one = opaque(1.0);
  REQUIRE(sinpi(1e15 * one) == 0 && cospi(2.5 * one) == 0 && is_near(sinpi(1.5 * one), -1));
  REQUIRE(is_near(rsqrt(4 * one), 0.5) && is_near(rcbrt(-8 * one), -0.5));
  REQUIRE(is_near(rhypot(3 * one, 4), 0.2) && is_near(norm3d(2e200 * one, 3e200, 6e200), 7e200));
  REQUIRE(is_near(erfinv(0.5 * one), 0.4769362762044699) && erfinv(-one) == -CUDART_INF);
  REQUIRE(is_near(erfcinv(erfc(20 * one)), 20) && is_near(erfcx(100 * one), 0.005641613782989433));
  REQUIRE(is_near(normcdf(-one), 0.15865525393145705) &&
          is_near(normcdfinv(0.975 * one), 1.959963984540054));
  REQUIRE(is_near(cyl_bessel_i0(one), 1.2660658777520084) &&
          is_near(cyl_bessel_i1(one), 0.565159103992485));
  REQUIRE(is_near(__expf(opaque(1.0F)), 2.7182818, 1e-5) &&
          is_near(__powf(opaque(2.0F), 10), 1024, 1e-5));
  REQUIRE(isnan(__powf(opaque(-2.0F), opaque(2.0F))) &&
          __fdividef(opaque(1e38F), opaque(2e38F)) == 0);
  const cuDoubleComplex a = make_cuDoubleComplex(3 * one, 4), b = make_cuDoubleComplex(1, -2);
  const cuDoubleComplex product = cuCmul(a, b), quotient = cuCdiv(product, b);
  REQUIRE(product.x == 11 && product.y == -2 && is_near(cuCabs(a), 5));
  REQUIRE(is_near(cuCreal(quotient), 3) && is_near(cuCimag(quotient), 4));
}

TEST(Library, MathFunctionsGiveKnownValues) { EXPECT_EQ(failed_lines(functions), Lines{}); }

// NOLINTNEXTLINE(performance-unnecessary-value-param): programs pass groups by value
__device__ bool is_placed(cg::thread_group group, unsigned rank, unsigned size) {
  group.sync();
  return group.thread_rank() == rank && group.size() == size;
}

__global__ void ranks(int* lines) {
  const unsigned rank = threadIdx.y * 16 + threadIdx.x;
  const cg::grid_group grid = cg::this_grid();
  const cg::thread_block block = cg::this_thread_block();
  const cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  const auto four = cg::tiled_partition<4>(warp);
  REQUIRE(grid.size() == 384 && grid.thread_rank() == (blockIdx.y * 2 + blockIdx.x) * 64 + rank);
  REQUIRE(block.group_index().y == blockIdx.y && block.group_dim().y == 4 &&
          grid.num_blocks() == 6);
  REQUIRE(warp.meta_group_rank() == rank / 32 && warp.meta_group_size() == 2);
  REQUIRE(four.meta_group_rank() == rank % 32 / 4 && four.meta_group_size() == 8);
  REQUIRE(is_placed(block, rank, 64));
  REQUIRE(is_placed(warp, rank % 32, 32));
  REQUIRE(is_placed(cg::tiled_partition(block, 8), rank % 8, 8));
  REQUIRE(is_placed(cg::this_thread(), 0, 1));
  cg::sync(block);
}

TEST(Library, GroupsKnowTheirRanksAndSizes) {
  EXPECT_EQ(failed_lines(ranks, dim3(2, 3), dim3(16, 4)), Lines{});
}

__global__ void tiles(int* lines) {
  const auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  const int id = static_cast<int>(threadIdx.x), rank = id % 8, first = id - rank;
  int same = 0;
  REQUIRE(tile.shfl(id, 3) == first + 3);
  REQUIRE(tile.shfl_up(id, 2) == (rank < 2 ? id : id - 2));
  REQUIRE(tile.shfl_down(0.5 * id, 2) == 0.5 * (rank < 6 ? id + 2 : id));
  REQUIRE(tile.shfl_xor(make_int3(0, 0, id), 1).z == (id ^ 1));
  REQUIRE(tile.ballot(rank % 2) == 0xaa);
  REQUIRE(tile.any(id == 9) == (first == 8));
  REQUIRE(tile.all(id != 9) == (first != 8));
  REQUIRE(tile.match_any(rank / 4) == (rank < 4 ? 0x0fU : 0xf0U));
  REQUIRE(tile.match_all(first, same) == 0xff && same != 0);
  REQUIRE(cg::reduce(tile, id, cg::plus<int>()) == 8 * first + 28);
  REQUIRE(cg::reduce(tile, id, cg::less<int>()) == first);
  REQUIRE(cg::reduce(tile, 0.5F * id, cg::greater<float>()) == 0.5F * (first + 7));
  REQUIRE(cg::reduce(tile, rank + 1, [](int a, int b) { return a * b; }) == 40320);
  REQUIRE(cg::inclusive_scan(tile, rank) == rank * (rank + 1) / 2);
  REQUIRE(cg::exclusive_scan(tile, 1 << rank, cg::bit_or<int>()) == (1 << rank) - 1);
}

TEST(Library, TilesShuffleVoteReduceAndScan) { EXPECT_EQ(failed_lines(tiles, 1, 64), Lines{}); }

__global__ void partitions(int* lines) {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const unsigned lane = warp.thread_rank(), label = lane % 3, rank = lane / 3;
  const unsigned size = label == 2 ? 10 : 11;
  const cg::coalesced_group third = cg::labeled_partition(warp, label);
  REQUIRE(third.size() == size && third.thread_rank() == rank);
  REQUIRE(third.shfl(lane, 2) == label + 6);
  REQUIRE(third.shfl_down(lane, 1) == (rank + 1 < size ? lane + 3 : lane));
  REQUIRE(third.ballot(rank < 3) == 7);
  REQUIRE(cg::reduce(third, rank, cg::plus<unsigned>()) == size * (size - 1) / 2);
  REQUIRE(cg::exclusive_scan(third, 2U) == 2 * rank);
  REQUIRE(is_placed(cg::tiled_partition(third, 4), rank % 4, rank < 8 ? 4 : size - 8));
  const cg::coalesced_group side = cg::binary_partition(warp, lane >= 5);
  REQUIRE(is_placed(side, lane >= 5 ? lane - 5 : lane, lane >= 5 ? 27 : 5));
  if (label == 0) {
    // A GPU may split these threads into several groups.
    const cg::coalesced_group active = cg::coalesced_threads();
    REQUIRE(active.all(label == 0) && active.size() <= size);
    REQUIRE(cg::reduce(active, 1U, cg::plus<unsigned>()) == active.size());
    REQUIRE(cg::inclusive_scan(active, 1U) == active.thread_rank() + 1);
  }
}

TEST(Library, CoalescedGroupsSkipOtherLanes) {
  EXPECT_EQ(failed_lines(partitions, 1, 64), Lines{});
}

}  // namespace
}  // namespace toy::test
