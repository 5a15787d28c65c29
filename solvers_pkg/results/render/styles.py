"""One colour and dash per solver, the same in every chart of a board."""

from collections.abc import Iterable
from typing import NamedTuple

# Tableau's ten colours.
_COLOURS = (
    *("#1f77b4", "#ff7f0e", "#2ca02c", "#d62728", "#9467bd"),
    *("#8c564b", "#e377c2", "#7f7f7f", "#bcbd22", "#17becf"),
)
_DASHES = "solid", "dash", "dot", "dashdot"


class Style(NamedTuple):
    colour: str
    dash: str  #: as Plotly names it


def solver_styles(solvers: Iterable[str]) -> dict[str, Style]:
    return {
        solver: Style(
            _COLOURS[i % len(_COLOURS)], _DASHES[i // len(_COLOURS) % len(_DASHES)]
        )
        for i, solver in enumerate(solvers)
    }
