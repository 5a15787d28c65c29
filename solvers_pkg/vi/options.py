"""The options that every solver takes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .. import arguments
from .result import Progress


@dataclass(frozen=True)
class Options:
    """See `solve` and `aduca`. These are the defaults for a method as published."""

    start: Any = None
    tol: float = 1e-6
    variant: str = "paper"
    warm_start: bool = False
    finish: bool = False
    scale: bool = True
    max_cycles: int = 200_000
    backend: str = "auto"
    callback: Callable[[Progress], Any] | None = None
    initial_step: float | None = None
    output: str = "last"

    def __post_init__(self) -> None:
        arguments.number(self.tol, "tol")
        arguments.choice(self.variant, "variant", ("tuned", "paper"))
        arguments.flag(
            self.warm_start, "warm_start", "; give an earlier result as start"
        )
        arguments.flag(self.finish, "finish")
        arguments.flag(self.scale, "scale")
        arguments.count(self.max_cycles, "max_cycles", 0)
        arguments.choice(self.output, "output", ("last", "average"))
        if self.initial_step is not None:
            arguments.number(self.initial_step, "initial_step", strict=True)
