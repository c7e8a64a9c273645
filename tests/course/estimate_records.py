#!/usr/bin/env python3
"""Estimate an H100's recorded runs of the game and the exercises.

It prints the errors, and counts the pairs that are in the right order.
A pair is two runs of one record with the same input and OPERATIONS, whose measured times differ by
over 1.25 times. Run this from the top of a project that is built for the CPU back end. It takes
about 20 minutes, so CI leaves it out.
"""

import itertools
import json
import statistics
import subprocess
import tempfile
from pathlib import Path

RECORDS = ("handouts/records", "bench/estimates/recorded")
# The files that stood in the place of a student's own.
SOLUTIONS = {
    "work/tree.cu": "solutions/steps/reduce-tree.cu",
    "work/block.cu": "solutions/steps/compact-block.cu",
    "work/warp.cu": "solutions/steps/spmv-warp.cu",
    "work/intermediate.cu": "solutions/intermediate.cu",
    "work/advanced.cu": "solutions/advanced.cu",
    **{f"exercises/{name}.cu": f"solutions/{name}.cu" for name in ("reduce", "compact", "spmv")},
}


def estimate_ms(run, step, folder):
    setup = dict(run["setup"])
    toy, matrix, operations = (setup.pop(name) for name in ("TOY", "INPUT", "OPERATIONS"))
    program = run["report"].get("exercise") or "mytoy"
    switches = [f"{name}={value}" for name, value in setup.items()]
    make = ["make", "-s", "STEPS=", "BACKEND=cpu", f"TOY={SOLUTIONS.get(toy, toy)}"]
    subprocess.run([*make, *switches, program], check=True)
    arguments = [operations] if program == "mytoy" else []
    report = Path(folder) / "report.json"
    command = [f"./{program}", "0", *arguments, matrix, "/dev/null", "--json", report]
    subprocess.run(command, check=True, capture_output=True)
    return json.loads(report.read_text())["estimate"][step]["microseconds"] / 1000


errors, pairs, ordered = [], 0, 0
for path in sorted(path for top in RECORDS for path in Path(top).glob("*/record.json")):
    record = json.loads(path.read_text())
    step = record["plan"]["boundary"]
    runs = {json.dumps(run["setup"]): run for run in record["runs"] if run["role"] != "settings"}
    times = []
    for name, run in runs.items():
        with tempfile.TemporaryDirectory() as folder:
            measured, estimated = run["report"][step]["median_ms"], estimate_ms(run, step, folder)
        times.append(((run["setup"]["INPUT"], run["setup"]["OPERATIONS"]), measured, estimated))
        errors.append(max(measured / estimated, estimated / measured))
        print(f"{path.parent.name} {name}: {measured:.4g} ms, estimate {estimated:.4g}", flush=True)
    for a, b in itertools.permutations(times, 2):
        if a[0] == b[0] and a[1] > 1.25 * b[1]:
            pairs += 1
            ordered += a[2] > b[2]
print(f"{len(errors)} runs: median error {statistics.median(errors):.2f}, worst {max(errors):.2f}")
print(f"{sum(error <= 1.5 for error in errors)} within 1.5; {ordered} of {pairs} pairs in order")
