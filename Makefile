# `make help` lists the targets and switches. The parts are in mk/.

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SUFFIXES:
.PHONY: all run clean help FORCE

include mk/switches.mk
include mk/toolchain.mk
include mk/programs.mk
include $(wildcard mk/goals/*.mk)

all: mytoy mylab
	@echo "$(BACKEND_NOTICE)" >&2

run: all
	./mytoy 0 4 sparsematrices/samplematrix.rua out.txt

clean:
	rm -rf build mytoy mylab labs/bin

help:
	@cat mk/help.txt

-include $(shell find build -name '*.d'  2>/dev/null)
