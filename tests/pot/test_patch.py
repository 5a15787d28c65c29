"""`vigw pot-patch` on a mock of POT's tree, and (heavy) on POT's real source."""

import ast
import os
import re
import shutil
import subprocess
import sys

import pytest
from benchopt_runs import ROOT, environment
from installed_pot import INSTALLED_POT, lend_extensions

from solvers_pkg.cli import main
from solvers_pkg.pot_patch import patch_pot

GW = ROOT / "solvers_pkg/gw"
MOCK = {
    "setup.py": "",
    "ot/__init__.py": 'from . import gromov\n\n__version__ = "0.9.7"\n',
    "ot/gromov/__init__.py": 'from math import pi\n\n\n__all__ = [\n    "pi",\n]\n',
    "README.md": (
        "* [Quantized (Fused) Gromov-Wasserstein](a.html) \\[1].\n\n"
        "\\[1] First.\n\n\\[92] Last, on\ntwo lines."
    ),
    "ot/solvers.py": '''from .gromov import (
    pi,
)


def solve_gromov(M, Ca, Cb, a, b, loss_fun, symmetric, alpha, reg, method):
    """
    method : str, optional
        Which.
    """
    if reg is None or reg == 0:  # exact OT
        return pi
''',
    "docs/source/user_guide.rst": ":any:`ot.gromov.entropic_gromov_wasserstein`.\n\nOn.\n",
    "RELEASES.md": "# Releases\n\n## 0.9.7\n\n#### New features\n\n- Old\n",
}
# What POT's pre-commit hooks run: the defaults of their ruff, and NumPy 2's rule.
POT_LINT = ["ruff", "check", "--isolated", "--select=E4,E7,E9,F,NPY201"]
POT_FORMAT = ["ruff", "format", "--isolated", "--check"]
ADDED = [
    "ot/gromov/_ipg.py",
    "ot/gromov/__init__.py",
    "test/gromov/test_ipg.py",
    "examples/gromov/plot_ipg_gromov.py",
]
# The source distribution leaves out the conftest.py that these tests rely on.
CONFTEST = """
import jax, ot, pytest
jax.config.update("jax_enable_x64", True)
pytest.skip_backend = pytest.mark.skip_backend

@pytest.fixture(params=ot.backend.get_backend_list(), ids=str)
def nx(request):
    for mark in request.node.iter_markers("skip_backend"):
        if str(request.param) in mark.args:
            pytest.skip()
    return request.param
"""


def mock_pot(folder, changed=None, newline="\n"):
    for name, text in (MOCK | (changed or {})).items():
        if text is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, newline=newline)
    return folder


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def output(folder, *command, **options):
    done = subprocess.run(
        command,
        cwd=folder,
        env=environment(PYTHONPATH=folder, MPLBACKEND="agg"),
        capture_output=True,
        **options,
    )
    assert done.returncode == 0, (done.stdout + done.stderr).decode()
    return done.stdout.decode()


def test_copies_the_solver_as_it_is_and_edits_pots_files(tmp_path):
    report = patch_pot(mock_pot(tmp_path), diff=False)
    ours = (GW / "reference.py").read_text("utf-8").splitlines()
    theirs = (tmp_path / "ot/gromov/_ipg.py").read_text("utf-8").splitlines()
    assert [new for old, new in zip(ours, theirs, strict=True) if old != new] == [
        "from ..backend import get_backend",
        "from ._utils import gwloss, init_matrix",
        "from ..utils import check_random_state",
    ]
    for name in ADDED:
        ast.parse((tmp_path / name).read_text("utf-8"), feature_version=(3, 7))
    guide = (tmp_path / "docs/source/user_guide.rst").read_text()
    assert re.fullmatch(r"(?s):any:.*ipg_gromov_wasserstein.*\n\nOn.\n", guide)
    assert "edited README.md" in report
    readme = (tmp_path / "README.md").read_text()
    assert re.match(r"\* \[Inexact projected.* \\\[93\]\.\n\* \[Quantized", readme)
    assert "two lines.\n\n\\[93] Liang" in readme
    output(tmp_path, *POT_LINT, *ADDED)
    output(tmp_path, *POT_FORMAT, *ADDED)


def test_patched_tree_solves_without_this_project_or_numba(tmp_path):
    mock_pot(tmp_path, {"ot/solvers.py": None})
    shutil.copytree(INSTALLED_POT, tmp_path / "ot", dirs_exist_ok=True)
    lend_extensions(tmp_path)
    patch_pot(tmp_path, diff=False)
    output(tmp_path, *POT_LINT, "ot/solvers/_gromov.py")
    output(tmp_path, *POT_FORMAT, "ot/solvers/_gromov.py")
    script = """
import sys
sys.modules.update(solvers_pkg=None, numba=None)
import numpy as np, ot
C1, C2 = np.array([[[0, 1, 3], [1, 0, 2], [3, 2, 0]], [[0, 2, 3], [2, 0, 1], [3, 1, 0]]])
result = ot.solve_gromov(1.0 * C1, 1.0 * C2, method="ipg")
assert "err" in result.log and (result.plan == ot.gromov.ipg_gromov_wasserstein(C1, C2)).all()
print(result.plan.argmax(axis=1))
"""
    assert output(tmp_path, sys.executable, "-c", script).strip() == "[2 1 0]"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_diff_writes_nothing_and_applies_to_the_same_tree(tmp_path, newline):
    shown, patched = (mock_pot(tmp_path / name, newline=newline) for name in "ab")
    before = contents(shown)
    diff = patch_pot(shown, diff=True)
    assert contents(shown) == before
    output(shown, "git", "apply", input=diff.encode())
    patch_pot(patched, diff=False)
    assert contents(shown) == contents(patched)
    readme = contents(patched)["README.md"]
    assert readme.count(b"\n") == readme.count(newline.encode())


def test_second_run_changes_nothing_and_an_interrupted_one_is_completed(tmp_path):
    patch_pot(mock_pot(tmp_path), diff=False)
    once = contents(tmp_path)
    assert "nothing changed" in patch_pot(tmp_path, diff=False)
    assert patch_pot(tmp_path, diff=True) == ""
    assert contents(tmp_path) == once
    (tmp_path / "RELEASES.md").write_text(MOCK["RELEASES.md"])
    (tmp_path / "ot/gromov/_ipg.py").unlink()
    patch_pot(tmp_path, diff=False)
    assert contents(tmp_path) == once


def test_a_taken_reference_number_moves_everywhere(tmp_path):
    readme = MOCK["README.md"] + "\n\n[93] Newer.\n\n[94] Newest.\n"
    patch_pot(mock_pot(tmp_path, {"README.md": readme}), diff=False)
    assert "Newest.\n\n\\[95] Liang" in (tmp_path / "README.md").read_text()
    for name in ("ot/gromov/_ipg.py", "examples/gromov/plot_ipg_gromov.py"):
        cited = re.findall(r"\[(9\d)\]", (tmp_path / name).read_text())
        assert set(cited) == {"95"}
    assert patch_pot(tmp_path, diff=True) == ""


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("## 0.9.7\n", "## 0.9.8.dev0\n\n#### New features\n\nNOTE\n\n## 0.9.7\n"),
        (
            "## 0.9.8dev\n\n#### New features \n\n- Old\n",
            "## 0.9.8dev\n\n#### New features \n\nNOTE\n- Old\n",
        ),
        (
            "## 0.9.8dev\n\n## 0.9.7\n#### New features\n",
            "## 0.9.8dev\n\n#### New features\n\nNOTE\n\n## 0.9.7\n#### New features\n",
        ),
    ],
)
def test_release_note_goes_to_the_release_in_development(tmp_path, before, after):
    patch_pot(mock_pot(tmp_path, {"RELEASES.md": before}), diff=False)
    releases = (tmp_path / "RELEASES.md").read_text()
    assert re.sub(r"- Add .*ipg_gromov_wasserstein.*", "NOTE", releases) == after


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        (dict.fromkeys(MOCK), "not a POT source tree"),
        ({"setup.py": None}, "not a POT source tree"),
        ({"ot/__init__.py": ""}, "no version"),
        ({"ot/__init__.py": '__version__ = "0.9.6.post1"'}, "POT 0.9.6.post1"),
        ({"ot/__init__.py": '__version__ = "1.0.0"'}, "POT 1.0.0"),
        ({"ot/gromov/__init__.py": ""}, "no __all__"),
        ({"ot/gromov/_ipg/api.py": ""}, "from another patch"),
        ({"ot/solvers.py": ""}, "solve_gromov is not as"),
        ({"docs/source/user_guide.rst": ""}, "user guide does not"),
        ({"README.md": "POT"}, "no numbered references"),
        ({"README.md": "[1] First."}, "does not list"),
        ({"RELEASES.md": None}, "RELEASES.md is missing"),
        ({"RELEASES.md": ""}, "no release"),
        ({"test/gromov/test_ipg.py": "# mine"}, "test_ipg.py exists"),
    ],
)
def test_refusal_is_one_line_and_writes_nothing(tmp_path, capsys, changed, cause):
    before = contents(mock_pot(tmp_path, changed))
    assert main(["pot-patch", str(tmp_path)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert contents(tmp_path) == before


@pytest.fixture(scope="module")
def real_pot(tmp_path_factory):
    """A patched copy of $POT_CHECKOUT, or else of POT's source distribution."""
    folder = tmp_path_factory.mktemp("pot")
    if checkout := os.environ.get("POT_CHECKOUT"):
        ignore = shutil.ignore_patterns(".git")
        tree = shutil.copytree(checkout, folder / "checkout", ignore=ignore)
    else:
        # 0.9.7 has no source distribution; this release is the same code.
        request = ["--no-deps", "--no-binary=pot", "pot==0.9.7.post1"]
        output(folder, sys.executable, "-m", "pip", "download", *request)
        shutil.unpack_archive(next(folder.glob("*.tar.gz")), folder, filter="data")
        tree = next(folder.glob("*/setup.py")).parent
        (tree / "test/conftest.py").write_text(CONFTEST)
    lend_extensions(tree)
    patch_pot(tree, diff=False)
    return tree


def run_pots_tests(tree, *arguments):
    # POT's own options need pytest-cov.
    options = ["-o", "addopts=", "-q", "-rp"]
    return output(tree, sys.executable, "-m", "pytest", *options, *arguments)


@pytest.mark.heavy
def test_real_pot_lints_the_patch(real_pot):
    output(real_pot, *POT_LINT, *ADDED)
    output(real_pot, *POT_FORMAT, *ADDED)
    output(real_pot, "codespell", "--ignore-words-list=ot", *ADDED)
    assert patch_pot(real_pot, diff=True) == ""


@pytest.mark.heavy
def test_real_pot_passes_the_added_tests_on_every_back_end(real_pot):
    added = ["test/gromov/test_ipg.py", "ot/gromov/_ipg.py", "--doctest-modules"]
    report = run_pots_tests(real_pot, *added)
    assert "skipped" not in report
    assert report.count("::test_ipg_dtype_device[") >= 3  # NumPy, PyTorch and JAX


@pytest.mark.heavy
def test_real_pot_passes_its_own_gromov_tests(real_pot):
    # Of these, the source distribution has only the second.
    suites = ["test/gromov", "test/test_solvers.py"]
    assert "PASSED" in run_pots_tests(real_pot, *suites, "-k", "gromov and not ipg")


@pytest.mark.heavy
def test_real_pot_runs_the_example(real_pot):
    printed = output(real_pot, sys.executable, "examples/gromov/plot_ipg_gromov.py")
    assert re.search(r"^iPG: .* 100% correct", printed, re.MULTILINE)
