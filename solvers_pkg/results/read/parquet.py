"""Reading benchopt's result files.

Files are read with pyarrow, and only columns of text and numbers: nothing is unpickled.
A column that an earlier release did not write is read as unknown, or derived.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from solvers_pkg.results import TASK_SCORES
from solvers_pkg.results.read.provenance import parse_provenance
from solvers_pkg.results.read.runs import NO_RESULT, Results
from solvers_pkg.results.targets import TARGETS

_DEFAULT_TOL = 1e-6
_RUN_KEY = ["objective_name", "dataset_name", "solver_name", "idx_rep"]
_TEXT = {
    "objective_name": "objective",
    "dataset_name": "dataset",
    "solver_name": "solver",
    "objective_target_kind": "kind",
    "objective_status": "status",
    "objective_instance": "instance",
    "objective_reason": "reason",
    "objective_provenance": "provenance",
    "objective_thumbnail": "thumbnail",
    "p_solver_display_name": "display_name",
    "p_obj_budget": "asked_budget",
    "run_date": "date",
    "incomplete": "incomplete",
}
#: The `objective_` columns of numbers that verdicts rest on.
METRICS = (
    *("value", "work", "start_loss", "reference", "lower_bound", "fingerprint"),
    *("infeasible", "violation", "budget", "max_work", "cut_off"),
    *("cpu_time", "waited", "workload_time", *TASK_SCORES),
)
_NUMBERS = {"idx_rep": "rep", "time": "time", "p_obj_tol": "tol"} | {
    f"objective_{name}": name for name in METRICS
}
_REQUIRED = [*list(_TEXT)[:6], "idx_rep", "time", "objective_value"]
# How the first release, which had no column for it, said that a run was cut off.
_FIRST_REASONS = {
    r"^spent its (\S+ s)$": r"cut off at the budget of \1",
    r"^reached (--max-runs rows)$": r"cut off at \1",
}


def read_results(paths: Sequence[Path]) -> Results:
    """Read result files of either benchmark; `ValueError` names one that is not."""
    parts = []
    for path in paths:
        if not path.is_file():
            raise ValueError(f"{path}: no such file")
        try:
            with pq.ParquetFile(path) as file:
                names = _known_columns(file.schema_arrow.names)
            text = [name for name in names if name in _TEXT]
            with pq.ParquetFile(path, read_dictionary=text) as file:
                parts.append(_split(file.read(names)))
        except (pa.ArrowException, OSError) as error:
            raise ValueError(f"{path}: not a readable parquet file: {error}") from None
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
    return _join(parts)


def results_from_frame(frame: pd.DataFrame) -> Results:
    """The same, from the data frame that benchopt hands to a plot."""
    names = _known_columns(list(frame.columns))
    return _join([_split(pa.Table.from_pandas(frame[names], preserve_index=False))])


def run_numbers(rows: pd.DataFrame) -> pd.Series:
    """The run of each row, numbered from the oldest; -1 for the remains of a run.

    `benchopt merge` replaces an old run row by row, so it keeps the end of one that was
    longer than the new run.
    """
    rows = rows.reindex(columns=[*_RUN_KEY, "run_date", "stop_val"])
    rows = rows.sort_values("run_date", kind="stable", key=_alphabetical)
    runs = rows.groupby(
        [*_RUN_KEY, "run_date"], sort=False, observed=True, dropna=False
    )
    headless = runs.stop_val.transform("min") > 0
    return runs.ngroup().mask(headless, -1).sort_index()


def _alphabetical(column: pd.Series) -> pd.Series:
    column = column.astype("category")
    return column.cat.reorder_categories(sorted(column.cat.categories))


def _known_columns(names: list[str]) -> list[str]:
    for name in _REQUIRED:
        if name not in names:
            raise ValueError(
                f"not a result of benchmark_gw or benchmark_vi: no column {name}"
            )
    return [name for name in [*_TEXT, *_NUMBERS, "stop_val"] if name in names]


def _split(table: pa.Table) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One file's runs and points; text is decoded only on each run's last row."""
    table = table.replace_schema_metadata()
    key = [n for n in [*_RUN_KEY, "run_date", "stop_val"] if n in table.column_names]
    run = run_numbers(table.select(key).to_pandas())
    numbers = pd.DataFrame(
        {
            new: table[old].cast(pa.float64()).to_numpy()
            for old, new in _NUMBERS.items()
            if old in table.column_names
        }
    ).reindex(columns=list(_NUMBERS.values()))[run >= 0]
    if numbers.empty:
        raise ValueError("holds no results")
    if not np.isfinite(numbers[["rep", "time"]].to_numpy()).all():
        raise ValueError("a row has no time or no repetition number")
    numbers = numbers.where(np.isfinite(numbers))
    numbers["run"] = pd.factorize(run[run >= 0], sort=True)[0]
    numbers["own_time"] = numbers.time - numbers.waited.fillna(0.0)
    # Of rows with one time, the last has the status; `benchopt merge` may shuffle them.
    order = table["stop_val"].to_numpy() if "stop_val" in key else np.arange(len(run))
    numbers = numbers.iloc[np.lexsort((order[run >= 0], numbers.time, numbers.run))]

    last = numbers.drop_duplicates("run", keep="last")
    runs = last.set_index("run").astype({"rep": int})
    for old, new in _TEXT.items():
        runs[new] = ""
        if old in table.column_names:
            column = table[old].take(last.index.to_numpy()).cast(pa.string())
            runs[new] = column.fill_null("").to_pylist()
    by_run = numbers.groupby("run")
    runs["least_value"] = by_run.value.min()
    runs["first_value"] = by_run.value.first()
    runs["lower_bound"] = by_run.lower_bound.max()
    points = numbers[["run", "time", "own_time", "work", "value"]]
    return _with_provenance(_with_outcomes(runs)), points


def _with_outcomes(runs: pd.DataFrame) -> pd.DataFrame:
    if unknown := set(runs.kind) - set(TARGETS):
        raise ValueError(f"unknown kind of target {unknown.pop()!r}")
    runs["benchmark"] = [TARGETS[kind].benchmark for kind in runs.kind]
    runs["tol"] = runs.tol.fillna(_DEFAULT_TOL)
    asked = pd.to_numeric(runs.pop("asked_budget"), errors="coerce")
    runs["budget"] = runs.budget.fillna(asked)
    runs["violation"] = runs.violation.mask(runs.infeasible == 0, 0.0)

    # A run without a last status was ended from outside, or its file was filtered.
    unfinished = runs.status == "running"
    runs.loc[unfinished, ["status", "reason"]] = "budget", "cut off before its last row"
    runs["reason"] = runs.reason.replace(_FIRST_REASONS, regex=True)
    runs["cut_off"] = (runs.cut_off > 0) | runs.reason.str.startswith("cut off")
    runs["out_of_time"] = runs.reason.str.match(r"cut off at the budget of \S+ s\b")
    lost = runs.value.isna() & ~runs.status.isin(NO_RESULT) & ~runs.cut_off
    runs.loc[lost, ["status", "reason"]] = "diverged", "the final score is not finite"
    runs["has_result"] = runs.value.notna() & ~runs.status.isin(NO_RESULT)
    return runs


def _with_provenance(runs: pd.DataFrame) -> pd.DataFrame:
    runs["provenance"] = runs.provenance.mask(runs.provenance == "").ffill().bfill()
    if runs.provenance.isna().any():
        raise ValueError("no run says which machine and code produced it")
    for record in runs.provenance.unique():
        parse_provenance(record)
    return runs


def _join(parts: list[tuple[pd.DataFrame, pd.DataFrame]]) -> Results:
    offsets = np.cumsum([0, *(len(runs) for runs, _ in parts[:-1])])
    runs = pd.concat(
        [runs.assign(file=i) for i, (runs, _) in enumerate(parts)], ignore_index=True
    )
    points = pd.concat(
        [p.assign(run=p.run + n) for (_, p), n in zip(parts, offsets, strict=True)],
        ignore_index=True,
    )
    runs["batch"] = runs.groupby([runs.pop("file"), "date"]).ngroup()
    runs["source"], records = pd.factorize(runs.pop("provenance"))
    return Results(runs, points, [parse_provenance(record) for record in records])
