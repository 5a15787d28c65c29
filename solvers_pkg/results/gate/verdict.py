"""What a check finds."""

from dataclasses import dataclass

#: In place of a data set or a solver.
ALL = "all"


@dataclass(frozen=True)
class Regression:
    what: str  #: "missing", "failure", "feasibility", "score", "work" or "time"
    dataset: str
    solver: str
    detail: str


@dataclass(frozen=True)
class Verdict:
    regressions: list[Regression]
    n_compared: int
    #: How it was judged, and what was not, with the reason.
    notes: list[str]
