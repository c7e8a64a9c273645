// Programs that never end, or that outgrow the machine's memory.
#include "support/programs.hpp"

namespace toy::test {
namespace {

constexpr const char* demanding_program = R"(#include <cstdlib>
__global__ void count(int* total, int n) {
  for (int step = 0; step < n; step *= 2) {
    *total = *total + 1;
    __syncthreads();
  }
}
__global__ void touch(char* bytes, long n) {
  for (long i = threadIdx.x * 4096 + 1; i + 1 < n; i += 4096 * blockDim.x) bytes[i] = bytes[i + 1];
}
int main(int, char** argv) {
  const long bytes = std::atol(argv[1]) << 20;
  char* array;
  cudaMalloc(&array, bytes + 4);
  cudaMemset(array, 0, bytes + 4);
  if (bytes == 0) count<<<1, 64>>>((int*)array, 32);
  if (bytes > 0) touch<<<1, 32>>>(array, bytes);
  cudaDeviceSynchronize();
}
)";

// One test, so that the program is built once. No verdict depends on a time: the script waits for
// the report.
TEST(Limits, AnEndlessKernelShowsItsFaultAndItsLineAndWantOfMemoryIsExplained) {
  const ScratchFolder scratch;
  const std::string program = build_program(save(scratch / "big.cu", demanding_program), scratch);
  const auto run_script = [&](const std::string& script) {
    return run_process({{"bash", "-c", script, program}, scratch.path(), {}, 120});
  };
  const Finished endless = run_script(
      "env --default-signal=INT \"$0\" 0 2>log & until grep -qs 'race on' log; do sleep 0.1; done; "
      "kill -INT $!; wait $!; status=$?; cat log; exit $status");
  EXPECT_EQ(endless.status, 130);
  EXPECT_TRUE(contains(endless.out, "big.cu:4: race on global memory between warps"));
  EXPECT_TRUE(
      contains(endless.out, "interrupted on the CPU back end, kernel count is at block 1 of 1"));
  EXPECT_TRUE(contains(endless.out, "big.cu:3\n"));

  const std::string limited = "ulimit -v 600000; \"$0\" ";
  EXPECT_EQ(run_script(limited + "10").err, "");
  const std::string too_large = run_script(limited + "200").err;
  EXPECT_TRUE(contains(too_large, "big.cu:14: asks for 200 MiB, and gets a null pointer"));
  EXPECT_TRUE(contains(too_large, "--no-check"));
  EXPECT_FALSE(contains(too_large, "wrong direction"));
  EXPECT_EQ(run_script("export MYTOY_NO_CHECK=1; " + limited + "200").err, "");
  // Single bytes need the most shadow memory.
  const Finished too_fine = run_script(limited + "100");
  EXPECT_TRUE(contains(too_fine.err, "big.cu:17: out of memory: the CPU back end has run out"));
  EXPECT_EQ(too_fine.status, 3);
}

}  // namespace
}  // namespace toy::test
