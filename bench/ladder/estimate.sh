#!/bin/bash
# Estimates each rung of matmul, and writes the estimates beside the times that RECORD holds. RECORD
# is what `make bench-exercises` printed. It fails if the estimates put two rungs in another order.
# `make bench-ladder` runs it.
#
# usage: estimate.sh MYLAB RECORD TABLE
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

echo file,measured_ms,estimate_ms >"$3"
sed -n '/^The ladder of matmul, on 2048/,/^cuBLAS/p' "$2" | tail -n +3 | while read -r file measured _; do
  subject=(dense:columns=2048,bits=11 "TOY=$file.cu")
  [ "$file" != cuBLAS ] || subject=("$(dirname "$0")/sgemm.cu")
  rm -rf "$work/profile"
  "$1" profile "${subject[@]}" --no-check --out "$work/profile" >/dev/null </dev/null
  # The first field of the whole run's estimate is its microseconds.
  awk -v row="$file,$measured" '/^ "estimate"/ { getline; printf "%s,%.3f\n", row, $2 / 1000 }' \
    "$work/profile/profile.json" | tee -a "$3"
done

by_time() { grep / "$1" | sort -t , -k "$2,$2g" | cut -d , -f 1; }
diff <(by_time "$3" 2) <(by_time "$3" 3)
echo "The estimates put the rungs in the measured order."
