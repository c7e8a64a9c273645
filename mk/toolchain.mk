# Chooses the back end, and says how to compile and link for it.

ifeq ($(filter clean,$(MAKECMDGOALS))$(filter-out 0,$(MAKELEVEL)),)
  MAKEFLAGS += -j$(shell n=$$(nproc 2>/dev/null || echo 2); echo $$((n < 16 ? n : 16)))
endif
MAKEFLAGS += --no-print-directory

# `make V=1` shows each command in full.
Q := $(if $(V),,@)

NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))
SANITIZED := $(filter 1,$(SANITIZE))

# The architectures of the GPUs that CUDA would see, such as sm_90.
visible_archs = $(sort $(shell case "$${CUDA_VISIBLE_DEVICES-all}" in (''|-1|NoDevFiles) ;; \
  (*) nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | \
      sed -n 's/^\([0-9]*\)\.\([0-9]\)$$/sm_\1\2/p' ;; esac))

ELSEWHERE := To build for a GPU elsewhere, as on a cluster's login node, name it: make CUDA_ARCH=sm_80
ifeq ($(BACKEND),cpu)
  WHY_CPU := as asked.
else ifneq ($(BACKEND)$(CUDA_ARCH),)
  override BACKEND := gpu
  $(if $(NVCC),,$(error A GPU build needs nvcc: install the CUDA toolkit, load its module, \
    or give NVCC=/path/to/nvcc))
  override CUDA_ARCH := $(or $(CUDA_ARCH),$(visible_archs))
  $(if $(CUDA_ARCH),,$(error No GPU is visible. $(ELSEWHERE)))
else ifneq ($(SANITIZED),)
  WHY_CPU := because the sanitizers run there.
else ifeq ($(NVCC),)
  WHY_CPU := because nvcc was not found. For a GPU, install the CUDA toolkit or load its module. $(ELSEWHERE)
else
  override CUDA_ARCH := $(visible_archs)
  override BACKEND := gpu
  WHY_CPU := $(if $(CUDA_ARCH),,because no GPU is visible. $(ELSEWHERE))
endif
ifneq ($(WHY_CPU),)
  override BACKEND := cpu
  override CUDA_ARCH :=
endif

# Libraries come from the system, an active conda environment, Homebrew or .deps (see deps.sh).
PREFIXES := $(if $(wildcard $(CONDA_PREFIX)/include/eigen3),$(CONDA_PREFIX)) \
            $(wildcard /opt/homebrew) .deps/usr
INCLUDES := -Isrc $(foreach dir,$(PREFIXES),-isystem $(dir)/include -isystem $(dir)/include/eigen3) \
            $(addprefix -isystem ,$(wildcard /usr/local/include/eigen3 /usr/include/eigen3))
LIBRARIES := $(PREFIXES:%=-L%/lib) -lz -lpthread -ldl \
             $(foreach dir,$(filter /%,$(PREFIXES)),-Xlinker -rpath -Xlinker $(dir)/lib)

WARNINGS := -Wall -Wextra
# Contraction would fuse a multiplication with an addition, and change the bits.
HOST_FLAGS := -std=c++17 -O2 -ffp-contract=off -DFMT_HEADER_ONLY $(WARNINGS) $(INCLUDES)
HOST_DIR := build/host
ifeq ($(BACKEND)$(SANITIZED),cpu1)
  SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all
  HOST_FLAGS += -O1 -g1 -fno-omit-frame-pointer $(SANITIZERS)
  HOST_DIR := build/host-sanitize
endif
link_host = $(CXX) $(SANITIZERS) $(LDFLAGS) $(1) $(LIBRARIES) -o $(2)

# Host code is kept from nvcc, under which fmt changes its types. nvcc says where its headers are.
CUDA_ROOT = $(abspath $(dir $(realpath $(shell command -v $(NVCC))))..)
TOOLKIT_INCLUDES = $(addprefix -isystem ,$(CUDA_ROOT)/extras/CUPTI/include \
  $(shell $(NVCC) --dryrun -x cu -c /dev/null 2>&1 | sed -n 's/.* INCLUDES="-I\([^"]*\)".*/\1/p'))

# What differs between the back ends:
#   compile_cpp          compiles a .cpp file that includes cuda_runtime.h
#   compile_cu,IN,OUT    compiles a .cu file; a third argument adds options
#   link_cuda,IN,OUT     links either kind
CUDA_DEFINES := $(if $(SANITIZED),-DMYTOY_SANITIZE)
TRANSLATE := build/host/translate
nothing :=
space := $(nothing) $(nothing)
ifeq ($(BACKEND),gpu)
  CUDA_DIR := build/gpu-$(subst $(space),-,$(CUDA_ARCH))$(if $(SANITIZED),-sanitize)
  BACKEND_NOTICE := Built for the GPU ($(CUDA_ARCH)).
  NVCC_FLAGS := -ccbin $(CXX) $(foreach arch,$(CUDA_ARCH:sm_%=%),\
                  -gencode arch=compute_$(arch),code=[sm_$(arch),compute_$(arch)]) \
                -Wno-deprecated-gpu-targets
  CUDA_FLAGS := $(NVCC_FLAGS) -std=c++17 -O2 -lineinfo $(CUDA_DEFINES) $(INCLUDES) \
                $(addprefix -Xcompiler=,-ffp-contract=off $(WARNINGS))
  # The linker sends these calls through src/tally/wrap_runtime.cpp, which counts them.
  COUNTED := cudaLaunchKernel __cudaLaunchKernel cudaLaunchKernelExC cudaMemcpy cudaMemcpyAsync \
             cudaStreamEndCapture cudaGraphInstantiate cudaGraphInstantiateWithFlags cudaGraphLaunch \
             cudaDeviceSynchronize cudaStreamSynchronize cudaEventSynchronize
  compile_cpp = $(CXX) $(HOST_FLAGS) $(CUDA_DEFINES) $(TOOLKIT_INCLUDES) \
                -DMYTOY_ARCH='"$(CUDA_ARCH)"' -DMYTOY_CUDA_ROOT='"$(CUDA_ROOT)"'
  compile_cu = $(NVCC) $(CUDA_FLAGS) $(3) -x cu -c $(1) -o $(2)
  link_cuda = $(NVCC) $(NVCC_FLAGS) $(1) $(LIBRARIES) $(COUNTED:%=-Xlinker --wrap=%) -o $(2)
  CU_TOOLS :=
else
  CUDA_DIR := build/cpu$(if $(SANITIZED),-sanitize)
  BACKEND_NOTICE := Built for the CPU back end (results and counts, no GPU times) $(WHY_CPU)
  CUDA_FLAGS := $(HOST_FLAGS) $(CUDA_DEFINES) -Isrc/emulator/include
  CU_TOOLS := $(TRANSLATE)
  # A GPU faults on a misaligned vector, so the CPU must too. Kernels alias freely.
  CU_FLAGS := -include cuda_runtime.h -fno-strict-aliasing \
              $(if $(SANITIZED),-g -O0,-fsanitize=alignment -fsanitize-undefined-trap-on-error)
  compile_cpp = $(CXX) $(CUDA_FLAGS)
  compile_cu = $(CU_TOOLS) $(1) $(2).cpp && \
               $(CXX) $(CUDA_FLAGS) $(CU_FLAGS) $(3) -iquote "$$(dirname $(1))" -c $(2).cpp -o $(2)
  link_cuda = $(link_host)
endif

# $(call remember,TEXT) rewrites the target only when TEXT has changed, so that a file which
# depends on it is rebuilt exactly then.
remember = mkdir -p $(@D) && text=$$(printf '%s\n' $(1)) && \
           { [ "$$text" = "$$(cat $@ 2>/dev/null)" ] || printf '%s\n' "$$text" >$@; }

$(HOST_DIR)/flags: FORCE
	@$(call remember,'$(CXX) $(HOST_FLAGS)')

$(HOST_DIR)/libraries: $(HOST_DIR)/flags mk/deps.sh $(if $(wildcard .deps),,FORCE)
	@sh mk/deps.sh $(CXX) $(HOST_FLAGS)
	@touch $@

$(CUDA_DIR)/flags: FORCE
ifeq ($(BACKEND),gpu)
	@for arch in $(CUDA_ARCH); do $(NVCC) --list-gpu-code | grep -qx "$$arch" || { \
	  echo "This nvcc cannot build for $$arch. It knows" $$($(NVCC) --list-gpu-code); \
	  echo "Cards below sm_75 need CUDA 12 (see environment.yml); newer cards need a newer toolkit."; \
	  exit 2; } >&2; done
endif
	@$(call remember,'$(CXX) $(if $(CUDA_ARCH),$(NVCC)) $(CUDA_FLAGS) $(CU_FLAGS)')

$(HOST_DIR)/%.o: %.cpp $(HOST_DIR)/libraries
	@mkdir -p $(@D) && echo "  compile $<" >&2
	$(Q)$(CXX) $(HOST_FLAGS) $(EXTRA_FLAGS) -MMD -MP -c $< -o $@

$(CUDA_DIR)/%.o: %.cpp $(CUDA_DIR)/flags $(HOST_DIR)/libraries
	@mkdir -p $(@D) && echo "  compile $<" >&2
	$(Q)$(compile_cpp) -MMD -MP -c $< -o $@

$(CUDA_DIR)/%.o: %.cu $(CUDA_DIR)/flags $(HOST_DIR)/libraries $(CU_TOOLS)
	@mkdir -p $(@D) && echo "  compile $<" >&2
	$(Q)$(call compile_cu,$<,$@,$(EXTRA_FLAGS) -MMD -MP)

objects = $(patsubst %,$(1)/%.o,$(basename $(wildcard $(2))))
archive = $(Q)rm -f $@ && $(AR) rcs $@ $(filter %.o,$^)
