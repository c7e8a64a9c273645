#include "mylab/grading/copies.hpp"

#include "common/format.hpp"
#include "support/programs.hpp"

namespace toy::test {
namespace {
using namespace mylab;
using Pairs = std::vector<std::pair<std::size_t, std::size_t>>;

// The files are the game's starter with more code, which needs to make no sense as CUDA.
Pairs copies_among(const std::vector<std::string>& additions) {
  const std::string starter = read_text("grading/starter.cu");
  std::vector<Source> files(additions.size());
  for (std::size_t i = 0; i < files.size(); ++i) files[i].text = starter + additions[i];
  return likely_copies(files, texts_given_with(starter));
}

const std::string finds_by_halving = R"(
    int find(const int* list, int size, int key) {
      int low = 0, high = size - 1;
      while (low < high) {
        const int middle = low + (high - low) / 2;
        if (list[middle] < key) low = middle + 1; else high = middle;
      }
      return list[low] == key ? low : -1;
    })";
const std::string counts_digits = R"(
    int digits(long number) {
      int count = number <= 0 ? 1 : 0;
      for (; number != 0; number /= 10) count += 1;
      return count;
    })";

TEST(Copies, RenamingReorderingAndPaddingHideNone) {
  const std::string original = finds_by_halving + counts_digits;
  std::string renamed = counts_digits + finds_by_halving;
  for (const auto& [from, to] :
       Edits{{"low", "left"}, {"list", "a"}, {"count", "n"}, {"const", ""}})
    renamed = replaced(renamed, from, to);
  const std::string with_braces = replaced(original, "low = middle + 1;", "{ low = middle + 1; }");
  const std::string padded = replaced(replaced(renamed, ";\n", "; (void)sizeof(double);\n"), "{\n",
                                      "{ int spare = 3 * 7; // mine\n") +
                             "float unused(float x) { return x * x - 2 * x / (1 + x); }";
  for (const std::string& copy :
       {original, original + "int one_more;", renamed, with_braces, padded})
    EXPECT_EQ(copies_among({original, "", copy}), Pairs({{0, 2}})) << copy;
}

TEST(Copies, AMovedMacroHidesNone) {
  for (const std::string macro :
       {"\n#define WIDTH 8\n", "\n  #define WIDTH 8  // values\r\n", "\n#define WIDTH \\\n  8\n",
        "\n#define HALF(x) \\\r\n  (x) / \\\r\n  2\r\n"}) {
    EXPECT_EQ(copies_among({macro + counts_digits, counts_digits + macro + "int one_more[3];"}),
              Pairs({{0, 1}}))
        << macro;
    EXPECT_EQ(copies_among({macro + counts_digits, macro + finds_by_halving}), Pairs()) << macro;
  }
}

TEST(Copies, AnotherAnswerToTheSameTaskIsNone) {
  const std::string other = R"(
      int find(const int* list, int size, int key) {
        int low = 0, high = size - 1;
        while (low <= high) {
          const int middle = (low + high) / 2;
          if (list[middle] == key) return middle;
          if (list[middle] < key) low = middle + 1; else high = middle - 1;
        }
        return -1;
      })";
  EXPECT_EQ(copies_among({finds_by_halving, other}), Pairs());
}

TEST(Copies, TheStarterAndTheHandoutsCodeDoNotCount) {
  const std::string handout = read_text("handouts/10-reduce.md");
  const std::size_t start = handout.find("__shared__ Value part[");
  const std::string tree = handout.substr(start, handout.find("```", start) - start);
  EXPECT_EQ(copies_among({"", "", tree, tree, tree + "int x = 1;"}), Pairs());
}

TEST(Copies, AShortAnswerThatMuchOfTheClassHasIsNoneButALongOneIs) {
  EXPECT_EQ(copies_among({2, counts_digits}).size(), 1U);
  EXPECT_EQ(copies_among({9, counts_digits}), Pairs());
  std::string long_answer;
  for (int i = 0; i < 30; ++i) long_answer += format("int a = b * {} + c;", i);
  EXPECT_EQ(copies_among({9, long_answer}).size(), 36U);
}

TEST(Copies, AHeaderIsPartOfTheFile) {
  EXPECT_EQ(likely_copies({{"", finds_by_halving}, {"", "", {{"a.cuh", finds_by_halving}}}}, {}),
            Pairs({{0, 1}}));
}

}  // namespace
}  // namespace toy::test
