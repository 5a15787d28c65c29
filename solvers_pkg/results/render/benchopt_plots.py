"""The leaderboards, the profile and the convergence curves as plots of benchopt's own page."""

import html
import re
import weakref
from typing import Any

import numpy as np
import pandas as pd
from benchopt import BasePlot

from solvers_pkg.results import TASK_SCORES
from solvers_pkg.results.names import short_name
from solvers_pkg.results.rank.curves import latest_values
from solvers_pkg.results.rank.leaderboard import Board, build_report
from solvers_pkg.results.read.parquet import results_from_frame, run_numbers
from solvers_pkg.results.render import tables

_LONGEST_NAME = 150
# benchopt asks twice for every option, always with the same frame.
_boards_of_frame: dict[int, dict[str, Board]] = {}


def _boards(df: pd.DataFrame) -> dict[str, Board]:
    if id(df) not in _boards_of_frame:
        boards = build_report(results_from_frame(df)).boards
        _boards_of_frame[id(df)] = {board.title: board for board in boards}
        weakref.finalize(df, _boards_of_frame.pop, id(df))
    return _boards_of_frame[id(df)]


def _tables(df: pd.DataFrame) -> dict[str, tables.Table]:
    boards = _boards(df)
    return {
        f"{title}: {table.title}" if len(boards) > 1 else table.title: table
        for title, board in boards.items()
        for table in reversed(tables.board_tables(board))
    }


class LeaderboardPlot(BasePlot):
    name = "Leaderboard"
    type = "table"
    options = {"table": lambda df: list(_tables(df))}  # noqa: RUF012

    def plot(self, df: pd.DataFrame, table: str) -> list[list[str]]:
        return [
            [_literal(cell.text) for cell in row] for row in _tables(df)[table].rows
        ]

    def get_metadata(self, df: pd.DataFrame, table: str) -> dict[str, Any]:
        shown = _tables(df)[table]
        title = "\n".join([table, shown.caption, *shown.warnings, *shown.footnotes])
        return {"title": title, "columns": shown.columns}


class ProfilePlot(BasePlot):
    name = "Performance profile"
    type = "scatter"
    options = {"board": lambda df: list(_file_safe(_boards(df)))}  # noqa: RUF012

    def plot(self, df: pd.DataFrame, board: str) -> list[dict[str, Any]]:
        shown = _file_safe(_boards(df))[board]
        # benchopt joins points with straight lines, so each step gets both corners.
        return [
            {
                "x": np.repeat(ratios, 2)[1:].tolist(),
                "y": np.repeat(shares, 2)[:-1].tolist(),
                "label": html.escape(tables.curve_label(shown, solver), quote=False),
                **self.get_style(solver),
            }
            for solver, (ratios, shares) in shown.profile.items()
        ]

    def get_metadata(self, df: pd.DataFrame, board: str) -> dict[str, Any]:
        return {
            "title": html.escape(board),
            "xlabel": "Time to the common target over the fastest solver's",
            "ylabel": "Share of its instances solved",
            "scale": "semilog-x",
        }


def _problems(df: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The rows of each data set and objective, with the number of their `run`."""
    rows = df.reset_index(drop=True)
    rows = rows.assign(run=run_numbers(rows)).query("run >= 0")
    groups = rows.groupby(["dataset_name", "objective_name"], sort=False)
    return _file_safe({" ".join(map(short_name, key)): part for key, part in groups})


def _scores(df: pd.DataFrame) -> list[str]:
    names = "value", "gap", *TASK_SCORES
    columns = df.reindex(columns=[f"objective_{name}" for name in names])
    return list(columns.dropna(axis="columns", how="all"))


class CurvePlot(BasePlot):
    """Takes the place of benchopt's own, which needs every score in every row."""

    name = "objective_curve"
    type = "scatter"
    options = {  # noqa: RUF012
        "dataset": lambda df: list(_problems(df)),
        "objective_column": _scores,
        "X_axis": ["Time", "Work"],
    }

    def plot(
        self, df: pd.DataFrame, dataset: str, objective_column: str, X_axis: str
    ) -> list[dict[str, Any]]:
        axis = "time" if X_axis == "Time" else "objective_work"
        rows = _problems(df)[dataset].dropna(subset=[axis, objective_column])
        traces = []
        for solver, own in rows.sort_values("stop_val").groupby("solver_name"):
            runs = [run for _, run in own.groupby("run")]
            if len(own) == len(runs):  # a score of the last row alone
                x, y = own[[axis, objective_column]].median().to_numpy()[:, None]
            else:
                x = np.unique(own[axis])
                steps = [
                    latest_values(run[axis], run[objective_column], x) for run in runs
                ]
                y = np.median(steps, axis=0)
            cut_off = (
                own.groupby("run").objective_reason.last().str.startswith("cut off")
            )
            note = f" ({cut_off.sum()} cut off)" if cut_off.any() else ""
            traces.append(
                {
                    "x": x[np.isfinite(y)].tolist(),
                    "y": y[np.isfinite(y)].tolist(),
                    "label": html.escape(solver + note, quote=False),
                    **self.get_style(solver),
                }
            )
        return traces

    def get_metadata(
        self, df: pd.DataFrame, dataset: str, objective_column: str, X_axis: str
    ) -> dict[str, Any]:
        score = objective_column.removeprefix("objective_")
        return {
            "title": html.escape(dataset),
            "xlabel": "Time (s)" if X_axis == "Time" else "Iterations or passes",
            "ylabel": f"Median {score.replace('_', ' ')}",
            "scale": "semilog-x" if score in TASK_SCORES else "loglog",
        }


def _file_safe(named: dict[str, Any]) -> dict[str, Any]:
    """benchopt names a figure's file by its options, and cuts that name at a dot."""
    safe: dict[str, Any] = {}
    for name, item in named.items():
        name = re.sub(r"[/\\$]", "_", name.replace(".", "·"))[:_LONGEST_NAME]
        safe[f"{name} ({len(safe)})" if name in safe else name] = item
    return safe


def _literal(text: str) -> str:
    """benchopt escapes HTML in a cell, but reads * and _ as emphasis."""
    return text.replace("*", r"\*").replace("_", r"\_")
