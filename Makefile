# `make help` lists the targets and switches. The parts are in mk/.

.DEFAULT_GOAL := all
.SUFFIXES:
.SECONDEXPANSION:
.PHONY: all run clean help FORCE

include mk/steps.mk
include mk/switches.mk
include mk/backend.mk
include mk/toolchain.mk
include mk/programs.mk
include mk/any_program.mk
include $(wildcard mk/goals/*.mk)

all: mytoy mylab
	@echo "$(BACKEND_NOTICE)" >&2

# mylab is built afterwards: the first result comes sooner, and no compiler disturbs its times.
CLASS_COMMAND := ./mytoy 0 4 sparsematrices/samplematrix.rua out.txt
run: mytoy
	@echo "$(BACKEND_NOTICE)" >&2 && echo $(CLASS_COMMAND)
	@$(CLASS_COMMAND); status=$$?; $(make_again) $(CONFIG) mylab && exit $$status

clean:
	rm -rf build mytoy mylab $(EXERCISES) labs/bin site

help:
	@echo "make [SWITCH=value ...]   builds ./mytoy and ./mylab"
	@printf '\nSwitches. Their defaults are at the top of mytoy.cu.\n'
	@awk -F '[("]' '/^MYTOY_SWITCH/ { sub(/,.*/, "", $$2); printf "  %-8s%s: %s\n", $$2, $$7, $$5 }' \
	  $(SWITCH_TABLE)
	@cat mk/help.txt

-include $(shell find $(HOST_DIR) $(CUDA_DIR) -name toys -prune -o -name '*.o.d' -print 2>/dev/null) \
         $(wildcard $(TOY_DIR)/toy.o.d)
