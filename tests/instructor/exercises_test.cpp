// The exercises' files: right ones on awkward matrices, and broken ones.

#include "support/bundle.hpp"

namespace toy::test {
namespace {

Bundle exercise_files;
using Versions = std::vector<Version>;

Version file_in(const char* type, const std::string& name, const Edits& edits = {},
                const char* block = "256") {
  return exercise_files.add(name + ".cu", edits, {{"MU1", type}, {"MU3", block}});
}
// The files of reduce, compact and spmv in that folder.
Versions all_three(const char* type, const std::string& folder, const Edits& edits = {},
                   const char* block = "256") {
  return {file_in(type, folder + "/reduce", edits, block),
          file_in(type, folder + "/compact", edits, block),
          file_in(type, folder + "/spmv", edits, block)};
}

class Exercises : public OnBothBackends {
 protected:
  void expect_right(const Versions& versions, const std::vector<std::string>& inputs) {
    for (const Version& version : versions) {
      const std::string program = version.program(builder());
      for (const std::string& input : inputs) {
        const Finished result = run(program, input);
        EXPECT_EQ(result.status, 0) << version.path << ' ' << input << result.out << result.err;
        EXPECT_TRUE(contains(result.out, "PASS"));
      }
    }
  }

  void expect_failure(const Versions& versions, const std::string& message,
                      const std::string& input = "uniform:columns=9,nonzeros=5001") {
    for (const Version& version : versions) {
      const Finished result = run(version.program(builder(false)), input);
      EXPECT_EQ(result.status, 1) << version.path << result.out << result.err;
      EXPECT_FALSE(contains(result.out, "median"));
      EXPECT_TRUE(contains(result.out + result.err, message));
    }
  }

  const std::vector<std::string> awkward{
      "uniform:columns=3,nonzeros=0", "uniform:columns=1,nonzeros=1",
      "skewed:columns=700,empty=400,nonzeros=8193", "uniform:columns=1,nonzeros=20001"};
};

const Versions starters = all_three("float", "exercises");
TEST_P(Exercises, StartersAreRightOnAwkwardMatrices) { expect_right(starters, awkward); }

const std::array with_any_block{
    all_three("int", "solutions", {}, "32"), all_three("double", "solutions", {}, "992"),
    Versions{file_in("double", "solutions/steps/reduce-tree", {}, "64"),
             file_in("double", "solutions/steps/compact-block", {}, "64"),
             file_in("double", "solutions/steps/spmv-warp", {}, "64")}};
TEST_P(Exercises, SolutionsAreRightOnAwkwardMatricesWithAnyBlock) {
  for (const Versions& versions : with_any_block) expect_right(versions, awkward);
}

const Versions tuned_products{file_in("float", "solutions/spmv-tuned"),
                              file_in("double", "solutions/spmv-tuned"),
                              file_in("int", "solutions/spmv-tuned")};
TEST_P(Exercises, SolutionThatIsTunedIsRightInEveryKindOfTile) {
  std::vector<std::string> inputs{
      "uniform:columns=8,nonzeros=4096",                   // columns end where tiles do
      "uniform:columns=9000,empty=8990,nonzeros=2048",     // more columns than a tile takes
      "ragged:columns=25000,nonzeros=3000,reach=9",        // so it is for every run
      "ragged:columns=5000,nonzeros=3000,reach=9",         // most threads have several columns
      "uniform:columns=3,rows=65000,nonzeros=3001",        // the rows just fit into the windows
      "uniform:columns=300,rows=900k,nonzeros=3001",       // they do not
      "uniform:columns=3000,nonzeros=9001,full=2,reach=4"  // columns that span several tiles
  };
  inputs.insert(inputs.end(), awkward.begin(), awkward.end());
  expect_right(tuned_products, inputs);
}

const Versions tuned_compactions{file_in("float", "solutions/compact-tuned"),
                                 file_in("double", "solutions/compact-tuned")};
TEST_P(Exercises, SolutionInOnePassIsRightAcrossItsTiles) {
  // Two whole tiles of floats; and more tiles than a warp looks at in one go.
  std::vector<std::string> inputs{"uniform:nonzeros=22528", "uniform:nonzeros=400001"};
  inputs.insert(inputs.end(), awkward.begin(), awkward.end());
  expect_right(tuned_compactions, inputs);
}

const Edits backwards{{"int k = task.column_start[column]; k < end; ++k",
                       "int k = end - 1; k >= task.column_start[column]; --k"}};
const Edits spills{
    {"if (value > 0) kept[place++] = value;", "kept[place] = value; place += value > 0 ? 1 : 0;"}};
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
const Versions unusual{file_in("float", "exercises/spmv", backwards),
                       file_in("float", "exercises/spmv", {{"Value sum = 0", "double sum = 0"}}),
                       file_in("float", "exercises/compact", spills),
                       file_in("float", "exercises/compact", waits_for_the_block_before)};
TEST_P(Exercises, UnusualRightCodePasses) { expect_right(unusual, {sample_matrix}); }

const Version short_product = file_in("double", "exercises/spmv", {{"k < end", "k < end - 1"}});
const Version short_sum = file_in("float", "exercises/reduce", {{"i < count", "i < count - 1"}});
const Version short_compaction =
    file_in("double", "exercises/compact", {{"i < count", "i < count - 1"}});
TEST_P(Exercises, ALostLastEntryFails) {
  expect_failure({short_product}, "last entry missing");
  // The rounding of so many floats hides it on the input's own values.
  expect_failure({short_sum}, "last entry missing", "uniform:nonzeros=100k");
  // Whether the last value is positive or not, some repetition keeps it.
  for (const std::string seed : {"1", "2", "3", "4"})
    expect_failure({short_compaction}, "instead of", "uniform:columns=1,nonzeros=99,seed=" + seed);
}

const Versions without_a_barrier{
    file_in("double", "solutions/reduce", {{"__syncthreads();", "//"}}),
    file_in("double", "solutions/compact", {{"__syncthreads();  // the next call", "//"}})};
TEST_P(Exercises, AMissingBarrierFails) {
  if (on_gpu()) GTEST_SKIP() << "a GPU may be lucky, so grading also asks the CPU back end";
  expect_failure(without_a_barrier, "race on shared memory");
}

const Versions not_cleared{
    file_in("double", "exercises/reduce", {{"CUDA_CHECK(cudaMemsetAsync", "//"}}),
    file_in("double", "solutions/spmv", {{"CUDA_CHECK(cudaMemsetAsync", "//"}})};
const Version skips_empty_columns =
    file_in("double", "exercises/spmv",
            {{"Value sum = 0;", "Value sum = 0; if (end == task.column_start[column]) return;"}});
const Version adds_to_the_count =
    file_in("double", "exercises/compact", {{"*kept_count = ", "*kept_count += "}});
TEST_P(Exercises, AnOutputThatIsNotClearedFails) {
  expect_failure(not_cleared, "rubbish");
  expect_failure({skips_empty_columns}, "rubbish", "skewed:columns=70,empty=1,nonzeros=999");
  expect_failure({adds_to_the_count}, "output_count");
}

const std::string keeping_launch = R"(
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
const Versions keep_results = all_three(
    "double", "exercises", {{"Solution solution()", keeping_launch}, {", launch}", ", keeping}"}});
TEST_P(Exercises, AResultKeptFromAnEarlierRepetitionFails) {
  expect_failure(keep_results, "on a repetition");
}

const Edits one_counter{
    {"if (threadIdx.x != 0) return;",
     "const int i = blockIdx.x * blockDim.x + threadIdx.x;"
     "if (i < count && values[i] > 0) kept[atomicAdd(kept_count, 1)] = values[i]; return;"},
    {"keep_positive<<<1,",
     "cudaMemset(task.output_count, 0, sizeof(int));"
     "keep_positive<<<task.nonzeros / block_size + 1,"}};
const Edits in_each_block{
    {"if (value > 0) kept[so_far + scanned.before] = value;",
     "__shared__ int next; if (threadIdx.x == 0) next = so_far; __syncthreads();"
     "if (value > 0) kept[atomicAdd(&next, 1)] = value;"}};
const Versions share_a_counter{file_in("double", "exercises/compact", one_counter),
                               file_in("double", "solutions/compact", in_each_block)};
TEST_P(Exercises, ACounterThatThreadsShareLosesTheOrder) {
  expect_failure(share_a_counter, "right values in the wrong order", "uniform:nonzeros=50k");
}

const Version too_narrow = file_in("double", "exercises/spmv", {{"Value sum", "float sum"}});
TEST_P(Exercises, ASumInTooNarrowATypeFails) {
  expect_failure({too_narrow}, "FAIL: 9 of 9 values");
}

ON_BOTH_BACKENDS(Exercises);

}  // namespace
}  // namespace toy::test
