#!/bin/sh
# Prints several source files as one, for clang-tidy. They are joined and not included, because some
# checks look only at the file that is named. Each file's own names get a namespace of their own.
#
# usage: join_sources.sh FILE.cpp... | FILE.cu...
case $1 in *.cu) grep -h '^#include' "$@" | sort -u ;; esac
number=0
for file in "$@"; do
  number=$((number + 1))
  case $file in
    *.cu)
      echo "namespace file$number {" && grep -v '^#include' "$file" && echo "}"
      sed -n 's/^#define \([A-Za-z0-9_]*\).*/#undef \1/p' "$file"
      ;;
    *) sed "s/^namespace {\$/inline namespace file$number {/" "$file" ;;
  esac
done
