"""Files written by earlier commits, which are in their names, open whole."""

import json
from pathlib import Path

import pandas as pd
import pytest
from benchopt_runs import last_rows, read_rows

from solvers_pkg.cli import main
from solvers_pkg.results.gate.baseline_file import read_baseline
from solvers_pkg.results.read.parquet import read_results

STORED = Path(__file__).with_name("stored")
RESULTS = sorted(STORED.glob("*.parquet"))
each_file = pytest.mark.parametrize("path", RESULTS, ids=lambda path: path.stem)


def baseline_of(path):
    return path.with_name(f"{path.stem}_baseline.json")


@each_file
def test_every_row_and_run_is_read(path, tmp_path):
    rows, results = read_rows(path), read_results([path])
    last = last_rows(rows)
    assert len(results.points) == len(rows)
    assert results.runs.solver.tolist() == last.index.tolist()
    assert results.runs.status.tolist() == last.status.tolist()
    assert results.runs.value.tolist() == pytest.approx(
        last.value.tolist(), nan_ok=True
    )
    for command in "report", "history":
        assert main([command, str(path), f"--html={tmp_path}/page.html"]) == 0


@each_file
def test_every_figure_of_a_baseline_is_read(path):
    runs = read_baseline(baseline_of(path)).runs
    document = json.loads(baseline_of(path).read_text())
    for dataset, content in document["datasets"].items():
        for solver, entry in content["solvers"].items():
            stored = pd.DataFrame(entry)
            read = runs.sort_index().loc[dataset, solver][stored.columns]
            pd.testing.assert_frame_equal(
                stored, read.reset_index(drop=True), check_names=False
            )


@each_file
def test_a_stored_baseline_passes_its_run_and_fails_a_worse_one(path, tmp_path, capsys):
    baseline = f"--baseline={baseline_of(path)}"
    assert main(["check", str(path), baseline]) == 0
    assert "Time was judged" in capsys.readouterr().out
    for column in "time", "objective_value":
        rows = pd.read_parquet(path)
        rows.assign(**{column: 100 * rows[column] + 0.1}).to_parquet(tmp_path / "r.pq")
        assert main(["check", f"{tmp_path}/r.pq", baseline]) != 0


def test_a_baseline_of_format_1_is_said_to_lack_feasibility(capsys):
    path = STORED / "gw_85e4d29.parquet"
    main(["check", str(path), f"--baseline={baseline_of(path)}"])
    assert "Feasibility was not judged" in capsys.readouterr().out
