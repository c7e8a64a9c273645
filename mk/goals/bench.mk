# docs/performance.md explains what these measure.

.PHONY: bench bench-io bench-cpu bench-gpu bench-exercises

RBIO := $(firstword $(wildcard $(addsuffix /include/suitesparse/RBio.h,$(PREFIXES) /usr)))
RBIO_FLAGS := $(if $(RBIO),-DWITH_RBIO -isystem $(dir $(RBIO)))
IO_BENCH := $(HOST_DIR)/bench/$(if $(RBIO),with,without)-rbio/io_bench
$(IO_BENCH).o: bench/io_bench.cpp $(RULES) | $(HOST_DIR)/libraries
	$(call compile_step,$<,$(compile_cpp) $< $(RBIO_FLAGS))
$(IO_BENCH): $(CORE) $(IO_BENCH).o
	$(call link_host_step,$(if $(RBIO),-lrbio))

FORTRAN_READ := $(if $(shell command -v gfortran),build/tools/fortran_read)
build/tools/fortran_read: bench/fortran_read.f90
	$(call step,compile $<,gfortran -O2 -Wall $< -o $$draft)

CPU_BENCH := $(HOST_DIR)/bench/cpu_bench
$(CPU_BENCH): $(CORE) $(MYLAB) $(CPU_BENCH).o
	$(call link_host_step,$(MYLAB_LIBRARIES))

# entries/tuned-float-add.o is solutions/tuned.cu with MU1=float and MU2=add.
FILE_OF_starter := mytoy.cu
FILE_OF_tuned := solutions/tuned.cu
ENTRY_KINDS := $(foreach type,double float int,$(addprefix $(type)-,add mul div fma))
ENTRIES := $(foreach name,starter tuned,$(ENTRY_KINDS:%=$(CUDA_DIR)/entries/$(name)-%.o))
entry_part = $(word $(1),$(subst -, ,$*))
$(ENTRIES): $(CUDA_DIR)/entries/%.o: bench/toy_entry.cu $(RULES) $(CU_TOOLS) | $(CUDA_DIR)/toolkit
	$(call compile_step,$* for the benchmark,$(call compile_cu,$<,$$draft,$(LIST_HEADERS) -I. \
	  -DENTRY_NAME='"$(call entry_part,1)"' -DENTRY_FILE='"$(FILE_OF_$(call entry_part,1))"' \
	  -DMU1=$(call entry_part,2) -DMU2=$(call entry_part,3)))

$(CUDA_DIR)/bench/gpu_bench.o: private OPTIMISE := -O2
$(CUDA_DIR)/gpu_bench: $(CUDA_DIR)/bench/cub_entries.o $(CUDA_DIR)/bench/gpu_bench.o $(ENTRIES) $(RUNTIME)
	$(call link_cuda_step)

# solvers/float/solutions/reduce.o is solutions/reduce.cu with MU1=float.
IN_BOTH_TYPES := $(addprefix solutions/,reduce compact compact-tuned spmv-tuned)
IN_FLOATS := $(basename $(foreach name,blur matmul,$(wildcard exercises/$(name).cu solutions/$(name)*.cu solutions/steps/$(name)*.cu)))
SOLVER_KINDS := $(IN_BOTH_TYPES:%=double/%) $(addprefix float/,$(IN_BOTH_TYPES) $(IN_FLOATS))
SOLVERS := $(SOLVER_KINDS:%=$(CUDA_DIR)/solvers/%.o)
solver_type = $(firstword $(subst /, ,$*))
solver_name = $(*:$(solver_type)/%=%)
$(SOLVERS): $(CUDA_DIR)/solvers/%.o: bench/our_solver.cu $(RULES) $(CU_TOOLS) | $(CUDA_DIR)/toolkit
	$(call compile_step,$* for the benchmark,$(call compile_cu,$<,$$draft,$(LIST_HEADERS) -I. \
	  -DENTRY_NAME='"$(solver_name)"' -DENTRY_FILE='"$(solver_name).cu"' -DMU1=$(solver_type)))

# The toolkit of `make nvcc` has neither of these libraries.
library_file = $(firstword $(wildcard $(patsubst %,$(CUDA_ROOT)/%/lib$(1).so,lib64 lib lib/*-linux-gnu)))
PEERS := $(if $(CUDA_ARCH),$(foreach name,cusparse cublas,$(if $(call library_file,$(name)),$(name))))
link_peer = -L$(dir $(library_file)) -l$(1) -Xlinker -rpath -Xlinker $(dir $(library_file))
EXERCISE_PARTS := cub_solvers $(PEERS:%=%_solvers) problems race exercise_bench
$(CUDA_DIR)/exercise_bench: $(EXERCISE_PARTS:%=$(CUDA_DIR)/bench/%.o) $(SOLVERS) $(RUNTIME)
	$(call link_cuda_step,$(foreach name,$(PEERS),$(call link_peer,$(name))))

GPU_BENCH := $(if $(CUDA_ARCH),$(CUDA_DIR)/gpu_bench)
EXERCISE_BENCH := $(if $(CUDA_ARCH),$(CUDA_DIR)/exercise_bench)
IO_PROGRAMS := $(IO_BENCH) $(FORTRAN_READ) $(HOST_DIR)/mylab
run_io_bench = $(IO_BENCH) $(or $(NONZEROS),5M) $(HOST_DIR)/mylab $(FORTRAN_READ)
run_cpu_bench = $(CPU_BENCH) $(CXX) $(NVCC) $(if $(BESIDE),$(call quoted,$(BESIDE)))
run_on_gpu = $(if $(2),$(2) $(or $(DEVICE),0) $(3),@echo "The benchmark of $(1) is skipped: it needs a GPU.")
run_gpu_bench = $(call run_on_gpu,the game,$(GPU_BENCH))
run_exercise_bench = $(call run_on_gpu,the exercises,$(EXERCISE_BENCH),$(ONLY))

# Nothing is measured until everything is built.
bench: $(IO_PROGRAMS) $(CPU_BENCH) $(GPU_BENCH) $(EXERCISE_BENCH)
	$(run_io_bench)
	$(run_cpu_bench)
	$(run_gpu_bench)
	$(run_exercise_bench)

bench-io: $(IO_PROGRAMS)
	$(run_io_bench)

bench-cpu: $(CPU_BENCH)
	$(run_cpu_bench)

bench-gpu: $(GPU_BENCH)
	$(run_gpu_bench)

bench-exercises: $(EXERCISE_BENCH)
	$(run_exercise_bench)

everything: $(IO_PROGRAMS) $(CPU_BENCH) $(GPU_BENCH) $(EXERCISE_BENCH)

# It needs no GPU: bench/estimates holds the measured times.
.PHONY: bench-estimates
bench-estimates: mylab
	$(Q)bash bench/estimates/score.sh ./mylab build/estimates.csv

# It needs no GPU either: docs/records holds the measured times.
.PHONY: bench-ladder
bench-ladder: mylab
	$(Q)bash bench/ladder/estimate.sh ./mylab docs/records/bench-exercises.txt build/ladder.csv
