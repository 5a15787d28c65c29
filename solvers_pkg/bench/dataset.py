"""The base class of both benchmarks' data sets."""

from pathlib import Path

from benchopt import BaseDataset

from solvers_pkg.bench.benchopt_private import Component
from solvers_pkg.bench.digests import files_digest


class BenchDataset(Component, BaseDataset):
    """A data set whose cached results go stale when one of its files changes."""

    def files(self) -> list[Path]:
        """The files that `get_data` reads, downloaded first if they are missing."""
        return []

    def prepare(self) -> None:
        """Fetch the files, for `benchopt prepare`."""
        self.files()

    def cache_key(self) -> str:
        return files_digest(Path(path) for path in self.files())
