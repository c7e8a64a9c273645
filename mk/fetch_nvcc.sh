#!/bin/sh
# Unpacks NVIDIA's compiler into .deps/cuda, without root.
#
# usage: fetch_nvcc.sh COMPILER [RELEASE]
set -eu
. "$(dirname "$0")/wheels.sh"

give_up() {
  cat >&2 <<TEXT
nvcc could not be fetched: $1
Get it in one of these ways, then run make again:
  a toolkit    install CUDA 12 or 13, or load its module, or give NVCC=/path/to/nvcc
  conda        conda env create -f environment.yml && conda activate mytoy
  no network   copy .deps/ from a checkout that was built on the same system elsewhere
TEXT
  exit 2
}

# CUDA 13.0 runs with the oldest drivers. Its headers clash with glibc 2.42, and it refuses GCC 16.
command -v "$1" >/dev/null || { echo "The C++ compiler $1 was not found: install g++." >&2; exit 2; }
release=${2:-$(printf '#include <features.h>\n#if __GLIBC_MINOR__ < 42 && __GNUC__ < 16\n13.0\n#else\n13.5\n#endif\n' |
  "$1" -x c++ -E -P - | tail -n 1)}
case $release in
  13.0) size=115 compiler=13.0.88 runtime=13.0.96 cccl=13.0.85 profiling=13.0.85 ;;
  13.5) size=144 compiler=13.5.79 runtime=13.5.76 cccl=13.3.5.0.6 profiling=13.5.76 ;;
  *) give_up "the release must be 13.0 or 13.5" ;;
esac

cat >&2 <<TEXT
Downloading nvcc, the compiler of NVIDIA's CUDA $release, into .deps/cuda: about $size MB in 8 files.
NVIDIA's licence applies to it: https://docs.nvidia.com/cuda/eula
TEXT
mkdir -p .deps
work=$(mktemp -d .deps/.draft-XXXXXXXX)
trap 'rm -rf "$work"' EXIT
trap 'exit 2' INT TERM
number=0
for package in cuda-nvcc=$compiler nvvm=$compiler cuda-crt=$compiler cuda-runtime=$runtime \
  cuda-cccl=$cccl cuda-cupti=$profiling cuda-profiler-api=$profiling nvtx=$profiling; do
  name=nvidia-${package%=*}
  echo "[$((number += 1))/8] $name ${package#*=}" >&2
  fetch_wheel "$name" "${package#*=}"
done

toolkit=$work/packages/nvidia/cu13
chmod -R a+x "$toolkit/bin" "$toolkit/nvvm/bin"
# The packages have lib, and their nvcc looks in lib64.
ln -s lib "$toolkit/lib64"
# The move fails harmlessly where another make was quicker.
mv -T "$work/packages" .deps/cuda 2>/dev/null || [ -x .deps/cuda/nvidia/cu13/bin/nvcc ]
