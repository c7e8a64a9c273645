#!/bin/bash
# Prints the measured times of the sets in this folder, in the form of h100.csv. It needs nvcc, ncu, a
# GPU and the permission to read its counters. A kernel's time is the median of three, with cold
# caches.
#
# usage: measure.sh [SET...]
set -euo pipefail
cd "$(dirname "$0")"
[ $# -gt 0 ] || set -- parts classics second unseen runs routines
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

echo set,job,way,measured_us
for set in "$@"; do
  nvcc -arch=native -std=c++17 -lineinfo "$set.cu" -o "$work/set" -lcublas -lcusparse -lcurand
  if [ "$set" = runs ] || [ "$set" = routines ]; then
    "$work/set"
  else
    for round in 1 2 3; do
      ncu --cache-control all --clock-control none --metrics gpu__time_duration.sum --csv --page raw \
        --print-units base --log-file "$work/log" "$work/set" >"$work/names"
      awk -F '","' '/^"ID"/ { for (i = 1; i <= NF; ++i) if ($i ~ /^gpu__time_duration.sum/) column = i }
                    /^"[0-9]/ { gsub(/[",]/, "", $column); print $column / 1000 }' "$work/log" >"$work/$round"
    done
    paste -d , "$work"/{names,1,2,3} | awk -F , '{
      median = ($3 - $4) * ($3 - $5) <= 0 ? $3 : ($4 - $3) * ($4 - $5) <= 0 ? $4 : $5
      printf "%s,%s,%.2f\n", $1, $2, median }'
  fi | sed "s/^/$set,/"
done
