"""One `benchopt run`: what its cache may replay, and keeping what it has finished."""

import json
import shlex
import signal
import sys
import tempfile
import threading
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, Self

import click

from solvers_pkg.bench.threads import requested_threads
from solvers_pkg.bench.user_code import code_version, is_vouched_for

Rows = list[dict[str, Any]]
_STAMP = "%Y-%m-%d_%Hh%Mm%S"


class Session:
    """A context that saves the finished runs however it is left.

    Parameters
    ----------
    output
        The result file that the user asked for, if any.
    benchmark_folder
        Its `outputs` folder takes the results where `output` cannot.
    write
        Writes rows to a path, or beside it if that exists, and returns the file.
    """

    def __init__(
        self,
        output: Path | None,
        benchmark_folder: Path,
        write: Callable[[Rows, Path], Path],
    ) -> None:
        self.threads = requested_threads()
        self._output, self._write = output, write
        self._spare_folders = benchmark_folder / "outputs", Path(tempfile.gettempdir())
        self._rows: Rows = []
        self._versions: dict[str, dict[str, Any] | None] = {}
        self._problems: list[str] = []
        self._saved = False

    def __enter__(self) -> Self:
        # CI runners and SLURM end a job with SIGTERM.
        if threading.current_thread() is threading.main_thread():
            self._on_term = signal.signal(signal.SIGTERM, signal.default_int_handler)
        return self

    def __exit__(self, kind: Any, error: BaseException | None, trace: Any) -> None:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, self._on_term)
        if error is not None and self._rows and not self._saved:
            interrupted = isinstance(error, KeyboardInterrupt)
            self.problem("the run was interrupted" if interrupted else _describe(error))
            self.save(self._output)
        if isinstance(error, OSError):
            raise click.ClickException(_describe(error)) from error
        if error is None and self._problems:
            raise click.ClickException("; ".join(self._problems))

    def admit(self, dataset: Any, objective: Any, solver: Any) -> bool:
        """Note a run that is due, and say whether the cache can vouch for its code."""
        if str(solver) not in self._versions:
            self._versions[str(solver)] = code_version(solver)
        return all(map(is_vouched_for, (dataset, objective, solver)))

    def replay(self, rows: Rows) -> bool:
        """Keep a cached run, unless it gave no result: that may have been bad luck."""
        if not rows or rows[-1]["objective_status"] not in ("converged", "budget"):
            return False
        self.keep(rows, cached=True)
        return True

    def keep(self, rows: Rows, cached: bool = False) -> None:
        """Take a finished run, and add to its provenance what no worker knows."""
        for last in rows[-1:]:
            origin = json.loads(last["objective_provenance"]) | {
                "command": shlex.join([Path(sys.argv[0]).name, *sys.argv[1:]]),
                "cached": cached,
                "version": self._versions[last["solver_name"]],
            }
            last["objective_provenance"] = json.dumps(origin)
        self._rows += rows

    def problem(self, text: str) -> str:
        """Note why runs are missing: the results say so, and the command fails."""
        if text not in self._problems:
            self._problems.append(text)
        return text

    def data_error(self, dataset: str, error: BaseException) -> str:
        return self.problem(f"{dataset}: {_describe(error)}")

    def save(self, path: Path | None) -> Path:
        """Write the runs to `path` or, if that fails, wherever they can be written."""
        self._saved = True
        missing = "; ".join(self._problems)
        rows = [row | {"incomplete": missing} for row in self._rows]
        name = f"benchopt_run_{datetime.now():{_STAMP}}.parquet"
        *choices, last = filter(None, [path, *(f / name for f in self._spare_folders)])
        for choice in choices:
            try:
                choice.parent.mkdir(parents=True, exist_ok=True)
                return self._write(rows, choice)
            except OSError as error:
                self.problem(f"cannot write {choice}: {_describe(error)}")
        return self._write(rows, last)


def set_aside(output: Path) -> None:
    """Rename an earlier result file, so that nothing takes it for this run's.

    benchopt would leave it in place, and write the new results under another name.
    """
    if output.is_file():
        stem = (
            f"{output.stem}_{datetime.fromtimestamp(output.stat().st_mtime):{_STAMP}}"
        )
        while output.with_stem(stem).exists():
            stem += "_"
        try:
            output.rename(output.with_stem(stem))
        except OSError as error:
            raise click.ClickException(f"cannot replace {output}: {error}") from error
        print(f"The earlier {output} is now {output.with_stem(stem)}")


def _describe(error: BaseException) -> str:
    text = " ".join(str(error).split())
    plain = isinstance(error, ValueError | OSError)
    return text if plain else f"{type(error).__name__}: {text}"
