# The libraries and programs. Everything under build/ is kept per back end; ./mytoy and ./mylab
# are copies of those last asked for.

.PHONY: mytoy mylab harness kit variant

CORE := $(HOST_DIR)/libcore.a
$(CORE): $(call objects,$(HOST_DIR),src/common/*.cpp src/matrix/*.cpp src/reference/*.cpp \
                                    src/report/*.cpp)
	$(archive)

LAB := $(HOST_DIR)/liblab.a
$(LAB): $(filter-out %/main.o,$(call objects,$(HOST_DIR),src/lab/*.cpp src/lab/*/*.cpp))
	$(archive)

$(HOST_DIR)/mylab: $(HOST_DIR)/src/lab/main.o $(LAB) $(CORE)
	$(Q)$(call link_host,$^,$@)

# Never sanitized: it runs under mylab's memory limit for builds.
$(TRANSLATE): src/emulator/translate/main.cpp
	@mkdir -p $(@D) && echo "  compile $<" >&2
	$(Q)$(CXX) -std=c++17 -O1 $(WARNINGS) $(LDFLAGS) $< -o $@

# What every CUDA program here links: on a GPU, NVIDIA's runtime is wrapped; on a CPU, replaced.
RUNTIME := $(call objects,$(CUDA_DIR),src/gpu/*.cpp src/gpu/*.cu src/tally/tally.cpp \
             $(if $(CUDA_ARCH),src/tally/wrap_runtime.cpp,src/emulator/*.cpp)) $(CORE)
HARNESS := $(HOST_DIR)/src/harness/options.o \
           $(filter-out %/options.o,$(call objects,$(CUDA_DIR),src/harness/*.cpp)) $(RUNTIME)

$(CUDA_DIR)/probe: $(CUDA_DIR)/src/probe/main.o $(RUNTIME)
	$(Q)$(call link_cuda,$^,$@)

compile_toy = $(call compile_cu,"$$TOY",$(1),$(SWITCH_FLAGS) $(2))

# The student's file is compiled again when its name, its text or a switch has changed.
$(CUDA_DIR)/toy.settings: FORCE
	@[ -f "$$TOY" ] || { echo "TOY=$$TOY: there is no such file" >&2; exit 2; }
	@$(call remember,"$$TOY" "$$(cksum <"$$TOY")" '$(SWITCH_FLAGS)')

$(CUDA_DIR)/toy.o: $(CUDA_DIR)/toy.settings $(CUDA_DIR)/flags $(CU_TOOLS)
	@echo "  compile $$TOY $(SWITCH_FLAGS:-D%=%)" >&2
	$(Q)$(call compile_toy,$@,-MMD -MP)

$(CUDA_DIR)/mytoy: $(CUDA_DIR)/toy.o $(HARNESS)
	$(Q)$(call link_cuda,$^,$@)

# For mylab. `make harness` comes first, once; after it, any number of `make variant` can run
# side by side, each in a VARIANT_DIR of its own. Variants are cached until the stamp changes.
KIT_FILES := $(HARNESS) $(CU_TOOLS) $(CUDA_DIR)/probe
$(CUDA_DIR)/stamp: $(KIT_FILES) $(wildcard src/gpu/*.cuh) $(CUDA_DIR)/flags
	@rm -rf $(CUDA_DIR)/variants && cat $^ | cksum >$@

harness: $(CUDA_DIR)/stamp
	@echo $(CUDA_DIR)

# A copy in KIT_DIR of all that `make variant` needs, and nothing else: no solutions.
kit: harness
	@mkdir -p "$$KIT_DIR"
	@tar -cf - Makefile mk src $(KIT_FILES) $(CUDA_DIR)/stamp $(wildcard .deps/usr/lib) | \
	  tar -xf - -C "$$KIT_DIR"
	@printf '%s\n' $(CONFIG) >"$$KIT_DIR/build/config"
	@echo $(CUDA_DIR) >"$$KIT_DIR/prebuilt"

variant:
	$(Q)$(call compile_toy,"$$VARIANT_DIR"/toy.o)
	$(Q)$(call link_cuda,"$$VARIANT_DIR"/toy.o $(HARNESS),"$$VARIANT_DIR"/mytoy)

# The copy is renamed into place, so that it works while the old program is running.
publish = cmp -s $< $@ || { cp $< build/$@.new && mv -f build/$@.new $@; }

mytoy: $(CUDA_DIR)/mytoy
	@$(publish)

# mylab builds its variants with what build/config names.
CONFIG := 'BACKEND=$(BACKEND)' 'CUDA_ARCH=$(CUDA_ARCH)' 'CXX=$(CXX)' 'NVCC=$(NVCC)'
mylab: $(HOST_DIR)/mylab build/config
	@$(publish)

build/config: FORCE
	@$(call remember,$(CONFIG))
