#!/bin/sh
# Explains a link for the CPU back end that has failed. It names the functions of CUDA and its
# libraries that these objects call, and that none of them has. It then prints "needs a GPU".
# If there is no such function, it prints the linker's messages, with the user's name for the file.
#
# usage: link_failed.sh FILE.o... <MESSAGES
lacking=$("${NM:-nm}" "$@" | awk '
  $1 == "U" && $2 ~ /^(cu([A-Z]|da|blas|dnn|fft|rand|solver|sparse)|nccl|npp|nvrtc|omp_|GOMP_)/ { called[$2] }
  $2 ~ /^[TW]$/ { present[$3] }
  END { for (name in called) if (!(name in present)) print name }' | sort)
if [ -n "$lacking" ]; then
  for name in $lacking; do echo "error: $name needs a GPU: the CPU back end lacks it" >&2; done
  echo "needs a GPU"
else
  awk 'match($0, /[^:]*\.parts\/source\.cu/) {
    $0 = (ENVIRON["SHOWN_AS"] != "" ? ENVIRON["SHOWN_AS"] : ENVIRON["TOY"]) substr($0, RSTART + RLENGTH)
  } 1' >&2
fi
exit 1
