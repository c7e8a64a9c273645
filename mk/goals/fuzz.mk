# libFuzzer, from Clang, on each parser: make fuzz [FUZZ_RUNS=1000000]

PARSERS := $(notdir $(wildcard tests/fuzz/seeds/*))
.PHONY: fuzz $(PARSERS:%=fuzz-%)

FUZZ_RUNS ?= 50000
FUZZ_DIR := $(HOST_DIR)/fuzz
FUZZ_CXX := clang++ -std=c++17 -O1 -g1 $(INCLUDES) -Itests \
            -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
FUZZED := $(addprefix $(FUZZ_DIR)/src/,matrix.all.o emulator/ptx.all.o common.all.o common/libraries/format.o)

$(FUZZ_DIR)/%.all.o: private compile_cpp = $(FUZZ_CXX) $(LIST_HEADERS) -o $$draft -c
$(filter %.all.o,$(FUZZED)): $(FUZZ_DIR)/%.all.o: $$(call sources_in,$$*) mk/goals/fuzz.mk | $(HOST_DIR)/libraries
	$(call compile_step,$* for fuzzing,$(compile_folder))

$(filter-out %.all.o,$(FUZZED)): $(FUZZ_DIR)/%.o: %.cpp mk/goals/fuzz.mk | $(HOST_DIR)/libraries
	$(call compile_step,$< for fuzzing,$(FUZZ_CXX) $(LIST_HEADERS) -c $< -o $$draft)

$(PARSERS:%=$(FUZZ_DIR)/%): $(FUZZ_DIR)/%: tests/fuzz/targets/fuzzer.cpp $(FUZZED)
	$(call step,link the fuzzer of $*,$(FUZZ_CXX) -DPARSER=$* $^ $(LIBRARIES) -o $$draft)

fuzz: $(PARSERS:%=fuzz-%)
$(PARSERS:%=fuzz-%): fuzz-%: $(FUZZ_DIR)/%
	@mkdir -p build/fuzz/corpus/$* && echo "fuzzing $*"
	@$< -seed=1 -runs=$(FUZZ_RUNS) -max_len=600 -timeout=30 -verbosity=0 -print_funcs=0 \
	  -artifact_prefix=build/fuzz/ build/fuzz/corpus/$* tests/fuzz/seeds/$*
