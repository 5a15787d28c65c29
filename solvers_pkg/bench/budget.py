"""What a run may spend: seconds, or iterations, or passes."""

import math
import re
from dataclasses import dataclass
from numbers import Real
from typing import Any

_LONGEST_AUTO_BUDGET = 100.0


@dataclass(frozen=True)
class Limits:
    """The limits of one run, the same for every solver."""

    budget: float  #: seconds of solver time
    scoring_seconds: float  #: a rough estimate of the cost of scoring one row
    max_work: float = math.inf
    work_unit: str = "iterations"
    #: The "auto" budget: how long a solver may fairly take at this size.
    usual_seconds: float = 0.0

    @property
    def counts_work(self) -> bool:
        return self.max_work < math.inf

    @property
    def own_time_limit(self) -> float:
        """For a solver that keeps time itself: short of the budget, so as to be in time."""
        return 0.9 * self.budget


def parse_limits(
    budget: Any, work_unit: str, auto_budget: float, scoring_seconds: float
) -> Limits:
    """The limits for `budget`: "auto", seconds, or text such as "200 passes"."""
    usual = min(auto_budget, _LONGEST_AUTO_BUDGET)
    seconds, work = usual, math.inf
    if counted := re.fullmatch(r"(.*?)\s*(iterations?|pass(?:es)?)", str(budget)):
        if not work_unit.startswith(counted[2]):
            raise ValueError(f"budget is in seconds or {work_unit}, not {counted[2]}")
        seconds, work = math.inf, positive_number("budget", counted[1])
    elif budget != "auto":
        seconds = positive_number("budget", budget)
    return Limits(seconds, scoring_seconds, work, work_unit, usual)


def positive_number(name: str, value: Any) -> float:
    """A parameter as a float. YAML hands over `1e-6`, and benchopt `inf`, as text."""
    try:
        number = float(value) if isinstance(value, Real | str) else math.nan
    except ValueError:
        number = math.nan
    if not number > 0:
        raise ValueError(f"{name} must be a positive number, not {value!r}")
    return number
