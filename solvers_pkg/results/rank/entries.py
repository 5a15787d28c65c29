"""Which runs share a row of a leaderboard, and what that row is called."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from solvers_pkg.results.names import split_name


def name_entries(runs: pd.DataFrame, best_of: Sequence[str] = ()) -> pd.DataFrame:
    """`runs` with `solver` as it is shown, and with its `choice` of a grid's values.

    `best_of` names parameters, or solvers and so all of their parameters, whose values
    share one row. A display name replaces the name and, unless that would merge two
    rows, the parameters.
    """
    keys = list(zip(runs.solver, runs.display_name, strict=True))
    parts = {key: split_name(key[0]) for key in dict.fromkeys(keys)}
    grids = _grids(list(parts.values()), best_of)
    full, choices = {}, {}
    for key, (family, parameters) in parts.items():
        grid = grids[family]
        kept = [f"{k}={value}" for k, value in parameters.items() if k not in grid]
        full[key] = family, ",".join([*kept, *(f"best {k}" for k in grid)])
        choices[key] = ", ".join(f"{k}={parameters.get(k, 'default')}" for k in grid)

    rows = Counter(display for display, _ in {(k[1], name) for k, name in full.items()})
    names = {}
    for key, (family, inside) in full.items():
        display, name = key[1], f"{family}[{inside}]" if inside else family
        clashes = rows[display] > 1
        names[key] = f"{display} ({name})" if display and clashes else display or name
    return runs.assign(
        solver=[names[k] for k in keys], choice=[choices[k] for k in keys]
    )


def told_apart(runs: pd.DataFrame, column: str, by: str) -> pd.Series:
    """`column`, with `by` appended where one name would cover several things."""
    clash = runs.groupby(["benchmark", "clock", column])[by].transform("nunique") > 1
    return runs[column].mask(clash, runs[column] + " @" + runs[by])


def _grids(
    solvers: list[tuple[str, dict[str, str]]], best_of: Sequence[str]
) -> dict[str, list[str]]:
    """For each family of solvers, the parameters that vary and that `best_of` names."""
    asked = {name.lower() for name in best_of}
    known = {word.lower() for name, values in solvers for word in (name, *values)}
    if unknown := asked - known:
        raise ValueError(f"--best-of: no solver or parameter is called {unknown.pop()}")
    grids = {}
    for family in {name for name, _ in solvers}:
        members = [values for name, values in solvers if name == family]
        grids[family] = [
            key
            for key in sorted(set().union(*members))
            if asked & {family.lower(), key.lower()}
            and len({values.get(key) for values in members}) > 1
        ]
    return grids
