"""Each method against a literal, block-by-block transcription of its formulas."""

from functools import partial
from itertools import pairwise
from math import inf, sqrt

import numpy as np
import pytest
from scipy import sparse
from vi_problems import real_file, samples

from solvers_pkg import vi
from solvers_pkg.data.classification import simulated_svm
from solvers_pkg.data.libsvm import read_libsvm
from solvers_pkg.data.operators import monotone_affine
from solvers_pkg.vi.problems.svm.fused import FusedSVMOperator

CYCLES = 40
backends = pytest.mark.parametrize("backend", ["numpy", "numba"])
kinds = pytest.mark.parametrize(
    "kind", ["svm", "sparse svm", "affine", "sparse affine"]
)
scales = pytest.mark.parametrize("scale", [True, False])


class Literal:
    """F(u) = A u + b, with the library's problem beside it."""

    def __init__(self, kind, scale):
        convert = sparse.csr_array if "sparse" in kind else np.asarray
        if "svm" in kind:
            X, y = samples()
            (n, d), K = X.shape, y[:, None] * X
            self.problem = vi.ElasticNetSVM(convert(X), y, 1e-2, 1e-1)
            self.A = np.block([[np.zeros((d, d)), K.T], [-K, np.zeros((n, n))]]) / n
            is_y = np.arange(d + n) >= d
            self.b, self.l1, self.l2 = is_y / n, 1e-2 * ~is_y, 1e-1 * ~is_y
            self.box = np.where(is_y, -1, -inf), np.where(is_y, 0, inf)
            metric = np.concatenate(
                [np.linalg.norm(K, axis=0), np.linalg.norm(K, axis=1)]
            )
            starts = [0, 4, d, d + 20, d + n]  # finer than the library's two blocks
        else:
            self.A, self.b = monotone_affine(14)
            self.problem = vi.AffineBox(convert(self.A), self.b, block_size=3)
            self.l1, self.l2, self.box = 0, 0, (-1, 1)
            metric = np.sqrt(((self.A**2).sum(axis=0) + (self.A**2).sum(axis=1)) / 2)
            starts = [0, 3, 6, 9, 12, 14]
        self.metric = np.where(metric > 0, metric, 1) if scale else np.ones(len(metric))
        self.blocks = [slice(*ends) for ends in pairwise(starts)]
        self.start = np.zeros(len(metric))

    def F(self, u):
        return self.A @ u + self.b

    def delayed(self, new, old):
        return np.concatenate(
            [self.F(np.r_[new[: i.start], old[i.start :]])[i] for i in self.blocks]
        )

    def prox(self, centre, direction, a):
        t, point = a / self.metric, centre - a * direction / self.metric
        return np.clip(
            np.sign(point)
            * np.maximum(abs(point) - t * self.l1, 0)
            / (1 + t * self.l2),
            *self.box,
        )

    def estimate(self, change_of_F, change):
        if not change.any():
            return 0.0
        return sqrt(
            (change_of_F**2 / self.metric).sum() / (change**2 * self.metric).sum()
        )

    def estimates(self, new, old):
        seen = self.F(old), self.delayed(new, old)
        return [self.estimate(self.F(new) - value, new - old) for value in seen]

    def limit(self, new, old):
        constants = 0.0932591720, 0.0793185365
        return min(
            c / L if L else inf
            for c, L in zip(constants, self.estimates(new, old), strict=True)
        )

    def first_step(self):
        def u1(a):
            return self.prox(self.start, self.F(self.start), a)

        a = self.limit(u1(1.0), self.start)
        while a > 1 / (sqrt(2) * self.estimates(u1(a), self.start)[0]):
            a /= 2
        return a, u1(a)

    def aduca(self, mu):
        a0, u1 = self.first_step()
        u, a, v = [self.start, u1], [a0, a0], self.start
        tilde, omega, theta, weights = [self.F(self.start)], 1.0, 1.0, []
        for k in range(1, CYCLES + 1):
            tilde.append(self.delayed(u[k], u[k - 1]))
            a.append(
                min(1.152 * a[-1], self.limit(u[k], u[k - 1]) * sqrt(a[-1] / a[-2]))
            )
            direction = tilde[k] + a[-2] * omega / a[-1] * (
                self.F(u[k - 1]) - tilde[k - 1]
            )
            v = 0.2 * u[k] + 0.8 * v
            u.append(self.prox(v, direction, a[-1]))
            theta, omega = theta / omega, (1 + 0.96 * mu * a[-1]) / (1 + mu * a[-1])
            weights.append(theta * a[-1])
        return {"last": u[-1], "average": np.average(u[2:], axis=0, weights=weights)}

    def graal(self, phi=1.5, euclidean=False):
        last, u = self.first_step()
        old, centre, theta = self.start, self.start, 1.0
        for _ in range(CYCLES):
            L = self.estimates(u, old)[0]
            if euclidean and L:
                L = np.linalg.norm(self.F(u) - self.F(old)) / np.linalg.norm(u - old)
            a = min(
                (1 / phi + 1 / phi**2) * last,
                phi * theta / (4 * last * L**2) if L else inf,
            )
            centre = ((phi - 1) * u + centre) / phi
            old, u, theta, last = u, self.prox(centre, self.F(u), a), phi * a / last, a
        return u

    def extragradient(self):
        u, a = self.start, 1.0
        for _ in range(CYCLES):
            while (
                a * (L := self.estimates(w := self.prox(u, self.F(u), a), u)[0]) > 0.9
            ):
                a /= 2
            u, a = self.prox(u, self.F(w), a), min(1.2 * a, 0.72 / L if L else inf)
        return u

    def coder(self, L_hat, extrapolate=True, line_search=False):
        u, z, p, last, total, k = (
            self.start,
            0 * self.start,
            self.F(self.start),
            0.0,
            0.0,
            0,
        )
        while k < CYCLES:
            a, new, new_z, new_p = 1 / (2 * L_hat), u.copy(), z.copy(), p.copy()
            for i in self.blocks:
                new_p[i] = self.F(new)[i]
                new_z[i] += a * new_p[i] + extrapolate * last * (self.F(u) - p)[i]
                new[i] = self.prox(self.start, new_z / (total + a), total + a)[i]
            if (
                line_search
                and (new != u).any()
                and self.estimate(self.F(new) - new_p, new - u) > L_hat
            ):
                L_hat *= 2
                continue
            u, z, p, last, total, k = new, new_z, new_p, a, total + a, k + 1
        return u

    def run(self, method, scale, backend, **options):
        return method(
            self.problem,
            scale=scale,
            backend=backend,
            tol=0,
            max_cycles=CYCLES,
            **options,
        ).point


@backends
@kinds
@scales
@pytest.mark.parametrize(
    ("mu", "output"), [(0.0, "last"), (0.1, "last"), (0.1, "average")]
)
def test_aduca(kind, scale, backend, mu, output):
    literal = Literal(kind, scale)
    point = literal.run(vi.aduca, scale, backend, variant="paper", mu=mu, output=output)
    np.testing.assert_allclose(point, literal.aduca(mu)[output], atol=1e-7)


@backends
@kinds
@scales
def test_baselines(kind, scale, backend):
    literal = Literal(kind, scale)
    L_hat = vi.lipschitz_constant(literal.problem, scale)
    for method, expected in (
        (vi.graal, literal.graal()),
        (partial(vi.graal, phi=1.2, norm="euclidean"), literal.graal(1.2, True)),
        (vi.extragradient, literal.extragradient()),
        (vi.coder, literal.coder(L_hat)),
        (vi.pccm, literal.coder(L_hat, extrapolate=False)),
        (vi.coder_linesearch, literal.coder(1e-7, line_search=True)),
    ):
        np.testing.assert_allclose(
            literal.run(method, scale, backend), expected, atol=1e-5
        )


@kinds
@scales
def test_global_constant_is_the_norm_of_the_upper_triangle(kind, scale):
    literal = Literal(kind, scale)
    upper = literal.A / np.sqrt(np.outer(literal.metric, literal.metric))
    for block in literal.blocks:
        upper[block, : block.start] = 0
    assert vi.lipschitz_constant(literal.problem, scale) == pytest.approx(
        np.linalg.norm(upper, 2), rel=5e-3
    )


def test_each_fused_kernel_gives_the_iterates_of_the_function_it_overrides(monkeypatch):
    problem, called = vi.ElasticNetSVM(*simulated_svm("sparse", 300, 30)), set()

    def spy(plain, fused):
        return lambda *arguments: (called.add(plain), fused(*arguments))[1]

    overrides = {f: spy(f, g) for f, g in FusedSVMOperator.overrides.items()}
    for method in vi.aduca, vi.graal, vi.extragradient, vi.coder_linesearch, vi.pccm:
        points = []
        for table in overrides, {}:
            monkeypatch.setattr(FusedSVMOperator, "overrides", table)
            points.append(method(problem, variant="paper", max_cycles=CYCLES).point)
        np.testing.assert_allclose(*points, atol=1e-8)
    assert called == set(overrides) and len(called) == 4


@backends
@pytest.mark.parametrize("shape", ["sparse", "gisette", "susy"])
def test_the_reference_run_on_generated_data(shape, backend):
    """The setting of the next test, against the paper's formulas on two blocks."""
    X, y = simulated_svm(shape, 270, 13)
    K = y[:, None] * sparse.csr_array(X).toarray() / 270
    metric = 270 * np.r_[np.linalg.norm(K, axis=0), np.linalg.norm(K, axis=1)]

    def F(u):
        return np.r_[K.T @ u[13:], 1 / 270 - K @ u[:13]]

    def prox(v, direction, a):
        point, t = v - a * direction / metric, 1e-4 * a / metric[:13]
        x = np.sign(point[:13]) * np.maximum(abs(point[:13]) - t, 0) / (1 + t)
        return np.r_[x, point[13:].clip(-1, 0)]

    old = v = np.zeros(283)
    u, old_delayed, a = prox(old, F(old), 1.0), F(old), [1.0, 1.0]
    for _ in range(60):
        delayed, moved = np.r_[F(old)[:13], F(u)[13:]], sqrt((u - old) ** 2 @ metric)
        L, L_hat = (
            sqrt((F(u) - G) ** 2 @ (1 / metric)) / moved for G in (F(old), delayed)
        )
        limit = 1 / max(L / 0.0932591720, L_hat / 0.0793185365)
        a.append(min(1.152 * a[-1], limit * sqrt(a[-1] / a[-2])))
        v, direction = (
            0.2 * u + 0.8 * v,
            delayed + a[-2] / a[-1] * (F(old) - old_delayed),
        )
        old, old_delayed, u = u, delayed, prox(v, direction, a[-1])
    options = {"initial_step": 1, "max_cycles": 60, "backend": backend}
    result = vi.aduca(vi.ElasticNetSVM(X, y), variant="paper", **options)
    np.testing.assert_allclose(result.point, u, atol=1e-6)


@backends
@pytest.mark.parametrize(
    ("name", "cycles", "value", "step"),
    [
        ("heart_scale", 10, 0.996905557376, 4.11646845),
        ("heart_scale", 50, 0.673329041245, 11.1459745),
        ("heart_scale", 100, 0.398424752702, 13.3827254),
        ("a9a", 10, 1.0, 4.11646845),
        ("a9a", 50, 0.913060663191, 278.19338),
        ("a9a", 100, 0.484672284351, 320.437662),
    ],
)
def test_values_of_the_authors_program(name, cycles, value, step, backend):
    problem, steps = vi.ElasticNetSVM(*read_libsvm(real_file(f"libsvm/{name}"))), []
    result = vi.aduca(
        problem, variant="paper", initial_step=1, max_cycles=cycles, backend=backend,
        callback=lambda progress: steps.append(progress.details["step"]),
    )  # fmt: skip
    assert problem.scores(result.point)["primal"] == pytest.approx(value, abs=1e-9)
    assert steps[-1] == pytest.approx(step, rel=1e-7)
