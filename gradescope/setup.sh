#!/bin/bash
# Gradescope runs this once, to build its image. docs/grading.md says how to pack it.
set -eu
cd "${AUTOGRADER:-/autograder}/source"

if ! command -v g++ >/dev/null || ! command -v make >/dev/null; then
  apt-get update
  apt-get install -y g++ make
fi
tar -xzf mytoy-lab.tar.gz
make -C mytoy-lab all harness
# One secret seed for every student of the assignment.
od -An -N16 -tx1 /dev/urandom | tr -d ' \n' >seed
