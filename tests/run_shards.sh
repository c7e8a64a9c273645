#!/bin/sh
# Runs a GoogleTest program as several processes, each with a share of the tests.
#
# usage: run_shards.sh AT_ONCE PROGRAM [OPTION...]
at_once=$1
shift
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
trap 'exit 130' INT TERM

# Tests differ much in length, so many small shares keep the cores busy to the end.
export GTEST_TOTAL_SHARDS=$((16 * at_once))
seq 0 $((GTEST_TOTAL_SHARDS - 1)) |
  xargs -P "$at_once" -I {} env GTEST_SHARD_INDEX={} LOG="$logs/{}" sh -c '"$@" >"$LOG" || exit 1' sh "$@"
status=$?

# A shard that crashed printed no totals, and counts as a failure.
awk -v silent="$GTEST_TOTAL_SHARDS" '
  /^[0-9]+ passed, / { passed += $1; failed += $3; skipped += $5; --silent; next }
  /: Skipped$/ { getline; ++reasons[$0]; next }
  NF && !/^(Note: |\[(=+|  PASSED  | +SKIPPED +)\])/
  END {
    for (reason in reasons) print reasons[reason] " skipped: " reason
    printf "%d passed, %d failed, %d skipped\n", passed, failed + silent, skipped
  }' "$logs"/*
exit $status
