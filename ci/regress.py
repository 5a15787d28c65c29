"""The regression gate: run the presets of ci/regression, then vigw check."""

import argparse
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from solvers_pkg.cli import main as vigw

ROOT = Path(__file__).resolve().parents[1]
BENCHMARKS = "gw", "vi"
# Whatever the caller has set, and whatever a base commit's default is.
ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")
}


class RunError(Exception):
    """A command that the comparison needs has failed."""


def run_preset(tree: Path, name: str, output: Path, *options: str) -> str:
    """Run a preset with the code of `tree`, whatever is installed."""
    command = [sys.executable, "-m", "benchopt", "run", f"benchmark_{name}"]
    command += ["--config", f"ci/regression/{name}.yml", "--output", str(output)]
    _call([*command, *options], tree)
    return str(output)


def gate(scratch: Path, update: bool) -> int:
    """Scores and counts against the committed baselines; no time is judged."""
    with ThreadPoolExecutor() as pool:
        runs = {
            name: pool.submit(run_preset, ROOT, name, scratch / f"{name}.parquet")
            for name in BENCHMARKS
        }
    options = ["--no-time", *(["--update"] if update else [])]
    return max(
        _check(name, [run.result(), *options], ROOT / f"ci/regression/{name}.json")
        for name, run in runs.items()
    )


def against(scratch: Path, base: str, rounds: int) -> int:
    """`base` and the working tree in turns, so that a change of load hits both."""
    tree, archive = scratch / "base", str(scratch / "base.tar")
    tree.mkdir()
    _call(["git", "archive", "--output", archive, "--end-of-options", base], ROOT)
    _call(["tar", "-xf", archive], tree)
    statuses = []
    for name in BENCHMARKS:
        if not (tree / f"ci/regression/{name}.yml").exists():
            raise RunError(f"{base} has no ci/regression/{name}.yml")
        old, new = [], []
        for i in range(rounds):
            old.append(run_preset(tree, name, scratch / f"{name}-base-{i}.parquet"))
            new.append(run_preset(ROOT, name, scratch / f"{name}-head-{i}.parquet"))
        baseline = scratch / f"{name}.json"
        statuses.append(
            vigw(["check", *old, "--baseline", str(baseline), "--update"])
            or _check(name, new, baseline)
        )
    return max(statuses)


def _check(name: str, arguments: list[str], baseline: Path) -> int:
    """`vigw check`; on GitHub Actions its verdict also goes to the job's summary."""
    print(f"benchmark_{name}: ", end="", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        verdict = Path(folder, "verdict.md")
        status = vigw(
            ["check", *arguments, f"--baseline={baseline}", f"--markdown={verdict}"]
        )
        if (summary := os.environ.get("GITHUB_STEP_SUMMARY")) and verdict.exists():
            with open(summary, "ab") as file:
                file.write(
                    f"## benchmark_{name}\n\n".encode() + verdict.read_bytes() + b"\n"
                )
    return status


def _call(command: list[str], tree: Path) -> None:
    done = subprocess.run(
        command,
        cwd=tree,
        env=os.environ | ONE_THREAD | {"PYTHONPATH": str(tree)},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        output = (done.stdout[-2000:] + done.stderr).strip()
        raise RunError(f"{' '.join(command)} failed: {output}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("gate", help=gate.__doc__)
    commands.add_parser("update", help="Rewrite the committed baselines.")
    compare = commands.add_parser(
        "against", help="Compare with a commit, time included."
    )
    compare.add_argument("base", metavar="COMMIT")
    compare.add_argument(
        "--rounds", type=int, default=2, help="runs of each tree; the fastest counts"
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        try:
            if args.command == "against":
                return against(Path(scratch), args.base, args.rounds)
            return gate(Path(scratch), update=args.command == "update")
        except RunError as error:
            print(f"regress.py: error: {error}", file=sys.stderr)
            return 2


if __name__ == "__main__":
    sys.exit(main())
