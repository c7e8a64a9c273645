# For mylab run, mylab profile and mylab with: programs that have their own main().

.PHONY: part program toolkit-settings

# mylab sets these. VARIANT_DIR has the file `options` for the preprocessor, and links to folders of
# headers: `beside`, `nvidia-headers`, and those that LINKS names. OTHER_PARTS are the folders in it
# in which `make part` has compiled the program's other files.
IS_LAB :=
IS_HOST_CODE :=
IS_C :=
USES_OPENMP :=
IS_RELOCATABLE :=
OTHER_PARTS :=
MORE_LIBRARIES :=

OPENMP := $(if $(USES_OPENMP),-fopenmp)
PREPROCESSING := -w $(OPENMP) @"$$VARIANT_DIR"/options -iquote"$$VARIANT_DIR"/beside \
                 $(LINKS:%=-I"$$VARIANT_DIR"/%) -idirafter"$$VARIANT_DIR"/nvidia-headers
# Others' programs are not held to this project's warnings. They get nvcc's own.
part program: HOST_HALF_ALSO := -w $(OPENMP)
compile_part = $(if $(IS_HOST_CODE),$(call compile_host_part,"$$TOY","$$VARIANT_DIR"/toy.o,$(PREPROCESSING)),$\
                 $(call compile_cu,"$$TOY","$$VARIANT_DIR"/toy.o,--extended-lambda $(if $(IS_RELOCATABLE),-rdc=true) \
                   $(OLDER_CUDA) $(PREPROCESSING:%=-Xcompiler %)))

PARTS := $(foreach folder,. $(OTHER_PARTS),"$$VARIANT_DIR"/$(folder)/toy.o)
# A lab includes gpu/demo.hpp. On a GPU, a program that is built for a profile leaves a trace.
TRACED := $(if $(PROFILED),$(TRACE_WRITER))
LINKED := $(PARTS) $(MORE_LIBRARIES) $(if $(CUDA_ARCH),$(OPENMP:%=-Xcompiler %),$(OPENMP))
link_program = $(if $(IS_LAB)$(TRACED),$(call link_cuda,$(if $(IS_LAB),$(LAB_OBJECTS),$(RUNTIME)) $(TRACED) $(LINKED),$(1)),$\
                 $(if $(CUDA_ARCH),$(call link_plain_cuda,$(LINKED),$(1)),$\
                   $(DRIVER) link "$$PWD"/$(SHARED_RUNTIME) $(TOOLKIT_HEADERS) "$$VARIANT_DIR"/nvidia-headers -- \
                     $(call link_host,$(LINKED),$(1))))

# As for `make variant`, mylab learns the outcome from the standard output.
part:
	$(Q)$(compile_part)

program:
	$(Q)$(compile_part)
	$(Q)"$${NM:-nm}" $(PARTS) | grep -q ' [TW] main$$' || echo lacks main
	$(Q)$(call link_program,"$$VARIANT_DIR"/mytoy)

# What mylab with puts into its toolkit, and what the driver reads there.
toolkit-settings:
	@printf '%s\n' "NVCC=$$(realpath -s "$$(command -v $(NVCC))")" $(call quoted,CXX=$(CXX)) \
	  "HEADERS=$$(realpath $(TOOLKIT_HEADERS))" "DRIVER=$$PWD/$(DRIVER)" "RUNTIME=$$PWD/$(SHARED_RUNTIME)" \
	  "USUAL_PLACE=$$PWD/$(USUAL_PLACE)" 'GCC_CHECKS=$(GCC_CHECKS)' 'CLANG_CHECKS=$(CLANG_CHECKS)'
