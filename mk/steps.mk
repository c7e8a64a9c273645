# How every file under build/ is made. Two rules let a make be killed, or overlap with another, at
# any moment. A file is written as a draft, and renamed once it is whole. And whatever decides its
# contents but is not a file, such as a compiler's options, is part of its path, as a checksum.

ifeq ($(filter clean,$(MAKECMDGOALS))$(filter-out 0,$(MAKELEVEL)),)
  JOBS ?= $(shell sh mk/jobs.sh)
  MAKEFLAGS += -j$(JOBS)
endif
MAKEFLAGS += --no-print-directory

# `make V=1` shows each command in full.
Q := $(if $(V),,@)

quoted = '$(subst ','\'',$(1))'
# $(call checksum,COMMAND) stands for what COMMAND prints.
checksum = $(firstword $(shell { $(1); } 2>/dev/null | cksum))

# Another make with this one's variables. Unlike $(MAKE), it does not run during a dry run.
make_again = MAKELEVEL=0 MAKEFLAGS=$(call quoted,-- $(MAKEOVERRIDES)) $(MAKE_COMMAND)

# The first step counts all of them, in a dry run. With STEPS= no step is shown.
STEPS = $(eval STEPS := $(shell $(make_again) -n STEPS=uncounted JOBS=1 $(CONFIG) $(MAKECMDGOALS) 2>&1 | \
                                grep -c '/uncounted]'))$(STEPS)
STEPS_BEGUN :=
announce = $(if $(STEPS),$(eval STEPS_BEGUN += x)$(shell printf '[%s/%s] %s\n' \
             $(words $(STEPS_BEGUN)) $(STEPS) $(call quoted,$(1)) >&2))

# $(call drafting,COMMAND): COMMAND writes $$draft, which then becomes the target.
drafting = mkdir -p $(@D); draft=$$(mktemp -u $(@D)/.draft-XXXXXXXX); trap 'rm -f $$draft $$draft.*' EXIT; \
           $(1) && mv -f $$draft $@
# $(call step,DESCRIPTION,COMMAND) is a recipe.
step = $(Q)$(call announce,$(1))$(call drafting,$(2))

# $(call compile_step,DESCRIPTION,COMMAND): COMMAND has $(LIST_HEADERS), and may compile $$draft.cpp.
LIST_HEADERS = -MMD -MP -MT $@ -MF $$draft.d
compile_step = $(call step,compile $(1),$(2) && sed "s|$$draft.cpp||" $$draft.d >$$draft.e && \
                                        mv -f $$draft.e $@.d)

# A recipe that keeps a target in the project's root equal to its first prerequisite.
publish = @cmp -s $< $@ || { $(call drafting,cp $< $$draft); }

# $(call copy_into,FOLDER,PATHS): each keeps its path and its date. An earlier copy may be running.
copy_into = cp -RL --parents --remove-destination --preserve=timestamps $(2) $(1)

# $(call from_pip,PACKAGES) unpacks them into $$draft/packages, which the recipe then moves.
from_pip = python3 -m pip --version >/dev/null 2>&1 || { \
             echo "This needs Python's pip: on Debian and Ubuntu, python3-pip. conda has it too." >&2; exit 2; }; \
           mkdir -p .deps && draft=$$(mktemp -d .deps/.draft-XXXXXXXX) && trap 'rm -rf $$draft' EXIT && \
           python3 -m pip install --disable-pip-version-check --target $$draft/packages $(1)
