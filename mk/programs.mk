# The programs. ./mytoy, ./mylab, ./reduce and the like are copies of those under build/ that were
# last asked for.

.PHONY: $(EXERCISES) mytoy mylab harness kit variant

in_emulator = $(patsubst %,$(HOST_DIR)/src/emulator/%.all.o,$(1))

# Optimised objects come first, because the linker keeps the first copy of a template that it sees.
# A .cu file's come last, because on the CPU back end its copies of templates have hooks.
NUMERIC := $(HOST_DIR)/src/matrix.all.o $(HOST_DIR)/src/reference.all.o
HARDWARE := $(call in_emulator,hardware)
CORE := $(NUMERIC) $(addprefix $(HOST_DIR)/src/common/libraries/,command_line.o json.o format.o) \
        $(HOST_DIR)/src/common.all.o $(HOST_DIR)/src/report.all.o $(HARDWARE)

# What every CUDA program here links: on a GPU, NVIDIA's runtime is wrapped; on a CPU, replaced.
EXECUTOR := $(call in_emulator,execute/instructions execute ptx source)
CHECK_FOLDERS := $(addprefix tools/,races memory locals barriers clocks timing follow) shortcuts
EMULATOR := $(if $(CUDA_ARCH),,$(call in_emulator,$(CHECK_FOLDERS)) $(EXECUTOR) \
                               $(CUDA_DIR)/src/emulator/runtime.all.o $(call in_emulator,report))
MEASURE := $(CUDA_DIR)/src/device.all.o $(CUDA_DIR)/src/measure.all.o $(CUDA_DIR)/src/measure/ceilings.o
RUNTIME := $(EMULATOR) $(CORE) $(MEASURE)
RUNNER := $(RUNTIME) $(CUDA_DIR)/src/harness.all.o
ELEMENTWISE := $(CUDA_DIR)/src/harness/exercises/elementwise.o
HARNESS := $(ELEMENTWISE) $(RUNNER)
EXERCISE_RULES := $(HOST_DIR)/src/exercises.all.o $(HOST_DIR)/src/exercises/rules.all.o
BY_RULE := $(CUDA_DIR)/src/harness/exercises/by_rule.o
EXERCISE_HARNESS := $(EXERCISE_RULES) $(BY_RULE) $(RUNNER)

# What a program needs in addition if it is built for a profile.
PROFILE_JSON := $(HOST_DIR)/src/profile.all.o
PROFILER := $(if $(CUDA_ARCH),,$(call in_emulator,tools/counts) $(PROFILE_JSON) $(HOST_DIR)/src/profile/writer/at_exit.o)
# On a GPU, such a program leaves a trace. This starts after the runtime, so it comes after it.
TRACE_WRITER := $(if $(CUDA_ARCH),$(CUDA_DIR)/src/measure/trace_writer/at_exit.o)
# What the short labs share.
DEMO := $(CUDA_DIR)/src/gpu/demo.o
LAB_OBJECTS := $(PROFILER) $(RUNTIME) $(DEMO)

# What any other program links on the CPU back end, in the place of NVIDIA's runtime and libraries.
STAND_INS := $(CUDA_DIR)/src/emulator/libraries.all.o
SHARED_RUNTIME := $(if $(CUDA_ARCH),,$(CUDA_DIR)/libmytoy.so)

MYLAB := $(patsubst %/,$(HOST_DIR)/%.all.o,$(filter-out %/commands/,$(sort $(dir $(wildcard src/mylab/*/*.cpp))))) \
         $(PROFILE_JSON) $(EXERCISE_RULES)
# Without its unused formats, a static libarchive needs only the libraries that deps.sh names.
MYLAB_LIBRARIES := -larchive -lyaml-cpp -Wl,--gc-sections

# On a GPU, the wrappers and the clock in src/device and src/measure run inside the times.
# The executor's loops over a warp's lanes become vector instructions only with these options.
$(call in_emulator,execute/instructions execute tools/races tools/memory tools/counts tools/timing hardware): private OPTIMISE := \
  $(if $(SANITIZERS),-O1 -DMYTOY_SANITIZE,-O3 -fno-math-errno -fno-trapping-math)
$(call in_emulator,tools/locals shortcuts): private OPTIMISE := -O2
$(call in_emulator,tools/barriers ptx): private OPTIMISE := -O1
$(filter %/runtime.all.o,$(EMULATOR)) $(ELEMENTWISE) $(BY_RULE) $(DEMO) $(if $(CUDA_ARCH),$(MEASURE)): private OPTIMISE := -O1
$(STAND_INS): private OPTIMISE := $(if $(SANITIZERS),-O0,-O1 -DNDEBUG)
$(NUMERIC) $(EXERCISE_RULES): private OPTIMISE := $(if $(SANITIZERS),-O1,-O2 -ftree-vectorize)
# The CPU back end spends no time in this file's host code.
$(CUDA_DIR)/src/measure/ceilings.o: private HOST_HALF_ALSO := $(if $(SANITIZED),,-O0 -g0 -fno-sanitize=all)

# A grade stands only as long as the code that gave it.
$(HOST_DIR)/grader_version.o: $(sort $(wildcard src/mylab/*/*.?pp src/exercises/*.?pp src/exercises/*/*.cpp)) | $(HOST_DIR)/libraries
	$(Q)$(call drafting,echo "extern const char grader_version[] = \"$$(cat $^ | cksum)\";" | \
	  $(CXX) -x c++ -c - -o $$draft)

$(HOST_DIR)/mylab: $(CORE) $(MYLAB) $(HOST_DIR)/src/mylab/commands.all.o $(HOST_DIR)/grader_version.o
	$(call link_host_step,$(MYLAB_LIBRARIES))

$(CUDA_DIR)/libmytoy.so: $(EMULATOR) $(STAND_INS) $(PROFILER) $(filter-out $(NUMERIC) %/command_line.o,$(CORE)) \
                         $(call in_emulator,shared_library) src/emulator/shared_library/exported.map
	$(call step,link $(@F),$(CXX) -shared $(SANITIZERS) $(LDFLAGS) $(filter %.o,$^) -lpthread -ldl -o $$draft \
	  -Xlinker --version-script=$(filter %.map,$^) -Xlinker --gc-sections -Xlinker -Bsymbolic)

$(CUDA_DIR)/probe: $(RUNTIME) $(CUDA_DIR)/src/measure/probe/main.o
	$(call link_cuda_step)

# Half of the bytes of a file in UTF-16 are 0, and a compiler would complain of each.
require_utf8 = { [ $$(head -c 200 "$$TOY" | tr -cd '\000' | wc -c) = 0 ] || \
                 { printf '%s is saved as UTF-16: save it as UTF-8\n' "$${SHOWN_AS:-$$TOY}" >&2; exit 2; }; }

# $(call compile_toy,OUT,OPTIONS). The status 3 says that the file includes a library of the toolkit
# which this nvcc lacks.
compile_toy = $(require_utf8) && { $(call compile_cu,"$$TOY",$(1),$(SWITCH_FLAGS) $(2)) >&2 || \
                                   { [ $$? != 3 ] || echo needs a GPU; false; }; }

# The student's file has a folder for each name, text and switches. Old ones are cleared away.
print_toy = echo $(SWITCH_FLAGS) $(call quoted,$(TOY) $(NVCC)); cat $(call quoted,$(TOY))
TOY_SUM := $(call checksum,$(print_toy))
TOY_DIR := $(CUDA_DIR)/toys/$(TOY_SUM)
require_same_toy = [ "$$({ $(print_toy); } | cksum | cut -d ' ' -f 1)" = $(TOY_SUM) ] || \
                   { echo "$$TOY changed while it was built: run make again" >&2; exit 2; }

$(TOY_DIR)/toy.o: $(RULES) $(CU_TOOLS) | $(CUDA_DIR)/toolkit
	@[ -f "$$TOY" ] || { echo "TOY=$$TOY: there is no such file" >&2; exit 2; }
	@find $(CUDA_DIR)/toys/* -prune -mmin +30 -exec rm -rf {} + 2>/dev/null || true
	$(call compile_step,$(TOY) $(SWITCH_FLAGS:-D%=%),$(call compile_toy,$$draft,$(LIST_HEADERS)) && \
	  { $(require_same_toy); })

$(TOY_DIR)/mytoy: $(HARNESS) $(TOY_DIR)/toy.o
	@$(require_no_exercise)
	$(call link_cuda_step)

$(EXERCISES:%=$(TOY_DIR)/%): $(EXERCISE_HARNESS) $(TOY_DIR)/toy.o
	@grep -q '"$(@F)"' "$$TOY" || { echo "$$TOY is no file for $(@F): its solution() must name \"$(@F)\"" >&2; exit 2; }
	$(call link_cuda_step)

require_no_exercise = name=$$(nm $(TOY_DIR)/toy.o | grep -q ' T _*Z8solutionv' && \
                              grep -o $(EXERCISES:%=-e '"%"') "$$TOY" | tail -n 1 | tr -d '"'); \
                      [ -z "$$name" ] || { echo "$$TOY is a file for $$name: use make $$name" >&2; exit 2; }

mytoy $(EXERCISES): $(TOY_DIR)/$$@
	@touch $(TOY_DIR)
	$(publish)

mylab: $(HOST_DIR)/mylab $(LIST_GPUS) build/config
	$(publish)

build/config: FORCE
	@$(call drafting,printf '%s\n' $(CONFIG) >$$draft)

# For mylab. `make harness` comes first, and prints its folder and a stamp that changes whenever the
# harness does. After it, any number of `make variant` can run, each in a VARIANT_DIR of its own.
KIT_FILES := $(HARNESS) $(EXERCISE_RULES) $(BY_RULE) $(CU_TOOLS) $(CUDA_DIR)/probe $(LIST_GPUS) $(PROFILER) $(TRACE_WRITER) $(DEMO) \
             $(SHARED_RUNTIME) $(USUAL_PLACE)
HARNESS_STAMP = $(call checksum,find mk/*.mk src -path src/mylab -prune -o -type f -print | \
                                LC_ALL=C sort | xargs cat)

harness: $(KIT_FILES)
	@echo $(CUDA_DIR) $(HARNESS_STAMP)

# A copy in KIT_DIR of all that `make variant` needs, and nothing else: no solutions.
kit: $(KIT_FILES)
	@mkdir -p "$$KIT_DIR"
	@$(call copy_into,"$$KIT_DIR",Makefile $(wildcard mk/*.*) src $(KIT_FILES) $(wildcard .deps/usr/lib/libz.a .deps/usr/lib/libpng*.a))
	@printf '%s\n' $(CONFIG) >"$$KIT_DIR/build/config"
	@printf '%s\n' 'HOST_DIR := $(HOST_DIR)' 'CUDA_DIR := $(CUDA_DIR)' >"$$KIT_DIR/build/prebuilt-$(BACKEND).mk"
	@echo $(CUDA_DIR) $(HARNESS_STAMP) >"$$KIT_DIR/prebuilt-$(BACKEND)"

# mylab sets these: to link for a profile and for an exercise, and to learn what a file's code calls.
PROFILED :=
IS_EXERCISE :=
ASK_CALLS :=

# mylab learns the outcome of this goal from its standard output. Only the recipes write
# there. What the compilers and the linker print goes to standard error, as it may quote the source.
variant:
	$(Q)$(call compile_toy,"$$VARIANT_DIR"/toy.o)
	$(if $(ASK_CALLS),$(Q)sh mk/list_calls.sh "$$VARIANT_DIR"/toy.o)
	$(Q)$(call link_cuda,$(if $(PROFILED),$(PROFILER)) $(if $(IS_EXERCISE),$(EXERCISE_HARNESS),$(HARNESS)) \
	                     "$$VARIANT_DIR"/toy.o,"$$VARIANT_DIR"/mytoy)
