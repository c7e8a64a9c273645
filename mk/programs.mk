# The libraries and programs. Everything under build/ is kept per back end; ./mytoy and ./mylab
# are copies of those last asked for.

.PHONY: mytoy mylab harness variant

CORE := $(HOST_DIR)/libcore.a
$(CORE): $(call objects,$(HOST_DIR),src/common/*.cpp src/matrix/*.cpp src/reference/*.cpp \
                                    src/report/*.cpp)
	$(archive)

LAB := $(HOST_DIR)/liblab.a
$(LAB): $(filter-out %/main.o,$(call objects,$(HOST_DIR),src/lab/*.cpp src/lab/*/*.cpp))
	$(archive)

$(HOST_DIR)/mylab: $(HOST_DIR)/src/lab/main.o $(LAB) $(CORE)
	$(Q)$(call link_host,$^,$@)

# The copy is renamed into place, so that it works while the old program is running.
publish = cmp -s $< $@ || { cp $< build/$@.new && mv -f build/$@.new $@; }

# mylab builds its variants with what build/config names.
mylab: $(HOST_DIR)/mylab build/config
	@$(publish)

build/config: FORCE
	@$(call remember,'BACKEND=$(BACKEND)' 'CUDA_ARCH=$(CUDA_ARCH)' 'CXX=$(CXX)' 'NVCC=$(NVCC)')
