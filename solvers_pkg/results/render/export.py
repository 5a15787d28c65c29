"""The report's figures, unrounded, as CSV and JSON."""

import json
import math
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from solvers_pkg.results.rank.leaderboard import Report
from solvers_pkg.results.render.tables import provenance_lines


def report_csv(report: Report) -> str:
    """One row per board, data set and solver, each with its provenance."""
    frames = []
    for board in report.boards:
        facts = pd.DataFrame(provenance_lines(board), columns=["label", "text"])
        origin = facts[facts.label != "Data"].groupby("label", sort=False).text
        shared = origin.agg("; ".join).rename(str.lower).to_dict()
        for standings in board.standings:
            frame = standings.entries.reset_index()
            frame.insert(0, "board", board.title)
            frame.insert(1, "dataset", standings.dataset)
            frames.append(
                frame.assign(
                    target=standings.target,
                    budget=standings.budget,
                    ranked_by=standings.ranked_by,
                    warnings=" ".join(standings.warnings),
                    data_digests=" ".join(standings.digests),
                    notes=" ".join(report.notes),
                    **shared,
                )
            )
    table = pd.concat(frames).map(_inert)
    return table.to_csv(index=False, lineterminator="\n")


def report_json(report: Report) -> str:
    boards = [
        {
            "title": board.title,
            "benchmark": board.benchmark,
            "provenance": [asdict(source) for source in board.sources],
            "warnings": board.warnings,
            "overall": _records(board.overall),
            "profile": {
                solver: {"ratio": ratios.tolist(), "share": shares.tolist()}
                for solver, (ratios, shares) in board.profile.items()
            },
            "datasets": [
                {
                    "dataset": standings.dataset,
                    "target": standings.target,
                    "target_is_relative": bool(standings.runs.relative.any()),
                    "target_value": _json_number(standings.runs.threshold.median()),
                    "best": _json_number(standings.runs.best.median()),
                    "reference": _json_number(standings.runs.reference.median()),
                    "budget": standings.budget,
                    "ranked_by": standings.ranked_by,
                    "warnings": standings.warnings,
                    "data_digests": standings.digests,
                    "solvers": _records(standings.entries),
                }
                for standings in board.standings
            ],
        }
        for board in report.boards
    ]
    document = {"format": 1, "notes": report.notes, "boards": boards}
    return json.dumps(document, indent=1, allow_nan=False) + "\n"


def _json_number(value: Any) -> Any:
    """`value`, or None for what JSON cannot hold: a miss or an unknown."""
    is_float = isinstance(value, float | np.floating)
    return None if is_float and not math.isfinite(value) else value


def _records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    records = frame.reset_index().to_dict("records")
    return [{key: _json_number(value) for key, value in r.items()} for r in records]


def _inert(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    runs = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if runs else value
