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
  int links = 0;
  for (const fs::path& page : pages) {
    // Each of these pieces starts with the target of a link, if it has one.
    for (const std::string& piece : split(read_text(page), ']')) {
      const std::vector<std::string> link = matched(R"(^\(([^):#]*)#?([^):]*)\))", piece);
      if (link.empty()) continue;
      ++links;
      const fs::path target = link[1].empty() ? page : page.parent_path() / link[1];
      EXPECT_TRUE(fs::exists(target) &&
                  (link[2].empty() || has_heading(read_text(target), link[2])))
          << page << link[0];
    }
  }
  EXPECT_GT(links, 20);
}

}  // namespace
}  // namespace toy::test
