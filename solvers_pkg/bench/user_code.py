"""Telling the user's own code from ours, and naming its version."""

import ast
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

from solvers_pkg.bench.digests import LIBRARIES, files_digest, module_files
from solvers_pkg.scaffold import benchmarks_root

# The cache's key covers these, or they cannot bring in other code.
_VOUCHED_IMPORTS = {"solvers_pkg", *LIBRARIES} | {
    *("__future__", "collections", "dataclasses", "functools", "itertools", "math"),
    *("pathlib", "typing"),
}


def is_vouched_for(component: Any) -> bool:
    """Whether the cache's key covers all the code that a component can run."""
    # A plain benchopt Dataset does not say which files it reads.
    file = getattr(component, "source_file", None)
    return (
        file is not None
        and file.is_relative_to(component.benchmark_folder)
        and not component.named_modules()
        and _imports(file) <= _VOUCHED_IMPORTS
    )


def code_version(solver: Any) -> dict[str, Any] | None:
    """The version of the user's code behind a solver; None if it is all ours.

    It holds the `label` in `$VIGW_VERSION`, a `digest` of the source, and what
    `commit_of` says of the first repository that holds the solver's file or a module
    that it uses.
    """
    file = solver.source_file
    ours = benchmarks_root().joinpath(solver.benchmark_folder.name, *file.parts[-2:])
    is_ours = ours.is_file() and ours.read_bytes() == file.read_bytes()
    names = {name.partition(".")[0] for name in solver.named_modules()}
    if not is_ours:
        names |= _imports(file) - sys.stdlib_module_names - {"numpy", "scipy"}
    modules = [module_files(name) for name in sorted(names - {"solvers_pkg"})]
    parts = [files for files in modules if files] + ([] if is_ours else [[file]])
    label = os.environ.get("VIGW_VERSION", "")
    if not parts and not label:
        return None
    commits = (commit_of(files[0]) or _installed_from(files) for files in parts)
    return {
        "label": label,
        "digest": files_digest(path for files in parts for path in files),
        **next(filter(None, commits), {}),
    }


def commit_of(file: Path) -> dict[str, Any]:
    """The `commit` of the repository that tracks `file`; empty if none does.

    `committed` (seconds since 1970) and `depth` (its ancestors) put commits in order.
    """

    def git(*arguments: str) -> str:
        command = ["git", "--literal-pathspecs", *arguments]
        done = subprocess.run(command, cwd=file.parent, capture_output=True, text=True)
        return done.stdout.strip()

    if not shutil.which("git") or not git("ls-files", "--", file.name):
        return {}
    commit = git("describe", "--always", "--dirty", "--abbrev=40", "--exclude=*")
    if not commit:
        return {}
    return {
        "commit": commit,
        "committed": int(git("log", "-1", "--no-show-signature", "--format=%ct")),
        "depth": int(git("rev-list", "--count", "HEAD")),
    }


def _installed_from(files: list[Path]) -> dict[str, Any]:
    """The commit from which pip installed a module, where that can be verified."""
    for root, origin in _direct_installs(files[0]):
        if "vcs_info" in origin:
            return {"commit": origin["vcs_info"]["commit_id"]}
        checkout = Path(url2pathname(urlparse(origin["url"]).path))
        for source in checkout, checkout / "src":
            copies = [source / file.relative_to(root) for file in files]
            # The checkout may have moved on since the install.
            if all(map(Path.is_file, copies)) and (
                files_digest(copies) == files_digest(files)
            ):
                return commit_of(copies[0])
    return {}


def _direct_installs(file: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """The folder and PEP 610 record of a distribution that installed `file`."""
    for distribution in metadata.distributions():
        if record := distribution.read_text("direct_url.json"):
            root = Path(str(distribution.locate_file(""))).resolve()
            if any(root / name == file for name in distribution.files or ()):
                yield root, json.loads(record)


@cache
def _imports(file: Path) -> set[str]:
    """The top-level modules that a file imports."""
    names = set()
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names.add("." * node.level + (node.module or ""))
    return {name.partition(".")[0] for name in names}
