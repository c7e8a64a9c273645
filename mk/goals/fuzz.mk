# libFuzzer, from Clang, on each parser in turn: make fuzz [FUZZ_RUNS=1000000]

.PHONY: fuzz

FUZZ_RUNS ?= 50000
PARSERS := $(notdir $(wildcard tests/fuzz/seeds/*))
FUZZ_DIR := $(HOST_DIR)/fuzz
FUZZ_CXX := clang++ -std=c++17 -O1 -g1 $(INCLUDES) -Itests \
            -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
FUZZED := $(patsubst %.cpp,$(FUZZ_DIR)/%.o,\
            $(wildcard src/common/*.cpp src/matrix/*.cpp) src/common/libraries/format.cpp)

$(FUZZED): $(FUZZ_DIR)/%.o: %.cpp mk/goals/fuzz.mk | $(HOST_DIR)/libraries
	$(call compile_step,$< for fuzzing,$(FUZZ_CXX) $(LIST_HEADERS) -c $< -o $$draft)

$(PARSERS:%=$(FUZZ_DIR)/%): $(FUZZ_DIR)/%: tests/fuzz/targets/fuzzer.cpp $(FUZZED)
	$(call step,link the fuzzer of $*,$(FUZZ_CXX) -DPARSER=$* $^ $(LIBRARIES) -o $$draft)

fuzz: $(PARSERS:%=$(FUZZ_DIR)/%)
	@for parser in $(PARSERS); do \
	  mkdir -p build/fuzz/corpus/$$parser && echo "fuzzing $$parser" && \
	  $(FUZZ_DIR)/$$parser -seed=1 -runs=$(FUZZ_RUNS) -max_len=600 -timeout=30 -verbosity=0 -print_funcs=0 \
	    -artifact_prefix=build/fuzz/ build/fuzz/corpus/$$parser tests/fuzz/seeds/$$parser || exit; \
	done
