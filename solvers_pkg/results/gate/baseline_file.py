"""The baseline as a JSON file. Every format that was ever written is read."""

import json
import math
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from solvers_pkg.output import write_atomically
from solvers_pkg.results.gate.baseline import (
    DIGITS,
    ENTRY,
    TIMES,
    Baseline,
    make_baseline,
    rounded,
)
from solvers_pkg.results.read.runs import BROKEN, NO_RESULT, Results

FORMAT = 2
_SCALAR_LIST = re.compile(r"\[\n\s*([^\[\]{}]*?)\n\s*\]")


def update_baseline(path: Path, results: Results, with_time: bool) -> list[str]:
    """Write the baseline, never over another kind of file, and say what it holds."""
    if path.exists() and path.stat().st_size:
        read_baseline(path)
    baseline = make_baseline(results, with_time)
    write_atomically(path, _baseline_json(baseline))
    runs = baseline.runs
    lines = [f"Wrote {path}: {len(runs)} runs."]
    if with_time and baseline.clock is None:
        lines.append(
            "It holds no times: they are of several machines or thread counts."
        )
    elif with_time and runs.cached.any():
        lines.append(
            f"It holds no times for the {runs.cached.sum()} runs that may come from "
            "benchopt's cache (pass it --no-cache)."
        )
    for what, which in [
        ("failed, as will any check in which they do", runs.status == "failed"),
        ("diverged, which checks will accept", runs.excused),
        (
            "were cut off by the clock, so score by the machine's speed",
            runs.out_of_time,
        ),
    ]:
        counts = runs[which].groupby(["dataset", "solver"]).size()
        lines += [
            f"Warning: {n} runs of {solver} on {dataset} {what}."
            for (dataset, solver), n in counts.items()
        ]
    return lines


def read_baseline(path: Path) -> Baseline:
    """Read a baseline; `ValueError` names the file and what is wrong with it."""
    try:
        document = json.loads(path.read_bytes())
    except FileNotFoundError:
        raise ValueError(f"{path}: no such baseline; --update writes one") from None
    except (ValueError, RecursionError) as error:
        raise ValueError(
            f"{path}: not a baseline, as it is not JSON: {error}"
        ) from None
    version = document.get("format") if isinstance(document, dict) else None
    if not isinstance(version, int):
        raise ValueError(f"{path}: not a baseline written by vigw check --update")
    if version > FORMAT:
        raise ValueError(
            f"{path}: baseline format {version} is newer than this release reads "
            f"({FORMAT}); upgrade vigw-bench"
        )
    try:
        return _parse(_from_format_1(document) if version == 1 else document)
    except KeyError as error:
        raise ValueError(f"{path}: damaged baseline: no key {error}") from None
    except (ValueError, TypeError, AttributeError) as error:
        raise ValueError(f"{path}: damaged baseline: {error}") from None


def _baseline_json(baseline: Baseline) -> str:
    """The file's text; every list has one item per repetition, on one line."""
    names = [name for name in DIGITS if baseline.timed or name not in TIMES]
    datasets = {}
    for dataset, runs in baseline.runs.groupby("dataset", sort=False):
        instances = baseline.instances.loc[dataset].sort_index()
        solvers = {}
        for solver, rows in runs.groupby("solver"):
            rows = rows.droplevel(["dataset", "solver"]).reindex(instances.index)
            entry = {"status": rows.status.fillna("skipped").tolist()}
            if (out_of_time := rows.out_of_time.eq(True)).any():
                entry["out_of_time"] = out_of_time.tolist()
            solvers[solver] = entry | {
                name: _numbers(rows[name], name)
                for name in names
                if np.isfinite(rows[name]).any()
            }
        datasets[dataset] = {
            "repetitions": instances.index.tolist(),
            "digest": instances.digest.tolist(),
            "fingerprint": _numbers(instances.fingerprint, "value"),
            "solvers": solvers,
        }
    document = {
        "format": FORMAT,
        "commit": baseline.commit,
        "computed_on": baseline.clock,
        "arithmetic": baseline.arithmetic,
        "datasets": datasets,
    }
    text = json.dumps(document, indent=2, allow_nan=False)
    return _SCALAR_LIST.sub(lambda m: f"[{' '.join(m[1].split())}]", text) + "\n"


def _numbers(values: pd.Series, name: str) -> list[float | None]:
    return [rounded(x, name) if math.isfinite(x) else None for x in values]


def _from_format_1(document: dict[str, Any]) -> dict[str, Any]:
    """Format 1 names a machine only with times, and not which limit ended a run."""
    for content in document["datasets"].values():
        for entry in content["solvers"].values():
            entry["out_of_time"] = [status == "budget" for status in entry["status"]]
    return document | {"computed_on": document["timed_on"], "arithmetic": None}


def _parse(document: dict[str, Any]) -> Baseline:
    instances, runs = [], []
    for dataset, content in document["datasets"].items():
        reps = [int(rep) for rep in content["repetitions"]]
        known = {key: content[key] for key in ("digest", "fingerprint")}
        instances += [
            {"dataset": dataset, **row} for row in _rows(dataset, reps, known)
        ]
        for solver, entry in content["solvers"].items():
            rows = _rows(f"{solver} on {dataset}", reps, entry)
            runs += [{**row, "dataset": dataset, "solver": solver} for row in rows]
    if not runs:
        raise ValueError("it holds no runs")
    table = pd.DataFrame(runs, columns=[*ENTRY, "status", "out_of_time", *DIGITS])
    table = table.astype(dict.fromkeys(DIGITS, float))
    table["out_of_time"] = table.out_of_time.eq(True)
    # Format 1 was written on the promise that all of its failures are accepted.
    excused = BROKEN if document["format"] == 1 else ["diverged"]
    table["excused"] = table.status.isin(excused)
    if not table.status.isin(["converged", "budget", *NO_RESULT]).all():
        raise ValueError("a run has no known status")
    # A run may be cut off before its first answer.
    unanswered = (table.status == "budget") & table.value.isna()
    table["has_result"] = ~table.status.isin(NO_RESULT) & ~unanswered
    if (table.has_result & table.target.isna()).any():
        raise ValueError("a run has no target")
    if table.duplicated(ENTRY).any():
        raise ValueError("a repetition is listed twice")
    return Baseline(
        commit=str(document["commit"]),
        clock=document["computed_on"],
        arithmetic=document["arithmetic"],
        timed=bool(table.time.notna().any()),
        instances=pd.DataFrame(instances)
        .astype({"fingerprint": float})
        .set_index(["dataset", "rep"]),
        runs=table.set_index(ENTRY),
    )


def _rows(where: str, reps: list[int], lists: dict[str, Any]) -> list[dict[str, Any]]:
    for name, items in lists.items():
        if not isinstance(items, list) or len(items) != len(reps):
            raise ValueError(f"{name} of {where} needs one item per repetition")
    return [
        {**{name: items[i] for name, items in lists.items()}, "rep": rep}
        for i, rep in enumerate(reps)
    ]
