#!/usr/bin/env python3
"""Draw chart.png in each record folder given, from its record.json alone.

usage: draw.py FOLDER...

To add a chart, write a function that draws a record on a figure and returns its caption. Then name
the function in DRAWERS.
"""

import json
import sys
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, NullFormatter

Record = dict[str, Any]

# Okabe and Ito's colours, which people with any kind of colour blindness can tell apart.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000"]
BLUE, ORANGE, GREEN = COLOURS[:3]
MOST_BARS = 100
MARKERS = "osD^vPX"
PLAIN = FuncFormatter(lambda value, _: f"{value:,.0f}" if value >= 100 else f"{value:g}")
# A sweep's columns from a profile, each with its title and the most that it can be.
COUNTS = {
    "sectors": ("sectors", 0),
    "bytes_used_%": ("bytes\nused (%)", 100),
    "wavefronts": ("wavefronts", 0),
    "steps": ("instructions", 0),
    "active_lanes": ("active\nlanes", 32),
    "idle_warps_%": ("idle\nwarps (%)", 100),
    "occupancy_%": ("occupancy\n(%)", 100),
    "overlap_%": ("can\noverlap (%)", 100),
}


def rounded(size: float) -> str:
    return f"{size:,.0f}" if size >= 100 else f"{size:.3g}"


def plain(text: object) -> str:
    """Matplotlib reads text between dollar signs as mathematics."""
    return str(text).replace("$", r"\$")


def label(setup: Record, names: list[str]) -> str:
    parts = [setup[n] if n in ("INPUT", "TOY") else f"{n}={setup[n]}" for n in names if n in setup]
    return plain(" ".join(parts))


def is_estimated(record: Record) -> bool:
    return "estimated_for" in record["summary"]


def timed_runs(record: Record, role: str) -> list[Record]:
    runs = [run for run in record["runs"] if run["role"] == role and not run["failure"]]
    return [run for run in runs if is_estimated(record) or run["report"]["kernels"]]


def middle_half(record: Record, run: Record) -> tuple[float, float, float]:
    """A run's lower quartile, median and upper quartile in ms. An estimate is all three."""
    if is_estimated(record):
        estimate_ms = run["report"]["estimate"][record["plan"]["boundary"]]["microseconds"] / 1000
        return estimate_ms, estimate_ms, estimate_ms
    times = run["report"][record["plan"]["boundary"]]
    samples = sorted(times["samples_ms"])
    return samples[(len(samples) - 1) // 4], times["median_ms"], samples[len(samples) * 3 // 4]


def time_label(record: Record) -> str:
    return f"{record['plan']['boundary']} {'estimate' if is_estimated(record) else 'time'} (ms)"


def whiskers(record: Record) -> str:
    return (
        "" if is_estimated(record) else "Medians; whiskers span the middle half of the repetitions."
    )


def use_log_scale(axes: Axes, which: str) -> None:
    (axes.set_xscale if which == "x" else axes.set_yscale)("log")
    axis = axes.xaxis if which == "x" else axes.yaxis
    axis.set_major_formatter(PLAIN)
    axis.set_minor_formatter(NullFormatter())


def draw_counts(panels: list[Axes], rows: list[Record], columns: list[str]) -> None:
    for axes, column in zip(panels, columns, strict=True):
        title, most = COUNTS[column]
        sizes = {y: row[column] for y, row in enumerate(rows) if column in row}
        bars = axes.barh(list(sizes), list(sizes.values()), color=GREEN)
        axes.bar_label(bars, [f" {rounded(size)}" for size in sizes.values()], fontsize="small")
        axes.set(xlabel=title, xticks=[])
        axes.set_xlim(0, 1.5 * most if most else 2.5 * max(1, *sizes.values()))


def draw_sweep(figure: Figure, record: Record) -> str:
    rows = record["table"][:MOST_BARS]
    # A count that is the same in several rows explains no difference between them.
    columns = [
        column
        for column in COUNTS
        if len({row[column] for row in rows if column in row}) >= min(len(rows), 2)
    ]
    figure.set_figwidth(figure.get_figwidth() + 0.7 * len(columns))
    widths = {"width_ratios": [3] + [1] * len(columns)}
    grid = figure.subplots(
        1, len(widths["width_ratios"]), sharey=True, squeeze=False, gridspec_kw=widths
    )
    axes, *panels = grid[0]
    draw_counts(panels, rows, columns)
    names = record["summary"]["axes"] or ["TOY"]
    has_times = bool(timed_runs(record, ""))
    runs = record["runs"][:MOST_BARS]
    figure.set_figheight(max(5.6, 1.8 + 0.3 * len(runs)))
    sizes = []
    for y, (run, row) in enumerate(zip(runs, rows, strict=True)):
        if run["failure"]:
            axes.annotate(plain(run["failure"]), (0.01, y), xycoords=axes.get_yaxis_transform())
            continue
        low, size, high = middle_half(record, run) if has_times else (row["threads"],) * 3
        is_best = row.get("mark") == "best"
        axes.barh(y, size, xerr=[[size - low], [high - size]], color=ORANGE if is_best else BLUE)
        axes.text(high, y, f"  {rounded(size)}{' (best)' if is_best else ''}", va="center")
        sizes.append(high)
    axes.set_yticks(range(len(runs)), [label(run["setup"], names) for run in runs])
    axes.set_ylim(len(runs) - 0.4, -0.6)
    axes.set_xlabel(time_label(record) if has_times else "threads launched")
    axes.xaxis.set_major_formatter(PLAIN)
    if columns:
        axes.set(xlim=(0, 1.6 * max(sizes, default=1)), xticks=[])
    axes.margins(x=0.2)
    method = whiskers(record) if has_times else ""
    hidden = len(record["runs"]) - len(runs)
    return method + (f"\nOnly the first rows: {hidden:,} more are in table.csv." if hidden else "")


def draw_estimated_sides(figure: Figure, record: Record) -> str:
    summary, rows = record["summary"], record["table"]
    axes = figure.subplots()
    sizes = [row["estimate_ms"] for row in rows]
    bars = axes.barh([plain(f"{row['side']}: {row['settings']}") for row in rows], sizes, 0.6)
    for bar, colour in zip(bars, COLOURS, strict=False):
        bar.set_color(colour)
    axes.bar_label(bars, [f" {rounded(size)}" for size in sizes])
    near = (sizes[0] / summary["error"], sizes[0] * summary["error"])
    axes.axvspan(*near, color="#dddddd", zorder=0, label="too near to A to decide")
    axes.invert_yaxis()
    axes.margins(x=0.1)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), frameon=False)
    axes.set_xlabel(time_label(record))
    return f"B's estimate over A's: {summary['estimated_ratio']:.3g}, {summary['verdict']}."


def draw_compare(figure: Figure, record: Record) -> str:
    summary = record["summary"]
    if "verdict" not in summary:
        return "No verdict."
    if is_estimated(record):
        return draw_estimated_sides(figure, record)
    times, ratio = figure.subplots(2, 1, gridspec_kw={"height_ratios": [3, 1]})
    for i, row in enumerate(record["table"]):
        samples = summary[row["side"].lower() + "_ms"]
        name = plain(f"{row['side']}: {row['settings']}")
        times.plot(range(1, len(samples) + 1), samples, MARKERS[i], color=COLOURS[i], label=name)
    times.set(xlabel="round", ylabel=time_label(record))
    times.set_ylim(0, 1.1 * max(summary["a_ms"] + summary["b_ms"]))
    times.legend()
    interval = [[summary["ratio"] - summary["low"]], [summary["high"] - summary["ratio"]]]
    ratio.errorbar([summary["ratio"]], [0], xerr=interval, fmt="D", color=GREEN, capsize=6)
    ratio.axvline(1, color="black", linestyle="--")
    ratio.set_yticks([])
    ratio.set_xlabel(f"B's time over A's: {summary['ratio']:.3g}, {summary['verdict']}")
    return f"A point is one process's median; the bar is the {summary['confidence']:.0%} interval."


def draw_roofline(figure: Figure, record: Record) -> str:
    summary = record["summary"]
    rate = "estimated_GFLOP/s" if is_estimated(record) else "GFLOP/s"
    rows = [row for row in record["table"] if row.get(rate)]
    if not rows:
        return "No run passed its check."
    axes = figure.subplots()
    gbs, peak, ridge = summary["memory_gbs"], summary["peak_gflops"], summary["ridge_flop_per_byte"]
    intensities = [row["FLOP/byte"] for row in rows]
    rates = [row[rate] for row in rows]
    left, right = min(*intensities, ridge) / 2, max(*intensities, ridge) * 2
    roofs = f"roofs: {gbs:,.0f} GB/s and {peak:,.0f} GFLOP/s"
    axes.plot([left, ridge, right], [left * gbs, peak, peak], color="black", label=roofs)
    at_ridge = f"ridge: {ridge:.3g} FLOP/byte, or ×{summary['ridge_operations']:.0f}"
    axes.axvline(ridge, color=ORANGE, linestyle="--", label=at_ridge)
    errors = [row[rate] * (row.get("spread_%") or 0) / 200 for row in rows]
    name = plain(f"{record['runs'][0]['setup']['TOY']}, {summary['type']} {summary['op']}")
    axes.errorbar(intensities, rates, yerr=errors, fmt="o-", color=BLUE, label=name)
    for row, point in zip(rows, zip(intensities, rates, strict=True), strict=True):
        text = f"×{row['OPERATIONS']}" + ("\nabove the roof" if row.get("mark") else "")
        axes.annotate(text, point, xytext=(4, -6), textcoords="offset points", va="top")
    axes.set(xlabel="operational intensity (FLOP/byte)", ylabel=rate.replace("_", " "))
    use_log_scale(axes, "x")
    use_log_scale(axes, "y")
    axes.legend(loc="lower right")
    return f"×N is OPERATIONS. {whiskers(record)}"


def draw_tune(figure: Figure, record: Record) -> str:
    cases = record["table"]
    if not cases:
        return "No run passed its check."
    columns = min(len(cases), 2)
    lines = -(-len(cases) // columns)
    figure.set_figheight(max(5.6, 1.2 + 3 * lines))
    for index, case in enumerate(cases):
        axes = figure.add_subplot(lines, columns, index + 1)
        names = ["INPUT", "OPERATIONS"]
        runs = timed_runs(record, "search")
        runs = [run for run in runs if label(run["setup"], names) == label(case, names)]
        for i, unroll in enumerate(dict.fromkeys(run["setup"]["UNROLL"] for run in runs)):
            series = [run for run in runs if run["setup"]["UNROLL"] == unroll]
            blocks = [run["setup"]["MU3"] for run in series]
            low, middle, high = zip(*(middle_half(record, run) for run in series), strict=True)
            colour = COLOURS[i % len(COLOURS)]
            axes.plot(blocks, middle, MARKERS[i % len(MARKERS)] + "-", color=colour, label=unroll)
            axes.vlines(blocks, low, high, color=colour)
        axes.set(xlabel="threads in a block (MU3)", ylabel=time_label(record))
        axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
        axes.set_title(label(case, names), fontsize="medium")
    figure.axes[columns - 1].legend(title="UNROLL", loc="upper left", bbox_to_anchor=(1, 1))
    return whiskers(record)


def draw_timeline(figure: Figure, record: Record) -> str:
    if "overlap" not in record["summary"]:
        return "The run failed."
    axes = figure.subplots()
    events = [event for event in record["runs"][0]["trace"]["traceEvents"] if event["ph"] == "X"]
    styles = {"copy in": (ORANGE, "//"), "kernel": (BLUE, ""), "copy out": (GREEN, "\\\\")}
    shown = min(record["summary"]["streams"], 32)
    for event in (event for event in events if event["tid"] <= shown):
        colour, hatch = styles.get(event["cat"], (COLOURS[3], ""))
        box = [(event["ts"] / 1000, event["dur"] / 1000)]
        is_wide = event["dur"] > record["summary"]["span_us"] / 150
        edge = "white" if is_wide else colour
        lane = (event["tid"] - 0.35, 0.7)
        axes.broken_barh(box, lane, facecolor=colour, edgecolor=edge, hatch=hatch, linewidth=0.7)
    kind = "estimated " if is_estimated(record) else ""
    axes.set(xlabel=f"{kind}time (ms)", ylabel="stream", ylim=(shown + 0.6, 0.4))
    axes.set_yticks(range(1, shown + 1, 1 + shown // 17))
    keys = [Patch(fc=c, ec="white", hatch=h, label=kind) for kind, (c, h) in styles.items()]
    axes.legend(handles=keys, ncol=3, loc="lower right", bbox_to_anchor=(1, 1), frameon=False)
    hidden = record["summary"]["streams"] - shown
    more = f" {hidden:,} more streams are in trace.json." if hidden else ""
    return f"One call of complete(); overlap {record['summary']['overlap']:.2f}.{more}"


def draw_device(figure: Figure, record: Record) -> str:
    for axes, unit in zip(figure.subplots(1, 2), ("GB/s", "G operations/s"), strict=True):
        rows = [row for row in record["table"] if row["unit"] == unit]
        bars = axes.barh(
            [row["ceiling"] for row in rows], [row["value"] for row in rows], color=BLUE
        )
        axes.bar_label(bars, [f" {row['value']:,.0f}" for row in rows])
        axes.invert_yaxis()
        axes.set_xlabel(unit)
        axes.xaxis.set_major_formatter(PLAIN)
        axes.margins(x=0.25)
    return "Measured ceilings (medians)."


DRAWERS: dict[str, Callable[[Figure, Record], str]] = {
    "sweep": draw_sweep,
    "compare": draw_compare,
    "compare-programs": draw_compare,
    "roofline": draw_roofline,
    "tune": draw_tune,
    "timeline": draw_timeline,
    "device": draw_device,
}


def held_fixed(record: Record) -> str:
    setups = [
        run["setup"]
        for run in record["runs"]
        if run["role"] != "settings" and run["setup"].get("INPUT")
    ]
    if not setups:
        return ""
    names = [n for n in setups[0] if all(s.get(n) == setups[0][n] for s in setups)]
    is_exercise = any((run.get("report") or {}).get("exercise") for run in record["runs"])
    return label(setups[0], [n for n in names if not (is_exercise and n == "OPERATIONS")])


def draw(folder: Path) -> None:
    record = json.loads((folder / "record.json").read_text(encoding="utf-8"))
    figure = Figure(figsize=(10, 5.6), dpi=110, layout="constrained")
    method = DRAWERS[record["experiment"]](figure, record)
    title = record["plan"]["question"] or f"mylab {record['experiment']}"
    figure.suptitle(plain(textwrap.fill(title, 80)), fontsize="x-large")
    source = record["device"]["description"]
    if is_estimated(record):
        source = f"A model's estimates for {record['summary']['estimated_for']}, not measurements"
    caption = f"{plain(source)}. {method}\n{held_fixed(record)}"
    figure.supxlabel(caption.strip(), fontsize="small", color="#444444")
    figure.savefig(folder / "chart.png")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with matplotlib.rc_context({"font.size": 12}):
        for name in sys.argv[1:]:
            draw(Path(name))
