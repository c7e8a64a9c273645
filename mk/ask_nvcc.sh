#!/bin/sh
# The host compiler accepts code that nvcc rejects, such as a kernel that calls a host function. So
# on the CPU back end nvcc reads the student's file too.
#
# usage: ask_nvcc.sh FILE NVCC [OPTION]...
# Exits with 1 if nvcc rejects the file, and with 3 if it cannot compile anything here.
file=$1
shift
work=$(mktemp -d) || exit 3
trap 'rm -rf "$work"' EXIT

# Fixed names, because nvcc hands file names to a shell.
cp "$file" "$work/file.cu" && ln -s "$(cd "$(dirname "$file")" && pwd)" "$work/beside" || exit 3
: >"$work/empty.cu"
compile() {
  name=$1
  shift
  "$@" -w -cubin -Xcompiler -iquote,"$work/beside" "$work/$name.cu" -o "$work/$name.cubin" >"$work/$name.log" 2>&1
}
compile file "$@" && echo "nvcc accepted it" && exit 0
compile empty "$@" || exit 3

echo "nvcc rejects this file, so it would not build for a GPU:" >&2
COPY=$work/file.cu NAME=${SHOWN_AS:-$file} awk '{
  at = index($0, ENVIRON["COPY"])
  print at ? substr($0, 1, at - 1) ENVIRON["NAME"] substr($0, at + length(ENVIRON["COPY"])) : $0
}' "$work/file.log" >&2
exit 1
