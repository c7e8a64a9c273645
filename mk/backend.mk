# Chooses the back end: BACKEND, and for a GPU CUDA_ARCH.

# Where `make nvcc` puts it.
OWN_NVCC := .deps/cuda/nvidia/cu13/bin/nvcc
NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc) \
                    $(if $(word 2,$(CURDIR)),$(wildcard $(OWN_NVCC)),$(abspath $(wildcard $(OWN_NVCC)))))
NVCC := $(NVCC)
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

ELSEWHERE := To build for a GPU elsewhere, as on a cluster's login node, name it: make CUDA_ARCH=sm_80
ifeq ($(BACKEND),cpu)
  WHY_CPU := as asked.
else ifeq ($(filter-out clean help nvcc,$(or $(MAKECMDGOALS),all)),)
  WHY_CPU := because nothing is built.
else ifneq ($(BACKEND)$(CUDA_ARCH),)
  $(if $(NVCC),,$(error A GPU build needs nvcc: install the CUDA toolkit, load its module, \
    run make nvcc, or give NVCC=/path/to/nvcc))
  $(if $(CUDA_ARCH),,$(eval $(use_visible_gpus)))
  $(if $(CUDA_ARCH),,$(error No GPU is visible. $(ELSEWHERE)))
else ifneq ($(SANITIZED),)
  WHY_CPU := because the sanitizers run there.
else ifeq ($(NVCC),)
  WHY_CPU := because nvcc was not found. For a GPU, install the CUDA toolkit or load its module. $(ELSEWHERE)
else
  $(eval $(use_visible_gpus))
  WHY_CPU := $(if $(CUDA_ARCH),,because no GPU is visible. $(ELSEWHERE))
endif

ifeq ($(WHY_CPU),)
  override BACKEND := gpu
  BACKEND_NOTICE := Built for the GPU ($(CUDA_ARCH)).$(if $(LEFT_OUT), This nvcc cannot build for \
                    the other card ($(LEFT_OUT)): ./mylab device shows their numbers.)
else
  override BACKEND := cpu
  override CUDA_ARCH :=
  BACKEND_NOTICE := Built for the CPU back end (results and counts, no GPU times) $(WHY_CPU)
endif

# What another make needs to build the same. mylab reads it from build/config.
CONFIG := $(foreach name,BACKEND CUDA_ARCH CXX NVCC,$(call quoted,$(name)=$($(name))))
