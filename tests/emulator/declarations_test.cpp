// What the driver reads from a file's text.
#include "emulator/driver/declarations.hpp"

#include <gtest/gtest.h>

namespace toy::test {
namespace {

TEST(Driver, CompilesASecondTimeOnlyWhereARehearsalCanFindSomething) {
  using namespace emulator::driver;
  for (const std::string body :
       {"float sum;", "int a = 1, b;", "T sums[4][4];", "float* p;", "for (int i; i < n; ++i) {}",
        "if (n > 0) { Pair<int, 2> p; }", "int a, b = f(1, 2);"})
    EXPECT_TRUE(may_leave_variable_unset("__global__ void k(int n) { " + body + " }")) << body;
  for (const std::string body :
       {"float sum = 0;", "float sums[2] = {a, b};", "__shared__ int tile[4];", "return n;",
        "for (int i = 0; i < n; ++i) a[i] += b[i];", "f(a, b); // int x;\n", "++count;"})
    EXPECT_FALSE(may_leave_variable_unset("__device__ int g, h; __global__ void k(int n) { " +
                                          body + " } int main() { int* p; }"))
        << body;
  EXPECT_TRUE(may_leave_variable_unset("#define K __global__ void\nK k() { int sum; }"));
  EXPECT_TRUE(has_shared_scalar("__shared__ int tile[4], count;"));
  EXPECT_FALSE(has_shared_scalar("__shared__ int a[4], b[2][2]; int count;"));
  EXPECT_TRUE(passes_memset_on("timed(cudaMemset, p, 0, 4);"));
  EXPECT_FALSE(passes_memset_on("cudaMemset (p, 0, 4); // cudaMemset sets bytes\n"));
}

}  // namespace
}  // namespace toy::test
