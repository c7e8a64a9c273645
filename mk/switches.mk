# The control points given on the command line, checked and turned into -D options.
# A switch that is not given keeps the default in the .cu file.

TOY ?= mytoy.cu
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

SWITCH_FLAGS := $(strip $(foreach name,$(GIVEN),-D$(name)=$($(name))))
