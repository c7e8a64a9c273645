#!/bin/sh
# For a link on the CPU back end that has failed. It names the functions of CUDA and its libraries
# that these objects call, and that none of them has. If there is one, it prints "needs a GPU".
#
# usage: lacking_calls.sh FILE.o...
"${NM:-nm}" "$@" | awk '
  $1 == "U" && $2 ~ /^(cu([A-Z]|da|blas|dnn|fft|rand|solver|sparse)|nccl|npp|nvrtc|omp_|GOMP_)/ { called[$2] }
  $2 ~ /^[TW]$/ { present[$3] }
  END {
    for (name in called) if (!(name in present)) {
      print "error: " name " needs a GPU: the CPU back end lacks it" | "sort >&2"
      lacks = 1
    }
    if (lacks) print "needs a GPU"
  }'
exit 1
