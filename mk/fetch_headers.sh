#!/bin/sh
# Gets the headers of one of NVIDIA's libraries, for an nvcc that came without them. The library
# itself is not kept: the CPU back end has its own functions, or says "needs a GPU".
#
# usage: fetch_headers.sh LIBRARY NVCC FOLDER
set -eu
. "$(dirname "$0")/wheels.sh"
library=$1
folder=$3

give_up() {
  cat >&2 <<TEXT
The headers of $library could not be fetched: $1
Install a whole CUDA Toolkit and run make again, or copy the library's headers into $folder
TEXT
  exit 2
}

case $library-$("$2" --version | sed -n 's/.*release \([0-9]*\).*/\1/p') in
  cublas-13) name=cublas version=13.1.0.3 size=420 ;;
  cublas-12) name=cublas-cu12 version=12.9.1.4 size=580 ;;
  cufft-13) name=cufft version=12.0.0.61 size=210 ;;
  cufft-12) name=cufft-cu12 version=11.4.1.4 size=200 ;;
  curand-13) name=curand version=10.4.0.35 size=60 ;;
  curand-12) name=curand-cu12 version=10.3.10.19 size=70 ;;
  cusparse-13) name=cusparse version=12.6.3.3 size=150 ;;
  cusparse-12) name=cusparse-cu12 version=12.5.10.65 size=370 ;;
  *) exit 0 ;; # The compiler then says that the library needs a GPU.
esac

cat >&2 <<TEXT
This program needs the headers of $library. Downloading nvidia-$name $version, once: about $size MB.
NVIDIA's licence applies to it: https://docs.nvidia.com/cuda/eula
TEXT
mkdir -p "$folder"
work=$(mktemp -d "$folder/.draft-XXXXXXXX")
trap 'rm -rf "$work"' EXIT
trap 'exit 2' INT TERM
fetch_wheel "nvidia-$name" "$version" '*/include/*'
find "$work/packages" -path '*/include/*.h' -exec mv -f -t "$folder" {} +
