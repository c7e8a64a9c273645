#!/bin/sh
# Runs a GoogleTest program as several processes, each with a share of the tests.
#
# usage: run_shards.sh COUNT PROGRAM [OPTION...]
count=$1
shift
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
trap 'kill $shards; exit 130' INT TERM

for index in $(seq 0 $((count - 1))); do
  GTEST_TOTAL_SHARDS=$count GTEST_SHARD_INDEX=$index "$@" >"$logs/$index" &
  shards="${shards-} $!"
done
status=0
for shard in $shards; do wait "$shard" || status=1; done

# A shard that crashed printed no totals, and counts as a failure.
awk -v silent="$count" '
  /^[0-9]+ passed, / { passed += $1; failed += $3; skipped += $5; --silent; next }
  /: Skipped$/ { getline; ++reasons[$0]; next }
  NF && !/^(Note: |\[(=+|  PASSED  | +SKIPPED +)\])/
  END {
    for (reason in reasons) print reasons[reason] " skipped: " reason
    printf "%d passed, %d failed, %d skipped\n", passed, failed + silent, skipped
  }' "$logs"/*
exit $status
