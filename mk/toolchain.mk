# How to compile and link for the back end.

# Libraries come from the system, an active conda environment or .deps (see deps.sh).
PREFIXES := $(if $(CONDA_PREFIX),$(if $(wildcard $(CONDA_PREFIX)/include/CLI),$(CONDA_PREFIX))) .deps/usr
INCLUDES := -Isrc $(PREFIXES:%=-isystem %/include) $(patsubst %,-isystem %/include/eigen3,$(PREFIXES) /usr)
# conda has an iconv of its own, whose header hides that of the C library.
OWN_ICONV := $(wildcard $(PREFIXES:%=%/lib/libiconv.so) $(shell $(CXX) -print-file-name=libiconv.so 2>/dev/null))
LIBRARIES := $(PREFIXES:%=-L%/lib) -lpng -lz -lpthread -ldl $(if $(OWN_ICONV),-liconv) \
             $(foreach dir,$(filter /%,$(PREFIXES)),-Xlinker -rpath -Xlinker $(dir)/lib)

WARNINGS := -Wall -Wextra
IS_CLANG = $(findstring clang,$(shell $(CXX) --version 2>/dev/null))
ifeq ($(BACKEND)$(SANITIZED),cpu1)
  SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all
  DEBUGGING := -g1 -fno-omit-frame-pointer $(SANITIZERS)
  # This halves the time of the build. ASan still finds a null or stray pointer. A .cu file and the
  # fuzzers keep all checks.
  DEBUGGING += -fno-sanitize=null,alignment,pointer-overflow,object-size,vptr \
               $(if $(IS_CLANG),,--param=asan-instrumentation-with-call-threshold=0)
endif
# Contraction would fuse a multiplication with an addition, and change the bits.
HOST_FLAGS := -std=c++17 -ffp-contract=off $(WARNINGS) $(DEBUGGING)
link_host = $(CXX) $(SANITIZERS) $(LDFLAGS) $(1) $(LIBRARIES) -o $(2)

# Most code costs more to optimise than it ever saves. programs.mk raises this where speed counts.
OPTIMISE := -O0

# Host code is kept from nvcc, under which fmt changes its types. nvcc says where its headers are.
CUDA_ROOT = $(abspath $(dir $(realpath $(shell command -v $(NVCC))))..)
TOOLKIT_HEADERS = $(shell $(NVCC) --dryrun -x cu -c /dev/null 2>&1 | sed -n 's/.* INCLUDES="-I\([^"]*\)".*/\1/p')
TOOLKIT_INCLUDES = $(addprefix -isystem ,$(CUDA_ROOT)/extras/CUPTI/include $(TOOLKIT_HEADERS))

# What differs between the back ends:
#   CUDA_HEADERS         lets a .cpp file include cuda_runtime.h
#   compile_cu,IN,OUT    compiles a .cu file; a third argument adds options
#   compile_host_part,IN,OUT,OPTIONS   compiles a C or C++ file of a program for mylab run
#   link_cuda,IN,OUT     links either kind; link_plain_cuda does so without counting
CUDA_DEFINES := $(if $(SANITIZED),-DMYTOY_SANITIZE) $(if $(CUDA_ARCH),,-DMYTOY_EMULATOR)
DRIVER := build/tools/driver
USUAL_PLACE := build/tools/usual-place.so
ifeq ($(BACKEND),gpu)
  NVCC_FLAGS := -ccbin $(CXX) $(foreach arch,$(CUDA_ARCH:sm_%=%),\
                  -gencode arch=compute_$(arch),code=[sm_$(arch),compute_$(arch)]) \
                -Wno-deprecated-gpu-targets
  CU_COMPILER := $(NVCC) $(NVCC_FLAGS) -std=c++17 -O2 -lineinfo $(CUDA_DEFINES) $(INCLUDES) \
                 $(addprefix -Xcompiler=,-ffp-contract=off $(WARNINGS))
  # The linker sends these calls through src/device/count_on_gpu.cpp, which counts them.
  COUNTED := cudaLaunchKernel __cudaLaunchKernel cudaLaunchKernelExC cudaMemcpy cudaMemcpyAsync \
             cudaStreamEndCapture cudaGraphInstantiate cudaGraphInstantiateWithFlags cudaGraphLaunch \
             cudaDeviceSynchronize cudaStreamSynchronize cudaEventSynchronize \
             cudaLaunchCooperativeKernel cudaMemcpy2D cudaMemcpy2DAsync cudaMemcpy3D cudaMemcpy3DAsync \
             cudaMemcpyToSymbol cudaMemcpyToSymbolAsync cudaMemcpyFromSymbol cudaMemcpyFromSymbolAsync
  CUDA_HEADERS = $(CUDA_DEFINES) $(TOOLKIT_INCLUDES) \
                 -DMYTOY_ARCH='"$(CUDA_ARCH)"' -DMYTOY_CUDA_ROOT='"$(CUDA_ROOT)"'
  compile_cu = $(CU_COMPILER) $(3) -x cu -c $(1) -o $(2)
  compile_host_part = $(CXX) -O2 $(TOOLKIT_INCLUDES) $(3) -x $(if $(IS_C),c,c++ -std=c++17) -c $(1) -o $(2)
  link_plain_cuda = $(NVCC) $(NVCC_FLAGS) $(1) $(LIBRARIES) -o $(2) >&2
  link_cuda = $(link_plain_cuda) $(COUNTED:%=-Xlinker --wrap=%)
  CU_TOOLS :=
else
  CUDA_HEADERS = $(CUDA_DEFINES) $(TOOLKIT_INCLUDES)
  # nvcc compiles for an H100. It runs only the preprocessor of the host's compiler.
  CU_COMPILER := $(NVCC) -ccbin $(CXX) -allow-unsupported-compiler -arch=sm_90 -std=c++17 -lineinfo \
                 $(CUDA_DEFINES) $(INCLUDES)
  # The emulator has its own handlers for these sanitizers. Lines come from the debugging tables.
  CHECKS := -fsanitize=thread,return,integer-divide-by-zero -g1 -gdwarf-4 -fno-optimize-sibling-calls \
            $(addprefix -fno-builtin-,free memcpy memmove memset)
  # Volatile accesses get hooks of their own, and no access may move to where the source has none.
  GCC_CHECKS := $(CHECKS) --param=tsan-distinguish-volatile=1 --param=tsan-instrument-func-entry-exit=0 \
                -fno-tree-loop-im -fno-tree-sink -fno-ssa-phiopt
  CLANG_CHECKS := $(CHECKS) -mllvm -tsan-distinguish-volatile -mllvm -tsan-instrument-func-entry-exit=0 \
                  -mllvm -tsan-instrument-read-before-write -Wno-parentheses-equality
  # The host's half keeps each device function, and calls none.
  HOST_HALF := $(CXX) $(HOST_FLAGS) -Wno-psabi -Wno-unused-function \
               $(if $(SANITIZED),-O0 $(SANITIZERS),-O1 $(if $(IS_CLANG),$(CLANG_CHECKS),$(GCC_CHECKS)))
  OLDER_CUDA := --older-cuda src/emulator/driver/cuda_12.h
  compile_cu = $(DRIVER) cu $(1) $(2) $(CU_COMPILER) $(filter-out -MMD -MP,$(3)) -- $(HOST_HALF) $(HOST_HALF_ALSO)
  compile_host_part = $(DRIVER) host $(1) $(2) $(CXX) $(if $(IS_C),,-std=c++17) $(TOOLKIT_INCLUDES) $(3) $(OLDER_CUDA) -- \
                        $(filter-out $(if $(IS_C),-std=c++17),$(HOST_HALF)) $(HOST_HALF_ALSO)
  link_plain_cuda = { errors=$$($(link_host) 2>&1) || printf '%s\n' "$$errors" | sh mk/link_failed.sh $(1); }
  link_cuda = $(link_plain_cuda)
  CU_TOOLS := $(DRIVER)
endif

HOST_DIR := build/host-$(call checksum,echo $(call quoted,$(CXX) $(HOST_FLAGS) $(INCLUDES)))
CUDA_DIR := build/$(BACKEND)-$(call checksum,echo $(call quoted,$(CU_COMPILER) $(HOST_HALF)))
# A copy of the harness keeps the folders that it was built in.
-include build/prebuilt-$(BACKEND).mk

# Everything is built again when the rules change.
RULES := mk/toolchain.mk mk/programs.mk

$(HOST_DIR)/libraries: mk/deps.sh $(if $(wildcard .deps),,FORCE)
	@sh mk/deps.sh $(CXX) $(HOST_FLAGS) $(INCLUDES)
	@mkdir -p $(@D) && touch $@

$(CUDA_DIR)/toolkit: | $(HOST_DIR)/libraries
	@for arch in $(CUDA_ARCH); do $(NVCC) --list-gpu-code | grep -qx "$$arch" || { \
	  echo "This nvcc cannot build for $$arch. It knows" $$($(NVCC) --list-gpu-code); \
	  echo "Cards below sm_75 need CUDA 12 (see environment.yml); newer cards need a newer toolkit."; \
	  echo "To work without the GPU: make BACKEND=cpu"; exit 2; } >&2; done
	@echo '#include <cmath>' | $(CXX) -x c++ -E -dM - | grep -q '__GLIBC_MINOR__ [0-3]\|__GLIBC_MINOR__ 4[01]' || \
	  $(NVCC) -ccbin $(CXX) -allow-unsupported-compiler -x cu --ptx /dev/null -o /dev/null 2>/dev/null || { \
	  echo "$(NVCC) cannot compile with this machine's C library."; \
	  echo "To use a newer one: make nvcc && export NVCC=$(OWN_NVCC)"; exit 2; } >&2
	@mkdir -p $(@D) && touch $@

# Reading the standard headers takes longer than most files' own code. So a folder's .cpp files are
# compiled together, as FOLDER.all.o, and the names that they keep to themselves must differ.
sources_in = $(sort $(wildcard $(1)/*.cpp))
include_all = printf '$(HASH)include "%s"\n' $(1)
HASH := \#
# The emulator is also linked as a shared library, which leaves out the functions that it never calls.
FOR_SHARING := -fPIC -fno-semantic-interposition -ftls-model=initial-exec -ffunction-sections
compile_cpp = $(CXX) $(HOST_FLAGS) $(FOR_SHARING) $(OPTIMISE) $(INCLUDES) $(EXTRA_FLAGS) $(LIST_HEADERS) -o $$draft -c
compile_folder = $(call include_all,$(call sources_in,$*)) >$$draft.cpp && $(compile_cpp) -iquote . $$draft.cpp

$(HOST_DIR)/%.all.o: $$(call sources_in,$$*) $(RULES) | $(HOST_DIR)/libraries
	$(call compile_step,$*,$(compile_folder))

$(CUDA_DIR)/%.all.o: $$(call sources_in,$$*) $(RULES) | $(CUDA_DIR)/toolkit
	$(call compile_step,$*,$(compile_folder) $(CUDA_HEADERS))

$(HOST_DIR)/%.o: %.cpp $(RULES) | $(HOST_DIR)/libraries
	$(call compile_step,$<,$(compile_cpp) $<)

$(CUDA_DIR)/%.o: %.cpp $(RULES) | $(CUDA_DIR)/toolkit
	$(call compile_step,$<,$(compile_cpp) $< $(CUDA_HEADERS))

$(CUDA_DIR)/%.o: %.cu $(RULES) $(CU_TOOLS) | $(CUDA_DIR)/toolkit
	$(call compile_step,$<,$(call compile_cu,$<,$$draft,$(EXTRA_FLAGS) $(LIST_HEADERS)))

# Recipes for programs. An argument adds libraries.
link_host_step = $(call step,link $(@F),$(call link_host,$(filter %.o,$^) $(1),$$draft))
link_cuda_step = $(call step,link $(@F),$(call link_cuda,$(filter %.o,$^) $(1),$$draft))

# These stand alone. They are never sanitized, because they run under mylab's memory limit.
$(DRIVER): $(wildcard src/emulator/driver/*.?pp) src/emulator/source/tokens.hpp
$(LIST_GPUS): src/device/list_gpus/main.cpp
$(USUAL_PLACE): src/emulator/driver/preload/usual_place.cpp src/emulator/driver/usual_place.hpp
$(USUAL_PLACE): private EXTRA_FLAGS := -O1 -shared -fPIC -Wl,--as-needed
$(DRIVER) $(LIST_GPUS) $(USUAL_PLACE):
	$(call step,compile $(@F),$(call include_all,$(filter %.cpp,$^)) >$$draft.cpp && \
	  $(CXX) -std=c++17 $(WARNINGS) $(EXTRA_FLAGS) $(LDFLAGS) -iquote . $$draft.cpp -ldl -o $$draft)
