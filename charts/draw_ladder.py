#!/usr/bin/env python3
"""Draw the rungs of matmul as shares of cuBLAS, from the table that make bench-ladder writes.

usage: draw_ladder.py TABLE.csv CHART.png
"""

import csv
import sys

import matplotlib
from draw import BLUE, ORANGE
from matplotlib.figure import Figure

RUNGS = {
    "exercises/matmul": "the starter",
    "solutions/steps/matmul-coalesced": "1. coalescing",
    "solutions/steps/matmul-tiles": "2. shared tiles",
    "solutions/steps/matmul-registers": "3. several results for a thread",
    "solutions/matmul": "4. vector loads",
    "solutions/matmul-tuned": "tuned further",
    "solutions/steps/matmul-tensor": "tensor cores (less precise)",
}
BARS = (("measured_ms", "measured", BLUE, ""), ("estimate_ms", "estimated", ORANGE, "//"))


def draw(table: str, chart: str) -> None:
    with open(table, encoding="utf-8") as file:
        rows = {row["file"]: row for row in csv.DictReader(file)}
    figure = Figure(figsize=(8, 5), dpi=100, layout="constrained")
    axes = figure.subplots()
    for number, (column, label, colour, hatch) in enumerate(BARS):
        shares = [100 * float(rows["cuBLAS"][column]) / float(rows[file][column]) for file in RUNGS]
        places = [place + 0.4 * number - 0.2 for place in range(len(RUNGS))]
        bars = axes.barh(places, shares, 0.38, color=colour, hatch=hatch, label=label)
        axes.bar_label(bars, fmt="%.0f %%", padding=3, bbox={"color": "white", "pad": 0})
    axes.axvline(100, color="black", linewidth=0.7, zorder=0)
    axes.set_yticks(range(len(RUNGS)), list(RUNGS.values()))
    axes.invert_yaxis()
    axes.margins(x=0.16)
    axes.set(title="2,048 x 2,048 floats on an H100", xlabel="speed, where cuBLAS has 100 %")
    axes.legend(loc="upper right")
    figure.savefig(chart)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with matplotlib.rc_context({"font.size": 12}):
        draw(sys.argv[1], sys.argv[2])
