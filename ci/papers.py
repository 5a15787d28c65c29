"""Rerun the two papers' experiments at a size that one machine ends in minutes.

`gw` prints the iPG paper's table. `vi` draws the ADUCA paper's three experiments to
docs/aduca-paper.png, and `graal` compares GRAAL's two step rules.
None reads a clock; presets/paper.yml holds the full grids.
"""

import argparse
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from tabulate import tabulate

from solvers_pkg import vi
from solvers_pkg.bench.peers.pot import cg, entropic
from solvers_pkg.data.classification import simulated_svm
from solvers_pkg.data.instance import GWInstance
from solvers_pkg.data.libsvm import libsvm_file, read_libsvm
from solvers_pkg.data.random_graphs import paper_graphs
from solvers_pkg.gw import ipg, scoring
from solvers_pkg.gw.quality import task_scores

INSTANCES = {100: 20, 300: 10, 500: 6}
PASSES = 2000
PICTURE = Path(__file__).parents[1] / "docs" / "aduca-paper.png"
PAPER_ADUCA = partial(vi.aduca, variant="paper")
METHODS: dict[str, Callable[..., Any]] = {
    "ADUCA": PAPER_ADUCA,
    "CODER": vi.coder,
    "CODER-LineSearch": vi.coder_linesearch,
    "PCCM": vi.pccm,
    "GRAAL": vi.graal,
    "GRAAL, the authors' rule": partial(vi.graal, phi=1 / 0.7, norm="euclidean"),
}


def _plans(x: GWInstance) -> dict[str, np.ndarray]:
    problem = x.C1, x.C2, x.p, x.q
    literal = 1 / (2.02 * np.linalg.norm(x.C1, 2) * np.linalg.norm(x.C2, 2))
    paper = partial(ipg, *problem, variant="paper", max_iter=1000)
    plans = {"CG": cg(*problem).point}
    for name, method, epsilon in (
        ("EPGD", "PGD", 1e-3),
        ("PPA", "PPA", 1e-2),
        ("BAPG", "BAPG", 0.1),
    ):
        plans[f"{name} ε={epsilon}"] = entropic(
            *problem, None, 0.5, method=method, epsilon=epsilon
        ).point
    return plans | {
        "iPG": paper().plan.toarray(),
        "iPG, literal step": paper(step=literal).plan.toarray(),
    }


def gw_table() -> None:
    rows = []
    for n, count in INSTANCES.items():
        scores: dict[str, list[list[float]]] = {}
        for x in (paper_graphs(n, seed) for seed in range(count)):
            for name, T in _plans(x).items():
                accuracy = task_scores(x.truth, T)["accuracy"]
                scores.setdefault(name, []).append(
                    [scoring.loss(x.C1, x.C2, T), scoring.sparsity(T), accuracy]
                )
        rows += [[n, name, *np.mean(values, axis=0)] for name, values in scores.items()]
    print(
        tabulate(
            rows,
            ["n", "method", "loss", "sparsity", "accuracy"],
            "github",
            floatfmt=".3g",
        )
    )


def _curve(
    problem: vi.Problem, method: Callable[..., Any], bound: float, passes: int = PASSES
) -> dict[str, list[float]]:
    curve: dict[str, list[float]] = {}

    def callback(progress: Any) -> bool:
        if progress.n_cycles % 25 == 0:
            excess = problem.scores(progress.point())["primal"] - bound
            for key, value in (
                {"passes": progress.n_passes, "excess": excess} | progress.details
            ).items():
                curve.setdefault(key, []).append(value)
        return progress.n_passes >= passes

    method(problem, tol=0, callback=callback)
    return curve


def graal_table() -> None:
    """Passes to a primal error on a9a, where only GRAAL's rule differs."""
    problem = vi.ElasticNetSVM(*read_libsvm(libsvm_file("a9a")))
    optimum = problem.scores(vi.solve(problem, tol=1e-9).point)["primal"]
    methods = {k: v for k, v in METHODS.items() if k.startswith(("ADUCA", "GRAAL"))}
    methods["GRAAL, only their φ"] = partial(vi.graal, phi=1 / 0.7)
    errors, rows = [1e-2, 1e-3, 1e-4, 1e-6], []
    for label, method in methods.items():
        curve = _curve(problem, method, optimum, 25_000)
        passes, excess = np.array(curve["passes"]), np.array(curve["excess"])
        rows.append(
            [label, *(min(passes[excess <= e], default=np.inf) for e in errors)]
        )
    print(tabulate(rows, ["", *map("{:.0e}".format, errors)], "github", floatfmt=".0f"))


def vi_picture() -> None:
    figure = Figure(figsize=(15, 9.5), layout="constrained")
    data = {
        "a9a": read_libsvm(libsvm_file("a9a")),
        "gisette's shape": simulated_svm("gisette"),
        "SUSY's shape, 500,000 rows": simulated_svm("susy", 500_000),
    }
    sweep = [{"mu": mu} for mu in (0.0, 1e-4, 1e-2)]
    sweep += [
        {"beta": 0.7, "rho": 1.3, "gamma": 0.05},
        {"beta": 0.9, "rho": 1.1, "gamma": 0.3},
    ]
    for (name, (X, y)), axes in zip(data.items(), figure.subplots(3, 4), strict=True):
        problem = vi.ElasticNetSVM(X, y)
        bound = problem.scores(vi.solve(problem).point)["lower_bound"]
        panels: list[dict[str, Any]] = [
            {label: partial(method, scale=False) for label, method in METHODS.items()},
            METHODS,
            {
                str(options).strip("{}").replace("'", ""): partial(
                    PAPER_ADUCA, **options
                )
                for options in sweep
            },
        ]
        for axis, title, methods in zip(
            axes, ("without Λ", "with Λ", "ADUCA's parameters"), panels, strict=False
        ):
            for label, method in methods.items():
                curve = _curve(problem, method, bound)
                axis.semilogy(curve["passes"], curve["excess"], label=label)
                print(
                    f"{name}, {title}, {label}: {curve['excess'][-1]:.1e}", flush=True
                )
                if method is PAPER_ADUCA:
                    local = curve
            axis.set(
                title=f"{name}\n{title}",
                xlabel="passes",
                ylabel="f less its lower bound",
            )
        constant = vi.lipschitz_constant(problem)
        for key, label in ("lipschitz", "L_k"), ("delayed_lipschitz", "L̂_k"):
            axes[3].semilogy(local["passes"], local[key], label=label)
        axes[3].axhline(constant, color="black", label="global")
        axes[3].set(title=f"{name}\nLipschitz estimates", xlabel="passes")
        ratios = (
            constant / np.median(local["lipschitz"]),
            2 * constant * np.median(local["step"]),
        )
        print(
            "{}: global over local L {:.2g}, step over CODER's {:.2g}".format(
                name, *ratios
            )
        )
    for axis in figure.axes[:4]:
        axis.legend(fontsize="small")
    figure.savefig(PICTURE, dpi=70)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paper", choices=["gw", "vi", "graal"])
    warnings.simplefilter(
        "ignore"
    )  # POT's entropic solvers warn at their iteration caps
    papers = {"gw": gw_table, "vi": vi_picture, "graal": graal_table}
    papers[parser.parse_args().paper]()
