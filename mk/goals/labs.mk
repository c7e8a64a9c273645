# The short labs' programs: labs/NAME.cu becomes labs/bin/NAME.

LABS := $(patsubst labs/%.cu,%,$(wildcard labs/*.cu))
.PHONY: labs lab-report $(LABS:%=labs/bin/%)

$(LABS:%=$(CUDA_DIR)/labs/%): %: $(LAB_OBJECTS) %.o
	$(call link_cuda_step)

$(LABS:%=labs/bin/%): labs/bin/%: $(CUDA_DIR)/labs/%
	$(publish)

labs: $(LABS:%=labs/bin/%)
	@echo "$(BACKEND_NOTICE)" >&2

# Registers and local memory, for each kernel of a file. It needs nvcc, but no GPU.
REPORT ?= labs/registers.cu
export REPORT
lab-report:
	$(if $(CUDA_ARCH),,$(error The report is nvcc's. With nvcc but no GPU, name one: make lab-report CUDA_ARCH=sm_80))
	$(Q)report=$$($(call compile_cu,"$$REPORT",/dev/null,$(SWITCH_FLAGS) -Xptxas -v) 2>&1); status=$$?; \
	  printf '%s\n' "$$report" | c++filt | grep -v -e 'Compile time' -e 'bytes gmem' -e 'Function properties'; \
	  exit $$status
