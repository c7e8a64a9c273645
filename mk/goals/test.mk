# One GoogleTest program holds every test. `make test ONLY='Recipe*'` runs some of them.

.PHONY: test

TESTS := $(HOST_DIR)/run_tests
$(TESTS): $(call objects,$(HOST_DIR),tests/*.cpp tests/*/*.cpp) $(LAB) $(CORE)
	$(Q)$(call link_host,$^ -lgtest,$@)

# Tests and command lines spend their time in the compiler, not in running.
$(HOST_DIR)/tests/%.o: EXTRA_FLAGS := -O0 -Itests $(if $(SANITIZERS),-DMYTOY_SANITIZE)
$(HOST_DIR)/src/lab/%.o: EXTRA_FLAGS := $(if $(SANITIZERS),-O0,-O1)

test: all harness $(TESTS)
	$(TESTS) --gtest_brief=1 $(if $(ONLY),--gtest_filter='$(ONLY)')

# A test above builds and runs this once for each back end.
.PHONY: test-runtime
$(CUDA_DIR)/tests/%.o: EXTRA_FLAGS := -Itests $(if $(CUDA_ARCH),,-O0)
$(CUDA_DIR)/runtime_tests: $(CUDA_DIR)/tests/runtime/runtime_test.o $(HOST_DIR)/tests/main.o $(RUNTIME)
	$(Q)$(call link_cuda,$^ -lgtest,$@)

test-runtime: $(CUDA_DIR)/runtime_tests
	$< --gtest_brief=1
