#pragma once

#include "support/programs.hpp"

namespace toy::test {

// A second root for the project, which shares its build folder. Tests can make ./mytoy there.
class Checkout : public testing::Test {
 protected:
  Checkout() {
    for (const char* name : {"Makefile", "mk", "src", "build", ".deps"})
      fs::create_symlink(fs::absolute(name), root / name);
    // The comment makes the file new to the build folder.
    save(root / "mytoy.cu", "// " + root.path().string() + "\n" + read_text("tests/toys/plain.cu"));
  }

  Finished make(std::vector<std::string> words, std::vector<std::string> environment = {}) const {
    words.insert(words.begin(), {"make", "CXX=" + mylab::last_build_config(".").cxx});
    environment.insert(environment.begin(), {"MAKEFLAGS", "MFLAGS", "MAKELEVEL", "SANITIZE", "TOY",
                                             "BACKEND", "CUDA_ARCH"});
    return run_process({words, root.path(), environment});
  }

  ScratchFolder root;
};

}  // namespace toy::test
