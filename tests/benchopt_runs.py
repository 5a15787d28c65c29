"""Running benchopt as a user does, in its own process, on a copy of a benchmark."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).parents[1]
TINY = "-d", "simulated[n=12]"


def scripted(*scripts):
    return "-s", f"{ROOT}/tests/bench/scripted_solver.py[script=[{','.join(scripts)}]]"


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    command = ["git", *identity, *arguments]
    return subprocess.check_output(command, cwd=folder, text=True).strip()


def commit_all(folder):
    git(folder, "add", ".")
    git(folder, "commit", "--allow-empty", "-m", "Change")
    return git(folder, "rev-parse", "HEAD")


def copy_from_root(name, folder):
    ignore = shutil.ignore_patterns("__cache__", "outputs", "__pycache__")
    return shutil.copytree(ROOT / name, folder / name, ignore=ignore)


def environment(**variables):
    """This environment's commands, one thread, and `variables` (None unsets)."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    merged = os.environ | {"PATH": path, "OMP_NUM_THREADS": "1"} | variables
    return {name: str(value) for name, value in merged.items() if value is not None}


def benchopt(folder, *arguments, **variables):
    return subprocess.run(
        ["benchopt", *map(str, arguments)],
        cwd=folder,
        env=environment(**variables),
        capture_output=True,
        text=True,
        check=False,
    )


def run(benchmark, *arguments, **variables):
    """The rows of a successful `benchopt run`, without the columns' `objective_`."""
    output = benchmark.parent / "results.parquet"
    output.unlink(missing_ok=True)
    options = ["--no-plot", "--output", output]
    done = benchopt(
        benchmark.parent, "run", benchmark, *arguments, *options, **variables
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return read_rows(output)


def read_rows(path):
    return pd.read_parquet(path).rename(columns=lambda c: c.removeprefix("objective_"))


def last_rows(rows):
    return rows[rows.status != "running"].set_index("solver_name")
