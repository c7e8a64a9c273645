#!/bin/bash
# The committed project as it reaches people: a clone, the students' archive, an installation and
# Gradescope's scripts. Each is used in a folder with a space in its name.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export XDG_CACHE_HOME=$work/cache
fail() {
  echo "FAILED: $*" >&2
  exit 1
}

git clone -q . "$work/a clone"
cd "$work/a clone"
make run
make dist

make install PREFIX="$work/a prefix"
cp solutions/basic.cu solutions/reduce.cu mytoy-lab.tar.gz gradescope/* "$work"
mkdir "$work/a student"
tar -xzf mytoy-lab.tar.gz -C "$work/a student"
for answer in solutions/*.cu solutions/steps/*.cu solutions/*.md; do
  ! grep -rqF -- "$(head -n 1 "$answer")" "$work/a student" || fail "the archive holds $answer"
done
! tar -tzf mytoy-lab.tar.gz | grep -E 'solutions|instructor/|seed$' || fail "the archive holds answers"
for source in "$work/a student"/mytoy-lab/docs/records/*/sources/*; do
  [[ $source == *-mytoy.cu ]] || fail "a record in the archive measured $source"
done

bash tests/instructor/add_exercise.sh

# The installation must not need the checkout.
cd "$work"
rm -rf "a clone"
"a prefix/bin/mytoy" 0 4 "a prefix/share/mytoy/sparsematrices/samplematrix.rua" out.txt
"a prefix/bin/mylab" sweep uniform MU3=32,64
"a prefix/bin/mylab" profile uniform
"a prefix/bin/mylab" grade basic.cu --level basic
"a prefix/bin/mylab" grade reduce.cu --level reduce

cd "$work/a student/mytoy-lab"
make run
make test ONLY='Pages.*' # the rest does not depend on the archive
./mylab grade "$work/basic.cu" --level basic
bash tests/course/run_handouts.sh

export AUTOGRADER=$work/autograder
mkdir -p "$AUTOGRADER"/{source,submission,results}
cp "$work/mytoy-lab.tar.gz" "$AUTOGRADER/source"
cp "$work/basic.cu" "$AUTOGRADER/submission/mytoy.cu"
"$work/setup.sh"
"$work/run_autograder"
grep -q '^ "score": 100' "$AUTOGRADER/results/results.json" || fail "Gradescope's score is wrong"
sed -i 's/values\[i\] = v;/values[std::min(i, count)] = v;/' "$AUTOGRADER/submission/mytoy.cu"
"$work/run_autograder"
grep -q 'nvcc rejects' "$AUTOGRADER/results/results.json" || fail "nvcc has no say on Gradescope"
echo "handing out works"
