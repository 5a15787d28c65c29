"""The stages, the safeguard, `start`, and a user's own method."""

import pickle
from dataclasses import dataclass, field
from functools import partial
from itertools import count, islice

import numpy as np
import pytest
from vi_problems import PROBLEMS, reflected

from solvers_pkg import vi
from solvers_pkg.data.classification import simulated_svm
from solvers_pkg.vi.kernels.plain import Backend
from solvers_pkg.vi.methods.base import Iterate, Method
from solvers_pkg.vi.methods.graal import Graal
from solvers_pkg.vi.options import Options
from solvers_pkg.vi.outer.driver import run_rounds
from solvers_pkg.vi.outer.run import Run

problems = pytest.mark.parametrize("name", PROBLEMS)
X, Y = simulated_svm("sparse", 1500, 100)
SVM = vi.ElasticNetSVM(X, Y, l2=1e-3)


@pytest.mark.parametrize(
    ("name", "pipeline"),
    [
        ("svm", "Prox-SDCA-ADUCA-Newton"),
        ("traffic", "GradientProjection"),
        ("game", "PDHG"),
        ("saddle", "PDHG"),
        ("function", "Extragradient"),
    ],
)
def test_the_default_is_named(name, pipeline):
    assert vi.solve(PROBLEMS[name]()).pipeline == pipeline


@pytest.mark.parametrize(
    ("options", "methods"),
    [
        ({}, {"start": "Prox-SDCA", "cycles": "ADUCA", "finish": "Newton"}),
        ({"warm_start": False}, {"cycles": "ADUCA", "finish": "Newton"}),
        ({"backend": "numpy"}, {"cycles": "ADUCA", "finish": "Newton"}),
        ({"method": "graal", "variant": "tuned", "finish": False}, {"cycles": "GRAAL"}),
        ({"method": vi.prox_sdca}, {"cycles": "Prox-SDCA"}),
        ({"method": reflected, "variant": "tuned"}, {"cycles": "reflected"}),
    ],
)
def test_the_stages_say_what_ran_and_add_up(options, methods):
    result = vi.solve(SVM, tol=1e-5, **options)
    assert {stage.name: stage.method for stage in result.stages} == methods
    assert result.converged and result.pipeline == "-".join(methods.values())
    assert all(stage.passes > 0 and stage.seconds > 0 for stage in result.stages)
    assert sum(s.passes for s in result.stages) == pytest.approx(result.n_passes)


@pytest.mark.parametrize("stop", ["max_cycles", "callback"])
def test_a_stop_is_obeyed_within_the_finish(stop):
    problem, seen = SVM, []
    vi.solve(problem, callback=seen.append)
    # The finish has no step to report.
    newton = [p.n_cycles for p in seen if p.n_cycles > 28 and not p.details]
    last = newton[2]
    assert newton[:5] == list(range(last - 2, last + 3))
    limit = last if stop == "max_cycles" else lambda p: p.n_cycles == last
    result = vi.solve(problem, **{stop: limit})
    assert (result.stop_reason, result.n_cycles) == (stop, last)
    assert result.stages[-1].name == "finish"
    assert problem.scores(result.point)["gap"] == pytest.approx(result.gap)


@dataclass
class Wrecker(Method):
    """GRAAL, except that each round from the third on is spoilt until a failure."""

    spoil: object
    failures: int = 0
    starts: list = field(default_factory=list)
    name = "Wrecker"

    def after(self, failures):
        self.failures = failures
        return self

    def iterates(self, operator, u, value, step):
        self.starts.append((self.failures, u.copy()))
        if self.failures or len(self.starts) < 3:
            return Graal().iterates(operator, u, value, None)
        return (Iterate(self.spoil(u), None, 1 / k, 1.0) for k in count(1))


@pytest.mark.parametrize(
    ("spoil", "spoilt_rounds"),
    [(lambda u: np.eye(12)[0] + np.eye(12)[7], 3), (lambda u: u * np.nan, 1)],
)
def test_the_safeguard_rolls_back_to_the_best_point(spoil, spoilt_rounds):
    problem, run, method = PROBLEMS["game"](), Run(Options()), Wrecker(spoil)
    near = vi.solve(problem, tol=1e-2, max_cycles=20)
    run_rounds(
        run, problem.restarts(Backend(), run.meter, True, near), method.after, None
    )
    failures, starts = zip(*method.starts, strict=True)
    assert failures.index(1) == 2 + spoilt_rounds
    np.testing.assert_array_equal(starts[2 + spoilt_rounds], starts[2])
    assert run.position.gap <= 1e-6


@problems
@pytest.mark.parametrize("solve", [vi.solve, vi.aduca, vi.graal, vi.coder_linesearch])
def test_a_start_at_the_solution_needs_no_cycle(name, solve):
    problem = PROBLEMS[name]()
    first = vi.solve(problem, tol=1e-9)
    point = first.point.copy()
    for start in first, first.point:
        again = solve(problem, start=start)
        assert again.converged and again.n_cycles == 0
    assert (first.point == point).all()


@problems
def test_a_used_problem_and_its_result_can_be_sent_to_another_process(name):
    problem = PROBLEMS[name]()
    problem.scores((first := vi.solve(problem)).point)
    problem, first = pickle.loads(pickle.dumps((problem, first)))
    assert vi.solve(problem, start=first).n_cycles == 0


@problems
def test_a_solution_alone_or_an_infeasible_point_may_be_the_start(name):
    problem = PROBLEMS[name]()
    first = vi.solve(problem)
    for start in first.solution, 100 + 3 * first.point:
        assert problem.scores(vi.solve(problem, start=start).point)["gap"] <= 1e-6


def test_a_warm_path_takes_fewer_passes():
    def passes(warm):
        results = [None]
        for l2 in np.logspace(-3, -5, 11):
            problem = vi.ElasticNetSVM(X, Y, l2=l2)
            results.append(vi.solve(problem, start=results[-1] if warm else None))
            assert problem.scores(results[-1].point)["gap"] <= 1e-6
        return sum(result.n_passes for result in results[1:])

    assert passes(warm=True) < 0.75 * passes(warm=False)


@problems
@pytest.mark.parametrize("variant", ["paper", "tuned"])
def test_a_users_method_solves_every_problem(name, variant):
    def forward_backward_forward(F, prox, u):  # its iterates are infeasible
        while True:
            value = F(u)
            ahead = prox(u - 0.25 * value, 0.25)
            u = prox(ahead - 0.25 * (F(ahead) - value), 0)
            yield u + 1e-13

    problem = PROBLEMS[name]()
    result = vi.solve(problem, forward_backward_forward, tol=1e-4, variant=variant)
    assert result.converged and problem.scores(result.point)["gap"] <= 1e-4
    assert result.pipeline == "forward_backward_forward"


def test_a_users_evaluations_are_counted():
    def wasteful(F, prox, u, extra):
        for point in reflected(F, prox, u):
            for _ in range(extra):
                F(point)
            yield point

    problem = PROBLEMS["game"]()
    lean, dear = (
        vi.solve(problem, partial(wasteful, extra=k), max_cycles=200) for k in (0, 2)
    )
    assert 200 < lean.n_passes < 250 and dear.n_passes == lean.n_passes + 400


@problems
def test_an_infeasible_iterate_earns_no_certificate(name):
    def cheat(F, prox, u):
        while True:
            yield 0 * u - 5

    assert vi.solve(PROBLEMS[name](), cheat, max_cycles=40).gap > 1e-3


def test_a_method_that_ends_says_so():
    result = vi.solve(PROBLEMS["game"](), lambda *given: islice(reflected(*given), 7))
    assert (result.stop_reason, result.n_cycles) == ("method_ended", 7)


@pytest.mark.parametrize(
    ("method", "error", "message"),
    [
        (lambda F, prox, u: u, TypeError, "must yield its iterates"),
        (lambda F, prox, u: iter([]), ValueError, "yielded no iterate"),
        (lambda F, prox, u: iter([u[1:]]), ValueError, "vectors of length"),
        (lambda F, prox, u: iter([prox(u, -1)]), ValueError, "step must lie"),
        (
            lambda F, prox, u: iter([u * np.nan]),
            FloatingPointError,
            "diverged|overflows",
        ),
    ],
)
@problems
def test_a_faulty_method_is_named(name, method, error, message):
    with pytest.raises(error, match=message):
        vi.solve(PROBLEMS[name](), method)
