"""benchopt's other commands, on our folders."""

import json
import sys

import pandas as pd
import pytest
from benchopt.benchmark import Benchmark
from benchopt_runs import ROOT, benchopt, copy_from_root, last_rows, read_rows
from result_files import entries

from solvers_pkg.cli import main

RUNS = {
    "benchmark_gw": ("-d", "point_clouds[n=20]", "-s", "POT-CG", "-s", "POT-low-rank"),
    "benchmark_vi": ("-d", "game[m=6,n=8]", "-s", "PDHG", "-s", "LIBLINEAR"),
}
# As much of conda as `benchopt install` uses. It "installs" by creating the module.
FAKE_CONDA = """#!{python}
import json, pathlib, sys
here = pathlib.Path(__file__).parent
if sys.argv[1] == "config":
    print(json.dumps({{"envs_dirs": [], "root_prefix": str(here)}}))
elif sys.argv[1:3] == ["env", "update"]:
    (file,) = [word for word in sys.argv if word.endswith(".yml")]
    (here / "asked.yml").write_text(pathlib.Path(file).read_text())
    (here / "absent_module.py").touch()
"""


@pytest.mark.heavy
@pytest.mark.parametrize("folder", RUNS)
def test_plot_merge_and_info_work(folder, tmp_path):
    benchmark = copy_from_root(folder, tmp_path)

    def call(*arguments):
        done = benchopt(benchmark, *arguments, MPLBACKEND="Agg")
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    for name, rows in ("old", 1000), ("new", 2):
        options = "-r", 2, "-n", rows, "--no-plot", "--output", name
        call("run", ".", *RUNS[folder], *options)
    call("merge", ".")
    merged = benchmark / "outputs/merged_results.parquet"
    assert len(pd.read_parquet(merged)) > len(
        read_rows(benchmark / "outputs/new.parquet")
    )
    tables = []
    for path in merged, benchmark / "outputs/new.parquet":
        assert main(["report", str(path), f"--json={tmp_path}/r.json"]) == 0
        tables.append(entries(json.loads((tmp_path / "r.json").read_text())))
    assert tables[0] == tables[1]

    printed = call("plot", ".", "--no-html", "--no-display")
    assert len(list(benchmark.glob("outputs/*.pdf"))) == printed.count("Save ") > 2
    call("plot", ".", "--no-display")
    assert list(benchmark.glob("outputs/*merged_results.html"))
    assert "pip install" in call("info", ".", "-s", "all")


def test_a_curve_pairs_each_score_with_the_time_at_which_it_was_taken():
    frame = pd.read_parquet(ROOT / "tests/results/stored/gw_85e4d29.parquet")
    frame = frame[frame.dataset_name.str.startswith("point_clouds")]
    data, _ = Benchmark(ROOT / "benchmark_gw").get_plot_data(frame, ["objective_curve"])
    last = last_rows(frame.rename(columns=lambda c: c.removeprefix("objective_")))

    def trace(score):
        (plot,) = [
            v for k, v in data["objective_curve"].items() if f"{score}_Time" in k
        ]
        (found,) = [trace for trace in plot["data"] if trace["label"] == "POT-CG"]
        return found

    cg = last.loc["POT-CG"]
    assert (trace("accuracy")["x"], trace("accuracy")["y"]) == (
        [cg.time.median()],
        [cg.accuracy.median()],
    )
    curve = trace("value")
    assert (curve["x"][-1], curve["y"][-1]) == (cg.time.max(), cg.value.median())
    assert len(curve["x"]) == len(curve["y"]) > 1


@pytest.mark.parametrize("folder", RUNS)
def test_every_optional_package_is_declared_for_benchopt_install(folder):
    solvers = [s for s in Benchmark(ROOT / folder).get_solvers() if s.requires]
    extras = (ROOT / "pyproject.toml").read_text()
    assert solvers
    for solver in solvers:
        (requirement,) = solver.requirements
        assert f'"{requirement.removeprefix("pip::")}"' in extras


def test_install_installs_a_missing_package(benchmark, tmp_path):
    solver = benchmark / "solvers/ott_jax.py"
    solver.write_text(solver.read_text().replace('{"ott":', '{"absent_module":'))
    conda = tmp_path / "conda"
    conda.write_text(FAKE_CONDA.format(python=sys.executable))
    conda.chmod(0o755)
    variables = {
        "PATH": f"{tmp_path}:{sys.prefix}/bin:/usr/bin:/bin",
        "CONDA_PREFIX": tmp_path,
        "PYTHONPATH": tmp_path,
    }
    command = benchmark, "install", ".", "-s", "ott-jax", "--yes"
    done = benchopt(*command, **variables)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "ott-jax>=" in (tmp_path / "asked.yml").read_text()
    assert "No new requirements" in benchopt(*command, **variables).stdout
