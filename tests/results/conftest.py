import json

import pytest
from result_files import write

from solvers_pkg.cli import main


@pytest.fixture
def report(tmp_path):
    """Run `vigw report` on a file per list of rows, and return its JSON."""

    def call(*files, options=()):
        paths = [write(tmp_path / f"{i}.parquet", rows) for i, rows in enumerate(files)]
        assert main(["report", *paths, "--json", f"{tmp_path}/r.json", *options]) == 0
        return json.loads((tmp_path / "r.json").read_text())

    return call


@pytest.fixture
def check(tmp_path, capsys):
    """Check `new` against a baseline made from `old`; return status and text."""
    baseline = f"--baseline={tmp_path}/baseline.json"

    def call(old, new, *options):
        update = ["check", write(tmp_path / "old.pq", old), baseline, "--update"]
        assert main(update) == 0
        capsys.readouterr()
        status = main(["check", write(tmp_path / "new.pq", new), baseline, *options])
        return status, "".join(capsys.readouterr())

    return call
