#!/bin/bash
# Estimates the sets in this folder for each card that has measured times here. It writes each
# estimate beside its time in TABLE, and prints the errors. `make bench-estimates` runs it.
#
# usage: score.sh MYLAB TABLE
set -euo pipefail
here=$(dirname "$0")
echo card,set,job,way,measured_us,estimate_us >"$2"
for times in "$here"/*.csv; do
  card=$(basename "$times" .csv)
  for set in $(tail -n +2 "$times" | cut -d , -f 1 | uniq); do
    "$1" run --no-check --arch "$card" "$here/$set.cu" 2>/dev/null |
      awk -F , -v OFS=, -v card="$card" -v set="$set" '
        NR == FNR { measured[$1, $2, $3] = $4; next }
        { print card, set, $1, $2, measured[set, $1, $2], $3 }' "$times" - >>"$2"
  done
done

# An error is the larger of the two times over the smaller. A pair is two ways to do one job whose
# measured times differ by over 1.25 times.
awk -F , -v OFS=, 'NR > 1 { print $0, ($5 > $6 ? $5 / $6 : $6 / $5) }' "$2" | sort -t , -k 1,2 -k 7,7g | awk -F , '
  function print_row(pairs, ordered, within, a, b) {
    for (a = 1; a <= n; ++a) {
      within += error[a] <= 1.5
      for (b = 1; b <= n; ++b) {
        if (job[a] != job[b] || measured[a] <= 1.25 * measured[b]) continue
        ++pairs
        ordered += estimate[a] > estimate[b]
      }
    }
    printf "%-14s%7d%8.2f%12d%7.2f%7d%10d\n", group, n, (error[int((n + 1) / 2)] + error[int(n / 2) + 1]) / 2,
           within, error[n], pairs, ordered
    n = 0
  }
  BEGIN { print "card and set    cases  median  within 1.5  worst  pairs  in order" }
  n > 0 && group != $1 " " $2 { print_row() }
  { group = $1 " " $2; job[++n] = $3; measured[n] = $5; estimate[n] = $6; error[n] = $7 }
  END { print_row() }'
