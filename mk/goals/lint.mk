# The formatter and the linters. clang-tidy reads .cu files as the CPU back end compiles them.

.PHONY: lint lint-format lint-python format

SOURCES := $(shell find mytoy.cu $(wildcard src tests bench labs solutions) -type f \
             \( -name '*.[ch]pp' -o -name '*.cu' -o -name '*.cuh' -o -name '*.h' \) -not -path '*/sources/*')
# These need NVIDIA's headers, and are read with them where there is a toolkit.
REAL_CUDA := src/tally/wrap_runtime.cpp src/gpu/tracer.cpp
TIDIED := $(filter-out $(if $(NVCC),,$(REAL_CUDA)),$(filter %.cpp %.cu,$(SOURCES)))
TIDY_FLAGS := -std=c++17 -DFMT_HEADER_ONLY $(WARNINGS) $(INCLUDES) -Itests -Ibench -I. $(RBIO_FLAGS)
TIDY_CUDA := -Isrc/emulator/include
$(REAL_CUDA:%=build/lint/%.ok): TIDY_CUDA = $(TOOLKIT_INCLUDES) -DMYTOY_CUDA_ROOT='"."'
build/lint/tests/fuzz/%: TIDY_FLAGS += -DPARSER=any_file
build/lint/bench/toy_entry.cu.ok: TIDY_FLAGS += -DENTRY_NAME='""' -DENTRY_FILE='"build/lint/mytoy.cu.cpp"'
build/lint/bench/toy_entry.cu.ok: build/lint/mytoy.cu.ok

HEADERS := $(filter-out %.cpp %.cu,$(SOURCES)) .clang-tidy
build/lint/%.cpp.ok: %.cpp $(HEADERS) $(HOST_DIR)/libraries
	@mkdir -p $(@D) && clang-tidy --quiet $< -- $(TIDY_FLAGS) $(TIDY_CUDA) 2>/dev/null && touch $@

build/lint/%.cu.ok: %.cu $(HEADERS) $(TRANSLATE)
	@mkdir -p $(@D) && $(TRANSLATE) $< $(@:.ok=.cpp)
	@clang-tidy --quiet $(@:.ok=.cpp) -- $(TIDY_FLAGS) $(TIDY_CUDA) -include cuda_runtime.h 2>/dev/null && touch $@

lint: lint-format lint-python $(TIDIED:%=build/lint/%.ok)

lint-format:
	@clang-format --dry-run --Werror $(SOURCES)

lint-python:
	ruff check charts tests notebooks
	ruff format --check charts tests
	mypy --strict charts

format:
	@clang-format -i $(SOURCES)
	ruff format charts tests
