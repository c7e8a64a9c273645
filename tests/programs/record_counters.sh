#!/bin/bash
# Prints Nsight Compute's eight memory counters for each launch of a CUDA program, in the form of
# textbook_h100.csv. It needs nvcc, ncu, a GPU and the permission to read its counters.
#
# usage: record_counters.sh FILE.cu
set -euo pipefail
metrics=(
  l1tex__t_requests_pipe_lsu_mem_global_op_ld l1tex__t_sectors_pipe_lsu_mem_global_op_ld
  l1tex__t_requests_pipe_lsu_mem_global_op_st l1tex__t_sectors_pipe_lsu_mem_global_op_st
  smsp__sass_inst_executed_op_shared_ld l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld
  smsp__sass_inst_executed_op_shared_st l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st
)
sums=$(printf '%s.sum,' "${metrics[@]}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
nvcc -arch=native -std=c++17 "$1" -o "$work/program"

printf kernel
printf ',global_%s.requests,global_%s.sectors' loads loads stores stores
printf ',shared_%s.requests,shared_%s.wavefronts' loads loads stores stores
echo
ncu --clock-control none --csv --print-kernel-base function --metrics "${sums%,}" "$work/program" |
  awk -F '","' -v sums="${sums%,}" '
    /^"[0-9]/ {
      for (i = 1; i < NF; ++i) if ($i ~ /\.sum$/) { value[$i] = $(i + 2); gsub(/[^0-9]/, "", value[$i]) }
      if (++rows % 8 > 0) next
      printf "%s", $5
      for (i = 1; i <= split(sums, names, ","); ++i) printf ",%s", value[names[i]]
      print ""
    }'
