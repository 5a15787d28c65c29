"""The CuPy back end: on a stand-in everywhere, and on a GPU under `make test-gpu`."""

import json
import os
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import cupy_stand_in
import numpy as np
import pytest
from scipy import sparse
from vi_problems import PROBLEMS, reflected, samples

from solvers_pkg import vi
from solvers_pkg.data.clouds import point_clouds
from solvers_pkg.data.operators import monotone_affine, random_game
from solvers_pkg.data.random_graphs import paper_graphs, power_law_graphs
from solvers_pkg.devices import NoGPUError, load_cupy, on_gpu
from solvers_pkg.gw import ipg
from solvers_pkg.memory import TooLargeError
from solvers_pkg.vi.kernels import open_backend

ROOT = Path(__file__).parents[2]
RNG = np.random.default_rng(0)
DIRECTED = RNG.random((130, 130))
FORBIDDING = np.where(np.tril(DIRECTED, -1) > 0.5, np.inf, 0)
FAR = DIRECTED + np.diag([1e9] + [0] * 129)
MATRIX_PROBLEMS = sorted(set(PROBLEMS) - {"function", "traffic"})
FIRST_ORDER = [
    partial(vi.aduca, variant="paper"),
    partial(vi.aduca, variant="paper", output="average"),
    vi.graal,
    vi.extragradient,
]
TWO_BLOCK = [vi.coder, vi.coder_linesearch, vi.pccm]


def pair(instance, **options):
    return {"C1": instance.C1, "C2": instance.C2, **options}


GW_CASES = {
    "dense": lambda: pair(paper_graphs(140, noise=0.02)),
    "sparse": lambda: pair(power_law_graphs(200)),
    "low rank, two starts": lambda: pair(point_clouds(200), n_starts=2),
    "dense, over 512": lambda: pair(paper_graphs(520, noise=0.02)),
    "low rank, over 512": lambda: pair(point_clouds(600, noise=0.01)),
    "sparse, over 512": lambda: pair(power_law_graphs(600, noise=0.02)),
    "simplex: a short run": lambda: pair(point_clouds(140), max_iter=4),
    "simplex: small": lambda: pair(point_clouds(30), M=DIRECTED[:30, :30]),
    "forbidden pairs": lambda: {"C1": DIRECTED, "C2": DIRECTED, "M": FORBIDDING},
    "dear pairs": lambda: {
        "C1": DIRECTED,
        "C2": DIRECTED,
        "M": FORBIDDING.clip(0, 1e12),
    },
    "a far point": lambda: {"C1": FAR, "C2": FAR[::-1, ::-1]},
    "simplex: convex": lambda: {
        "C1": point_clouds(4).C1,
        "C2": np.exp(-50 * point_clouds(20).C1 ** 2),
    },
    "asymmetric": lambda: {"C1": DIRECTED, "C2": DIRECTED[::-1, ::-1]},
    "fused, zero weights, a start": lambda: pair(
        point_clouds(12), M=DIRECTED[:12, :12], p=np.arange(12) / 66, init=np.eye(12)
    ),
}


@pytest.fixture
def stand_in(monkeypatch):
    return cupy_stand_in.install(monkeypatch)


@pytest.fixture(params=["stand-in", pytest.param("gpu", marks=pytest.mark.gpu)])
def cupy(request):
    return (
        load_cupy() if request.param == "gpu" else request.getfixturevalue("stand_in")
    )


def to_device(cupy, value):
    if sparse.issparse(value):
        return open_backend("cupy").put(value)
    return cupy.asarray(value) if isinstance(value, np.ndarray) else value


@pytest.mark.parametrize("case", GW_CASES)
def test_ipg_matches_the_cpu_and_stays_on_the_device(cupy, case):
    if case.startswith("simplex"):
        pytest.importorskip("ot")
    arguments = GW_CASES[case]()
    expected = ipg(**arguments, backend="numpy")
    result = ipg(**{name: to_device(cupy, value) for name, value in arguments.items()})
    assert on_gpu(result.plan) and result.converged == expected.converged
    assert result.loss == pytest.approx(expected.loss, rel=1e-6, abs=1e-12)
    assert result.marginal_error <= 1e-9


@pytest.mark.gpu
def test_the_papers_variant_runs_on_pots_cupy_back_end():
    pytest.importorskip("ot")
    arguments = pair(paper_graphs(40, noise=0.02), variant="paper")
    expected, result = (ipg(**arguments, backend=b) for b in ("numpy", "cupy"))
    assert result.converged and result.loss == pytest.approx(expected.loss)


def test_host_inputs_get_host_results(cupy):
    plans = []
    result = ipg(
        DIRECTED, DIRECTED, backend="cupy", callback=lambda at: plans.append(at.plan())
    )
    assert all(isinstance(plan, sparse.csr_array) for plan in [result.plan, *plans])
    assert isinstance(vi.aduca(PROBLEMS["svm"](), backend="cupy").solution, np.ndarray)


@pytest.mark.parametrize("name", MATRIX_PROBLEMS)
def test_vi_methods_match_the_cpu(cupy, name):
    problem = PROBLEMS[name]()
    bilinear = [] if name == "huber" else [vi.pdhg]
    for solve in FIRST_ORDER + ([] if "affine" in name else TWO_BLOCK + bilinear):
        expected, result = (
            solve(problem, max_cycles=30, backend=b) for b in ("numpy", "cupy")
        )
        np.testing.assert_allclose(result.point, expected.point, atol=1e-8)
    assert problem.scores(vi.aduca(problem, backend="cupy").point)["gap"] <= 1e-6


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("kind", ["tall svm", "wide svm", "game", "affine"])
def test_float32_on_the_device_is_certified_in_float64(cupy, kind, convert):
    problem, (A, *rest) = {
        "tall svm": (vi.ElasticNetSVM, samples(1500, 12)),
        "wide svm": (partial(vi.ElasticNetSVM, l1=0.0, l2=1e-2), samples(300, 400)),
        "game": (vi.MatrixGame, [random_game(8, 9)]),
        "affine": (vi.AffineBox, monotone_affine(20)),
    }[kind]
    A = convert(A.astype(np.float32))
    result = vi.aduca(problem(*(to_device(cupy, x) for x in (A, *rest))), tol=1e-4)
    assert on_gpu(result.point) and result.converged
    exact = problem(A.astype(float), *rest).scores(result.point.get())["gap"]
    assert result.gap == pytest.approx(exact, abs=1e-12)


def test_a_users_method_and_the_central_path_run_on_the_device(cupy):
    result = vi.solve(PROBLEMS["saddle"](), reflected, variant="tuned", backend="cupy")
    assert result.converged
    X, y = samples(20, 40)
    assert vi.solve(vi.ElasticNetSVM(1e4 * X, y, l2=0), backend="cupy").converged


def test_sequential_work_is_refused_with_a_reason(stand_in):
    for solve, name in (
        (vi.aduca, "traffic"),
        (vi.aduca, "function"),
        (vi.coder, "affine"),
        (vi.prox_sdca, "svm"),
    ):
        with pytest.raises(vi.NotApplicableError, match=r"CPU|Numba"):
            solve(PROBLEMS[name](), backend="cupy")


def waits_of(solve):
    before = cupy_stand_in.log.waits
    result = solve()
    return cupy_stand_in.log.waits - before, result


def test_few_waits_for_the_device(stand_in):
    waits, result = waits_of(
        lambda: vi.aduca(
            PROBLEMS["svm"](), variant="paper", max_cycles=200, backend="cupy"
        )
    )
    assert waits <= 1.3 * result.n_cycles
    waits, result = waits_of(lambda: ipg(**pair(paper_graphs(300)), backend="cupy"))
    assert waits <= 20 * result.n_iter


def test_only_the_inputs_are_sent_to_the_device(stand_in):
    x, before = paper_graphs(300), cupy_stand_in.log.sent
    ipg(x.C1, x.C2, backend="cupy")
    assert 2 <= (cupy_stand_in.log.sent - before) / x.C1.nbytes < 2.2


def test_the_estimate_counts_the_copies_of_host_inputs(stand_in, monkeypatch):
    C = np.random.default_rng(0).random((1500, 1500))
    C += C.T
    monkeypatch.setattr(cupy_stand_in.log, "free_bytes", 11 * C.nbytes)
    assert ipg(*[stand_in.asarray(C)] * 2, max_iter=0).stop_reason == "max_iter"
    with pytest.raises(TooLargeError):
        ipg(C, C, backend="cupy", max_iter=0)


def test_the_stand_in_has_cupys_traps(stand_in):
    with pytest.raises(RuntimeError, match="does not compile"):
        stand_in.fuse(lambda x: x)
    with pytest.raises(RuntimeError, match="illegal memory"):
        stand_in.zeros((0, 600)).cumsum(axis=1)
    with pytest.raises(MemoryError):
        stand_in.vdot(stand_in.ones((2, 2)), stand_in.ones((2, 2)))


def test_missing_cuda_libraries_are_named(stand_in):
    def fail(*arguments):
        raise RuntimeError("failed to load libnvrtc.so.12")

    stand_in.ones = fail
    with pytest.raises(NoGPUError, match=r"\[ctk\].*libnvrtc"):
        ipg(DIRECTED, DIRECTED, backend="cupy")


_BARE = """
import sys, pytest
for name in "numba ot pandas psutil threadpoolctl sklearn tabulate pooch hypothesis".split():
    sys.modules[name] = None
cases = "test_ipg_matches and fused or test_vi_methods and svm or test_float32 or test_host"
assert pytest.main(["-q", "tests/gpu", "-k", cases]) == 0
import cupy_stand_in
cupy_stand_in.install(pytest.MonkeyPatch())
from ci.speed import gpu
gpu.main(["--points=130", "--rows=50"])
"""


def test_tests_and_benchmark_need_only_numpy_scipy_and_pytest():
    bare = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONPATH": "tests"}
    command = [sys.executable, "-c", _BARE]
    printed = subprocess.check_output(command, cwd=ROOT, env=bare, text=True)
    assert "n = 520, iPG, cupy" in printed and "gisette's shape" in printed


def test_too_large_for_the_device(stand_in, monkeypatch):
    monkeypatch.setattr(cupy_stand_in.log, "free_bytes", 2**20)
    C = np.zeros((3000, 3000))
    for solve in (
        lambda: ipg(C, C, backend="cupy"),
        lambda: vi.aduca(vi.MatrixGame(C), backend="cupy"),
    ):
        with pytest.raises(TooLargeError, match="GiB"):
            solve()


def test_without_cupy_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", None)
    with pytest.raises(NoGPUError, match="cuda12"):
        ipg(DIRECTED, DIRECTED, backend="cupy")
    assert ipg(DIRECTED, DIRECTED).converged


_FIND_UNKNOWN = """
import inspect, json, pkgutil, sys, cupy_backends.cuda.libs
cupy_backends.cuda.libs.cublas = None  # its wrappers then import without the library
for path, keywords in json.load(sys.stdin):
    try:
        target = pkgutil.resolve_name(path)
    except AttributeError:
        owner, name = path.rsplit(".", 1)
        classes = getattr(pkgutil.resolve_name(owner), "__mro__", ())[:-1]
        if not any(f"self.{name} = " in inspect.getsource(c) for c in classes):
            print(path)
        continue
    try:
        forms = [c.__init__ for c in target.__mro__] if isinstance(target, type) else [target]
        known = [name for f in forms if keywords for name in inspect.signature(f).parameters]
    except ValueError:  # compiled: its docstring holds the signature
        known = target.__doc__
    for keyword in keywords:
        if keyword not in known and not (type(target).__name__ == "ufunc" and keyword == "out"):
            print(path, keyword)
"""


@pytest.mark.heavy
def test_real_cupy_has_every_name_and_compiles_every_fused_function(stand_in, tmp_path):
    for case in GW_CASES:
        test_ipg_matches_the_cpu_and_stays_on_the_device(stand_in, case)
    for name in MATRIX_PROBLEMS:
        test_vi_methods_match_the_cpu(stand_in, name)
    for kind in "tall svm", "wide svm":
        for convert in np.asarray, sparse.csr_array:
            test_float32_on_the_device_is_certified_in_float64(stand_in, kind, convert)
    # Kept out of the environment, where POT would try to use it.
    install = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "-q",
        "--target",
        tmp_path,
        "cupy-cuda12x>=14",
        "nvidia-cuda-nvrtc-cu12",
        "nvidia-cuda-runtime-cu12",
    ]
    subprocess.run(install, check=True)
    used = sorted(cupy_stand_in.log.used)
    planted = [("cupy.no_such_name", []), ("cupy.sort", ["no_such_keyword"])]
    found = subprocess.run(
        [sys.executable, "-c", _FIND_UNKNOWN],
        input=json.dumps(used + planted),
        cwd=tmp_path,
        text=True,
        capture_output=True,
        check=True,
    )
    assert len(used) > 80
    assert found.stdout.splitlines() == [
        "cupy.no_such_name",
        "cupy.sort no_such_keyword",
    ]
    fused = sorted(cupy_stand_in.log.fused)
    sources = "".join(
        file.read_text("utf-8") for file in ROOT.glob("solvers_pkg/**/*.py")
    )
    written = set(re.findall(r"\bfused?\((?:self.xp, )?(_\w+)\)", sources))
    assert {name.partition(":")[2] for name, _ in fused} == written
    planted = [(f"__main__:{name}", [("float32", 1)]) for name in ("unnamed", "double")]
    compiled = subprocess.run(
        [sys.executable, ROOT / "tests/gpu/compile_fused.py"],
        input=json.dumps(fused + planted),
        cwd=tmp_path,
        env=os.environ
        | {"PYTHONPATH": ".", "LD_LIBRARY_PATH": "nvidia/cuda_nvrtc/lib"},
        text=True,
        capture_output=True,
    )
    assert compiled.stdout.split() == ["ok"] * len(fused) + ["failed"] * 2, (
        compiled.stderr
    )
