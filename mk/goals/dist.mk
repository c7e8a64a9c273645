# Handing the lab out, and installing it.

.PHONY: dist autograder install

STARTERS := $(EXERCISES:%=exercises/%.cu)
LAB_SOURCES := $(wildcard labs/*.cu) labs/broken
FOR_GRADING := grading/rubric.json grading/starter.cu $(wildcard $(EXERCISES:%=grading/starter-%.cu))
# A list of what students get, so that nothing new reaches them by accident.
HANDED_OUT := README.md CHANGELOG.md Makefile mytoy.cu environment.yml ruff.toml .clang-format .clang-tidy .gitignore \
              mk src charts/draw.py $(FOR_GRADING) $(LAB_SOURCES) $(STARTERS) sparsematrices handouts \
              notebooks .devcontainer cluster docs web tests
# The emulator's test programs have sums, scans and pipelines that come close to answers.
HELD_BACK := tests/instructor tests/released tests/emulator tests/programs/*.cu* tests/mylab/page_in_browser.py \
             mk/goals/bench.mk

# $(call packing,COMMAND,ARCHIVE): COMMAND fills the folder $$work, and mylab packs it.
packing = work=$$(mktemp -d .draft-XXXXXXXX) && trap 'rm -rf $$work' EXIT && $(1) && $(HOST_DIR)/mylab pack $$work $(2)

dist: $(HOST_DIR)/mylab
	@$(call compare_starter,mytoy.cu,grading/starter.cu); \
	  $(foreach name,$(EXERCISES),$(call compare_starter,exercises/$(name).cu,grading/starter-$(name).cu);)
	@$(call packing,mkdir $$work/mytoy-lab && $(call copy_into,$$work/mytoy-lab,$(HANDED_OUT)) && \
	  rm -rf $(HELD_BACK:%=$$work/mytoy-lab/%) && find $$work -name __pycache__ -prune -exec rm -r {} +,mytoy-lab.tar.gz)
	@echo "mytoy-lab.tar.gz is for the students."

autograder: dist
	@$(call packing,cp mytoy-lab.tar.gz gradescope/* $$work,autograder.zip)
	@echo "Upload autograder.zip to Gradescope."

# An edited starter may be the instructor's own answer, and the grader would not know it as untouched.
compare_starter = [ ! -f $(2) ] || cmp -s $(1) $(2) || { echo "$(1) differs from $(2), which the grader" \
                  "takes for the starter. Copy the right one over the other, and make dist again." >&2; exit 2; }

PREFIX ?= /usr/local
install: export KIT_DIR = $(DESTDIR)$(INSTALL_ROOT)/share/mytoy
install: export BIN_DIR = $(DESTDIR)$(INSTALL_ROOT)/bin
# Some shells leave the ~ of PREFIX=~/.local as it is.
INSTALL_ROOT = $(if $(filter ~/%,$(firstword $(PREFIX))),$(HOME)$(subst ~,,$(PREFIX)),$(PREFIX))

# A profile needs the CPU back end beside a GPU's.
install: all kit
	@[ $(BACKEND) = cpu ] || { $(make_again) -s kit BACKEND=cpu CUDA_ARCH= && cp build/config "$$KIT_DIR/build"; }
	@mkdir -p "$$BIN_DIR" && for program in mytoy mylab; do \
	  cp $$program "$$BIN_DIR/.draft-$$$$" && mv -f "$$BIN_DIR/.draft-$$$$" "$$BIN_DIR/$$program" || exit; done
	@$(call copy_into,"$$KIT_DIR",$(if $(filter $(OWN_NVCC),$(NVCC)),.deps/cuda) mytoy.cu $(STARTERS) charts/draw.py $(FOR_GRADING) $(LAB_SOURCES) sparsematrices handouts)
	@echo "Installed mytoy and mylab in $$BIN_DIR."
