// The download of nvcc, with a stand-in for curl. CI makes the real download.
#include "support/programs.hpp"

namespace toy::test {
namespace {

class FetchingNvcc : public testing::Test {
 protected:
  // The index offers every version that the script names. Its sums are those of the text "whole".
  Finished fetch(const std::string& answer_for_package,
                 std::vector<std::string> script = {"mk/fetch_nvcc.sh",
                                                    mylab::last_build_config(".").cxx}) const {
    save_script(root / "curl", R"sh(
      while [ $# -gt 2 ]; do shift; done
      case $2 in
        https://mirror.invalid/simple/*/)
          for version in $(grep -o '=1[0-9][0-9.]*' "$SCRIPT"); do
            echo "<a href=\"/files/a-${version#=}-py3-none-manylinux_$(uname -m).whl#sha256=$(printf whole | sha256sum | cut -c -64)\">"
          done ;;
        https://mirror.invalid/files/*.whl) )sh" +
                                   answer_for_package + R"sh( ;;
        *) exit 22 ;;
      esac >"$1")sh");
    save_script(root / "unzip", R"sh(while [ $# -gt 1 ]; do shift; done
      mkdir -p "$1/nvidia/cu13/bin" "$1/nvidia/cu13/nvvm/bin" "$1/nvidia/cu13/include"
      touch "$1/nvidia/cu13/bin/nvcc" "$1/nvidia/cu13/include/curand.h")sh");
    script[0] = fs::absolute(script[0]);
    script.insert(script.begin(), "sh");
    return run_process({script,
                        root.path(),
                        {"PATH=" + root.path().string() + ":" + std::getenv("PATH"),
                         "PIP_INDEX_URL=https://mirror.invalid/simple/", "SCRIPT=" + script[1]}});
  }

  ScratchFolder root;
};

TEST_F(FetchingNvcc, NamesTheSizeAndTheLicenceAndLeavesAProgram) {
  const Finished result = fetch("printf whole");
  EXPECT_TRUE(result.ok()) << result.err;
  EXPECT_TRUE(contains(result.err, " MB in "));
  EXPECT_TRUE(contains(result.err, "NVIDIA's licence"));
  EXPECT_TRUE(run_process({{"test", "-x", root / ".deps/cuda/nvidia/cu13/bin/nvcc"}}).ok());
}

TEST_F(FetchingNvcc, KeepsOnlyTheHeadersOfALibraryAndOnlyIfTheyAreWhole) {
  const std::vector<std::string> script{
      "mk/fetch_headers.sh", "curand",
      save_script(root / "nvcc", "echo 'tools, release 13.0, V13'"), "headers"};
  EXPECT_TRUE(contains(fetch("printf half", script).err, "is damaged"));
  EXPECT_TRUE(fs::is_empty(root / "headers"));
  EXPECT_TRUE(contains(fetch("printf whole", script).err, " MB.\nNVIDIA's licence"));
  EXPECT_EQ(run_process({{"ls", "-A", root / "headers"}}).out, "curand.h\n");
}

TEST_F(FetchingNvcc, AFailureNamesItsCauseAndOtherWaysAndLeavesNothing) {
  for (const auto& [answer, cause] :
       {std::pair{"printf half", "is damaged"}, {"exit 6", "could not download"}}) {
    const Finished result = fetch(answer);
    EXPECT_FALSE(result.ok());
    EXPECT_TRUE(contains(result.err, cause));
    EXPECT_TRUE(contains(result.err, "conda env create"));
    EXPECT_TRUE(fs::is_empty(root / ".deps"));
  }
}

}  // namespace
}  // namespace toy::test
