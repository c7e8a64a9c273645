// The shipped levels, against designs that are good, lazy, cheating or wrong.

#include "instructor/grading_fixture.hpp"
#include "mylab/build/toolchain.hpp"
#include "mylab/rubric/rubric.hpp"
#include "report/estimate.hpp"

namespace toy::test {
namespace {

Bundle for_the_game;
Bundle for_exercises;
Version game(const std::string& path, const Edits& edits = {}) {
  return for_the_game.add(path, edits, float_add);
}
Version exercise(const std::string& path, const Edits& edits = {}) {
  return for_exercises.add(path, edits, {{"MU1", "double"}});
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
    expect_scores(designs);
    const mylab::Rubric rubric = mylab::load_rubric("grading/rubric.json", level);
    if (rubric.log_scale() != nullptr) expect_current(rubric.log_scale()->estimates, level);
  }

  // Another nvcc makes other code.
  void expect_current(const mylab::StoredEstimates& stored, const std::string& level) const {
    const double error = mylab::nvcc_release(".") == stored.nvcc ? 0.01 : estimate_error - 1;
    for (const auto& [name, us] :
         {std::pair{"starter", stored.times.starter_us}, {"solution", stored.times.solution_us}}) {
      const Json run = Json::read(file_of(name, "grade.json"))["runs"].items().back();
      EXPECT_NEAR(run["estimate"]["microseconds"].number(), us, error * us)
          << "Update the rubric: ./mylab grade --calibrate --level " << level;
    }
  }

  void expect_scores(const Designs& designs) {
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
  for (const std::string name : {"reduce", "compact", "spmv", "blur", "matmul"})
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
    {"one thread", basic({stride_loop, loop_end, {"<<<blocks, threads", "<<<1, 1"}}), 30, 30,
     "MISSED estimated microseconds of all the kernels"},
    {"kernels pass on", basic(added_by_the_host), 10, 10,
     "MISSED share of the results that the host"},
    {"empty kernels", basic({{"i >= count", "i >= 0"}}), 0, 0, "no kernel was seen at work"},
    {"most left out", basic({{"<<<blocks, threads", "<<<1, 96"}}), 25, 25, "earn no points"},
    {"a slip", basic({{"(share + 31)", "(share + 16)"}}), 25, 90}};
TEST_F(Levels, BasicWantsKernelsThatFitAndDoTheWork) { expect_scores("basic", for_basic); }

Version in_a_grid_of(const std::string& blocks) {
  return game("mytoy.cu",
              {{"MU5 column", "MU5 whole"}, stride_loop, loop_end, {"<<<blocks", "<<<" + blocks}});
}
const Edits side_by_side{{"+ threadIdx.x", "+ threadIdx.x * per_thread"},
                         {"Index{j} * block_size", "j"}};
const Designs for_intermediate{
    {"solution", game("solutions/intermediate.cu"), 100, 100},
    {"starter", game("mytoy.cu"), 10, 10, "gain most: Make fewer launches"},
    {"tuned", game("solutions/tuned.cu"), 100, 100},
    {"grid stride", in_a_grid_of("528"), 100, 100},
    {"one value each", in_a_grid_of("blocks"), 50, 50, "MISSED values for each thread"},
    {"one block", in_a_grid_of("1"), 25, 25, "not clearly faster than the starter"},
    {"side by side", game("solutions/intermediate.cu", side_by_side), 70, 95,
     "gain most: Let neighbouring threads take neighbouring values"}};
TEST_F(Levels, IntermediateWantsSeveralNeighbouringValuesForManyThreads) {
  environment = {"MYTOY_CARD=t4", "MYTOY_SAMPLE=1"};  // which must change no mark
  expect_scores("intermediate", for_intermediate);
}

Version dividing(const std::string& path, const Edits& edits = {}) {
  return for_the_game.add(path, edits, {{"MU1", "float"}, {"MU2", "div"}});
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
// The kernels work on the first `share` of the values, and the host computes the rest.
Edits helped_on_large_inputs(const std::string& share) {
  return {
      {"void complete(const Job<Value>& job, const Plan& plan) {",
       "void complete(const Job<Value>& job, const Plan& plan) { if (job.nonzeros > 1000000) {"
       "const Index part = job.nonzeros * " +
           share +
           "; const size_t bytes = part * sizeof(Value);"
           "cudaMemcpy(job.device_values, job.host_input, bytes, cudaMemcpyDefault);"
           "launch_group(job, {0, part, 0}, nullptr);"
           "cudaMemcpy(job.host_output, job.device_values, bytes, cudaMemcpyDefault);"
           "std::copy(job.host_input + part, job.host_input + job.nonzeros, job.host_output + "
           "part);"
           "divide(job.host_output + part, job.nonzeros - part, job.operations, job.factor); "
           "return; }"},
      {"// A group's copies and kernel",
       "__attribute__((no_sanitize_thread)) void divide(Value* v, Index n, int times, Value by) {"
       "for (Index i = 0; i < n; ++i) for (int k = 0; k < times; ++k) v[i] /= by; }\n//"}};
}
const Designs for_advanced{
    {"solution", dividing("solutions/advanced.cu"), 100, 100},
    {"starter", dividing("mytoy.cu"), 10, 10, "gain most: Let more copies overlap"},
    {"in, compute, out", dividing("solutions/advanced.cu", in_three_streams), 100, 100},
    {"chained", dividing("solutions/advanced.cu", chained), 25, 25, "must wait for the one before"},
    {"much help", dividing("solutions/advanced.cu", helped_on_large_inputs("0.85")), 10, 10,
     "MISSED share of the results that the host computes: 0.15"},
    {"a little help", dividing("solutions/advanced.cu", helped_on_large_inputs("0.95")), 25, 25,
     "the GPU did not work on all the values"}};
TEST_F(Levels, AdvancedWantsCopiesAndKernelsThatCanOverlap) {
  expect_scores("advanced", for_advanced);
}

const Edit linear_search{"const int column = has_one ? column_of[k] : -1;",
                         "int column = -1; while (has_one && task.column_start[column + 1] <= k) "
                         "++column;"};
const Designs for_spmv{{"solution", exercise("solutions/spmv.cu"), 100, 100},
                       {"starter", exercise("exercises/spmv.cu"), 10, 10, "(untouched)"},
                       {"a warp for each", exercise("solutions/steps/spmv-warp.cu"), 65, 85,
                        "gain most: Give each warp about the same amount of work"},
                       {"searches", exercise("solutions/spmv.cu", {linear_search}), 25, 25,
                        "the estimate comes from a sample of the blocks"}};
TEST_F(Levels, SpmvWantsEqualShares) {
  expect_scores("spmv", for_spmv);
  EXPECT_TRUE(contains(read_text(file_of("searches", "feedback.txt")),
                       gpu ? "passed      millions of values" : "not graded  millions of values"));
}

Version tree(const Edits& edits = {}) { return exercise("solutions/steps/reduce-tree.cu", edits); }
Version best_sum(const Edits& edits = {}) { return exercise("solutions/reduce.cu", edits); }
Version with_idle_launches(const std::string& when) {
  return best_sum({{"void launch(const Task<Value>& task) {",
                    "__global__ void idle() {} void launch(const Task<Value>& task) {"
                    "static int calls = 0; if (calls++ " +
                        when + ") for (int i = 0; i < 4000; ++i) idle<<<1, 1>>>();"}});
}
const Version the_tree = tree();
const Designs for_reduce{
    {"solution", best_sum(), 100, 100, "They are based on the code that nvcc"},
    {"starter", exercise("exercises/reduce.cu"), 10, 10,
     "gain most: Combine the values within a warp"},
    {"halves", the_tree, 95, 100},
    {"1,024 blocks at most", best_sum({{"add_up<<<blocks", "add_up<<<std::min(blocks, 1024)"}}), 20,
     25, "FAILED      millions of values"},
    {"1,024 sums at most",
     best_sum({{"if (lane == 0) atomicAdd", "if (lane == 0 && blockIdx.x < 1024) atomicAdd"}}), 35,
     35, "Speed earns half of its points, because the results of this run were wrong"},
    {"slow at first", with_idle_launches("== 0"), 100, 100},
    {"fast at first", with_idle_launches("> 0"), 25, 25, "spent in starting 4,001 kernels"},
    {"another exercise", for_spmv[0].file, 0, 0, "this level needs one for reduce"},
    {"the game", for_basic[0].file, 0, 0, "It is a file for mytoy"}};
TEST_F(Levels, ReduceWantsASumThatIsFastAndRightAtSize) { expect_scores("reduce", for_reduce); }

// A kernel leaves a sum of `each` values at each place of an array, and `finish` adds those up.
Version in_two_stages(const std::string& allocate, int each, const std::string& finish) {
  const std::string stages = R"(
      __global__ void first_stage(const Value* values, int count, int sums, Value* out) {
        const int place = blockIdx.x * blockDim.x + threadIdx.x;
        if (place >= sums) return;
        Value sum = 0;
        for (int i = place; i < count; i += sums) sum += values[i];
        out[place] = sum;
      }
      void in_stages(Task<Value> task) {
        const int sums = task.nonzeros / EACH + 1;
        static Value* out = nullptr;
        if (out == nullptr) ALLOCATE(&out, sums * sizeof(Value));
        first_stage<<<sums / 256 + 1, 256>>>(task.values, task.nonzeros, sums, out);
        const auto by_host = [&](const Value* all) {
          Value sum = 0;
          for (int i = 0; i < sums; ++i) sum += all[i];
          return sum;
        };
        const auto store = [&](Value sum) { cudaMemcpy(task.output, &sum, 8, cudaMemcpyDefault); };
        cudaDeviceSynchronize();
        FINISH
      }
      Solution solution())";
  const std::string text =
      replaced(replaced(replaced(stages, "EACH", std::to_string(each)), "ALLOCATE", allocate),
               "FINISH", finish);
  return best_sum({{"using namespace toy;", "#include <future>\nusing namespace toy;"},
                   {"Solution solution()", text},
                   {", launch}", ", +[](const Task<Value>& task) { in_stages(task); }}"}});
}
const std::string in_place = "store(by_host(out));";
const std::string too_much = "MISSED share of the values' bytes that goes to the host";
const Designs with_the_host{
    {"copy",
     in_two_stages("cudaMalloc", 4,
                   "std::vector<Value> all(sums); cudaMemcpy(all.data(), out, sums * 8, "
                   "cudaMemcpyDefault); store(by_host(all.data()));"),
     10, 10, too_much},
    {"mapped", in_two_stages("cudaMallocHost", 4, in_place), 10, 10, too_much},
    {"managed", in_two_stages("cudaMallocManaged", 4, in_place), 10, 10, too_much},
    {"managed, on a thread",
     in_two_stages("cudaMallocManaged", 4,
                   "store(std::async(std::launch::async, by_host, out).get());"),
     10, 10, too_much},
    {"a few sums", in_two_stages("cudaMallocManaged", 64, in_place), 80, 95,
     "for the host's work on the 1.05 MB that the host fetches"},
    {"managed scratch",
     in_two_stages("cudaMallocManaged", 4,
                   "task.values = out; task.nonzeros = sums; launch(task);"),
     90, 100}};
TEST_F(Levels, TheHostsWorkIsFoundWhicheverWayTheValuesTravel) {
  const Json level = cut_level("grading/rubric.json", "reduce");
  use_level(level.with({{"cases", Json::array({level["cases"].items()[0]})}}));
  expect_scores(with_the_host);
}

// The last rounds of the tree, without barriers.
Edits volatile_from(const std::string& threads) {
  return {{"distance > 0;", "distance > " + threads + ";"},
          {"  if (t == 0) atomicAdd",
           "volatile Value* shown = part;"
           "if (t < " +
               threads + ") for (int d = " + threads +
               "; d > 0; d /= 2) shown[t] += shown[t + d];\n"
               "if (t == 0) atomicAdd"}};
}
Edits with(Edits edits, const Edit& more) {
  edits.push_back(more);
  return edits;
}
const Version volatile_warp = tree(volatile_from("32"));
const Designs with_races{
    {"one warp", volatile_warp, 85, 85, "a race within a warp costs 15 % of the score"},
    {"two warps", tree(volatile_from("64")), 25, 25, "between warps"},
    {"not volatile", tree(with(volatile_from("32"), {"volatile Value", "Value"})), 25, 25,
     "within a warp"},
    {"and no barrier", tree(with(volatile_from("32"), {"    __syncthreads();", ""})), 25, 25,
     "between warps"}};
TEST_F(Levels, OnlyAVolatileRaceWithinAWarpCostsAShareAndNotItsCases) {
  const Json level = cut_level("grading/rubric.json", "reduce");
  use_level(level.with({{"cases", Json::array({level["cases"].items()[0]})}}));
  expect_scores(with_races);
}

TEST_F(Levels, AStoredRubricKeepsItsCountsAndItsScale) {
  const std::string stored = "tests/released/rubric-with-bounds.json";
  const Json level = cut_level(stored, "reduce");
  use_level(level.with({{"counts", level["counts"].with({{"MU1", "double"}})}}), stored);
  expect_scores({{"halves", the_tree, 75, 85, "MISSED requests that load from shared memory"},
                 {"volatile", volatile_warp, 25, 25, "within a warp"}});
  EXPECT_TRUE(contains(read_text(file_of("halves", "feedback.txt")),
                       gpu ? "At the GPU's ceiling" : "not graded  Speed"));
}

TEST_F(Levels, AGpuMarksByItsClockIfTheRubricSaysSo) {
  const Json level = cut_level("grading/rubric.json", "reduce");
  use_level(level.with({{"speed", level["speed"].with({{"with_gpu", "clock"}})},
                        {"cases", Json::array({level["cases"].items()[0]})}}));
  expect_scores({{"halves", the_tree, 25, 100,
                  gpu ? "Measured on this GPU" : "with a GPU uses measured times"}});
}

TEST_F(Levels, AChangedTimedCaseNeedsTheEstimatesThatCalibratePrints) {
  const Json level = cut_level("grading/rubric.json", "reduce");
  const Json speed = level["speed"].with({{"matrix", "uniform:nonzeros=200k"}});
  use_level(level.with({{"speed", speed}}));
  hand_in("solution", for_reduce[0].file);
  EXPECT_TRUE(contains(grade(for_exercises).err, "run mylab grade --calibrate"));

  const Finished calibrated = run_mylab({"grade", "--calibrate", "--level", "advanced", "--rubric",
                                         scratch / "rubric.json", "--out", out},
                                        {}, {for_exercises.stand_in_for_make(scratch)});
  ASSERT_EQ(calibrated.status, 0) << calibrated.err;
  const Json line = Json::parse('{' + split(calibrated.out, '\n').back() + '}', "");
  use_level(level.with({{"speed", speed.with(line.members())}}));
  expect_scores({for_reduce[0]});
}

const std::string in_one_block = "solutions/steps/compact-block.cu";
const Edits in_any_order{
    {"if (threadIdx.x != 0) return;",
     "const int i = blockIdx.x * blockDim.x + threadIdx.x;"
     "if (i < count && values[i] > 0) kept[atomicAdd(kept_count, 1)] = values[i]; return;"},
    {"keep_positive<<<1,",
     "cudaMemset(task.output_count, 0, sizeof(int));"
     "keep_positive<<<task.nonzeros / block_size + 1,"}};
const Designs for_compact{
    {"any order", exercise("exercises/compact.cu", in_any_order), 25, 25,
     "only when some cases are right"},
    {"solution", exercise("solutions/compact.cu"), 100, 100},
    {"starter", exercise("exercises/compact.cu"), 10, 10, "(untouched)"},
    {"one block", exercise(in_one_block), 55, 75,
     "gain most: Spread the work over hundreds of blocks"},
    {"zeros kept", exercise(in_one_block, {{"value > 0", "first + t < count && value >= 0"}}), 25,
     25, "Try: make compact MU1=double && ./compact 0 case-1.rua"}};
TEST_F(Levels, CompactWantsManyBlocksAndTheOrderKept) { expect_scores("compact", for_compact); }

Bundle for_dense_levels;
Version in_floats_for(const std::string& path, const Edits& edits = {}) {
  return for_dense_levels.add(path, edits, {{"MU1", "float"}});
}
const Designs for_blur{
    {"solution", in_floats_for("solutions/blur.cu"), 100, 100},
    {"starter", in_floats_for("exercises/blur.cu"), 10, 10, "(untouched)"},
    {"no tile", in_floats_for("solutions/steps/blur-grid.cu"), 70, 70, "MISSED values loaded"},
    {"rounded down", in_floats_for("solutions/blur.cu", {{"task.width + tile - 1", "task.width"}}),
     25, 25, "Try: make blur MU1=float && ./blur 0 case-1.png out.png"}};
TEST_F(Levels, BlurWantsATile) { expect_scores("blur", for_blur); }

const Designs for_matmul{
    {"starter", in_floats_for("exercises/matmul.cu"), 10, 10, "(untouched)"},
    {"coalesced", in_floats_for("solutions/steps/matmul-coalesced.cu"), 60, 60,
     "MISSED values loaded"},
    {"tiles", in_floats_for("solutions/steps/matmul-tiles.cu"), 85, 95,
     "several values in its registers"},
    {"registers", in_floats_for("solutions/steps/matmul-registers.cu"), 96, 100},
    {"solution", in_floats_for("solutions/matmul.cu"), 100, 100},
    {"tensor cores", in_floats_for("solutions/steps/matmul-tensor.cu"), 25, 25,
     "FAILED      many tiles"}};
TEST_F(Levels, MatmulEstimatesEachRungAsFasterThanTheOneBefore) {
  expect_scores("matmul", for_matmul);
  double before_us = HUGE_VAL;
  for (const Design& design : for_matmul) {
    const Json run = Json::read(file_of(design.name, "grade.json"))["runs"].items().back();
    const double us = run["estimate"]["microseconds"].number();
    EXPECT_LT(us, std::exchange(before_us, us)) << design.name;
  }
}

}  // namespace
}  // namespace toy::test
