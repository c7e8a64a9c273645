# One GoogleTest program holds every test. `make test ONLY='Recipe*'` runs some of them.

.PHONY: test test-runtime everything

TESTS := $(HOST_DIR)/run_tests
TEST_FOLDERS := $(patsubst %/,%,$(sort $(dir $(wildcard tests/*/*.cpp))))
# GoogleTest's header is compiled once. The compiler finds the result by the name FILE.gch.
TEST_HEADER := $(HOST_DIR)/tests/precompiled.hpp
$(TEST_HEADER).gch: $(RULES) | $(HOST_DIR)/libraries
	$(call step,compile GoogleTest's header,$(call include_all,gtest/gtest.h algorithm filesystem fstream future map set) >$(TEST_HEADER) && \
	  $(CXX) $(HOST_FLAGS) $(INCLUDES) -x c++-header $(TEST_HEADER) -o $$draft)
TEST_OBJECTS := $(TEST_FOLDERS:%=$(HOST_DIR)/%.all.o) $(HOST_DIR)/tests/main.o
$(TEST_OBJECTS): $(TEST_HEADER).gch
$(TEST_OBJECTS): private EXTRA_FLAGS := -include $(TEST_HEADER) -Itests $(if $(SANITIZERS),-DMYTOY_SANITIZE)
$(TESTS): $(CORE) $(MYLAB) $(EXECUTOR) $(call in_emulator,report shortcuts) $(TEST_OBJECTS) \
          $(patsubst %,$(HOST_DIR)/src/emulator/driver/%.o,declarations nvcc_options nvcc_request system)
	$(call link_host_step,-lgtest $(MYLAB_LIBRARIES))

# A test builds and runs this once for each back end.
RUNTIME_TESTS := $(CUDA_DIR)/runtime_tests
$(CUDA_DIR)/tests/%.o: private EXTRA_FLAGS := -Itests
$(CUDA_DIR)/tests/%.o: private HOST_HALF_ALSO := -O0
$(RUNTIME_TESTS): $(RUNTIME) $(HOST_DIR)/tests/main.o \
                  $(patsubst %.cu,$(CUDA_DIR)/%.o,$(wildcard tests/runtime/*.cu))
	$(call link_cuda_step,-lgtest)

test-runtime: $(RUNTIME_TESTS)
	$< --gtest_brief=1

# Tests that share a GPU would disturb each other's times. Without a GPU there is one more than the
# jobs, because some tests only wait.
SHARDS = $(if $(filter gpu,$(shell $(LIST_GPUS))),1,$(shell expr $(or $(JOBS),1) + 1))
test: all $(KIT_FILES) $(TESTS) $(RUNTIME_TESTS)
	@echo "Running the tests, $(SHARDS) at a time." >&2
	$(Q)sh tests/run_shards.sh $(SHARDS) $(TESTS) --gtest_brief=1 $(if $(ONLY),--gtest_filter='$(ONLY)')

# Every program of this back end, built but not run.
everything: all $(KIT_FILES) labs $(RUNTIME_TESTS)
