"""Every use of benchopt's private names: the file to check when benchopt is upgraded.

benchopt has no public way to extend its cache key, to replace its clock, or to see the
results of a run before the end. The classes here give the rest of the package a public
name for each of these, and `adopt` puts a `Session` around each `benchopt run`.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar

import click
import pandas as pd
import yaml
from benchopt import BaseObjective, BaseSolver, runner
from benchopt.config import DEBUG, RAISE_ON_ERROR
from benchopt.parallel_backends import parallel_run
from benchopt.results import save_results
from benchopt.stopping_criterion import StoppingCriterion
from benchopt.utils.dynamic_modules import FailedImport
from benchopt.utils.sys_info import get_sys_info

from solvers_pkg.bench.session import Session, set_aside

#: Whether the user wants the first error as a traceback, in place of a row.
STOP_AT_ERRORS = bool(DEBUG or RAISE_ON_ERROR)
# SLURM's default MaxArraySize is 1,001, and benchopt submits one array.
_LARGEST_ARRAY = 1000

system_info = get_sys_info
_benchopts_run = runner._run_benchmark


class Component:
    """Mixin for a Dataset, an Objective or a Solver."""

    _parameters: dict[str, Any]
    _module_filename: Path
    _benchmark_dir: Path
    #: The run under way, in the process of `benchopt run` alone.
    session: ClassVar[Session | None] = None

    @property
    def settings(self) -> dict[str, Any]:
        """The values of this instance's `parameters`."""
        return self._parameters

    @property
    def source_file(self) -> Path:
        return self._module_filename

    @property
    def benchmark_folder(self) -> Path:
        return self._benchmark_dir

    def named_modules(self) -> list[str]:
        """Modules that it loads by name, beside those that its file imports."""
        return []

    def cache_key(self) -> str:
        """A string that changes whenever cached results must be computed again."""
        return ""

    # benchopt hashes the pickled component, so this state is part of the key.
    def _get_state(self) -> dict[str, Any]:
        return {"cache_key": self.cache_key()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """The state serves only as a key."""


class ObjectiveHooks(Component, BaseObjective):
    """An objective for which a data set that cannot be loaded costs only its own runs."""

    def _set_dataset(self, dataset: Any) -> tuple[bool, str | None]:
        try:
            return super()._set_dataset(dataset)
        except Exception as error:
            if STOP_AT_ERRORS or self.session is None:
                raise
            return True, self.session.data_error(dataset.name, error)


class _LastRowCriterion(StoppingCriterion):
    """Stops at the row with a final status, and never discards a curve."""

    def should_stop(
        self, stop_val: int, objective_list: list[dict[str, Any]]
    ) -> tuple[bool, str, int]:
        row = objective_list[-1]
        status = row["objective_status"]
        # benchopt keeps the rows only of a run that it shows as "done".
        if status in ("diverged", "failed", "skipped"):
            print(f"\r    {self.solver} {status}: {row['objective_reason']}")
        shown = {"running": "running", "budget": "timeout"}.get(status, "done")
        return status != "running", shown, stop_val + 1


class Curve:
    """The rows of one run, kept in benchopt's callback but timed by our clock."""

    def __init__(self, callback: Any) -> None:
        self._callback = callback
        self.rows: list[dict[str, Any]] = callback.curve
        self.max_rows: int = callback.stopping_criterion.max_runs
        self.timeout: float | None = callback.stopping_criterion.timeout
        self.threads: int = callback.meta.get("threads", 1)

    def add(self, result: dict[str, Any], **columns: float) -> bool:
        """Have `result` scored, add `columns` to its row, and say whether to go on."""
        self._callback.solver.latest_result = result
        self._callback.start()
        go_on = self._callback()
        self.annotate(**columns)
        return go_on

    def annotate(self, **columns: float) -> None:
        """Set columns of the latest row."""
        for row in self.rows[-1:]:
            row.update(columns)


class SolverHooks(Component, BaseSolver):
    """A solver that is handed no data in benchopt's own process."""

    sampling_strategy = "callback"
    stopping_criterion = _LastRowCriterion(strategy="callback")
    requires: ClassVar[dict[str, str]] = {}
    latest_result: dict[str, Any]
    _run_context: Any

    def _set_objective(self, objective: Any) -> tuple[bool, None]:
        self.posed = objective.get_objective()
        return False, None

    def get_result(self) -> dict[str, Any]:
        return self.latest_result

    @property
    def run_context(self) -> Any:
        """What `get_seed` draws on; pickling a solver drops it."""
        return self._run_context

    @run_context.setter
    def run_context(self, context: Any) -> None:
        self._run_context = context

    @classmethod
    def is_installed(cls, env_name: str | None = None, **options: Any) -> bool:
        """The truth for `benchopt install`; a run gives a missing package a row."""
        if env_name is not None or cls.session is not None:
            return super().is_installed(env_name, **options)
        missing = [module for module in cls.requires if find_spec(module) is None]
        if missing and options.get("raise_on_not_installed"):
            raise ImportError(f"{cls.name} needs {', '.join(missing)}")
        return not missing


class _Unusable(SolverHooks):
    """Stands in for a Solver file that cannot run, which would leave no row."""

    cause: str

    def set_objective(self, **posed: Any) -> None:
        """Never called."""

    def run(self, callback: Any) -> None:
        result = {"iterate": None, "status": "failed", "reason": self.cause}
        Curve(callback).add(result, time=0.0)

    def __reduce__(self) -> tuple[Any, ...]:
        facts = self.name, self.cause, self.source_file, self.benchmark_folder
        return _unusable_instance, facts


def _unusable(name: str, cause: str, file: Path, folder: Path) -> Any:
    facts = {"_module_filename": file, "_benchmark_dir": folder}
    return type("Solver", (_Unusable,), {"name": name, "cause": cause, **facts})


def _unusable_instance(*facts: Any) -> _Unusable:
    return _unusable(*facts).get_instance()


def _runnable(solver: Any, parameters: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    if isinstance(solver, FailedImport):
        cause = f"its file cannot be imported: {solver._exc!r}"
    elif not issubclass(solver, SolverHooks):
        cause = "a Solver must subclass solvers_pkg.bench.solver.BenchSolver"
    else:
        return solver, parameters
    files = solver._module_filename, solver._benchmark_dir
    return _unusable(solver.name, cause, *files), {}


def debugging() -> bool:
    """Whether this is `benchopt run` with `--pdb` or `--profile`."""
    options = _command_line()
    return bool(options.get("pdb") or options.get("profile"))


def adopt() -> None:
    """Call while benchopt loads an objective, which it does before it runs anything."""
    runner._run_benchmark = _run_in_session
    # This early, since a Solver file with a syntax error ends the command next.
    options = _command_line()
    output = options.get("output", "None")
    if output == "None" and options.get("config_file"):
        config = yaml.safe_load(Path(options["config_file"]).read_bytes())
        output = config.get("output", output)
    if output != "None" and Component.session is None:
        set_aside(_output_path(Path(options["benchmark"]), output))


def _command_line() -> dict[str, Any]:
    context = click.get_current_context(silent=True)
    return context.params if context and context.command.name == "run" else {}


def _output_path(benchmark_folder: Path, output: str) -> Path:
    """The file that benchopt writes for this `--output`."""
    path = Path(output)
    if path.name == output:
        path = benchmark_folder / "outputs" / path
    return path if path.suffix == ".csv" else path.with_suffix(".parquet")


def _run_in_session(
    benchmark: Any, solvers: list[Any], *arguments: Any, **options: Any
) -> Any:
    if not issubclass(benchmark.get_benchmark_objective(), ObjectiveHooks):
        return _benchopts_run(benchmark, solvers, *arguments, **options)
    solvers = [_runnable(*selection) for selection in solvers]
    output, folder = options["output_file"], benchmark.benchmark_dir
    path = None if output == "None" else _output_path(folder, output)
    with Session(path, folder, _save) as session, _installed(session):
        for dataset, _ in options["datasets"]:
            if isinstance(dataset, FailedImport):
                session.data_error(dataset.name, dataset._exc)
        return _benchopts_run(benchmark, solvers, *arguments, **options)


@contextmanager
def _installed(session: Session) -> Iterator[None]:
    before = runner.parallel_run, runner.save_results
    Component.session = session
    runner.parallel_run = partial(_results, session)
    runner.save_results = lambda frame, path: session.save(path)
    try:
        yield
    finally:
        Component.session = None
        runner.parallel_run, runner.save_results = before


def _save(rows: list[dict[str, Any]], path: Path) -> Path:
    return save_results(pd.DataFrame(rows), path)


def _results(
    session: Session,
    benchmark: Any,
    run: Any,
    planned: Iterable[dict[str, Any]],
    config: dict[str, Any],
    collect: bool,
) -> Iterator[tuple[Any, ...]]:
    """`parallel_run`, with the session deciding what the cache may replay."""
    replays: list[tuple[Any, ...]] = []

    def to_compute() -> Iterator[dict[str, Any]]:
        for job in planned:
            # `meta` travels to any worker, and is part of the cache's key.
            job["meta"]["threads"] = session.threads
            vouched = session.admit(job["dataset"], job["objective"], job["solver"])
            if vouched and not job["force"] and run.check_call_in_cache(**job):
                rows, *outcome = run(**job)
                if session.replay(rows):
                    replays.append((rows, *outcome, True))
                    continue
            yield job | {"force": True}

    for batch in _batches(to_compute(), config):
        for result in parallel_run(benchmark, run, batch, dict(config), collect):
            rows, key, status = result[:3]
            session.keep(rows)
            if status == "error":
                session.problem(f"{key[2]} on {key[0]} ended in an error")
            while replays:
                yield replays.pop(0)
            yield result
    yield from replays


def _batches(jobs: Iterator[Any], config: dict[str, Any]) -> Iterator[Iterable[Any]]:
    if config["backend"] == "submitit":
        return iter(lambda: list(islice(jobs, _LARGEST_ARRAY)), [])
    return iter([jobs])
