#!/bin/bash
# Grades the submissions in FOLDER/LEVEL, and prints a line "level,name,score" for each. On a GPU it
# marks by the clock, so that a run with a GPU and a run without one can be compared.
#
#   bench/marks/grade.sh FOLDER OUT [OPTION of mylab grade...]
set -euo pipefail
folder=$1 out=$2
shift 2
mkdir -p "$out"
sed 's/"with_gpu": "estimate"/"with_gpu": "clock"/' grading/rubric.json >"$out/rubric.json"
for submissions in "$folder"/*/; do
  level=$(basename "$submissions")
  ./mylab grade "$submissions" --level "$level" --rubric "$out/rubric.json" --out "$out/$level" "$@" >&2
  tail -n +2 "$out/$level/grades.csv" | cut -d , -f 1,2 | sed "s/^/$level,/"
done
