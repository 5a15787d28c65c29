"""The leaderboards as tables of text, the same for every format that shows them."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from solvers_pkg.results import TASK_SCORES
from solvers_pkg.results.figures import number, seconds, with_spread
from solvers_pkg.results.names import short_name
from solvers_pkg.results.rank import ranking
from solvers_pkg.results.rank.leaderboard import Board
from solvers_pkg.results.rank.overall import common_score
from solvers_pkg.results.rank.standings import SCORE_DECIMALS, Standings

LEGEND = (
    "Time and work are to the common target. Figures are medians ± half the "
    "interquartile range; a data set's own scores are means. # is the rank that the "
    "caption names, (n) the rank by that column; figures within 10% tie."
)
NOTHING = "–"
_FLAGS = (
    "failed",
    "diverged",
    "skipped",
    "not_run",
    "cut_off",
    "infeasible",
    "disturbed",
)


@dataclass(frozen=True)
class Cell:
    text: str
    order: float | None = None  # sort key of a figure, lower being better


_BLANK = Cell(NOTHING, math.inf)


@dataclass(frozen=True)
class Table:
    title: str
    caption: str
    columns: list[str]
    rows: list[list[Cell]]
    footnotes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def heading(name: str) -> str:
    return name.replace("_", " ").capitalize()


def dataset_table(standings: Standings) -> Table:
    """A row per solver; one that skipped every repetition goes in a footnote."""
    kind = standings.kind
    columns = ["#", "Solver", "Reached", "Time", heading(kind.work_unit), "Final error"]
    columns += filter(None, [kind.value_name, *map(heading, standings.scores)])
    rows, notes = [], []
    reasons = defaultdict(list)
    for solver, entry in standings.entries.to_dict("index").items():
        name, total = short_name(solver), entry["repetitions"]
        if entry["skipped"] == total:
            reasons[f"Skipped ({entry['reason']})"].append(name)
            continue
        if entry["reason"]:
            reasons[f"No result ({entry['reason']})"].append(name)
        time = entry["time"]
        timed = seconds(time, entry["time_spread"]) if time < math.inf else "missed"
        rows.append(
            [
                _rank(entry["rank"]),
                Cell(name),
                Cell(f"{entry['reached']}/{total}", -entry["reached"]),
                Cell(timed, time),
                _ranked(entry, "work"),
                _ranked(entry, "error"),
                *([_value(entry["value"])] if kind.value_name else []),
                *(_score(entry[s], TASK_SCORES[s]) for s in standings.scores),
            ]
        )
        flags = [f"{entry[f]} {f.replace('_', ' ')}" for f in _FLAGS if entry[f]]
        notes.append(", ".join(filter(None, [entry["choice"], *flags])))
    if any(notes):
        columns.append("Notes")
        rows = [[*row, Cell(note)] for row, note in zip(rows, notes, strict=True)]
    footnotes = [f"{why}: {', '.join(names)}" for why, names in reasons.items()]
    caption = (
        f"Target: {standings.target}. Budget: {standings.budget}. "
        f"Ranked by {standings.ranked_by.replace('_', ' ')}."
    )
    return Table(
        short_name(standings.dataset),
        caption,
        columns,
        rows,
        _cut_off_notes(standings) + footnotes,
        standings.warnings,
    )


def overall_tables(board: Board) -> list[Table]:
    """The solvers that apply to every data set, then any that apply only to some."""
    overall, score = board.overall, common_score(board.standings)
    general = overall.datasets == len(board.standings)
    rule = (
        f"the mean {score.replace('_', ' ')}"
        if score
        else "share solved, then by the shifted geometric mean of the time "
        f"(shift {seconds(ranking.SHIFT_SECONDS)}; a miss costs "
        f"{ranking.MISS_PENALTY} times the longest run)"
    )
    budgets = ", ".join(dict.fromkeys(s.budget for s in board.standings))
    captions = {
        "All data sets": f"Ranked by {rule}.",
        "Specialists": "Each is ranked on its own data sets, among the solvers that "
        f"apply to all of them, by {rule}.",
    }
    tables = []
    for (title, caption), part in zip(
        captions.items(), (general, ~general), strict=True
    ):
        rows = [
            _overall_row(board, solver, entry, score)
            for solver, entry in overall[part].to_dict("index").items()
        ]
        if rows:
            cells = [list(row.values()) for row in rows]
            caption += f" Budget: {budgets}."
            tables.append(
                Table(title, caption, list(rows[0]), cells, [], board.warnings)
            )
    return tables


def board_tables(board: Board) -> list[Table]:
    """Each data set, then the summary if there are several."""
    tables = [dataset_table(standings) for standings in board.standings]
    return tables + overall_tables(board) if len(tables) > 1 else tables


def curve_label(board: Board, solver: str) -> str:
    """A solver's name in a key, which has no column for notes."""
    cut_off = board.overall.cut_off[solver]
    return short_name(solver) + (f" ({cut_off} cut off)" if cut_off else "")


def provenance_lines(board: Board) -> list[tuple[str, str]]:
    """Labelled facts, without repeats, that say how to reproduce the board."""
    sources = board.sources
    users = [s.code for s in sources if s.is_users]
    lines = [
        *(("Machine", f"{s.machine} ({s.machine_id})") for s in sources),
        *(("Threads", f"{s.threads}; BLAS: {s.blas}") for s in sources),
        *(("Versions", s.versions) for s in sources),
        *(("Commit", f"{s.commit} (source {s.source_digest})") for s in sources),
        *(
            ("Yours", f"{v.label} {v.commit} (source {v.digest})".strip())
            for v in users
        ),
        *(("Command", s.command) for s in sources),
    ]
    for standings in board.standings:
        digests = " ".join(digest[:8] for digest in standings.digests)
        lines.append(("Data", f"{short_name(standings.dataset)}: {digests}"))
    return list(dict.fromkeys(lines))


def _overall_row(
    board: Board, solver: str, entry: dict[str, Any], score: str | None
) -> dict[str, Cell]:
    def figures(prefix: str) -> dict[str, Cell]:
        solved, time = entry[f"{prefix}solved"], entry[f"{prefix}mean_time"]
        cells = {
            "Solved": Cell(f"{solved:.0%}", -solved),
            "Mean time": Cell(seconds(time), time) if solved else _BLANK,
        }
        if score:
            cells[heading(score)] = _score(entry[f"{prefix}score"], TASK_SCORES[score])
        return cells

    row = {"#": _rank(entry["rank"]), "Solver": Cell(short_name(solver)), **figures("")}
    row["First places"] = Cell(str(entry["first_places"]), -entry["first_places"])
    row["Cut off"] = Cell(str(entry["cut_off"]), entry["cut_off"])
    if (datasets := entry["datasets"]) < len(board.standings):
        row["#"] = Cell(f"{row['#'].text} of {entry['field']}", row["#"].order)
        row["Applies to"] = Cell(f"{datasets}/{len(board.standings)}", -datasets)
        row["Best other there"] = Cell(NOTHING)
        if not pd.isna(entry["rival"]):
            theirs = ", ".join(cell.text for cell in figures("rival_").values())
            row["Best other there"] = Cell(f"{short_name(entry['rival'])}: {theirs}")
    return row


def _cut_off_notes(standings: Standings) -> list[str]:
    """For each limit, whom it stopped and how far they had come."""
    runs, notes = standings.runs[standings.runs.cut_off], []
    for limit, stopped in runs.groupby(runs.reason.map(lambda r: r.partition(", ")[0])):
        progress = []
        for solver, rows in stopped.groupby("solver"):
            how_far = "" if rows.has_result.any() else " before its first answer"
            if rows.work.notna().any():
                how_far = f" after {rows.work.median():.0f} {standings.kind.work_unit}"
            progress.append(short_name(solver) + how_far)
        notes.append(f"{limit[:1].upper()}{limit[1:]}: {'; '.join(progress)}")
    return notes


def _rank(rank: float) -> Cell:
    return _BLANK if math.isnan(rank) else Cell(f"{rank:.0f}", rank)


def _ranked(entry: dict[str, Any], name: str) -> Cell:
    value, rank = entry[name], entry[f"{name}_rank"]
    if not math.isfinite(value):
        return _BLANK
    return Cell(f"{with_spread(value, entry[f'{name}_spread'])} ({rank:.0f})", value)


def _value(value: float) -> Cell:
    return _BLANK if math.isnan(value) else Cell(number(value, 4), value)


def _score(value: float, sign: int) -> Cell:
    return (
        _BLANK
        if math.isnan(value)
        else Cell(f"{value:.{SCORE_DECIMALS}f}", sign * value)
    )
