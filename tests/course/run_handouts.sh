#!/bin/bash
# Runs the commands in the handouts, in the current folder, which should be a copy of the project.
# A command is a line of an ```sh block. Blocks that start with "# needs a GPU" run only with --gpu,
# and a command that ends in "# expect FAIL" must exit with 1. Some command must print each line of
# a block that opens with ```text printed.
#
# usage: run_handouts.sh [--gpu] [HANDOUT...]
set -u
gpu=0
if [ "${1-}" = --gpu ]; then
  gpu=1
  shift
fi
[ $# -gt 0 ] || set -- handouts/*.md

passed=0
failed=0
printed=
while IFS= read -r command; do
  expected=0
  [[ $command == *'# expect FAIL' ]] && expected=1
  output=$(bash -c "$command" 2>&1 </dev/null)
  if [ $? = $expected ]; then
    passed=$((passed + 1))
  else
    failed=$((failed + 1))
    printf 'FAILED: %s\n%s\n' "$command" "$output"
  fi
  printed+=$output$'\n'
done < <(awk -v gpu=$gpu '
  /^```/ { inside = $0 == "```sh"; next }
  inside && /^# needs a GPU/ { inside = gpu }
  # A student edits an exercise between its profiles. Here it stays as it is.
  inside && /^[.].mylab profile .*TOY=exercises/ && seen[$0]++ { next }
  inside && /^[^#]/ { print }' "$@")

while IFS= read -r line; do
  if ! grep -qxF -- "$line" <<<"$printed"; then
    failed=$((failed + 1))
    printf 'FAILED: no command printed this line:\n%s\n' "$line"
  fi
done < <(awk '/^```/ { inside = $0 == "```text printed"; next } inside && NF' "$@")
echo "handouts: $passed passed, $failed failed"
[ $failed = 0 ] && [ $passed -gt 0 ]
