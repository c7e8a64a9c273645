# The control points given on the command line, checked and turned into -D options.
# A switch that is not given keeps the default in the .cu file.

# Each exercise is a goal, and has its own file unless TOY names another. One make builds one file.
EXERCISES := $(basename $(notdir $(wildcard src/exercises/rules/*.cpp)))
ASKED_FOR := $(filter $(EXERCISES),$(MAKECMDGOALS))
$(if $(and $(ASKED_FOR),$(word 2,$(filter $(EXERCISES) mytoy all run,$(MAKECMDGOALS)))),\
  $(error make $(firstword $(ASKED_FOR)) by itself: each program has its own file))
ifeq ($(origin TOY),undefined)
  TOY := $(if $(ASKED_FOR),exercises/$(ASKED_FOR).cu,mytoy.cu)
endif
# Recipes read the name as "$$TOY", so that it may hold spaces and quotes.
override TOY := $(if $(filter -%,$(firstword $(value TOY))),./)$(value TOY)
export TOY

SWITCH_TABLE := src/common/switches.def
SWITCHES := $(shell sed -n 's/^MYTOY_SWITCH.\([A-Z0-9]*\),.*/\1/p' $(SWITCH_TABLE))
GIVEN := $(foreach name,$(SWITCHES),$(if $($(name)),$(name)))

# $(call from_table,SWITCH,AWK): in its line, $$2 is the words, $$3 holds the step, $$4 the choices.
from_table = $(shell awk -F '"' '/^MYTOY_SWITCH.$(1),/ { $(2) }' $(SWITCH_TABLE))
PRINT_VALUES := print $$2; step = substr($$3, 2) + 0; for (n = step; step && n <= 1024; n += step) print n
PRINT_CHOICES := gsub(/,/, " or", $$4); print $$4

# $(call is_among,NAME,VALUES)
is_among = $(and $(filter 1,$(words $($(1)))),$(filter $(2),$($(1))))
refuse = $(error $(1)=$($(1)) is not valid: choose $(2))
$(foreach name,$(GIVEN),$(if $(call is_among,$(name),$(call from_table,$(name),$(PRINT_VALUES))),,\
  $(call refuse,$(name),$(call from_table,$(name),$(PRINT_CHOICES)))))
$(if $(BACKEND),$(if $(call is_among,BACKEND,gpu cpu),,$(call refuse,BACKEND,gpu or cpu)))
$(if $(SANITIZE),$(if $(call is_among,SANITIZE,0 1),,$(call refuse,SANITIZE,0 or 1)))

# A misspelt switch would otherwise be ignored, and the default measured in its place.
TYPED := $(foreach name,$(.VARIABLES),$(if $(filter command,$(origin $(name))),$(name)))
MISSPELT := $(filter-out $(SWITCHES),$(filter MU% Mu% mu% UNROL% unrol% OPERATIONS,$(TYPED)))
$(if $(MISSPELT),$(error $(MISSPELT) is not a switch: choose from $(SWITCHES)))

UNUSED := $(if $(ASKED_FOR),$(foreach name,$(GIVEN),$(if $(shell grep -l $(name) $(call quoted,$(TOY)) 2>&1),,$(name))))
$(if $(strip $(UNUSED)),$(error $(TOY) does not use $(strip $(UNUSED))))

SWITCH_FLAGS := $(strip $(foreach name,$(GIVEN),-D$(name)=$($(name))))
