// The levels' own goals, against designs that meet them, dodge them or slip.

#include "instructor/grading_fixture.hpp"
#include "mylab/build/code_text.hpp"

namespace toy::test {
namespace {

struct Design {
  std::string name;
  std::string file;
  Edits edits;
  double least, most;  // of its score
  std::string feedback = {};
};

class Levels : public Grading {
 protected:
  void expect_scores(const std::string& level, const std::vector<Design>& designs) {
    use_level(cut_level("grading/rubric.json", level));
    const std::string exercise = mylab::exercise_of(read_text(designs.at(0).file));
    Bundle bundle;
    for (const Design& design : designs) {
      const std::string text = edited(design.file, design.edits).text;
      hand_in(design.name, text);
      // A file for another program is never built.
      if (mylab::exercise_of(text) == exercise)
        bundle.add(design.file, design.edits,
                   exercise.empty() ? float_add : mylab::Switches{{"MU1", "float"}});
    }
    const Finished result = grade(bundle);
    ASSERT_EQ(result.status, 0) << result.err;
    for (const Design& design : designs) {
      const std::string feedback = read_text(file_of(design.name, "feedback.txt"));
      EXPECT_GE(score_of(design.name), design.least) << feedback;
      EXPECT_LE(score_of(design.name), design.most) << feedback;
      EXPECT_TRUE(contains(feedback, design.feedback));
    }
  }
};

const Edits::value_type stride_loop{"if (i >= count) return;",
                                    "for (Index j = i; j < count; j += gridDim.x * blockDim.x) {"
                                    "const Index i = j;"};
const Edits::value_type loop_end{"values[i] = v;", "values[i] = v; }"};

TEST(GradersStarter, IsTheOneThatIsHandedOut) {
  EXPECT_EQ(read_text("mytoy.cu"), read_text("grading/starter.cu"));
  for (const std::string name : {"reduce", "compact", "spmv"})
    EXPECT_EQ(read_text("exercises/" + name + ".cu"), read_text("grading/starter-" + name + ".cu"));
}

TEST_F(Levels, BasicWantsKernelsThatFitAndDoTheWork) {
  const std::string solution = "solutions/basic.cu";
  const Edits by_host{
      {"for (int k = 0; k < operations; ++k) v = apply<op>(v, x, factor);", ""},
      {"values[i] = v;", "*static_cast<volatile Value*>(values + i) = v;"},
      {"  Index kernels = 0;",
       "std::vector<Value> all(job.nonzeros); const size_t size = all.size() * sizeof(Value);"
       "cudaMemcpy(all.data(), job.device_values, size, cudaMemcpyDeviceToHost);"
       "for (Value& v : all) { const Value x = v; for (int k = 0; k < job.operations; ++k) v += x; "
       "}"
       "cudaMemcpy(job.device_values, all.data(), size, cudaMemcpyHostToDevice);"
       "cudaDeviceSynchronize(); Index kernels = 0;"}};
  expect_scores(
      "basic",
      {{"solution", solution, {}, 100, 100},
       {"own arithmetic, one block",
        solution,
        {stride_loop,
         loop_end,
         {"<<<blocks,", "<<<1,"},
         {"apply<op>(v, x, factor)", "__fadd_rn(v, x)"}},
        100,
        100},
       {"starter", "mytoy.cu", {{"MU3 1024", "MU3 32"}, {"blocks", "grid"}}, 10, 10, "(untouched)"},
       {"one warp",
        solution,
        {stride_loop, loop_end, {"<<<blocks, threads", "<<<1, 32"}},
        11,
        30,
        "MISSED threads that share"},
       {"kernels pass on", solution, by_host, 10, 10, "MISSED share of the results that the host"},
       {"empty kernels", solution, {{"i >= count", "i >= 0"}}, 0, 0, "no kernel was seen at work"},
       {"most left out", solution, {{"<<<blocks, threads", "<<<1, 96"}}, 25, 25, "earn nothing"},
       {"a slip", solution, {{"(share + 31)", "(share + 16)"}}, 25, 90}});
}

TEST_F(Levels, IntermediateWantsSeveralNeighbouringValuesForManyThreads) {
  const std::string solution = "solutions/intermediate.cu";
  const Edits::value_type whole{"MU5 column", "MU5 whole"};
  expect_scores(
      "intermediate",
      {{"solution", solution, {}, 100, 100},
       {"grid stride",
        "mytoy.cu",
        {whole, stride_loop, loop_end, {"<<<blocks,", "<<<528,"}},
        100,
        100},
       {"one block", "mytoy.cu", {whole, stride_loop, loop_end, {"<<<blocks,", "<<<1,"}}, 40, 40},
       {"side by side",
        solution,
        {{"+ threadIdx.x", "+ threadIdx.x * per_thread"}, {"Index{j} * block_size", "j"}},
        75,
        75,
        "MISSED share of the fetched bytes"}});
}

TEST_F(Levels, AdvancedWantsCopiesAndKernelsThatCanOverlap) {
  const std::string solution = "solutions/advanced.cu";
  const std::string start = "const Stream& stream = plan.streams[group.stream];\n";
  const std::string kernel = "launch_group(job, group, stream);";
  const std::string order =
      "auto order = [](cudaStream_t a, cudaStream_t b) {"
      "  const Event event; cudaEventRecord(event, a); cudaStreamWaitEvent(b, event); };";
  expect_scores(
      "advanced",
      {{"solution", solution, {}, 100, 100},
       {"in, compute, out",
        solution,
        {{start, order + "cudaStream_t stream = plan.streams[0];"},
         {kernel,
          "order(stream, plan.streams[1]); launch_group(job, group, plan.streams[1]);"
          "order(plan.streams[1], stream = plan.streams[2]);"}},
        100,
        100},
       {"chained",
        solution,
        {{start, start + order + "for (const Stream& other : plan.streams) order(other, stream);"}},
        26,
        50,
        "MISSED share of all the work that can overlap"}});
}

TEST_F(Levels, ReduceRewardsEachStepOfItsHandout) {
  const std::string tree = "solutions/steps/reduce-tree.cu";
  const Edits::value_type upwards{"distance = block_size / 2; distance > 0; distance /= 2",
                                  "distance = 1; distance < block_size; distance *= 2"};
  const Edits by_host{{"  add_up<<<",
                       "std::vector<Value> all(task.nonzeros); Value sum = 0;"
                       "cudaMemcpy(all.data(), task.values, all.size() * sizeof(Value), "
                       "cudaMemcpyDeviceToHost); for (const Value v : all) sum += v;"
                       "add_up<<<"},
                      {"CUDA_CHECK(cudaGetLastError());",
                       "cudaMemcpy(task.output, &sum, sizeof sum, cudaMemcpyHostToDevice);"}};
  expect_scores(
      "reduce",
      {{"solution", "solutions/reduce.cu", {}, 100, 100},
       {"starter", "exercises/reduce.cu", {}, 10, 10, "(untouched)"},
       {"every warp works on",
        tree,
        {upwards, {"t < distance", "t % (2 * distance) == 0"}},
        75,
        85,
        "MISSED requests that load from shared memory: 48640; the goal is at most 20480"},
       {"strided",
        tree,
        {upwards,
         {"if (t < distance) part[t] += part[t + distance]",
          "if (auto k = 2 * distance * t; k < block_size) part[k] += part[k + distance]"}},
        75,
        85,
        "MISSED wavefronts"},
       {"halves", tree, {}, 85, 90},
       {"by the host", "solutions/reduce.cu", by_host, 10, 10, "MISSED bytes copied to the host"},
       {"another exercise", "solutions/spmv.cu", {}, 0, 0, "this level needs one for reduce"},
       {"the game", "solutions/basic.cu", {}, 0, 0, "It is a file for mytoy"}});
}

TEST_F(Levels, CompactWantsManyBlocksAndTheOrderKept) {
  expect_scores("compact", {{"solution", "solutions/compact.cu", {}, 100, 100},
                            {"one block", "solutions/steps/compact-block.cu", {}, 60, 60},
                            {"zeros kept",
                             "solutions/steps/compact-block.cu",
                             {{"value > 0", "first + t < count && value >= 0"}},
                             25,
                             25,
                             "Try: make compact MU1=float && ./compact 0 case-1.rua"}});
}

TEST_F(Levels, SpmvWantsEqualShares) {
  expect_scores("spmv", {{"solution", "solutions/spmv.cu", {}, 100, 100},
                         {"a warp for each",
                          "solutions/steps/spmv-warp.cu",
                          {},
                          75,
                          85,
                          "MISSED threads that share"}});
}

}  // namespace
}  // namespace toy::test
