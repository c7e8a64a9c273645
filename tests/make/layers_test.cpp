// What docs/architecture.md says of the folders in src/.
#include <set>

#include "support/programs.hpp"

namespace toy::test {
namespace {

using Uses = std::map<std::string, std::set<std::string>>;

// As in "gpu" and "mylab/tables".
std::string layer_of(const fs::path& name) {
  const std::vector<std::string> parts = split(name.string(), '/');
  return parts.at(0) == "mylab" ? "mylab/" + parts.at(1) : parts[0];
}

// What is left when the folders that use no other are taken away, again and again.
Uses caught_in_cycles(Uses uses) {
  for (std::size_t round = uses.size(); round > 0; --round) {
    for (auto one = uses.begin(); one != uses.end();) {
      const auto is_left = [&](const auto& other) {
        return other != one->first && uses.count(other) > 0;
      };
      one = std::any_of(one->second.begin(), one->second.end(), is_left) ? std::next(one)
                                                                         : uses.erase(one);
    }
  }
  return uses;
}

TEST(Layers, NoFolderUsesOneThatUsesIt) {
  Uses uses;
  for (const fs::path& path : fs::recursive_directory_iterator("src")) {
    if (!fs::is_regular_file(path)) continue;
    for (const std::string& line : split(read_text(path), '\n')) {
      if (!starts_with(line, "#include \"")) continue;
      const std::string name = split(line, '"').at(1);
      if (fs::exists("src/" + name))
        uses[layer_of(path.lexically_relative("src"))].insert(layer_of(name));
    }
  }
  EXPECT_EQ(caught_in_cycles(uses), Uses());
  uses["measure"].insert("gpu");
  EXPECT_EQ(caught_in_cycles(uses).count("gpu"), 1U);
}

TEST(Layers, AStudentsFileIncludesNoLibrary) {
  for (const char* header : {"src/gpu/toy.cuh", "src/gpu/demo.hpp"}) {
    const Finished listed = run_process({{mylab::last_build_config(".").cxx, "-std=c++17", "-M",
                                          "-MG", "-Isrc", "-x", "c++", header}});
    EXPECT_TRUE(contains(listed.out, "src/device/handles.hpp"));
    for (const char* library : {"Eigen/", "CLI/", "nlohmann/", "fmt/"})
      EXPECT_FALSE(contains(listed.out, library));
  }
}

}  // namespace
}  // namespace toy::test
