# A row of figures for this machine's GPU, from which the CPU back end can estimate its times.

.PHONY: calibrate

CALIBRATE := $(if $(CUDA_ARCH),$(CUDA_DIR)/calibrate)
$(CUDA_DIR)/calibrate: $(RUNTIME) $(addprefix $(CUDA_DIR)/src/measure/calibrate/,main.o strains.o)
	$(call link_cuda_step)

calibrate: $(CALIBRATE)
	$(if $(CALIBRATE),@$< $(DEVICE),$(error make calibrate measures a GPU, and none is visible))

everything: $(CALIBRATE)
