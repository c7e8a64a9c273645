# NVIDIA's compiler without root, from the packages that NVIDIA publishes for pip.

.PHONY: nvcc

nvcc: $(OWN_NVCC)
	@echo "nvcc is in .deps/cuda. The next make uses it, unless another is on the PATH." >&2

# The packages have lib, and their nvcc looks in lib64.
$(OWN_NVCC):
	@python3 -m pip --version >/dev/null 2>&1 || { \
	  echo "make nvcc needs Python's pip (on Debian and Ubuntu, python3-pip). environment.yml is another way." >&2; \
	  exit 2; }
	@mkdir -p .deps && draft=$$(mktemp -d .deps/.draft-XXXXXXXX) && trap 'rm -rf $$draft' EXIT && \
	  python3 -m pip install --disable-pip-version-check --target $$draft/cuda \
	    'cuda-toolkit[nvcc,crt,nvvm,cudart,cccl,cupti]==13.0.*' && \
	  ln -s lib $$draft/cuda/nvidia/cu13/lib64 && rm -rf .deps/cuda && mv $$draft/cuda .deps/cuda
