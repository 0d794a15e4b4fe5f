#!/usr/bin/env python3
"""Rewrites the tables and charts of docs/performance.md from randd-bench's JSON files.

Where several files have a row, the last one counts, so a group can be measured again by itself.
"""

import argparse
import json
import re
import shlex
import sys
from pathlib import Path
from typing import Any

from matplotlib import rcParams
from matplotlib.figure import Figure

Json = dict[str, Any]
Rows = dict[str, Json]

DOCUMENT = Path(__file__).resolve().parents[1] / "docs" / "performance.md"

# The groups of each table, by the name in its marker.
TABLES = {
    "gpu": ["kernel", "device"],
    "delivery": ["shm", "randc", "socket", "tls", "stripe", "flight", "library"],
    "busy": ["busy"],
    "auto": ["auto-idle", "auto-busy"],
    "latency": ["latency", "tenant"],
    "cpu": ["core"],
    "single": ["single"],
    "arrays": ["arrays", "permutation", "sobol"],
    "python": ["python"],
    "resources": ["memory", "idle", "scale"],
}

# The neighbours' table has a column for each ending of their rows' names.
NEIGHBOUR_COLUMNS = {
    "16mib": "16 MiB, to the same alone",
    "64b": "64 bytes, 99th percentile",
    "curand": "16 MiB of `curand-philox`",
}
BESIDE = " beside a tenant who "

# A chart's axis, its label, and its lines as (label, group, side).
CHARTS = {
    "sizes": (
        "bytes",
        "Bytes in a request",
        [
            ("randd, automatic transport", "size-auto", "subject"),
            ("randd, Unix socket", "size-socket", "subject"),
            ("bare Unix socket", "size-socket", "peer"),
            ("local, one core", "size-auto", "peer"),
        ],
    ),
    "clients": (
        "clients",
        "Clients",
        [("randd, Unix socket", "clients", "subject"), ("bare Unix socket", "clients", "peer")],
    ),
}


def group_of(row: Json) -> str:
    return str(row["name"]).partition("/")[0]


def in_groups(rows: Rows, groups: list[str]) -> list[Json]:
    return [row for group in groups for row in rows.values() if group_of(row) == group]


def number(value: float | None, suffix: str = "") -> str:
    if value is None:
        return "-"
    return (f"{value:.0f}" if value >= 999.5 else f"{value:.3g}") + suffix


def table(heads: list[str], lines: list[list[str]]) -> str:
    if not lines:
        return "Not measured."
    cells = [heads, ["---"] * len(heads), *lines]
    return "\n".join("| " + " | ".join(line) + " |" for line in cells)


def verdict(row: Json) -> str:
    if row["verdict"] in ("MISSED", "FAILED"):
        return f"{row['target']} **{row['verdict'].lower()}**".strip()
    return str(row["target"])


def figure(row: Json, side: str) -> str:
    return "missing" if row[side]["missing"] else number(row[side]["median"], " " + row["unit"])


def ratio_table(rows: list[Json]) -> str:
    return table(
        ["Work", "randd", "Against", "Its figure", "Ratio", "Target"],
        [
            [
                row["title"],
                figure(row, "subject"),
                row["against"] or "",
                figure(row, "peer"),
                number(row["ratio"], "x"),
                verdict(row),
            ]
            for row in rows
        ],
    )


def catalogue_cells(row: Json | None) -> list[str]:
    if row is None:
        return ["-", "-"]
    if row["verdict"] == "FAILED":
        return ["**failed**", "-"]
    missed = " **missed**" if row["verdict"] == "MISSED" else ""
    return [number(row["subject"]["median"]), number(row["ratio"], "x") + missed]


def catalogue_table(rows: Rows) -> str:
    groups = ["catalogue-avx2", "catalogue-best", "catalogue-gpu"]
    titles = {row["name"].partition("/")[2]: row["title"] for row in in_groups(rows, groups)}
    return table(
        ["Distribution", "AVX2", "to NumPy", "Best", "to NumPy", "GPU", "to `cudaMemset`"],
        [
            [f"`{title}`"]
            + [cell for group in groups for cell in catalogue_cells(rows.get(f"{group}/{name}"))]
            for name, title in titles.items()
        ],
    )


def is_neighbour_row(row: Json) -> bool:
    return group_of(row) == "tenant" and row["name"].rpartition("-")[2] in NEIGHBOUR_COLUMNS


def neighbour_cell(row: Json | None, as_ratio: bool) -> str:
    if row is None:
        return "-"
    if row["verdict"] in ("FAILED", "missing"):
        return "**failed**" if row["verdict"] == "FAILED" else "missing"
    ours, alone = figure(row, "subject"), number(row["peer"]["median"])
    cell = f"{number(row['ratio'], 'x')} ({ours})" if as_ratio else f"{ours} ({alone} alone)"
    return cell + (" **missed**" if row["verdict"] == "MISSED" else "")


def neighbours_table(rows: Rows) -> str:
    deeds = {
        row["name"].rpartition("-")[0]: row["title"].partition(BESIDE)[2]
        for row in filter(is_neighbour_row, rows.values())
    }
    return table(
        ["Beside a tenant who", *NEIGHBOUR_COLUMNS.values()],
        [
            [deed]
            + [neighbour_cell(rows.get(f"{name}-{end}"), end != "64b") for end in NEIGHBOUR_COLUMNS]
            for name, deed in deeds.items()
        ],
    )


def without_folder(argument: str) -> str:
    """The measuring host's folders mean nothing to a reader."""
    return re.sub(r"(^|=)/.*/", r"\1", argument)


def runs_table(runs: list[Json], rows: Rows) -> str:
    lines = []
    for run in runs:
        groups = dict.fromkeys(group_of(row) for row in run["rows"] if rows[row["name"]] is row)
        if groups:
            command = shlex.join(["randd-bench", *map(without_folder, run["arguments"])])
            hardware = "; ".join(f"{part}: {text}" for part, text in run["host"].items())
            lines.append([run["date"], f"`{command}`", hardware, ", ".join(groups)])
    return table(["Date", "Command", "Hardware", "Groups shown from it"], lines)


def chart(name: str, rows: Rows, folder: Path) -> str:
    axis, axis_label, lines = CHARTS[name]
    picture = Figure(figsize=(7, 4), layout="constrained")
    axes = picture.subplots()
    for label, group, side in lines:
        measured = [row for row in in_groups(rows, [group]) if row[side]["median"] is not None]
        points = sorted((row[axis], row[side]["median"]) for row in measured)
        if points:
            axes.plot(*zip(*points), "o-" if side == "subject" else ".--", label=label)
    if not axes.lines:
        return "Not measured."
    axes.set(xscale="log", xlabel=axis_label, ylabel="GB/s")
    if axis == "bytes":
        axes.set_yscale("log")
    else:
        axes.set_ylim(bottom=0)
    axes.grid(alpha=0.3)
    axes.legend()
    # The same results give the same file.
    rcParams.update({"svg.hashsalt": name, "svg.fonttype": "none"})
    file = f"performance-{name}.svg"
    picture.savefig(folder / file, metadata={"Date": None, "Creator": None})
    return f"![Throughput against {axis_label.lower()}]({file})"


def publish(runs: list[Json], document: Path) -> None:
    rows = {row["name"]: row for run in runs for row in run["rows"]}
    plain = {name: row for name, row in rows.items() if not is_neighbour_row(row)}
    sections = {name: ratio_table(in_groups(plain, groups)) for name, groups in TABLES.items()}
    sections |= {name: chart(name, rows, document.parent) for name in CHARTS}
    sections |= {"catalogue": catalogue_table(rows), "runs": runs_table(runs, rows)}
    sections["neighbours"] = neighbours_table(rows)
    text = document.read_text()
    for name, section in sections.items():
        begin, end = f"<!-- begin {name} -->", f"<!-- end {name} -->"
        found = re.search(f"{begin}.*?{end}", text, re.DOTALL)
        if not found:
            sys.exit(f"{document} lacks the markers {begin} and {end}")
        text = text.replace(found[0], f"{begin}\n\n{section}\n\n{end}")
    document.write_text(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path)
    parser.add_argument("--document", type=Path, default=DOCUMENT)
    options = parser.parse_args()
    runs = [json.loads(path.read_text()) for path in options.results]
    for path, run in zip(options.results, runs):
        if run["quick"]:
            sys.exit(f"{path} comes from --quick, whose figures are not measurements")
    publish(runs, options.document)


if __name__ == "__main__":
    main()
