# libFuzzer, from Clang, on each parser in turn: make fuzz [FUZZ_RUNS=1000000]

.PHONY: fuzz

FUZZ_RUNS ?= 50000
PARSERS := $(notdir $(wildcard tests/fuzz/seeds/*))
FUZZ_CXX := clang++ -std=c++17 -O1 -g1 -DFMT_HEADER_ONLY $(INCLUDES) -Itests \
            -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
FUZZED := $(call objects,build/fuzz,src/common/*.cpp src/matrix/*.cpp)

$(FUZZED): build/fuzz/%.o: %.cpp $(HOST_DIR)/libraries
	@mkdir -p $(@D) && echo "  compile $< for fuzzing" >&2
	$(Q)$(FUZZ_CXX) -MMD -MP -c $< -o $@

$(PARSERS:%=build/fuzz/%): build/fuzz/%: tests/fuzz/targets/fuzzer.cpp $(FUZZED)
	$(Q)$(FUZZ_CXX) -DPARSER=$* $^ $(LIBRARIES) -o $@

fuzz: $(PARSERS:%=build/fuzz/%)
	@for parser in $(PARSERS); do \
	  mkdir -p build/fuzz/corpus/$$parser && echo "fuzzing $$parser" && \
	  build/fuzz/$$parser -seed=1 -runs=$(FUZZ_RUNS) -max_len=600 -timeout=30 -verbosity=0 -print_funcs=0 \
	    -artifact_prefix=build/fuzz/ build/fuzz/corpus/$$parser tests/fuzz/seeds/$$parser || exit; \
	done
