#!/bin/bash
# Does what the handouts say, in the current folder, which should be a copy of the project.
#
#   ```sh            Each line is a command. One that ends in "# expect FAIL" must exit with 1. A block
#                    that starts with "# needs a GPU" runs only with --gpu.
#   ```cpp           If the first line is "// PATH", the block is saved as that file.
#   ```diff          Copies the file after "---" to that after "+++", which may be the same file.
#                    The lines after "-" are replaced by those after "+". Those after " " stay.
#   ```text printed  Without a GPU, some command of that page prints each of these lines.
#
# Each page's commands, with their output and their seconds, are kept in runs/handouts/.
#
# usage: run_handouts.sh [--gpu] [HANDOUT...]
set -u
mode=
if [[ ${1-} == --gpu ]]; then
  mode=$1
  shift
fi
[ $# -gt 0 ] || set -- handouts/?-*.md handouts/??-*.md

passed=0
failed=0
fail() {
  failed=$((failed + 1))
  printf 'FAILED in %s: %s\n' "$page" "$*"
}

run() {
  # A student edits an exercise between its profiles. Here it stays as it is.
  [[ $1 == './mylab profile '*TOY=exercises* ]] && grep -qxF -- "\$ $1" "$log" && return
  local expected=0 started=$SECONDS output
  [[ $1 == *'# expect FAIL' ]] && expected=1
  output=$(bash -c "$1" 2>&1 </dev/null)
  if [ $? = $expected ]; then passed=$((passed + 1)); else fail "$1"$'\n'"$output"; fi
  printf '$ %s\n%s\n# %d s\n' "$1" "$output" $((SECONDS - started)) >>"$log"
}

apply_diff() {
  local line text old= new=
  text=$(<"${block[0]#--- }")$'\n'
  for line in "${block[@]:2}"; do
    [[ $line == +* ]] || old+=${line:1}$'\n'
    [[ $line == -* ]] || new+=${line:1}$'\n'
  done
  [[ $text == *"$old"* ]] || fail "${block[0]#--- } lacks these lines:"$'\n'"$old"
  printf '%s' "${text/"$old"/"$new"}" >"${block[1]#+++ }"
}

use_block() {
  local line
  case $kind:${block[0]} in
    'sh:# needs a GPU'*) [ -z "$mode" ] || for line in "${block[@]:1}"; do run "$line"; done ;;
    sh:*) for line in "${block[@]}"; do run "$line"; done ;;
    'cpp:// '*/*.c[up]*) printf '%s\n' "${block[@]}" >"${block[0]#// }" ;;
    diff:*) apply_diff ;;
    'text printed:'*) [ -n "$mode" ] || shown+=("${block[@]}") ;;
  esac
}

mkdir -p work runs/handouts
for page in "$@"; do
  log=runs/handouts/$(basename "$page" .md).txt
  : >"$log"
  kind=
  shown=('')
  while IFS= read -r line; do
    if [[ $line != '```'* ]]; then
      block+=("$line")
    elif [ -z "$kind" ]; then
      kind=${line#'```'}
      block=()
    else
      use_block
      kind=
    fi
  done <"$page"
  for line in "${shown[@]}"; do
    [ -z "$line" ] || grep -qxF -- "$line" "$log" || fail "no command printed this line: $line"
  done
done
echo "handouts: $passed passed, $failed failed"
[ $failed = 0 ] && [ $passed -gt 0 ]
