#!/bin/bash
# Does what the handouts say, in the current folder, which should be a copy of the project.
#
#   ```sh            Each line is a command. One that ends in "# expect FAIL" must exit with 1. A block
#                    that starts with "# needs a GPU" runs only with --gpu or --only-gpu.
#   ```cpp           If the first line is "// PATH", the block is saved as that file.
#   ```diff          Copies the file after "---" to that after "+++", with one line replaced.
#   ```text printed  Without a GPU, some command of that page prints each of these lines.
#
# Each page's commands, with their output and their seconds, are kept in runs/handouts/.
#
# usage: run_handouts.sh [--gpu | --only-gpu] [HANDOUT...]
set -u
mode=
if [[ ${1-} == --gpu || ${1-} == --only-gpu ]]; then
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
  local expected=0 started=$SECONDS output command=$1
  # A page shows several parts of one lab's profile, which is the same each time.
  if [[ $1 =~ ^(\./mylab\ profile\ labs/([a-z]+)\.cu)(\ \|.*) ]]; then
    local kept=runs/handouts/${BASH_REMATCH[2]}.profile
    command="{ [ -f $kept ] || ${BASH_REMATCH[1]} >$kept; } && cat $kept${BASH_REMATCH[3]}"
  fi
  [[ $1 == *'# expect FAIL' ]] && expected=1
  output=$(bash -c "$command" 2>&1 </dev/null)
  if [ $? = $expected ]; then passed=$((passed + 1)); else fail "$1"$'\n'"$output"; fi
  printf '$ %s\n%s\n# %d s\n' "$1" "$output" $((SECONDS - started)) >>"$log"
}

use_block() {
  local line text
  case $kind:${block[0]} in
    'sh:# needs a GPU'*) [ -z "$mode" ] || for line in "${block[@]:1}"; do run "$line"; done ;;
    sh:*) [ "$mode" = --only-gpu ] || for line in "${block[@]}"; do run "$line"; done ;;
    'cpp:// '*/*.c[up]*) printf '%s\n' "${block[@]}" >"${block[0]#// }" ;;
    diff:*)
      text=$(<"${block[0]#--- }")
      [[ $text == *"${block[2]#-}"* ]] || fail "the file lacks the line ${block[2]}"
      printf '%s\n' "${text/"${block[2]#-}"/"${block[3]#+}"}" >"${block[1]#+++ }"
      ;;
    'text printed:'*) [ -n "$mode" ] || shown+=("${block[@]}") ;;
  esac
}

mkdir -p work runs/handouts
rm -f runs/handouts/*.profile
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
