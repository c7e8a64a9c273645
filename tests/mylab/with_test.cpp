// mylab with, on builds as courses write them.
#include "support/programs.hpp"

namespace toy::test {
namespace {

class WithCommand : public testing::Test {
 protected:
  void SetUp() override {
    save(scratch / "shared.h",
         "#include <cuda_runtime.h>\nvoid fill(int* values, int n);\nint* new_values(int n);\n");
    save(scratch / "ramp.cu",
         "__device__ int offset = 1;\nstatic __device__ int own = 100;\n"
         "__device__ int ramp(int i) { return SCALE * i + own; }\n");
    save(scratch / "fill.cu", R"(#include "shared.h"
extern __device__ int offset;
static __device__ int own = 1000;
__device__ int ramp(int i);
__global__ void kernel(int* values) { values[threadIdx.x] = ramp(threadIdx.x) + offset + own; }
void fill(int* values, int n) { kernel<<<1, n>>>(values); }
)");
    save(scratch / "values.c",
         "#include <cuda_runtime.h>\nint* new_values(int n) { void* new; cudaMalloc(&new, 4 * n); "
         "return new; }\n");
    save(scratch / "main.cpp", R"(#include <cstdio>
#include <cuda_runtime.h>
extern "C" int* new_values(int n);
void fill(int* values, int n);
int main(int argc, char** argv) {
  int *values = new_values(4), last = 0;
  fill(values, argc > 1 && *argv[1] == 'p' ? 5 : 4);
  cudaThreadSynchronize();
  if (argc > 1 && *argv[1] == 'd') last = values[3];
  if (argc > 1 && *argv[1] == 'i') cudaIpcCloseMemHandle(values);
  cudaMemcpy(&last, values + 3, 4, cudaMemcpyDeviceToHost);
  std::printf("%d\n", last);
}
)");
  }

  Finished with(std::vector<std::string> words) const {
    words.insert(words.begin(), "with");
    return run_mylab(words, scratch.path(),
                     {"XDG_CACHE_HOME=" + scratch / "cache", "MAKEFLAGS", "MAKELEVEL"});
  }
  Finished run(const std::vector<std::string>& words) const {
    return run_process({words, scratch.path()});
  }

  ScratchFolder scratch;
};

TEST_F(WithCommand, BuildsAMakefileWithFixedPathsIntoAProgramThatChecksItself) {
  save(scratch / "Makefile", R"(CUDA = /usr/local/cuda-10.1
NVCC = $(CUDA)/bin/nvcc -ccbin /no/such/g++ -gencode arch=compute_35,code=sm_35 -O3 -G -DSCALE=2,UNUSED -Xcompiler -Wall,-g
homework: main.o values.o kernels.a linked.o $(CUDA)/include/cuda_runtime.h
	g++ -o $@ main.o values.o linked.o kernels.a -L$(CUDA)/lib64 -lcudart -lcufft
kernels.a: fill.o ramp.o
	$(NVCC) -lib -o $@ $^
linked.o: fill.o ramp.o
	$(NVCC) -dlink $^ --output-file=$@
%.o: %.cu
	$(NVCC) -dc -MMD $<
main.o: main.cpp
	g++ -g -MMD -I$(CUDA)/include -c $<
values.o: values.c
	gcc -O2 -I$(CUDA)/include -c $< -o $@
-include *.d
)");
  const Finished built = with({"make"});
  ASSERT_TRUE(built.ok()) << built.err;
  EXPECT_TRUE(contains(built.err, "in place of sm_35") && contains(built.err, "without -G"));
  EXPECT_NE(contains(built.err, "main.cpp uses cudaThreadSynchronize as CUDA 12"),
            contains(with({"nvcc", "-V"}).out, "release 12"));
  const Finished again = with({"make"});
  EXPECT_TRUE(contains(again.out, "is up to date")) << again.err;
  EXPECT_TRUE(contains(read_text(scratch / "fill.d"), "fill.o: fill.cu shared.h\n"));
  EXPECT_TRUE(starts_with(read_text(scratch / "main.d"), "main.o: main.cpp"));

  const Finished right = run({"./homework"});
  EXPECT_EQ(right.out, "1107\n");
  EXPECT_TRUE(right.ok() && contains(right.err, "found no fault"));
  const Finished past = run({"./homework", "past"});
  EXPECT_EQ(past.status, 1);
  EXPECT_TRUE(contains(past.err, "fill.cu:5: out of bounds") && contains(past.err, "values.c:2: "));
  EXPECT_FALSE(contains(past.err, "found no fault"));
  EXPECT_TRUE(contains(run({"./homework", "direct"}).err, "main.cpp:9: the host reads"));
  const Finished lacking = run({"./homework", "ipc"});
  EXPECT_EQ(lacking.status, 3);
  EXPECT_TRUE(contains(lacking.err, "main.cpp:10: cudaIpcCloseMemHandle needs a GPU"));

  const Finished profile = run_mylab({"profile", "homework", "--out", "profile"}, scratch.path());
  EXPECT_TRUE(profile.ok() && contains(profile.out, "on an H100") &&
              contains(profile.out, "fill.cu:5"))
      << profile.err;
  EXPECT_TRUE(contains(run_mylab({"profile", "/bin/true"}, scratch.path()).err,
                       "not built for the CPU back end"));
  const Finished debugger = run({"env", "gdb", "-batch", "-ex", "break main.cpp:12", "-ex", "run",
                                 "-ex", "print last", "./homework"});
  EXPECT_TRUE(debugger.status == 127 || contains(debugger.out, "$1 = 1107"))
      << debugger.out << debugger.err;

  // What is missing from the student's own code stays an error of the link.
  const Finished unlinked = with({"nvcc", "main.o", "values.o", "fill.o"});
  EXPECT_TRUE(!unlinked.ok() && contains(unlinked.err, "ramp") &&
              contains(unlinked.err, "undefined"));
  EXPECT_EQ(with({"sh", "-c", "exit 7"}).status, 7);
  EXPECT_TRUE(contains(with({"nvcc", "absent.cu"}).err, "there is no file absent.cu"));
}

TEST_F(WithCommand, ServesCmakeAndASharedLibrary) {
  if (!run({"env", "cmake", "--version"}).ok()) GTEST_SKIP() << "no cmake";
  save(scratch / "CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.18)
set(CMAKE_CUDA_ARCHITECTURES 52)
project(homework CUDA CXX)
find_package(CUDAToolkit REQUIRED)
add_library(kernels SHARED fill.cu ramp.cu)
set_target_properties(kernels PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
target_compile_definitions(kernels PRIVATE SCALE=3)
add_executable(homework main.cpp)
target_link_libraries(homework kernels CUDA::cudart)
)");
  save(scratch / "main.cpp",
       "#include <cstdio>\n#include \"shared.h\"\nint main() { int* values; "
       "cudaMallocManaged(&values, 16); fill(values, 4);\n"
       "cudaDeviceSynchronize(); std::printf(\"%d\", values[3]); fill(values, 2000); }");
  const Finished configured = with({"cmake", "-B", "build"});
  ASSERT_TRUE(configured.ok()) << configured.err;
  // CMake has remembered the compilers, so this needs no mylab.
  const Finished built = run({"env", "-u", "MAKEFLAGS", "cmake", "--build", "build"});
  ASSERT_TRUE(built.ok()) << built.err;
  const Finished result = run({"build/homework"});
  EXPECT_EQ(result.out, "1110");
  EXPECT_TRUE(contains(result.err, "fill.cu:6: kernel kernel never ran"));
}

TEST_F(WithCommand, BuildsWhatWasWrittenForAnOlderThrust) {
  save(scratch / "old.cu", R"(#include <thrust/device_vector.h>
struct Twice : thrust::unary_function<int, int> { int operator()(int x) const { return 2 * x; } };
int main() { thrust::host_vector<int> values(1, 21); return Twice()(values[0]); })");
  const Finished built = with({"nvcc", "-std=c++11", "old.cu"});
  ASSERT_TRUE(built.ok()) << built.err;
  EXPECT_EQ(run({"./a.out"}).status, 42);
}

TEST_F(WithCommand, GivesEachThreadItsOwnDefaultStreamIfAsked) {
  save(scratch / "streams.cu", R"(__global__ void set(int* value, int to) { *value = to; }
int main() {
  int* value;
  cudaMalloc(&value, 4);
  cudaStream_t other;
  cudaStreamCreate(&other);
  set<<<1, 1, 0, other>>>(value, 1);
  set<<<1, 1>>>(value, 2);
  cudaMemcpy(value, &value, 0, cudaMemcpyHostToDevice);
})");
  EXPECT_TRUE(with({"nvcc", "-run", "streams.cu"}).ok());
  EXPECT_TRUE(contains(with({"nvcc", "--default-stream", "per-thread", "-run", "streams.cu"}).err,
                       "race on global memory between streams"));
}

}  // namespace
}  // namespace toy::test
