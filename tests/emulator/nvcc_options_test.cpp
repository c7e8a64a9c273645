// The stand-in for nvcc reads a command as the real one does.
#include "emulator/driver/nvcc_request.hpp"
#include "support/programs.hpp"

namespace toy::test {
namespace {

using emulator::driver::Words;

emulator::driver::NvccRequest request_of(const Words& arguments) {
  static const std::string help = run_process({{mylab::last_build_config(".").nvcc, "--help"}}).out;
  return emulator::driver::NvccRequest(emulator::driver::parse_nvcc_options(arguments, help));
}

TEST(NvccOptions, HaveEachOfTheirSpellings) {
  for (const Words& spelling : std::vector<Words>{
           {"-Iinc"}, {"-I", "inc"}, {"-I=inc"}, {"--include-path=inc"}, {"--include-path", "inc"}})
    EXPECT_EQ(request_of(spelling).for_preprocessor, Words({"-I", "inc"})) << spelling[0];
  const auto request = request_of({"-lineinfo", "-lm,z", "a.cu", "-O2", "-odir", "out", "-ob.o",
                                   "-MF", "b.d", "-m64", "-Xcudafe", "--x", "-lib"});
  EXPECT_EQ(request.for_linker, Words({"-lm", "-lz", "a.cu"}));
  EXPECT_EQ(request.for_nvcc, Words({"-Xcudafe", "--x"}));
  EXPECT_EQ(request.value_of("output-file") + request.value_of("output-directory") +
                request.value_of("dependency-output"),
            "b.ooutb.d");
  EXPECT_TRUE(request.has("lib"));
  EXPECT_THROW(request_of({"-o"}), std::runtime_error);
}

TEST(NvccOptions, GoToTheToolsThatNeedThem) {
  const ScratchFolder scratch;
  save(scratch / "more.rsp", "-I\"my folder\"\n-DPAIR=f(1\\\\,2)");
  const auto request = request_of(
      {"-forward-unknown-to-host-compiler", "-march=native", "-Wl,-rpath,x", "-Xcompiler",
       ",\"-g\",\"-fopenmp\" -Wall", "--options-file", scratch / "more.rsp",
       "--generate-code=arch=compute_61,code=[sm_61]", "--use_fast_math"});
  EXPECT_EQ(request.for_host, Words({"-march=native", "-g", "-fopenmp", "-Wall"}));
  EXPECT_EQ(request.for_linker, Words({"-Wl,-rpath,x"}));
  EXPECT_EQ(request.for_preprocessor, Words({"-I", "my folder", "-D", "PAIR=f(1,2)"}));
  EXPECT_EQ(request.architectures, Words({"61", "61"}));
  EXPECT_EQ(request.for_nvcc.back(), "--use_fast_math");
  // Without forwarding, the real nvcc is left to refuse it.
  EXPECT_EQ(request_of({"-Wall"}).for_nvcc, Words({"-Wall"}));
}

}  // namespace
}  // namespace toy::test
