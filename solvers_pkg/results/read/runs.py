"""Runs and their sampled points, as every later stage takes them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from solvers_pkg.results.read.provenance import Provenance

#: Statuses of a run that went wrong, and of all that leave no scores.
BROKEN = "failed", "diverged"
NO_RESULT = *BROKEN, "skipped"
#: With these, a data set's name identifies an instance.
TRIAL = ["rep", "instance"]


@dataclass(frozen=True)
class Results:
    """Runs, a run being one solver on one repetition of one data set.

    Attributes
    ----------
    runs : one row per run, holding its last point; the index numbers the runs.
        `has_result` says that it gave an answer, `cut_off` that a limit ended it, and
        `out_of_time` that this limit was the clock. `batch` numbers the `benchopt run`
        that made it, and `incomplete` says why that one lacks runs.
    points : `run`, `time`, `own_time`, `work` and `value` of every point, in order
        within a run. `own_time` leaves out the time lost to other programs.
    sources : the provenance records that `runs.source` points to.
    """

    runs: pd.DataFrame
    points: pd.DataFrame
    sources: list[Provenance]

    def first_hits(self, targets: pd.Series) -> pd.DataFrame:
        """Each run's `time`, `own_time` and `work` when its value first met its target.

        All are infinite for a miss, and for a run that later crashed or diverged.
        """
        points, runs = self.points, self.runs
        targets = targets.reindex(runs.index).where(runs.has_result)
        met = points.value.to_numpy() <= targets.to_numpy()[points.run]
        # Files of the first release hold the scores of answers that came late.
        late = points.time.to_numpy() > runs.budget.to_numpy()[points.run]
        hits = points[met & ~late].drop_duplicates("run").set_index("run")
        return hits[["time", "own_time", "work"]].reindex(runs.index, fill_value=np.inf)

    def of_source(self, fact: str) -> pd.Series:
        """For each run, an attribute of its provenance record."""
        facts = pd.Series([getattr(source, fact) for source in self.sources])
        return facts[self.runs.source].set_axis(self.runs.index)

    @property
    def gaps(self) -> list[str]:
        """Why some `benchopt run` ended without all of its runs."""
        return list(filter(None, self.runs.incomplete.unique()))
