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
# The clone and the archive take this checkout's objects, if those are of the same sources. A source
# file that the archive lacks is still missed: by the linker, or by make if it is a header.
mkdir "$work/objects"
if git diff --quiet HEAD; then
  make all harness >/dev/null
  find build -name '*.o' -o -name '*.o.d' | grep '^build/\(host\|cpu\)-[0-9]*/src/' | xargs cp --parents -t "$work/objects"
fi
cp -R "$work/objects/." "$work/a clone"
cd "$work/a clone"
make run
make autograder # and the students' archive

make install PREFIX="$work/a prefix"
cp solutions/basic.cu solutions/reduce.cu autograder.zip "$work"
mkdir "$work/unpacked"
tar -xzf mytoy-lab.tar.gz -C "$work/unpacked"
for answer in solutions/*.cu solutions/steps/*.cu solutions/*.md tests/programs/{textbook,pipelines}.cu; do
  ! grep -rqF -- "$(head -n 1 "$answer")" "$work/unpacked" || fail "the archive holds $answer"
done
! tar -tzf mytoy-lab.tar.gz | grep -E 'solutions|instructor/|seed$' || fail "the archive holds answers"
for source in $(find handouts docs -name '*.cu'); do
  cmp -s "$source" grading/starter.cu || fail "$source is in the archive, and is not the starter"
done

echo "// my answer" >>mytoy.cu
! make dist 2>/dev/null || fail "make dist hands out an edited starter"
git checkout -q mytoy.cu

bash tests/instructor/add_exercise.sh

# The installation must not need the checkout.
cd "$work"
rm -rf "a clone"
"a prefix/bin/mytoy" 0 4 "a prefix/share/mytoy/sparsematrices/samplematrix.rua" out.txt
"a prefix/bin/mylab" sweep uniform MU3=32,64
"a prefix/bin/mylab" profile uniform
"a prefix/bin/mylab" grade reduce.cu --level reduce
"a prefix/bin/mylab" begin 17
"a prefix/bin/mylab" begin basic
cp basic.cu work/basic.cu
"a prefix/bin/mylab" hand-in basic ana

chmod 711 "$work" # for the user nobody
export AUTOGRADER="$work/an autograder"
mkdir -p "$AUTOGRADER"/{source,submission,results}
unzip -q autograder.zip -d "$AUTOGRADER/source"
python3 -m zipfile -e hand-in/2-basic/ana.zip "$AUTOGRADER/submission"
printf '#include <unistd.h>\nconst bool is_no_root = getuid() != 0 || (std::abort(), false);\n' >>"$AUTOGRADER/submission/ana/basic.cu"
cp -R "$work/objects" "$AUTOGRADER/source/mytoy-lab"
"$AUTOGRADER/source/setup.sh"
"$AUTOGRADER/source/run_autograder"
grep -q '^ "score": 100' "$AUTOGRADER/results/results.json" || fail "Gradescope's score is wrong"
[ "$(stat -c %a "$AUTOGRADER/source/seed")" = 600 ] || fail "other users can read Gradescope's seed"
sed -i 's/values\[i\] = v;/values[std::min(i, count)] = v;/' "$AUTOGRADER/submission/ana/basic.cu"
"$AUTOGRADER/source/run_autograder"
grep -q '__host__ function' "$AUTOGRADER/results/results.json" || fail "nvcc has no say on Gradescope"

# Gradescope's set-up has unpacked and built the archive, as a student would.
cd "$AUTOGRADER/source/mytoy-lab"
make run
examples=$(sed -n '/^```text/,/^```$/p' README.md | grep -vx -e '```.*' -e '\.\.\.')
sed -n 's/^\$ //p' <<<"$examples" | bash >"$work/printed" 2>&1
! grep -v '^\$ ' <<<"$examples" | grep -vxFf "$work/printed" || fail "the README's commands do not print that"
# Without CI's matplotlib, as most students are. Other tests draw each kind of chart.
PATH=${PATH#*/.deps/python/bin:} bash tests/course/run_handouts.sh
bash tests/course/lab_counts.sh
make site # which fails if a link leads to what was held back
python3 tests/course/site_in_browser.py
echo "handing out works"
