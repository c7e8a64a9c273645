// A machine with an old display card first on the bus, and a new card beside it.
#include "make/checkout.hpp"

namespace toy::test {
namespace {

class Cards : public Checkout {
 protected:
  Cards() {
    save_script(root / "nvidia-smi", R"(case $1 in
      *uuid*) printf 'GPU-aa11\nGPU-bb22\n' ;;
      --query*) printf '6.1, Old card\n8.9, New card\n' ;;
      *) echo '| NVIDIA-SMI 610.43.02   KMD Version: 610.43.02   CUDA UMD Version: 13.3 |' ;;
      esac)");
    save_script(root / "nvcc", "printf 'sm_75\\nsm_89\\n'");
  }

  void install_driver(const std::string& functions) const {
    save(root / "driver.cpp", "#include <cstring>\nextern \"C\" {" + functions + "}");
    ASSERT_TRUE(run_process({{mylab::last_build_config(".").cxx, "-shared", "-fPIC", "driver.cpp",
                              "-o", "libcuda.so.1"},
                             root.path()})
                    .ok());
  }
  // Like the toolkit's stub, which leaves only nvidia-smi to ask.
  void install_stub() const { install_driver("int cuInit() { return 34; }"); }

  std::vector<std::string> with(const std::string& variable) const {
    return {"LD_LIBRARY_PATH=" + root.path().string(),
            "PATH=" + root.path().string() + ":" + std::getenv("PATH"), "CUDA_DEVICE_ORDER",
            variable};
  }
  std::string listed(const std::string& variable = "CUDA_VISIBLE_DEVICES") const {
    return run_process({{"build/tools/list-gpus"}, {}, with(variable)}).out;
  }
};

TEST_F(Cards, TheDriverIsAskedFirst) {
  install_driver(R"(
      int cuInit() { return 0; }
      int cuDriverGetVersion(int* version) { return *version = 12080, 0; }
      int cuDeviceGetCount(int* count) { return *count = 1, 0; }
      int cuDeviceGetAttribute(int* value, int which) { return *value = which == 75 ? 12 : 0, 0; }
      int cuDeviceGetName(char* name) { return std::strcpy(name, "Its card"), 0; })");
  EXPECT_EQ(listed(), "driver 12080\ngpu sm_120 Its card\n");
}

TEST_F(Cards, WithoutItNvidiaSmiIsReadInCudasOrder) {
  install_stub();
  EXPECT_EQ(listed(), "driver 13030\ngpu sm_89 New card\ngpu sm_61 Old card\n");
  EXPECT_EQ(listed("CUDA_VISIBLE_DEVICES=1"), "driver 13030\ngpu sm_61 Old card\n");
  EXPECT_EQ(listed("CUDA_VISIBLE_DEVICES=GPU-bb,-1,1"), "driver 13030\ngpu sm_89 New card\n");
  EXPECT_EQ(listed("CUDA_VISIBLE_DEVICES="), "driver 13030\n");
}

TEST_F(Cards, MakeLeavesOutTheOneThatNvccDoesNotKnow) {
  install_stub();
  const auto notice = [&](const std::string& variable) {
    return make({"NVCC=./nvcc", "--eval", "notice: ; @echo \"$(BACKEND_NOTICE)\"", "notice"},
                with(variable))
        .out;
  };
  EXPECT_TRUE(contains(notice("CUDA_VISIBLE_DEVICES"),
                       "GPU (sm_89). This nvcc cannot build for the other card (sm_61)"));
  EXPECT_EQ(notice("CUDA_VISIBLE_DEVICES=0"), "Built for the GPU (sm_89).\n");
  EXPECT_TRUE(contains(notice("CUDA_VISIBLE_DEVICES="), "because no GPU is visible"));
}

}  // namespace
}  // namespace toy::test
