# Finds nvcc, and chooses the back end: BACKEND, and for a GPU CUDA_ARCH.

BUILDS := $(filter-out clean help nvcc site format,$(or $(MAKECMDGOALS),all))
# Where fetch_nvcc.sh puts it.
OWN_NVCC := .deps/cuda/nvidia/cu13/bin/nvcc
ifeq ($(origin NVCC),undefined)
  NVCC := $(firstword $(shell for nvcc in $$(command -v nvcc) /usr/local/cuda/bin/nvcc; do \
            $$nvcc --version 2>/dev/null | grep -q 'release 1[23]\.' && echo $$nvcc; done) $(OWN_NVCC))
endif
$(if $(NVCC),,$(error NVCC= is empty, and every build needs nvcc. Leave NVCC out, and make finds or fetches it))
ifeq ($(NVCC)$(wildcard $(OWN_NVCC))$(if $(BUILDS),,nothing),$(OWN_NVCC))
  $(if $(shell sh mk/fetch_nvcc.sh $(firstword $(CXX)) && echo fetched),,$(error Every build needs nvcc))
endif
SANITIZED := $(filter 1,$(SANITIZE))
LIST_GPUS := build/tools/list-gpus

# The architectures of the GPUs that CUDA would see, such as sm_90.
visible_archs = $(sort $(filter sm_%,$(shell $(make_again) BACKEND=cpu STEPS= -s $(LIST_GPUS) && \
                                             $(LIST_GPUS) | cut -d ' ' -f 2)))
known_archs = $(shell $(NVCC) --list-gpu-code)

# An old display card beside a new one is left out. If nvcc knows none, toolchain.mk says so.
define use_visible_gpus
  VISIBLE := $$(visible_archs)
  override CUDA_ARCH := $$(if $$(VISIBLE),$$(or $$(filter $$(known_archs),$$(VISIBLE)),$$(VISIBLE)))
  LEFT_OUT := $$(filter-out $$(CUDA_ARCH),$$(VISIBLE))
endef

# Nobody has chosen the nvcc that make has fetched, so it may not suit the card or its driver.
why_not_with_own_nvcc = $(if $(and $(filter $(known_archs),$(CUDA_ARCH)),$(shell $(LIST_GPUS) | grep '^driver 1[3-9]...')),,$\
                          because this GPU or its driver needs CUDA 12. To use the GPU, see environment.yml.)

ELSEWHERE := If the program is to run on another machine that has a GPU, name that GPU: make CUDA_ARCH=sm_80
ifeq ($(BACKEND),cpu)
  WHY_CPU := as asked.
else ifeq ($(BUILDS),)
  WHY_CPU := because nothing is built.
else ifneq ($(BACKEND)$(CUDA_ARCH),)
  $(if $(CUDA_ARCH),,$(eval $(use_visible_gpus)))
  $(if $(CUDA_ARCH),,$(error No GPU is visible. $(ELSEWHERE)))
else ifneq ($(SANITIZED),)
  WHY_CPU := because the sanitizers run there.
else
  $(eval $(use_visible_gpus))
  WHY_CPU := $(if $(CUDA_ARCH),$(if $(filter $(OWN_NVCC),$(NVCC)),$(why_not_with_own_nvcc)),because no GPU is visible. $(ELSEWHERE))
endif

ifeq ($(WHY_CPU),)
  override BACKEND := gpu
  BACKEND_NOTICE := Built for the GPU ($(CUDA_ARCH)).$(if $(LEFT_OUT), This nvcc cannot build for \
                    the other card ($(LEFT_OUT)): ./mylab device shows their numbers.)
else
  override BACKEND := cpu
  override CUDA_ARCH :=
  BACKEND_NOTICE := Built for the CPU back end (results, counts and estimates, no measured times) $(WHY_CPU)
endif

# What another make needs to build the same. mylab reads it from build/config.
CONFIG := $(foreach name,BACKEND CUDA_ARCH CXX NVCC,$(call quoted,$(name)=$($(name))))
