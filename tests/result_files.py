"""Result files with known answers, in the layout that both benchmarks write."""

import json

import numpy as np
import pandas as pd

# A PNG of one pixel.
PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJ"
    "RU5ErkJggg=="
)
HOSTILE = "<script>|=cmd"


def provenance(**changes):
    machine = {"cpu": "Test CPU", "cores": 2, "memory_gib": 8, "system": "Linux"}
    record = {
        "commit": "abc1234def",
        "source_digest": "5eed5eed",
        "versions": {"python": "3.11.2", "pot": "0.9.7"},
        "blas": "openblas 0.3",
        "threads": 1,
        "machine": machine,
        "machine_id": "m1",
        "command": "benchopt run benchmark_vi --no-cache",
        "cached": False,
    }
    return json.dumps(record | changes)


def run(
    solver,
    seconds=1.0,
    *,
    values=(1.0, 1e-3, 1e-7),
    work=100.0,
    dataset="game",
    rep=0,
    kind="gap",
    status="converged",
    reason="",
    origin=None,
    **metrics,
):
    """One run's rows: `values`, evenly spaced up to `seconds` and `work`."""
    rows = [
        {
            "objective_name": "GW" if kind == "loss" else "VI",
            "dataset_name": dataset,
            "solver_name": solver,
            "idx_rep": rep,
            "stop_val": i,
            "time": seconds * (i + 1) / len(values),
            "objective_value": value,
            "objective_work": work * (i + 1) / len(values),
            "objective_target_kind": kind,
            "objective_status": "running",
            "objective_reason": "",
            "objective_instance": f"d16e57{rep:02}",
            "objective_provenance": "",
        }
        | {f"objective_{name}": metric for name, metric in metrics.items()}
        for i, value in enumerate(values)
    ]
    rows[-1] |= {
        "objective_status": status,
        "objective_reason": reason,
        "objective_provenance": origin or provenance(),
    }
    if status in ("failed", "diverged", "skipped"):
        rows[-1] |= {"objective_value": np.nan, "objective_reason": f"it {status}"}
    return rows


def repeated(solver, seconds=1.0, reps=5, **options):
    """A run per repetition; `seconds` is one time for all, or a time for each."""
    times = [seconds] * reps if np.isscalar(seconds) else seconds
    return [
        row for i, t in enumerate(times) for row in run(solver, t, rep=i, **options)
    ]


def gw(solver, seconds=1.0, final=2.0, **options):
    """GW runs from a loss of 10 down to `final`."""
    options = {"dataset": "graphs", "start_loss": 10.0, "thumbnail": PIXEL} | options
    return repeated(solver, seconds, values=(10.0, 6.0, final), kind="loss", **options)


def write(path, rows):
    pd.DataFrame(rows).to_parquet(path)
    return str(path)


def entries(document, board=0, dataset=0):
    """The rows of one table in the JSON of `vigw report`, by solver."""
    rows = document["boards"][board]["datasets"][dataset]["solvers"]
    return {row["solver"]: row for row in rows}


def with_columns(rows, **columns):
    return [row | columns for row in rows]
