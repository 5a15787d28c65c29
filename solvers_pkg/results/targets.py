"""What counts as solved: one object for each kind of target.

All solvers of an instance are measured on one scale, on which a run's error is
`(value - best) / unit`. It has solved the instance once `value <= threshold`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd

from solvers_pkg.results.figures import number


class Tolerances(NamedTuple):
    """The user's choice of targets; None keeps the default."""

    tau: float | None = None  #: GW: a share of the way from the best loss to p qᵀ's
    tol: float | None = None  #: VI: an error, on the scale of the run's own tol


class Target(ABC):
    """Each method takes the runs of its kind, as `read.runs.Results` holds them."""

    benchmark: ClassVar[str]
    work_unit: ClassVar[str]
    #: Whether rounding cannot lead a solver to another optimum.
    is_convex: ClassVar[bool]
    #: The heading of a column of final values, where they say more than the errors.
    value_name: ClassVar[str | None] = None

    @abstractmethod
    def scale(self, runs: pd.DataFrame, asked: Tolerances) -> pd.DataFrame:
        """Each run's `best`, `unit` and `threshold`, and whether that is `relative`."""

    @abstractmethod
    def describe(self, runs: pd.DataFrame, asked: Tolerances) -> str:
        """The target of one data set, whose runs have their `scale`, in words."""

    @abstractmethod
    def frozen(self, runs: pd.DataFrame) -> pd.Series:
        """For each run with its `scale`, a value a little above the one it reached."""

    @abstractmethod
    def fingerprint(self, runs: pd.DataFrame) -> pd.Series:
        """A number that tells instances apart, and that rounding hardly moves."""

    @abstractmethod
    def quality(self, runs: pd.DataFrame) -> pd.Series:
        """Final results, on a scale where a rise of 1 is a change that matters."""

    def is_useless(self, runs: pd.DataFrame) -> pd.Series:
        """Whether a run ended so badly that no change of rounding can explain it."""
        return pd.Series(False, runs.index)


class LossTarget(Target):
    """GW: close to the least loss known, which is the data set's or a solver's.

    The loss of p qᵀ has error 1.
    """

    benchmark, work_unit, is_convex = "GW", "iterations", False
    value_name = "Final loss"
    #: The default target lies this share above the best loss,
    EXCESS = 0.02
    #: or, for a best loss near zero, this share of p qᵀ's loss above it,
    FLOOR = 1e-6
    #: but at most this share of the way to p qᵀ, whose own loss may be within 2%.
    LONGEST_WAY = 0.05
    # A loss is a difference of sums as large as the loss of p qᵀ. A gain below this
    # share of it is rounding.
    _LEAST_GAIN = 1e-9

    def scale(self, runs: pd.DataFrame, asked: Tolerances) -> pd.DataFrame:
        start = _of_instance(runs, "start_loss", "max")
        reference = _of_instance(runs, "reference", "min")
        best = np.fmin(_of_instance(runs, "least_value", "min"), reference)
        useful = self._useful(start)
        unit = np.maximum(start - best, start - useful + np.finfo(float).tiny)
        slack = asked.tau * unit if asked.tau else self._slack(best, start, unit)
        threshold = np.minimum(best + slack, useful)
        return _scale(best, unit, threshold, relative=~(reference <= useful))

    def describe(self, runs: pd.DataFrame, asked: Tolerances) -> str:
        instances = runs.drop_duplicates(["rep", "instance"])
        best, reference = instances.best, instances.reference
        slack = instances.threshold - best
        if asked.tau:
            rule = f"{asked.tau:g} of the way back to p qᵀ from"
        elif best.abs().median() * self.EXCESS < slack.median() / 1.01:
            rule = f"{self.FLOOR:g} of p qᵀ's loss over"
        else:
            rule = f"{number(100 * (slack / best.abs()).fillna(0).median(), 2)}% over"
        medians = "; medians" if len(instances) > 1 else ""
        limit = f"loss at most {number(instances.threshold.median(), 4)}, {rule}"
        found = f"the best found, {number(best.median(), 4)}"
        if best.isna().all():
            return "none, as there is no reference and no solver gave a plan"
        if instances.relative.any():
            return (
                f"{limit} {found} (relative: with no reference, solved means only as "
                f"good as the best solver here, and better than p qᵀ{medians})"
            )
        known = f"the data set's reference, {number(reference.median(), 4)}"
        if (best < reference - 1e-3 * slack).any():
            return f"{limit} {found} (beside {known}{medians})"
        return f"{limit} {known}" + (" (medians)" if medians else "")

    def frozen(self, runs: pd.DataFrame) -> pd.Series:
        return runs.value + self._slack(runs.value, runs.start_loss, runs.unit)

    def fingerprint(self, runs: pd.DataFrame) -> pd.Series:
        return runs.start_loss

    def quality(self, runs: pd.DataFrame) -> pd.Series:
        floor = self.FLOOR / self.EXCESS * runs.start_loss.abs() + np.finfo(float).tiny
        return np.arcsinh(runs.value / floor) / np.log1p(self.EXCESS)

    def is_useless(self, runs: pd.DataFrame) -> pd.Series:
        return runs.value > self._useful(runs.start_loss)

    def _useful(self, start: pd.Series) -> pd.Series:
        """The greatest loss that is better than that of p qᵀ."""
        return start - self._LEAST_GAIN * start.abs()

    def _slack(self, loss: pd.Series, start: pd.Series, unit: pd.Series) -> pd.Series:
        slack = np.maximum(self.EXCESS * loss.abs(), self.FLOOR * start.abs())
        return np.minimum(slack, self.LONGEST_WAY * unit)


class GapTarget(Target):
    """A VI whose value is its certificate, which is zero exactly at a solution."""

    benchmark, work_unit, is_convex = "VI", "passes", True
    #: A run may end with this many times the baseline's error.
    ERROR_FACTOR = 3

    def scale(self, runs: pd.DataFrame, asked: Tolerances) -> pd.DataFrame:
        zero = pd.Series(0.0, runs.index)
        return _scale(zero, 1.0, asked.tol or runs.tol, relative=False)

    def describe(self, runs: pd.DataFrame, asked: Tolerances) -> str:
        return f"gap at most {asked.tol or runs.tol.iloc[0]:g}"

    def frozen(self, runs: pd.DataFrame) -> pd.Series:
        error = runs.value - runs.best
        return runs.best + np.maximum(self.ERROR_FACTOR * error, runs.tol * runs.unit)

    def fingerprint(self, runs: pd.DataFrame) -> pd.Series:
        return runs.fingerprint.fillna(runs.first_value)

    def quality(self, runs: pd.DataFrame) -> pd.Series:
        error = np.maximum((runs.value - runs.best) / runs.unit, runs.tol)
        return np.log(error) / np.log(self.ERROR_FACTOR)


class PrimalTarget(GapTarget):
    """An SVM: the primal value, against the greatest certified lower bound."""

    # The primal value at w = 0, where every solver starts.
    _START = 1.0

    def __init__(self, is_share: bool) -> None:
        #: Whether the error is a share of the least primal value, or absolute.
        self.is_share = is_share

    def scale(self, runs: pd.DataFrame, asked: Tolerances) -> pd.DataFrame:
        bound = _of_instance(runs, "lower_bound", "max")
        least = _of_instance(runs, "least_value", "min")
        best, unit = bound.fillna(least), least if self.is_share else 1.0
        threshold = best + (asked.tol or runs.tol) * unit
        better = np.minimum(threshold, np.nextafter(self._START, 0))
        return _scale(best, unit, threshold.where(bound.notna(), better), bound.isna())

    def describe(self, runs: pd.DataFrame, asked: Tolerances) -> str:
        tol = f"{'a share ' * self.is_share}{asked.tol or runs.tol.iloc[0]:g}"
        limit = f"primal value within {tol} of the best"
        if runs.relative.any():
            return f"{limit} found (relative: no run certified a lower bound)"
        return f"{limit} certified lower bound, {runs.best.median():.7g}"

    def fingerprint(self, runs: pd.DataFrame) -> pd.Series:
        return runs.lower_bound


#: By the column `objective_target_kind`.
TARGETS: dict[str, Target] = {
    "loss": LossTarget(),
    "relative_primal": PrimalTarget(is_share=True),
    "primal": PrimalTarget(is_share=False),  # in files of version 0.1
    "gap": GapTarget(),
}


def by_target(
    runs: pd.DataFrame, ask: Callable[[Target, pd.DataFrame], pd.Series | pd.DataFrame]
) -> pd.Series | pd.DataFrame:
    """What each run's kind of target says of it, in the order of `runs`."""
    parts = [ask(TARGETS[kind], part) for kind, part in runs.groupby("kind")]
    return pd.concat(parts).reindex(runs.index)


def with_scales(runs: pd.DataFrame, asked: Tolerances | None = None) -> pd.DataFrame:
    """`runs` and the columns of `Target.scale`."""
    asked = asked or Tolerances()
    return runs.join(by_target(runs, lambda target, part: target.scale(part, asked)))


def _of_instance(runs: pd.DataFrame, column: str, extreme: str) -> pd.Series:
    return runs.groupby(["dataset", "instance"], sort=False)[column].transform(extreme)


def _scale(
    best: pd.Series, unit: object, threshold: object, relative: object
) -> pd.DataFrame:
    return pd.DataFrame(
        {"best": best, "unit": unit, "threshold": threshold, "relative": relative}
    )
