"""A history as tables for a terminal, and as one HTML page that needs no network."""

import html
import math
from itertools import groupby
from typing import Any

from solvers_pkg.results.figures import counted, number, seconds
from solvers_pkg.results.history.series import History, Series
from solvers_pkg.results.names import short_name
from solvers_pkg.results.render.page import render_page
from solvers_pkg.results.render.styles import solver_styles
from solvers_pkg.results.render.tables import NOTHING, Cell, Table, heading
from solvers_pkg.results.render.text import terminal_table, wrap

_LEGEND = (
    "Time is the geometric mean over the repetitions of a whole run, without its waits "
    "for a core and scaled to the machine's usual speed. Other figures are means."
)


def history_text(history: History) -> str:
    tables = [*map(_series_table, history.series), _changes_table(history)]
    notes = [_LEGEND, *(f"Note: {note}" for note in history.notes)]
    return "\n\n".join([*map(terminal_table, tables), *map(wrap, notes)]) + "\n"


def history_html(history: History) -> str:
    sections = []
    for key, group in groupby(history.series, lambda s: (s.benchmark, s.dataset)):
        members = list(group)
        scores = dict.fromkeys(name for series in members for name in series.scores)
        labels = {"time": "Time (s)", "value": _value_name(members[0])}
        labels |= {name: heading(name) for name in scores}
        charts = [_chart(history, members, *item) for item in labels.items()]
        tables = [_series_table(series) for series in members]
        title = f"{key[0]}: {short_name(key[1])}"
        sections.append({"title": title, "charts": charts, "tables": tables})
    return render_page(
        "history.html",
        title="vigw-bench history",
        legend=_LEGEND,
        notes=history.notes,
        changes=_changes_table(history),
        sections=sections,
    )


def _changes_table(history: History) -> Table:
    changes = [(change, s) for s in history.series for change in s.changes]
    changes.sort(key=lambda pair: history.versions.index(pair[0].version))
    rows = [
        [
            Cell(text)
            for text in (
                *(change.version, change.after),
                *(short_name(series.solver), short_name(series.dataset)),
                *("worse" if change.is_worse else "better", change.detail),
            )
        ]
        for change, series in changes
    ]
    versions = history.versions
    caption = (
        f"{counted(len(rows), 'step change')} in {counted(len(versions), 'version')}, "
        f"from {versions[0]} to {versions[-1]}."
    )
    columns = ["Came with", "After", "Solver", "Data set", "Verdict", "Change"]
    return Table("Step changes", caption, columns, rows)


def _series_table(series: Series) -> Table:
    formats: dict[str, Any] = {"time": seconds, "value": lambda x: number(x, 4)}
    formats |= dict.fromkeys(series.scores, "{:.3f}".format)
    rows = []
    for version, point in series.points.to_dict("index").items():
        figures = [
            Cell(NOTHING, math.inf)
            if math.isnan(x := point[name])
            else Cell(show(x), x)
            for name, show in formats.items()
        ]
        flags = [
            f"{point[flag]} {flag.replace('_', ' ')}"
            for flag in ("failed", "cut_off", "infeasible")
            if point[flag]
        ]
        steps = [c.detail for c in series.changes if c.version == version]
        rows.append(
            [Cell(version), *figures, Cell(", ".join(flags)), Cell("; ".join(steps))]
        )
    columns = ["Version", "Time", _value_name(series), *map(heading, series.scores)]
    return Table(
        f"{short_name(series.solver)} on {short_name(series.dataset)}",
        f"{series.benchmark} benchmark.",
        [*columns, "Notes", "Step change"],
        rows,
    )


def _value_name(series: Series) -> str:
    return series.kind.value_name or "Final value"


def _chart(history: History, members: list[Series], column: str, label: str) -> dict:
    styles = solver_styles([series.solver for series in members])
    traces: list[dict[str, Any]] = []
    for series in members:
        figures = series.points[column].dropna()
        stepped = {change.version for change in series.changes}
        style = styles[series.solver]
        traces.append(
            {
                "solver": short_name(series.solver),
                # Plotly reads tags in its texts.
                "name": html.escape(short_name(series.solver), quote=False),
                "x": [html.escape(version, quote=False) for version in figures.index],
                "y": [float(f"{y:.6g}") for y in figures],
                "sizes": [12 if version in stepped else 5 for version in figures.index],
                "colour": style.colour,
                "dash": style.dash,
            }
        )
    values = [y for trace in traces for y in trace["y"]]
    return {
        "traces": traces,
        "categories": [html.escape(v, quote=False) for v in history.versions],
        "logY": column in ("time", "value") and min(values, default=0) > 0,
        "mode": "lines+markers",
        "x": "Version",
        "y": label,
    }
