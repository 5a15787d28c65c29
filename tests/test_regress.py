import re
import subprocess
import sys
from pathlib import Path

import pytest
from benchopt_runs import commit_all, copy_from_root, environment, git
from result_files import repeated, write

from solvers_pkg.cli import main
from solvers_pkg.results.history.series import build_history
from solvers_pkg.results.read.parquet import read_results

ROOT = Path(__file__).parents[1]
GUIDE = (ROOT / "docs/ci.md").read_text()


def snippet(language, section):
    text = GUIDE.split(f"## {section}")[1]
    return re.search(f"```{language}\n(.*?)```", text, re.DOTALL)[1]


def test_the_guides_baseline_is_one(tmp_path):
    (tmp_path / "b.json").write_text(snippet("json", "The baseline file"))
    rows = repeated("PDHG", reps=2, dataset="game[m=100,n=100]", values=(0.4812, 1e-7))
    rows[2]["objective_value"] = 0.5127
    results = write(tmp_path / "r.parquet", rows)
    assert main(["check", results, f"--baseline={tmp_path}/b.json"]) == 0


LIBRARY = """
import numpy as np
from ot.gromov import gromov_wasserstein

def solve_box(A, b):
    u, step = np.zeros(len(b)), 0.5 / np.linalg.norm(A, 2)
    for _ in range(3000):
        ahead = np.clip(u - step * (A @ u + b), -1, 1)
        u = np.clip(u - step * (A @ ahead + b), -1, 1)
    return u
"""
BROKEN_LIBRARY = """
def gromov_wasserstein(C1, C2, p, q):
    return p[:, None] * q

def solve_box(A, b):
    return 0 * b
"""


@pytest.mark.heavy
def test_the_recipe_passes_a_good_commit_and_then_fails_a_bad_one(tmp_path):
    section = "In another repository"
    repository = tmp_path / "my library"
    (repository / "ci").mkdir(parents=True)
    for name, text in re.findall(r"```\w+\n# (ci/\S+)\n(.*?)```", GUIDE, re.DOTALL):
        (repository / name).write_text(text.replace("n=200", "n=30"))
    (repository / "pyproject.toml").write_text(
        "[project]\nname = 'mylib'\nversion = '1'\n"
        "[tool.setuptools]\npy-modules = ['mylib']\n"
    )
    git(repository, "init")
    commits = []
    for source in LIBRARY, LIBRARY + "# unchanged\n", BROKEN_LIBRARY:
        (repository / "mylib.py").write_text(source)
        commits.append(commit_all(repository))

    summary = tmp_path / "summary.md"
    for head, status in (commits[1], 0), (commits[2], 1):
        variables = {"BASE": commits[0], "HEAD": head, "GITHUB_STEP_SUMMARY": summary}
        done = subprocess.run(
            ["bash", "-c", snippet("sh", section)],
            cwd=repository,
            env=environment(TMPDIR=tmp_path, **variables),
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stdout[-3000:] + done.stderr
    assert "SCORE  solver function[" in done.stdout
    assert "SCORE  solver mylib," in done.stdout
    assert summary.read_text().count("No regression") == 2
    history = build_history(read_results(list(tmp_path.glob("*/*.parquet"))))
    # A commit has one digest for the function, and one for the Solver file beside it.
    named = dict.fromkeys(version[:7] for version in history.versions)
    assert list(named) == [commit[:7] for commit in commits]


@pytest.mark.heavy
def test_the_script_passes_unchanged_code_and_fails_a_broken_solver(tmp_path):
    for folder in "benchmark_gw", "benchmark_vi", "solvers_pkg", "ci":
        copy_from_root(folder, tmp_path)
    for name, dataset in ("gw", "point_clouds[n=30]"), ("vi", "game[m=6,n=8]"):
        path = tmp_path / f"ci/regression/{name}.yml"
        small = re.sub(
            r"dataset:\n(  - .*\n)+", f"dataset: {dataset}\n", path.read_text()
        )
        path.write_text(small)
    git(tmp_path, "init")
    commit_all(tmp_path)

    def regress(*arguments):
        return subprocess.run(
            [sys.executable, "ci/regress.py", *arguments],
            cwd=tmp_path,
            env=environment(GITHUB_STEP_SUMMARY=tmp_path / "summary.md"),
            capture_output=True,
            text=True,
        )

    assert (regress("update").returncode, regress("gate").returncode) == (0, 0)
    with (tmp_path / "solvers_pkg/gw/__init__.py").open("a") as file:
        file.write("\ndef ipg(*args, **kwargs):\n    raise RuntimeError('broken')\n")
    for arguments in ["gate"], ["against", "HEAD", "--rounds=1"]:
        done = regress(*arguments)
        assert done.returncode == 1, done.stderr
        assert "FAILURE  solver iPG[variant=tuned]" in done.stdout
    assert "RuntimeError: broken" in (tmp_path / "summary.md").read_text()
    assert regress("against", "no-such-commit").returncode == 2
