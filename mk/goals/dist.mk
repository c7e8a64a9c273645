# Handing the lab out, and installing it.

.PHONY: dist install

# A list of what students get, so that nothing new reaches them by accident.
HANDED_OUT := README.md Makefile mytoy.cu environment.yml ruff.toml .clang-format .clang-tidy .gitignore \
              mk src charts/draw.py grading/rubric.json $(wildcard labs/*.cu) sparsematrices handouts \
              notebooks cluster docs tests
HELD_BACK := tests/instructor mk/goals/bench.mk

dist:
	@rm -rf build/dist && mkdir -p build/dist/mytoy-lab
	@tar -cf - $(HELD_BACK:%=--exclude=%) $(HANDED_OUT) | tar -xf - -C build/dist/mytoy-lab
	@tar -czf mytoy-lab.tar.gz -C build/dist mytoy-lab && rm -rf build/dist
	@echo "mytoy-lab.tar.gz is for the students. It holds your mytoy.cu as it is now."

PREFIX ?= /usr/local
install: export KIT_DIR = $(DESTDIR)$(INSTALL_ROOT)/share/mytoy
install: export BIN_DIR = $(DESTDIR)$(INSTALL_ROOT)/bin
# Some shells leave the ~ of PREFIX=~/.local as it is.
INSTALL_ROOT = $(if $(filter ~/%,$(firstword $(PREFIX))),$(HOME)$(subst ~,,$(PREFIX)),$(PREFIX))

install: all kit
	@mkdir -p "$$BIN_DIR" && cp mytoy mylab "$$BIN_DIR"
	@tar -cf - mytoy.cu charts/draw.py grading/rubric.json sparsematrices | tar -xf - -C "$$KIT_DIR"
	@echo "Installed mytoy and mylab in $$BIN_DIR."
