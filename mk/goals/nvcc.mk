# Any other goal fetches NVIDIA's compiler only if no toolkit is installed. This one always does.

.PHONY: nvcc

nvcc:
	@[ -x $(OWN_NVCC) ] || sh mk/fetch_nvcc.sh $(firstword $(CXX))
	@echo "nvcc is in .deps/cuda. An installed toolkit comes first, unless you give NVCC=$(OWN_NVCC)" >&2
