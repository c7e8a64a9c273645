// The files of blur and matmul: right ones at awkward sizes, and broken ones.

#include "matrix/dense.hpp"
#include "matrix/read.hpp"
#include "support/bundle.hpp"

namespace toy::test {
namespace {

Bundle near_starters;
Bundle near_solutions;
Version starter(const std::string& name, const Edits& edits = {}, const char* type = "float") {
  return near_starters.add("exercises/" + name + ".cu", edits, {{"MU1", type}});
}
Version answer(const std::string& name, const Edits& edits = {}, const char* type = "float") {
  return near_solutions.add("solutions/" + name + ".cu", edits, {{"MU1", type}});
}

class DenseExercises : public OnBothBackends {
 protected:
  void expect_pass(const std::vector<Version>& versions, const std::vector<std::string>& inputs) {
    for (const Version& version : versions) {
      const std::string program = version.program(builder());
      for (const std::string& input : inputs) {
        const Finished result = run(program, input, {"--repeat", "2"});
        EXPECT_EQ(result.status, 0) << version.path << ' ' << input << result.out << result.err;
        EXPECT_TRUE(contains(result.out, "PASS"));
      }
    }
    EXPECT_FALSE(fs::exists(scratch / "out-wrong.png"));
  }

  void expect_failure(const Version& version, const std::string& input, const char* message) {
    const Finished result = run(version.program(builder()), input);
    EXPECT_EQ(result.status, 1) << version.path << result.out << result.err;
    EXPECT_TRUE(contains(result.out, message));
  }

  // A row of the picture of wrong pixels: r for red, b for blue and a dot for grey.
  std::string marks_in_row(Index row) const {
    const Matrix picture = read_matrix(scratch / "out-wrong.png");
    const Array<double> reds = as_rows(picture);
    std::string marks;
    for (Index at = row * picture.columns(); at < (row + 1) * picture.columns(); ++at) {
      const double blue = reds[at + 2 * picture.columns() * picture.height()];
      marks += reds[at] > blue ? 'r' : reds[at] < blue ? 'b' : '.';
    }
    return marks;
  }

  const std::vector<std::string> pictures{
      "picture:width=1,height=1,channels=1", "picture:width=2,height=70,channels=2",
      "picture:width=128,height=32,channels=1", "picture:width=259,height=35,channels=4"};
  const std::vector<std::string> factors{"dense:rows=1,columns=1", "dense:rows=259,columns=3",
                                         "dense:rows=3,columns=290", "dense:rows=132,columns=36",
                                         "skewed:rows=40,columns=67,nonzeros=300,empty=9"};
};

const Version blur_starter = starter("blur");
const Version product_starter = starter("matmul");
const Version blur_in_doubles = starter("blur", {}, "double");
const std::vector other_types{starter("matmul", {}, "double"), starter("matmul", {}, "int")};
TEST_P(DenseExercises, StartersAreRightAtAwkwardSizesInEachType) {
  expect_pass({blur_starter, blur_in_doubles}, pictures);
  expect_pass({product_starter}, factors);
  expect_pass(other_types, {factors.back(), factors[1]});
}

const std::vector blur_solutions{answer("steps/blur-grid"), answer("steps/blur-constant"),
                                 answer("blur", {}, "double"), answer("blur-tuned")};
const std::vector rungs{answer("steps/matmul-coalesced"), answer("steps/matmul-tiles"),
                        answer("steps/matmul-registers"), answer("matmul"), answer("matmul-tuned")};
TEST_P(DenseExercises, SolutionsAreRightAtAwkwardSizes) {
  expect_pass(blur_solutions, pictures);
  expect_pass(rungs, factors);
  // Several blocks share each tile here, and some shares reach into the next tile.
  expect_pass({rungs.back()}, {"dense:rows=9,columns=403", "dense:rows=9,columns=407"});
}

const Version with_tensor_cores = answer("steps/matmul-tensor");
TEST_P(DenseExercises, SolutionWithTensorCoresIsRightOnlyForShortValues) {
  expect_pass({with_tensor_cores},
              {"dense:rows=131,columns=1,bits=11", "dense:rows=132,columns=36,bits=11"});
  expect_failure(with_tensor_cores, "dense:rows=132,columns=36", "FAIL");
}

const Version without_halo =
    answer("blur", {{"left + j - radius", "left + nearest(j - radius, tile)"}});
const std::vector lack_a_barrier{
    answer("blur", {{"__syncthreads();", ""}}),
    answer("steps/matmul-tiles", {{"__syncthreads();  // both tiles are used", "//"}})};
TEST_P(DenseExercises, SolutionsFailWithoutTheirHaloOrABarrier) {
  expect_failure(without_halo, "picture:width=40,height=9", "out-wrong.png marks");
  EXPECT_EQ(marks_in_row(4), std::string(30, '.') + "rrrr......");
  if (on_gpu()) return;  // a GPU may be lucky
  expect_failure(lack_a_barrier[0], pictures.back(), "race on shared memory");
  expect_failure(lack_a_barrier[1], factors[2], "race on shared memory");
}

const Edits by_rows_then_columns{
    {"task.weights[i * side + j] * input[row * task.width + column]",
     "16 * task.weights[i] * (input[row * task.width + column] * 16 * task.weights[j])"}};
const Version separated = starter("blur", by_rows_then_columns);
const Version summed_backwards =
    starter("matmul", {{"int k = 0; k < task.inner; ++k", "int k = task.inner - 1; k >= 0; --k"},
                       {"Value sum", "double sum"}});
TEST_P(DenseExercises, UnusualRightCodePasses) {
  expect_pass({separated}, {pictures.back()});
  expect_pass({summed_backwards}, {factors[2]});
}

const Version with_black_beyond =
    starter("blur", {{"sum += task", "if (column == x + j - radius) sum += task"}});
const Version one_column_short = starter("blur", {{"x < task.width;", "x < task.width - 1;"}});
const Version rounded_early = starter("blur", {{"= sum;", "= rintf(sum);"}});
TEST_P(DenseExercises, AWrongBlurIsMarkedInAPicture) {
  expect_failure(with_black_beyond, "picture:width=9,height=7", "lie at the picture's edges");
  EXPECT_EQ(marks_in_row(3), "rr.....rr");
  expect_failure(one_column_short, "picture:width=9,height=7", "rubbish");
  EXPECT_EQ(marks_in_row(0), "........b");
  expect_failure(rounded_early, "picture:width=9,height=7", "FAIL");
  expect_failure(rounded_early, pictures[1],
                 "are wrong\n");               // though all its pixels are at an edge
  expect_pass({blur_starter}, {pictures[0]});  // which removes the picture of wrong pixels
}

const Version for_squares =
    starter("matmul", {{"Index{row} * task.inner", "Index{row} * task.columns"}});
const Version one_term_short = starter("matmul", {{"k < task.inner", "k < task.inner - 1"}});
const Version in_too_narrow_a_type = starter("matmul", {{"Value sum", "float sum"}}, "double");
TEST_P(DenseExercises, AWrongProductFails) {
  expect_failure(for_squares, "dense:rows=5,columns=9", "FAIL");
  expect_failure(one_term_short, "dense:rows=5,columns=9", "last entry missing");
  expect_failure(in_too_narrow_a_type, "dense:rows=5,columns=9", "FAIL");
  // The input's last column is empty, so only the whole numbers show the lost term.
  const std::string file =
      save(scratch / "a.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 5\n");
  expect_failure(one_term_short, file, "on a repetition");
}

const Version with_another_task = starter("matmul", {{"\"matmul\"", "\"spmv\""}});
TEST_P(DenseExercises, AMistakeInTheCommandOrTheFileLosesNothing) {
  EXPECT_TRUE(contains(run(with_another_task.program(builder()), factors[0]).err,
                       "must take a Task<Value>"));
  const std::string input = scratch / "out-wrong.png";
  run_mylab({"generate", pictures[1], input});
  const std::string before = read_text(input);
  EXPECT_EQ(run(one_column_short.program(builder()), input).status, 2);
  EXPECT_EQ(read_text(input), before);
}

TEST_P(DenseExercises, CheckReadsAClassesPicturesAndLeavesOutTheirMarks) {
  const std::string input = pictures[1];
  for (const auto& [student, version] :
       {std::pair{"ana", blur_starter}, {"ben", with_black_beyond}}) {
    fs::create_directories(scratch / "class/" + student);
    run_process(
        {{version.program(builder()), "0", input, scratch / "class/" + student + "/out.png"}});
  }
  EXPECT_TRUE(contains(run_mylab({"check", input, scratch / "class"}).out, "1 of 2 passed"));

  // Beside a matrix, a picture is a student's chart.
  run_process({{product_starter.program(builder()), "0", factors[1], scratch / "class/ana/c.txt"}});
  const std::string table = run_mylab({"check", factors[1], scratch / "class"}).out;
  EXPECT_TRUE(contains(table, "1 of 2 passed") && contains(table, "no output of the task"));
}

ON_BOTH_BACKENDS(DenseExercises);

}  // namespace
}  // namespace toy::test
