"""Measure the gate: false alarms on unchanged code, and planted faults caught.

Run it as `python -m ci.gate_trials` on an idle machine; it takes about half an hour.
Each trial is one `benchopt run` and one `vigw check`, in new processes, against one
baseline made at the start. Every other trial has all cores busy.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ci.regress import BENCHMARKS, ROOT, run_preset

# A solver as the presets name it, and its file. The first of each is the victim.
SOLVERS = {
    "gw": {"iPG[variant=tuned]": "ipg.py", "POT-CG": "pot_cg.py"},
    "vi": {"ADUCA[variant=tuned]": "aduca.py", "Prox-SDCA": "prox_sdca.py"},
}
_REPETITIONS = {"gw": 5, "vi": 3}


class Case(NamedTuple):
    """A fault of `ci.faults`, and the word with which the gate must report it."""

    fault: str
    verdict: str
    benchmarks: tuple[str, ...] = BENCHMARKS
    #: How many of `SOLVERS` run, how many of those the baseline holds, and which suffer.
    run: int = 1
    known: int = 1
    victims: slice = slice(1)


CASES = {
    "slowdown": Case("1.5 times slower", "TIME"),
    "inaccuracy": Case("1% back to the start", "SCORE"),
    "exception": Case("exception", "FAILURE"),
    "nan": Case("NaN", "FAILURE"),
    "scaled-plan": Case("times n", "FEASIBILITY", ("gw",)),
    "negative-plan": Case("negative entries", "FEASIBILITY", ("gw",)),
    "zeros-sometimes": Case("zeros in 2 of 5", "SCORE", ("gw",)),
    "blurred-plan": Case("2% back to the start", "SCORE", ("gw",)),
    "slow-sometimes": Case("200 times slower in 2 of 5", "TIME", ("gw",)),
    "all-slow": Case("10 times slower", "TIME", run=2, known=2, victims=slice(2)),
    "lone-slow": Case("21 times slower", "TIME"),
    "new-crash": Case("exception", "FAILURE", run=2, victims=slice(1, 2)),
}


@contextmanager
def busy_cores(n: int) -> Iterator[None]:
    with ExitStack() as stack:
        for _ in range(n):
            spinner = subprocess.Popen([sys.executable, "-c", "while True: pass"])
            stack.enter_context(spinner)
            stack.callback(spinner.kill)
        yield


class Trials:
    """A copy of the source tree, in which faults are planted, and its baselines."""

    def __init__(self, scratch: Path) -> None:
        self.tree, self._serial = scratch, count()
        ignored = shutil.ignore_patterns("outputs", "__cache__")
        for folder in "solvers_pkg", "ci", *(f"benchmark_{b}" for b in BENCHMARKS):
            shutil.copytree(ROOT / folder, scratch / folder, ignore=ignored)
        self._before = {name: pd.read_parquet(self._run(name)) for name in BENCHMARKS}

    def unchanged(self, name: str) -> tuple[bool, str]:
        """Whether the whole preset passes, and the verdict."""
        done = self._check(self._before[name], self._run(name))
        return done.returncode == 0, done.stdout + done.stderr

    def planted(self, name: str, case: Case) -> tuple[bool, str]:
        """Whether the gate fails and names the fault in each victim, and the verdict."""
        solvers, repetitions = list(SOLVERS[name]), _REPETITIONS[name]
        victims = solvers[case.victims]
        with ExitStack() as stack:
            for victim in victims:
                file = self.tree / f"benchmark_{name}/solvers" / SOLVERS[name][victim]
                source = file.read_text()
                stack.callback(file.write_text, source)
                fault = f"from ci.faults import plant\nplant(Solver, {case.fault!r})\n"
                file.write_text(source + fault)
            selection = [f"--solver={solver}" for solver in solvers[: case.run]]
            results = self._run(name, *selection, f"--n-repetitions={repetitions}")
        before = self._before[name]
        known = before.solver_name.isin(solvers[: case.known])
        done = self._check(before[known & (before.idx_rep < repetitions)], results)
        named = all(f"{case.verdict}  solver {v}," in done.stdout for v in victims)
        return done.returncode == 1 and named, done.stdout + done.stderr

    def _run(self, name: str, *options: str) -> str:
        output = self.tree / f"{next(self._serial)}.parquet"
        return run_preset(self.tree, name, output, *options)

    def _check(
        self, before: pd.DataFrame, results: str
    ) -> subprocess.CompletedProcess[str]:
        before.to_parquet(self.tree / "before.parquet")
        vigw = str(Path(sys.executable).with_name("vigw"))
        command = [vigw, "check", "--baseline=baseline.json"]
        update = [*command, "before.parquet", "--update"]
        subprocess.run(update, cwd=self.tree, check=True, capture_output=True)
        return subprocess.run(
            [*command, results], cwd=self.tree, capture_output=True, text=True
        )


def run_case(trials: Trials, label: str, total: int) -> bool:
    case, right = CASES.get(label), 0
    names = case.benchmarks if case else BENCHMARKS
    for trial in range(total):
        name, busy = names[trial // 2 % len(names)], trial % 2 == 1
        with busy_cores((os.cpu_count() or 1) if busy else 0):
            ok, verdict = trials.planted(name, case) if case else trials.unchanged(name)
        right += ok
        if not ok:
            print(f"  wrong: {label}, {name}, {busy=}:\n{verdict}")
    outcome = "caught" if case else "raised no alarm"
    print(f"{label}: {right} of {total} {outcome}", flush=True)
    return right == total


def main() -> int:
    labels = ["unchanged", *CASES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reruns", type=int, default=20)
    parser.add_argument("--per-fault", type=int, default=10)
    parser.add_argument(
        "--only", choices=labels, action="append", help="may be repeated"
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        trials = Trials(Path(scratch))
        outcomes = [
            run_case(trials, label, args.per_fault if label in CASES else args.reruns)
            for label in args.only or labels
        ]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
