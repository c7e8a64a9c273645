// The levels' own goals, against designs that meet them, dodge them or slip.

#include "instructor/grading_fixture.hpp"

namespace toy::test {
namespace {

Bundle for_the_game;
Bundle for_exercises;
Version game(const std::string& path, const Edits& edits = {}) {
  return for_the_game.add(path, edits, float_add);
}
Version exercise(const std::string& path, const Edits& edits = {}) {
  return for_exercises.add(path, edits, {{"MU1", "float"}});
}

struct Design {
  std::string name;
  Version file;
  double least, most;  // of its score
  std::string feedback = {};
};
using Designs = std::vector<Design>;

class Levels : public Grading {
 protected:
  void expect_scores(const std::string& level, const Designs& designs) {
    use_level(cut_level("grading/rubric.json", level));
    for (const Design& design : designs) hand_in(design.name, design.file);
    const Finished result = grade(*designs.at(0).file.bundle);
    ASSERT_EQ(result.status, 0) << result.err;
    for (const Design& design : designs) {
      const std::string feedback = read_text(file_of(design.name, "feedback.txt"));
      EXPECT_GE(score_of(design.name), design.least) << feedback;
      EXPECT_LE(score_of(design.name), design.most) << feedback;
      EXPECT_TRUE(contains(feedback, design.feedback));
    }
  }
};

TEST(GradersStarter, IsTheOneThatIsHandedOut) {
  EXPECT_EQ(read_text("mytoy.cu"), read_text("grading/starter.cu"));
  for (const std::string name : {"reduce", "compact", "spmv"})
    EXPECT_EQ(read_text("exercises/" + name + ".cu"), read_text("grading/starter-" + name + ".cu"));
}

using Edit = Edits::value_type;
const Edit stride_loop{"if (i >= count) return;",
                       "for (Index j = i; j < count; j += gridDim.x * blockDim.x) {"
                       "const Index i = j;"};
const Edit loop_end{"values[i] = v;", "values[i] = v; }"};

Version basic(const Edits& edits = {}) { return game("solutions/basic.cu", edits); }
const Edits added_by_the_host{
    {"for (int k = 0; k < operations; ++k) v = apply<op>(v, x, factor);", ""},
    {"values[i] = v;", "*static_cast<volatile Value*>(values + i) = v;"},
    {"  Index kernels = 0;",
     "std::vector<Value> all(job.nonzeros); const size_t size = all.size() * sizeof(Value);"
     "cudaMemcpy(all.data(), job.device_values, size, cudaMemcpyDeviceToHost);"
     "for (Value& v : all) { const Value x = v; for (int k = 0; k < job.operations; ++k) v += x; }"
     "cudaMemcpy(job.device_values, all.data(), size, cudaMemcpyHostToDevice);"
     "cudaDeviceSynchronize(); Index kernels = 0;"}};
const Edit own_arithmetic{"apply<op>(v, x, factor)", "__fadd_rn(v, x)"};
const Designs for_basic{
    {"solution", basic(), 100, 100},
    {"own arithmetic, one block",
     basic({stride_loop, loop_end, {"<<<blocks,", "<<<1,"}, own_arithmetic}), 100, 100},
    {"starter", game("mytoy.cu", {{"MU3 1024", "MU3 32"}, {"blocks", "grid"}}), 10, 10,
     "(untouched)"},
    {"one warp", basic({stride_loop, loop_end, {"<<<blocks, threads", "<<<1, 32"}}), 11, 30,
     "MISSED threads that share"},
    {"kernels pass on", basic(added_by_the_host), 10, 10,
     "MISSED share of the results that the host"},
    {"empty kernels", basic({{"i >= count", "i >= 0"}}), 0, 0, "no kernel was seen at work"},
    {"most left out", basic({{"<<<blocks, threads", "<<<1, 96"}}), 25, 25, "earn nothing"},
    {"a slip", basic({{"(share + 31)", "(share + 16)"}}), 25, 90}};
TEST_F(Levels, BasicWantsKernelsThatFitAndDoTheWork) { expect_scores("basic", for_basic); }

Version in_a_grid_of(const std::string& blocks) {
  return game("mytoy.cu",
              {{"MU5 column", "MU5 whole"}, stride_loop, loop_end, {"<<<blocks", "<<<" + blocks}});
}
const Edits side_by_side{{"+ threadIdx.x", "+ threadIdx.x * per_thread"},
                         {"Index{j} * block_size", "j"}};
const Designs for_intermediate{{"solution", game("solutions/intermediate.cu"), 100, 100},
                               {"grid stride", in_a_grid_of("528"), 100, 100},
                               {"one block", in_a_grid_of("1"), 40, 40},
                               {"side by side", game("solutions/intermediate.cu", side_by_side), 75,
                                75, "MISSED share of the fetched bytes"}};
TEST_F(Levels, IntermediateWantsSeveralNeighbouringValuesForManyThreads) {
  expect_scores("intermediate", for_intermediate);
}

const std::string own_stream = "const Stream& stream = plan.streams[group.stream];\n";
const std::string order =
    "auto order = [](cudaStream_t a, cudaStream_t b) {"
    "  const Event event; cudaEventRecord(event, a); cudaStreamWaitEvent(b, event); };";
const Edits in_three_streams{
    {own_stream, order + "cudaStream_t stream = plan.streams[0];"},
    {"launch_group(job, group, stream);",
     "order(stream, plan.streams[1]); launch_group(job, group, plan.streams[1]);"
     "order(plan.streams[1], stream = plan.streams[2]);"}};
const Edits chained{
    {own_stream,
     own_stream + order + "for (const Stream& other : plan.streams) order(other, stream);"}};
const Designs for_advanced{
    {"solution", game("solutions/advanced.cu"), 100, 100},
    {"in, compute, out", game("solutions/advanced.cu", in_three_streams), 100, 100},
    {"chained", game("solutions/advanced.cu", chained), 26, 50,
     "MISSED share of all the work that can overlap"}};
TEST_F(Levels, AdvancedWantsCopiesAndKernelsThatCanOverlap) {
  expect_scores("advanced", for_advanced);
}

const Designs for_spmv{{"solution", exercise("solutions/spmv.cu"), 100, 100},
                       {"a warp for each", exercise("solutions/steps/spmv-warp.cu"), 75, 85,
                        "MISSED threads that share"}};
TEST_F(Levels, SpmvWantsEqualShares) { expect_scores("spmv", for_spmv); }

Version tree(const Edits& edits = {}) { return exercise("solutions/steps/reduce-tree.cu", edits); }
const Edit upwards{"distance = block_size / 2; distance > 0; distance /= 2",
                   "distance = 1; distance < block_size; distance *= 2"};
const Edit by_strides{
    "if (t < distance) part[t] += part[t + distance]",
    "if (auto k = 2 * distance * t; k < block_size) part[k] += part[k + distance]"};
const Edits summed_by_the_host{
    {"  add_up<<<",
     "std::vector<Value> all(task.nonzeros); Value sum = 0;"
     "cudaMemcpy(all.data(), task.values, all.size() * sizeof(Value), "
     "cudaMemcpyDeviceToHost); for (const Value v : all) sum += v;"
     "add_up<<<"},
    {"CUDA_CHECK(cudaGetLastError());",
     "cudaMemcpy(task.output, &sum, sizeof sum, cudaMemcpyHostToDevice);"}};
const Edits with_32_blocks_for_each_sm{
    {"add_up<<<blocks,",
     "int sms = 0; cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);"
     "add_up<<<std::max(blocks, 32 * sms),"}};
const Designs for_reduce{
    {"solution", exercise("solutions/reduce.cu"), 100, 100},
    {"starter", exercise("exercises/reduce.cu"), 10, 10, "(untouched)"},
    {"every warp works on", tree({upwards, {"t < distance", "t % (2 * distance) == 0"}}), 75, 85,
     "MISSED requests that load from shared memory: 389120; the goal is at most 160000"},
    {"strided", tree({upwards, by_strides}), 75, 85, "MISSED wavefronts"},
    {"halves", tree(), 85, 90},
    {"sized for the device", exercise("solutions/reduce.cu", with_32_blocks_for_each_sm), 100, 100},
    {"by the host", exercise("solutions/reduce.cu", summed_by_the_host), 10, 10,
     "MISSED bytes copied to the host"},
    {"another exercise", for_spmv[0].file, 0, 0, "this level needs one for reduce"},
    {"the game", for_basic[0].file, 0, 0, "It is a file for mytoy"}};
TEST_F(Levels, ReduceRewardsEachStepOfItsHandout) { expect_scores("reduce", for_reduce); }

const std::string in_one_block = "solutions/steps/compact-block.cu";
const Designs for_compact{
    {"solution", exercise("solutions/compact.cu"), 100, 100},
    {"one block", exercise(in_one_block), 60, 60},
    {"zeros kept", exercise(in_one_block, {{"value > 0", "first + t < count && value >= 0"}}), 25,
     25, "Try: make compact MU1=float && ./compact 0 case-1.rua"}};
TEST_F(Levels, CompactWantsManyBlocksAndTheOrderKept) { expect_scores("compact", for_compact); }

}  // namespace
}  // namespace toy::test
