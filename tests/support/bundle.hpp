// Most of the time that a student's file takes to compile goes to its headers. So a Bundle builds
// many versions of such files as one program, each version in a namespace of its own.
#pragma once

#include "support/programs.hpp"

namespace toy::test {

class Bundle {
 public:
  struct Version {
    const Bundle* bundle;
    std::string path;
    Edits edits;
    mylab::Switches switches;
    std::size_t number;

    mylab::Source source() const { return edited(path, edits); }
    // A script that runs this version. The first call builds the whole bundle.
    std::string program(const mylab::VariantBuilder& builder = cpu_builder(),
                        const mylab::Switches& for_make = {}) const;
  };

  // The files of one bundle are all for the game, or all for exercises. None is read until a
  // program is asked for, so versions can be added at file scope.
  Version add(const std::string& path, const Edits& edits = {},
              const mylab::Switches& switches = {});

  // Puts a stand-in for make into `folder`, and returns the PATH=... under which mylab finds it.
  // Asked for one of these versions, the stand-in hands over its program. Anything else goes to the
  // real make. The stand-in runs the shell commands in `first` before each build.
  std::string stand_in_for_make(const ScratchFolder& folder, const std::string& first = "") const;

 private:
  mylab::Source joined() const;

  std::vector<Version> versions_;
};
using Version = Bundle::Version;

}  // namespace toy::test
