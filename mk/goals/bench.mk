# docs/performance.md explains what these measure.

.PHONY: bench bench-io bench-gpu

RBIO := $(firstword $(wildcard $(addsuffix /include/suitesparse/RBio.h,$(PREFIXES) /usr)))
RBIO_FLAGS := $(if $(RBIO),-DWITH_RBIO -isystem $(dir $(RBIO)))
$(HOST_DIR)/bench/io_bench.o: EXTRA_FLAGS := $(RBIO_FLAGS)
$(HOST_DIR)/bench/io_bench.o: $(HOST_DIR)/bench/rbio
$(HOST_DIR)/bench/rbio: FORCE
	@$(call remember,'$(RBIO)' .)
$(HOST_DIR)/io_bench: $(HOST_DIR)/bench/io_bench.o $(CORE)
	$(Q)$(call link_host,$^ $(if $(RBIO),-lrbio),$@)

# entries/tuned-float-add.o is solutions/tuned.cu with MU1=float and MU2=add.
FILE_OF_starter := mytoy.cu
FILE_OF_tuned := solutions/tuned.cu
ENTRIES := $(foreach name,starter tuned,$(foreach type,double float int,\
             $(patsubst %,$(CUDA_DIR)/entries/$(name)-$(type)-%.o,add mul div fma)))
entry_part = $(word $(1),$(subst -, ,$*))
$(ENTRIES): $(CUDA_DIR)/entries/%.o: bench/toy_entry.cu $(CUDA_DIR)/flags $(CU_TOOLS)
	@mkdir -p $(@D) && echo "  compile $* for the benchmark" >&2
	$(Q)$(call compile_cu,$<,$@,-MMD -MP -I. -DENTRY_NAME='"$(call entry_part,1)"' \
	  -DENTRY_FILE='"$(FILE_OF_$(call entry_part,1))"' -DMU1=$(call entry_part,2) -DMU2=$(call entry_part,3))

$(CUDA_DIR)/gpu_bench: $(CUDA_DIR)/bench/cub_entries.o $(CUDA_DIR)/bench/gpu_bench.o $(ENTRIES) $(RUNTIME)
	$(Q)$(call link_cuda,$^,$@)

GPU_BENCH := $(if $(CUDA_ARCH),$(CUDA_DIR)/gpu_bench)
run_io_bench = $(HOST_DIR)/io_bench $(NONZEROS)
run_gpu_bench = $(if $(GPU_BENCH),$(GPU_BENCH) $(DEVICE),@echo "The GPU benchmark is skipped: it needs a GPU.")

# Nothing is measured until everything is built.
bench: $(HOST_DIR)/io_bench $(GPU_BENCH)
	$(run_io_bench)
	$(run_gpu_bench)

bench-io: $(HOST_DIR)/io_bench
	$(run_io_bench)

bench-gpu: $(GPU_BENCH)
	$(run_gpu_bench)
