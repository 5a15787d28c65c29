"""Imports point one way, as docs/architecture.md says."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest
from benchopt_runs import ROOT

SHARED = {"arguments", "threads", "devices", "jit", "memory", "output", "scaffold"}
SHARED |= {"numba_dot"}


def file_imports(file):
    package = ".".join(file.relative_to(ROOT).parent.parts)
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def imports(folder):
    for file in (ROOT / "solvers_pkg" / folder).rglob("*.py"):
        yield from file_imports(file)


@pytest.mark.parametrize(
    ("folder", "ours", "forbidden"),
    [
        ("gw", set(), {"benchopt", "pandas"}),
        ("vi", {"data"}, {"benchopt", "pandas", "ot"}),
        ("data", set(), {"benchopt", "numba"}),
        ("bench", {"gw", "vi", "data"}, set()),
        ("results", set(), {"numba", "ot"}),
        ("pot_patch", set(), {"benchopt", "numba"}),
    ],
)
def test_a_folder_imports_only_what_lies_below_it(folder, ours, forbidden):
    names = [name.split(".") for name in imports(folder)]
    assert {name[1] for name in names if name[0] == "solvers_pkg"} <= ours | SHARED | {
        folder
    }
    assert names and not {name[0] for name in names} & forbidden


def test_the_reference_needs_only_pot():
    names = file_imports(ROOT / "solvers_pkg/gw/reference.py")
    assert {name.split(".")[0] for name in names} - sys.stdlib_module_names == {"ot"}


def test_importing_the_solvers_stays_light():
    program = "import sys, solvers_pkg.gw, solvers_pkg.vi; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numba", "ot", "pandas", "benchopt", "sklearn"} & set(loaded)


def test_one_file_holds_every_use_of_benchopts_private_names():
    private = re.compile(
        r"from benchopt\.|import benchopt\.|\._(parameters|module_filename|run_context"
        r"|set_dataset|set_objective|get_state|benchmark_dir)\b"
    )
    folders = "solvers_pkg", "benchmark_gw", "benchmark_vi", "ci"
    files = [file for folder in folders for file in (ROOT / folder).rglob("*.py")]
    users = [file.name for file in files if private.search(file.read_text("utf-8"))]
    assert users == ["benchopt_private.py"]


@pytest.mark.parametrize("folder", ["bench", "results", "gw", "vi"])
def test_no_modules_import_each_other_in_a_circle(folder):
    graph = {}
    for file in (ROOT / "solvers_pkg" / folder).rglob("*.py"):
        names = list(file_imports(file))
        module = ".".join(file.relative_to(ROOT).with_suffix("").parts)
        graph[module] = {*names, *(name.rpartition(".")[0] for name in names)}
    assert list(TopologicalSorter(graph).static_order())


def test_the_folders_of_vi_import_one_way():
    layers = ["kernels", "prox", "operators", "methods", "outer", "problems", "api"]
    for depth, layer in enumerate(layers[:-1]):
        used = {name.split(".")[2] for name in imports(f"vi/{layer}") if ".vi." in name}
        assert used and not used & set(layers[depth + 1 :])


def test_the_folders_of_gw_import_one_way():
    layers = ["projection", "kernels", "geometry", "tuned"]
    for depth, layer in enumerate(layers):
        used = {name.split(".")[2] for name in imports(f"gw/{layer}") if ".gw." in name}
        assert used and not used & {*layers[depth + 1 :], "api", "reference"}
