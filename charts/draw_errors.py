#!/usr/bin/env python3
"""Draw each estimate against its measured time, from the table that make bench-estimates writes.

usage: draw_errors.py TABLE.csv CHART.png
"""

import csv
import sys

import matplotlib
from draw import BLUE, ORANGE, use_log_scale
from matplotlib.figure import Figure

ENDS_US = (1, 3000)


def draw(table: str, chart: str) -> None:
    with open(table, encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["set"] not in ("runs", "routines")]
    cards = list(dict.fromkeys(row["card"] for row in rows))
    figure = Figure(figsize=(5 * len(cards), 5.2), dpi=100, layout="constrained")
    for axes, card in zip(figure.subplots(1, len(cards), squeeze=False)[0], cards, strict=True):
        low, high = [end / 1.5 for end in ENDS_US], [end * 1.5 for end in ENDS_US]
        axes.fill_between(ENDS_US, low, high, color="#e4e4e4", label="within 1.5 times")
        axes.plot(ENDS_US, ENDS_US, color="black", linewidth=0.7)
        for name, style, colour in (("fitted", ".", BLUE), ("unseen", "x", ORANGE)):
            own = [row for row in rows if row["card"] == card]
            own = [row for row in own if (row["set"] == "unseen") == (name == "unseen")]
            measured = [float(row["measured_us"]) for row in own]
            estimated = [float(row["estimate_us"]) for row in own]
            axes.plot(measured, estimated, style, color=colour, label=f"{len(own)} {name} launches")
        use_log_scale(axes, "x")
        use_log_scale(axes, "y")
        axes.set(title=card.upper(), xlabel="measured (µs)", ylabel="estimate (µs)")
        axes.set(xlim=ENDS_US, ylim=ENDS_US)
        axes.legend(loc="upper left")
    figure.savefig(chart)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with matplotlib.rc_context({"font.size": 12}):
        draw(sys.argv[1], sys.argv[2])
