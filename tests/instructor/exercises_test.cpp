// The exercises' files: right ones on awkward matrices, and broken ones.

#include "support/programs.hpp"

namespace toy::test {
namespace {

class Exercises : public OnBothBackends {
 protected:
  void expect_right(const mylab::Source& source, const std::string& type,
                    const std::vector<std::string>& inputs, const std::string& block = "256") {
    const std::string program = build(source, {{"MU1", type}, {"MU3", block}});
    for (const std::string& input : inputs) {
      const Finished result = run(program, input);
      EXPECT_EQ(result.status, 0) << source.name << ' ' << input << result.out << result.err;
      EXPECT_TRUE(contains(result.out, "PASS"));
    }
  }

  // Returns all that was printed.
  std::string failure_of(const std::string& file, const Edits& edits,
                         const std::string& input = "uniform:columns=9,nonzeros=5001",
                         const std::string& type = "double") {
    const Finished result = run(build(edited(file, edits), {{"MU1", type}}, false), input);
    EXPECT_EQ(result.status, 1) << file << result.out << result.err;
    EXPECT_FALSE(contains(result.out, "median"));
    return result.out + result.err;
  }

  const std::vector<std::string> awkward{
      "uniform:columns=3,nonzeros=0", "uniform:columns=1,nonzeros=1",
      "skewed:columns=700,empty=400,nonzeros=8193", "uniform:columns=1,nonzeros=20001"};
};

TEST_P(Exercises, StartersAreRightOnAwkwardMatrices) {
  for (const std::string name : {"reduce", "compact", "spmv"})
    expect_right(source_of("exercises/" + name + ".cu"), "float", awkward);
}

TEST_P(Exercises, SolutionsAreRightOnAwkwardMatricesWithAnyBlock) {
  for (const std::string name : {"reduce", "compact", "spmv"}) {
    expect_right(source_of("solutions/" + name + ".cu"), "int", awkward, "32");
    expect_right(source_of("solutions/" + name + ".cu"), "double", awkward, "992");
  }
  for (const std::string name : {"reduce-tree", "compact-block", "spmv-warp"})
    expect_right(source_of("solutions/steps/" + name + ".cu"), "double", awkward, "64");
}

TEST_P(Exercises, SolutionThatIsTunedIsRightInEveryKindOfTile) {
  std::vector<std::string> inputs{
      "uniform:columns=8,nonzeros=4096",                   // columns end where tiles do
      "uniform:columns=9000,empty=8990,nonzeros=2048",     // more columns than a tile takes
      "ragged:columns=5000,nonzeros=3000,reach=9",         // most threads have several columns
      "uniform:columns=3,rows=65000,nonzeros=3001",        // the rows just fit into the windows
      "uniform:columns=300,rows=900k,nonzeros=3001",       // they do not
      "uniform:columns=3000,nonzeros=9001,full=2,reach=4"  // columns that span several tiles
  };
  inputs.insert(inputs.end(), awkward.begin(), awkward.end());
  for (const char* type : {"float", "double", "int"})
    expect_right(source_of("solutions/spmv-tuned.cu"), type, inputs);
}

TEST_P(Exercises, UnusualRightCodePasses) {
  const Edits backwards{{"int k = task.column_start[column]; k < end; ++k",
                         "int k = end - 1; k >= task.column_start[column]; --k"}};
  expect_right(edited("exercises/spmv.cu", backwards), "float", {sample_matrix});
  const Edits wider{{"Value sum = 0", "double sum = 0"}};
  expect_right(edited("exercises/spmv.cu", wider), "float", {sample_matrix});
  const Edits spills{{"if (value > 0) kept[place++] = value;",
                      "kept[place] = value; place += value > 0 ? 1 : 0;"}};
  expect_right(edited("exercises/compact.cu", spills), "float", {sample_matrix});
  const Edits waits_for_the_block_before{
      {"if (threadIdx.x != 0) return;",
       "volatile int& turn = next_block; while (turn != blockIdx.x) {} __threadfence();"},
      {"__global__", "__device__ int next_block; __global__"},
      {"int place = 0", "int place = blockIdx.x == 0 ? 0 : *kept_count"},
      {"int i = 0; i < count",
       "int i = blockIdx.x * 999; i < min(count, (int)blockIdx.x * 999 + 999)"},
      {"*kept_count = place;",
       "*kept_count = place; __threadfence(); turn = (blockIdx.x + 1) % gridDim.x;"},
      {"<<<1, block_size>>>", "<<<task.nonzeros / 999 + 1, 1>>>"}};
  expect_right(edited("exercises/compact.cu", waits_for_the_block_before), "float",
               {sample_matrix});
}

TEST_P(Exercises, ALostLastEntryFails) {
  EXPECT_TRUE(contains(failure_of("exercises/spmv.cu", {{"k < end", "k < end - 1"}}),
                       "last entry missing"));
  // The rounding of so many floats hides it on the input's own values.
  EXPECT_TRUE(contains(failure_of("exercises/reduce.cu", {{"i < count", "i < count - 1"}},
                                  "uniform:nonzeros=100k", "float"),
                       "last entry missing"));
  // Whether the last value is positive or not, some repetition keeps it.
  for (const char* seed : {"1", "2", "3", "4"}) {
    EXPECT_TRUE(contains(failure_of("exercises/compact.cu", {{"i < count", "i < count - 1"}},
                                    std::string("uniform:columns=1,nonzeros=99,seed=") + seed),
                         "instead of"));
  }
}

TEST_P(Exercises, AMissingBarrierFails) {
  if (on_gpu()) GTEST_SKIP() << "a GPU may be lucky, so grading also asks the CPU back end";
  for (const auto& [file, barrier] :
       {std::pair{"solutions/reduce.cu", "__syncthreads();"},
        {"solutions/compact.cu", "__syncthreads();  // the next call"}}) {
    EXPECT_TRUE(contains(failure_of(file, {{barrier, "//"}}), "race on shared memory"));
  }
}

TEST_P(Exercises, AnOutputThatIsNotClearedFails) {
  for (const char* file : {"exercises/reduce.cu", "solutions/spmv.cu"})
    EXPECT_TRUE(contains(failure_of(file, {{"CUDA_CHECK(cudaMemsetAsync", "//"}}), "rubbish"));
  EXPECT_TRUE(contains(
      failure_of(
          "exercises/spmv.cu",
          {{"Value sum = 0;", "Value sum = 0; if (end == task.column_start[column]) return;"}},
          "skewed:columns=70,empty=1,nonzeros=999"),
      "rubbish"));
  EXPECT_TRUE(contains(failure_of("exercises/compact.cu", {{"*kept_count = ", "*kept_count += "}}),
                       "output_count"));
}

TEST_P(Exercises, AResultKeptFromAnEarlierRepetitionFails) {
  const std::string keeping = R"(
    void keeping(const Task<Value>& task) {
      static Task<Value> first = task;
      if (first.values == task.values) {
        Value* copy = nullptr;
        cudaMalloc(&copy, task.nonzeros * sizeof(Value));
        cudaMemcpy(copy, task.values, task.nonzeros * sizeof(Value), cudaMemcpyDeviceToDevice);
        first.values = copy;
      }
      launch(first);
    }
    Solution solution())";
  for (const std::string name : {"reduce", "compact", "spmv"}) {
    EXPECT_TRUE(contains(failure_of("exercises/" + name + ".cu", {{"Solution solution()", keeping},
                                                                  {", launch}", ", keeping}"}}),
                         "repetition"));
  }
}

TEST_P(Exercises, ACounterThatThreadsShareLosesTheOrder) {
  const Edits counter{
      {"if (threadIdx.x != 0) return;",
       "const int i = blockIdx.x * blockDim.x + threadIdx.x;"
       "if (i < count && values[i] > 0) kept[atomicAdd(kept_count, 1)] = values[i]; return;"},
      {"keep_positive<<<1,",
       "cudaMemset(task.output_count, 0, sizeof(int));"
       "keep_positive<<<task.nonzeros / block_size + 1,"}};
  EXPECT_TRUE(contains(failure_of("exercises/compact.cu", counter, "uniform:nonzeros=50k"),
                       "right values in the wrong order"));
  const Edits in_each_block{
      {"if (value > 0) kept[so_far + scanned.before] = value;",
       "__shared__ int next; if (threadIdx.x == 0) next = so_far; __syncthreads();"
       "if (value > 0) kept[atomicAdd(&next, 1)] = value;"}};
  EXPECT_TRUE(contains(failure_of("solutions/compact.cu", in_each_block, "uniform:nonzeros=50k"),
                       "right values in the wrong order"));
}

TEST_P(Exercises, ASumInTooNarrowATypeFails) {
  EXPECT_TRUE(contains(failure_of("exercises/spmv.cu", {{"Value sum", "float sum"}}), "FAIL"));
}

ON_BOTH_BACKENDS(Exercises);

}  // namespace
}  // namespace toy::test
