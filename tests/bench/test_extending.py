"""docs/extending.md, followed to the letter."""

import re
import subprocess

import pandas as pd
import pytest
from benchopt_runs import ROOT, copy_from_root, environment

PAGE = (ROOT / "docs" / "extending.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("heading", "output", "solver"),
    [
        ("A GW function", "after", "function[target=my_gw:annealed]"),
        pytest.param(
            *("A VI method", "mine", "function[target=my_vi:reflected,variant=tuned]"),
            marks=pytest.mark.heavy,
        ),
        ("A method that reports", "vi", "Optimistic[step=0.4]"),
        ("A data set", "cycles", "POT-CG"),
    ],
)
def test_a_section_leads_to_a_converged_run(heading, output, solver, tmp_path):
    section = PAGE.split(f"\n## {heading}")[1].split("\n## ")[0]
    for name, code in re.findall(r"```python\n# (\S+)\n(.*?)```", section, re.DOTALL):
        (tmp_path / name).write_text(code, encoding="utf-8")
    for folder in ("benchmark_gw", "benchmark_vi"):
        copy_from_root(folder, tmp_path)
    script = "".join(re.findall(r"```sh\n(.*?)```", section, re.DOTALL))

    done = subprocess.run(
        ["bash", "-ec", script],
        cwd=tmp_path,
        env=environment(),
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    rows = pd.read_parquet(tmp_path / "out" / f"{output}.parquet")
    statuses = set(rows[rows.solver_name == solver].objective_status)
    assert statuses - {"running"} == {"converged"}


@pytest.mark.heavy
def test_the_guard_fails_when_it_is_run_again_on_a_broken_function(tmp_path):
    section = PAGE.split("\n## A GW function")[1].split("\n## ")[0]
    (code,) = re.findall(r"```python\n(.*?)```", section, re.DOTALL)
    first, baseline, guard = re.findall(r"```sh\n(.*?)```", section, re.DOTALL)
    (tmp_path / "my_gw.py").write_text(code, encoding="utf-8")
    copy_from_root("benchmark_gw", tmp_path)
    break_it = "echo 'annealed = lambda C1, C2, p, q: p[:, None] * q' >> my_gw.py\n"
    script = f"{first}{baseline}{guard}echo status $?\n{break_it}{guard}echo status $?"
    output = subprocess.check_output(
        ["bash", "-c", script], cwd=tmp_path, env=environment(), text=True
    )
    assert re.findall(r"^status (\d)", output, re.MULTILINE) == ["0", "1"]
