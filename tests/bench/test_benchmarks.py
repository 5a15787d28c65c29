"""Both benchmark folders, end to end."""

import numpy as np
import pytest
import yaml
from benchopt.benchmark import Benchmark
from benchopt_runs import ROOT, benchopt, copy_from_root, last_rows, run

FOLDERS = ["benchmark_gw", "benchmark_vi"]


@pytest.mark.parametrize("folder", FOLDERS)
def test_benchopts_own_tests_pass(folder, tmp_path):
    benchmark = copy_from_root(folder, tmp_path)
    done = benchopt(tmp_path, "test", benchmark, "--skip-install", "-q")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("folder", FOLDERS)
@pytest.mark.parametrize("name", ["quick", "paper", "real", "large", "gpu"])
def test_presets_select_existing_components_and_parameters(folder, name):
    preset = yaml.safe_load((ROOT / folder / "presets" / f"{name}.yml").read_text())
    benchmark = Benchmark(ROOT / folder, no_cache=True)
    assert len(benchmark.check_solver_patterns(preset["solver"])) == len(
        preset["solver"]
    )
    assert len(benchmark.check_dataset_patterns(preset["dataset"])) == len(
        preset["dataset"]
    )
    assert len(benchmark.check_objective_filters([preset["objective"]])) == 1


def test_gw_solvers_match_a_cloud_with_its_copy(tmp_path):
    rows = run(
        copy_from_root("benchmark_gw", tmp_path),
        *("-d", "point_clouds[n=20,noise=0.0]", "-o", "GW[budget=30]", "--no-cache"),
        *(
            "-s",
            "iPG[variant=tuned,backend=[numpy,numba]]",
            "-s",
            "POT-CG",
            "-s",
            "SciPy-FAQ",
        ),
    )
    last = last_rows(rows)
    assert last.status.tolist() == ["converged"] * 4
    assert last.accuracy.tolist() == [1.0] * 4
    np.testing.assert_allclose(last[["value", "fw_gap", "feasibility"]], 0, atol=1e-8)
    assert rows[rows.status == "running"].fw_gap.isna().all()


def test_vi_solvers_agree_on_an_svm_and_stop_at_the_target(tmp_path):
    names = [
        "ADUCA",
        "Prox-SDCA-ADUCA-Newton",
        "Prox-SDCA",
        "LIBLINEAR",
        "Clarabel",
        "HiGHS",
    ]
    rows = run(
        copy_from_root("benchmark_vi", tmp_path),
        *("-d", "simulated[n_samples=60,n_features=10,l1=0.0,l2=0.1]"),
        *("-o", "VI[tol=1e-5,budget=30]", "-n", "1000", "--no-cache"),
        *(word for name in names for word in ("-s", name)),
    )
    last = last_rows(rows)
    assert last.reason["HiGHS[method=ipm]"] == "solves MatrixGame only"
    solved = last[last.status != "skipped"]
    assert solved.status.tolist() == ["converged"] * 6
    np.testing.assert_allclose(solved.value, rows.lower_bound.max(), atol=1e-5)
    assert list(solved.index[solved.gap.isna()]) == ["LIBLINEAR"]
    assert not (rows[rows.status == "running"].gap <= 1e-5).any()
    assert (rows[rows.solver_name == "ADUCA[variant=paper]"].step.dropna() > 0).any()


@pytest.mark.heavy
@pytest.mark.parametrize("folder", FOLDERS)
@pytest.mark.parametrize("preset", ["quick", None])
def test_the_quick_preset_and_a_bare_run_need_no_data(folder, preset, tmp_path):
    benchmark = copy_from_root(folder, tmp_path)
    config = ["--config", benchmark / "presets" / f"{preset}.yml"] if preset else []
    last = last_rows(run(benchmark, *config, VIGW_DATA=tmp_path / "data"))
    assert last[last.status == "failed"].reason.to_dict() == {}
    # Whether a run converges within a preset's short budget depends on the machine.
    answered = last.value.notna() if preset else last.status == "converged"
    assert set(last[answered].dataset_name) == set(last.dataset_name)
    assert not list(tmp_path.glob("data/*"))
