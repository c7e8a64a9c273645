# The formatter and the linters.

.PHONY: lint lint-format lint-python format

# What a record or a release has stored stays as it is.
SOURCES = $(shell find $(wildcard mytoy.cu exercises src tests bench labs solutions) -type f \
            \( -name '*.[ch]pp' -o -name '*.cu' -o -name '*.cuh' -o -name '*.h' \) \
            -not -path '*/sources/*' -not -path 'tests/released/*.cu')
PYTHON_SOURCES := charts web

TIDY_FLAGS = -std=c++17 $(WARNINGS) $(INCLUDES) -Itests -Ibench -I. $(RBIO_FLAGS) $(TOOLKIT_INCLUDES) $(TIDY_BACKEND)
TIDY_BACKEND := -DMYTOY_EMULATOR
# These have a part that only a build for a GPU compiles.
REAL_CUDA := src/device/count_on_gpu.cpp src/measure/tracer.cpp
$(REAL_CUDA:%=build/lint/%.ok): TIDY_BACKEND := -DMYTOY_CUDA_ROOT='"."'
# Clang reads CUDA itself. An older Clang lacks a few of nvcc's names, asks for two headers that a
# newer toolkit may lack, and takes cudaFree for an overloaded function.
STUBS := build/lint/stubs
TIDY_CUDA = -xcuda --cuda-host-only --cuda-path=$(CUDA_ROOT) -nocudalib -Wno-unknown-cuda-version -isystem $(STUBS) \
            -isystem $(CUDA_ROOT)/include/cccl -Xclang -fcuda-allow-variadic-functions -D__noinline__= -include tests/programs/what_clang_lacks.h \
            -D__CLANG_CUDA_TEXTURE_INTRINSICS_H__ -D__CUDA_DEVICE_RUNTIME_API_H__ -D'__nv_tex_surf_handler(...)=' -DUNROLL=4
$(STUBS):
	@mkdir -p $@ && touch $@/texture_fetch_functions.h $@/curand_mtgp32_kernel.h
build/lint/tests/fuzz/%: TIDY_FLAGS += -DPARSER=any_file
build/lint/bench/toy_entry.cu.ok: TIDY_FLAGS += -DENTRY_NAME='""' -DENTRY_FILE='"mytoy.cu"'
build/lint/bench/our_solver.cu.ok: TIDY_FLAGS += -DENTRY_NAME='""' -DENTRY_FILE='"solutions/reduce.cu"'

# Most of clang-tidy's time goes to the standard headers, so it reads each group of files as one.
# A group has at most one main(). Any file that is in no group is read alone.
GROUPS := mylab executor emulator harness common tests toys marks labs
cpp_in = $(filter-out $(REAL_CUDA),$(wildcard $(1:%=%/*.cpp)))
GROUP_mylab = $(call cpp_in,src/mylab/*)
GROUP_executor = $(call cpp_in,$(addprefix src/emulator/,ptx source execute execute/instructions driver driver/preload))
GROUP_emulator = $(call cpp_in,$(addprefix src/emulator/,report runtime shortcuts libraries shared_library hardware tools/*))
GROUP_harness = $(call cpp_in,src/matrix src/reference src/exercises src/exercises/rules src/harness) \
                src/harness/exercises/by_rule.cpp
GROUP_common = $(call cpp_in,src/common src/report src/profile src/profile/writer src/device src/measure src/measure/probe \
                 src/measure/trace_writer src/gpu) \
               src/harness/exercises/elementwise.cpp
GROUP_tests = $(call cpp_in,tests tests/*)
GROUP_toys = $(filter mytoy.cu exercises/%.cu solutions/%.cu tests/toys/%.cu,$(SOURCES))
GROUP_marks = $(wildcard bench/marks/*/*.cu)
GROUP_labs = $(wildcard labs/*.cu labs/broken/*.cu)

ifneq ($(filter lint,$(MAKECMDGOALS)),)
  ALONE := $(filter-out $(foreach name,$(GROUPS),$(GROUP_$(name))),$(filter %.cpp %.cu,$(SOURCES)))
  LINTED := $(foreach name,$(GROUPS),$(if $(GROUP_$(name)),build/lint/$(name).group.ok)) $(ALONE:%=build/lint/%.ok)
  $(LINTED): $(filter-out %.cpp %.cu,$(SOURCES)) .clang-tidy | $(HOST_DIR)/libraries $(STUBS)
endif

# A kernel takes its arguments by value. In NVIDIA's headers, this check takes longer than all others.
NOT_FOR_CUDA := --checks=-performance-unnecessary-value-param
# $(call tidy,WHAT IT READS,THE SOURCES OF THAT)
tidy = clang-tidy --quiet $(if $(filter %.cu,$(2)),$(NOT_FOR_CUDA)) $(1) -- $(TIDY_FLAGS) $(if $(filter %.cu,$(2)),$(TIDY_CUDA)) \
       $(addprefix -iquote ,$(sort $(dir $(2)))) 2>/dev/null && touch $$draft

# After a finding it reads each file alone, which gives the file and the line.
build/lint/%.group.ok: $$(GROUP_$$*) mk/join_sources.sh
	$(call step,lint the group $*,sh mk/join_sources.sh $(GROUP_$*) >$(@:.ok=.cpp) && \
	  { $(call tidy,$(@:.ok=.cpp) >/dev/null,$(GROUP_$*)) || { $(call tidy,$(GROUP_$*),$(GROUP_$*)); }; })

build/lint/%.ok: %
	$(call step,lint $<,$(call tidy,$<,$<))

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
