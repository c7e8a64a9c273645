# The control points given on the command line, checked and turned into -D options.
# A switch that is not given keeps the default in the .cu file.

TOY ?= mytoy.cu
# Recipes read the name as "$$TOY", so that it may hold spaces and quotes.
override TOY := $(value TOY)
export TOY

SWITCHES := MU1 MU2 MU3 MU4 MU5 UNROLL
BLOCK_SIZES := 32 64 96 128 160 192 224 256 288 320 352 384 416 448 480 512 544 576 608 640 \
               672 704 736 768 800 832 864 896 928 960 992 1024

# $(call count,VALUE,MOST) is VALUE if that is one of 1 to MOST.
count = $(if $(1),$(filter $(1),$(shell seq $(2))))
# $(call require,SWITCH,CHOICES,DESCRIPTION)
require = $(if $($(1)),$(if $(and $(filter 1,$(words $($(1)))),$(filter $($(1)),$(2))),,\
            $(error $(1)=$($(1)) is not valid: choose $(strip $(3)))))

$(call require,MU1,double float int,double or float or int)
$(call require,MU2,add mul div fma,add or mul or div or fma)
$(call require,MU3,$(BLOCK_SIZES),a multiple of 32 from 32 to 1024)
$(call require,MU4,per_kernel single $(call count,$(MU4),1024),\
  per_kernel or single or a count from 1 to 1024)
$(call require,MU5,column graph whole,column or graph or whole)
$(call require,UNROLL,automatic $(call count,$(UNROLL),1024),automatic or a count from 1 to 1024)
$(call require,BACKEND,gpu cpu,gpu or cpu)
$(call require,SANITIZE,0 1,0 or 1)

# A misspelt switch would otherwise be ignored, and the default measured in its place.
TYPED := $(foreach name,$(.VARIABLES),$(if $(filter command,$(origin $(name))),$(name)))
MISSPELT := $(filter-out $(SWITCHES),$(filter MU% Mu% mu% UNROL% unrol% OPERATIONS,$(TYPED)))
$(if $(MISSPELT),$(error $(MISSPELT) is not a switch: choose from $(SWITCHES)))

SWITCH_FLAGS := $(strip $(foreach name,$(SWITCHES),$(if $($(name)),-D$(name)=$($(name)))))
