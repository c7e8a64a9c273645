# The formatter and the linters. clang-tidy reads .cu files with the CPU back end's headers, and with
# launches made calls.

.PHONY: lint lint-format lint-python format

# What a record or a release has stored stays as it is.
SOURCES = $(shell find $(wildcard mytoy.cu exercises src tests bench labs solutions) -type f \
            \( -name '*.[ch]pp' -o -name '*.cu' -o -name '*.cuh' -o -name '*.h' \) \
            -not -path '*/sources/*' -not -path 'tests/released/*.cu')
PYTHON_SOURCES := charts web

# These have a part that needs NVIDIA's headers, and are read with them where there is a toolkit.
REAL_CUDA := src/device/count_on_gpu.cpp src/measure/tracer.cpp
TIDY_FLAGS = -std=c++17 $(WARNINGS) $(INCLUDES) -Itests -Ibench -I. $(RBIO_FLAGS)
TIDY_CUDA := -Isrc/emulator/include
$(REAL_CUDA:%=build/lint/%.ok): TIDY_CUDA = $(if $(NVCC),$(TOOLKIT_INCLUDES) -DMYTOY_CUDA_ROOT='"."',\
                                                         -Isrc/emulator/include)
build/lint/tests/fuzz/%: TIDY_FLAGS += -DPARSER=any_file
build/lint/bench/toy_entry.cu.ok: private TIDY_FLAGS += -DENTRY_NAME='""' -DENTRY_FILE='"build/lint/mytoy.cu.cpp"'
build/lint/bench/toy_entry.cu.ok: build/lint/mytoy.cu.ok
build/lint/bench/our_solver.cu.ok: private TIDY_FLAGS += -DENTRY_FILE='"build/lint/solutions/reduce.cu.cpp"'
build/lint/bench/our_solver.cu.ok: build/lint/solutions/reduce.cu.ok

# Most of clang-tidy's time goes to the standard headers, so it reads a folder's .cpp files as one.
# They are joined and not included, because some checks look only at the file that is named.
ALONE = $(filter %.cu bench/%.cpp src/common/libraries/%.cpp tests/fuzz/%.cpp $(REAL_CUDA),$(SOURCES))
joined_in = $(filter-out $(ALONE),$(call sources_in,$(1)))

ifneq ($(filter lint,$(MAKECMDGOALS)),)
  JOINED := $(sort $(dir $(filter-out $(ALONE),$(filter %.cpp,$(SOURCES)))))
  LINTED := $(JOINED:%/=build/lint/%.all.ok) $(ALONE:%=build/lint/%.ok)
  $(LINTED): $(filter-out %.cpp %.cu,$(SOURCES)) .clang-tidy | $(HOST_DIR)/libraries
endif
tidy = clang-tidy --quiet $(1) -- $(TIDY_FLAGS) $(TIDY_CUDA) $(2) 2>/dev/null && touch $$draft

# After a finding it reads each file alone, which gives the file and the line.
build/lint/%.all.ok: $$(call joined_in,$$*)
	$(call step,lint $*,cat $(call joined_in,$*) >$(@:.ok=.cpp) && \
	  { $(call tidy,$(@:.ok=.cpp) >/dev/null,-iquote $*) || { $(call tidy,$(call joined_in,$*)); }; })

build/lint/%.cpp.ok: %.cpp
	$(call step,lint $<,$(call tidy,$<))

build/lint/%.cu.ok: %.cu $(CUCC)
	$(call step,lint $<,$(CUCC) $< $(@:.ok=.cpp) && $(call tidy,$(@:.ok=.cpp),\
	  -D__CUDACC__ -D__noinline__= -include cuda_runtime.h -iquote $(<D)))

lint: lint-format lint-python $(LINTED)

lint-format:
	@clang-format --dry-run --Werror $(SOURCES)

lint-python:
	ruff check $(PYTHON_SOURCES) tests notebooks
	ruff format --check $(PYTHON_SOURCES) tests
	for folder in $(PYTHON_SOURCES); do mypy --strict $$folder || exit; done

format:
	@clang-format -i $(SOURCES)
	ruff format $(PYTHON_SOURCES) tests
