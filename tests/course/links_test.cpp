#include <regex>

#include "support/programs.hpp"

namespace toy::test {
namespace {

bool has_heading(const std::string& page, const std::string& anchor) {
  for (const std::string& line : split(page, '\n')) {
    std::string slug;
    for (const unsigned char letter : line.substr(std::min(line.find(' '), line.size() - 1) + 1)) {
      if (std::isalnum(letter) != 0 || letter == ' ' || letter == '-')
        slug += letter == ' ' ? '-' : std::tolower(letter);
    }
    if (line.front() == '#' && slug == anchor) return true;
  }
  return false;
}

// This also runs in the students' archive, where no link may lead to what was held back.
TEST(Pages, EveryLinkLeadsToAFileAndItsHeading) {
  std::vector<fs::path> pages{"README.md"};
  for (const char* folder : {"docs", "handouts", "solutions", "sparsematrices"}) {
    if (!fs::exists(folder)) continue;
    for (const fs::path& path : fs::recursive_directory_iterator(folder)) {
      if (path.extension() == ".md") pages.push_back(path);
    }
  }
  const std::regex link(R"(\]\(([^):#]*)#?([^):]*)\))");
  int links = 0;
  for (const fs::path& page : pages) {
    const std::string text = read_text(page);
    for (std::sregex_iterator match(text.begin(), text.end(), link), end; match != end;
         ++match, ++links) {
      const fs::path target = match->length(1) == 0 ? page : page.parent_path() / match->str(1);
      EXPECT_TRUE(fs::exists(target) &&
                  (match->length(2) == 0 || has_heading(read_text(target), match->str(2))))
          << page << match->str();
    }
  }
  EXPECT_GT(links, 20);
}

}  // namespace
}  // namespace toy::test
