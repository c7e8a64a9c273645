#!/bin/bash
# Gradescope runs this once, to build its image. docs/grading.md says how to pack it.
set -eu
umask 022
cd "${AUTOGRADER:-/autograder}/source"

if ! command -v g++ >/dev/null || ! command -v make >/dev/null || ! command -v curl >/dev/null ||
  ! command -v unzip >/dev/null; then
  apt-get update
  apt-get install -y g++ make curl ca-certificates unzip
fi
tar -xzf mytoy-lab.tar.gz
make -C mytoy-lab BACKEND=cpu all harness
# One secret seed for every student of the assignment. Only root can read it.
umask 077
od -An -N16 -tx1 /dev/urandom | tr -d ' \n' >seed
