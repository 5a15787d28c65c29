"""The report as one HTML file that needs no network."""

import html
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from solvers_pkg.results.names import short_name
from solvers_pkg.results.rank.curves import median_curves
from solvers_pkg.results.rank.leaderboard import Board, Report
from solvers_pkg.results.rank.standings import Standings
from solvers_pkg.results.render import tables
from solvers_pkg.results.render.styles import solver_styles

# Errors this far below the target are drawn at that level: a log axis has no zero.
_DEPTH = 1e-3
_LEAST_TARGET = 1e-16

Series = dict[str, tuple[Any, Any]]


def render_page(template: str, **values: Any) -> str:
    """A template filled in, with every value escaped and Plotly included."""
    environment = Environment(
        loader=PackageLoader("solvers_pkg.results.render"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(plotly=get_plotlyjs(), **values)


def report_html(report: Report) -> str:
    boards = [
        {
            "title": board.title,
            "overall": tables.overall_tables(board),
            "profile": _chart(
                board,
                board.profile,
                "Time over the fastest solver's",
                "Share of its instances solved",
                log_y=False,
            ),
            "datasets": [_section(report, board, s) for s in board.standings],
            "provenance": tables.provenance_lines(board),
        }
        for board in report.boards
    ]
    return render_page(
        "report.html",
        title="vigw-bench leaderboards",
        legend=tables.LEGEND,
        notes=report.notes,
        boards=boards,
    )


def _section(report: Report, board: Board, standings: Standings) -> dict[str, Any]:
    target = max(standings.tolerance, _LEAST_TARGET)
    floor = _DEPTH * target
    charts = []
    for axis, label in ("time", "Time (s)"), ("work", standings.kind.work_unit.title()):
        curves = median_curves(standings, report.results.points, axis)
        series = {s: (x, np.maximum(y, floor)) for s, (x, y) in curves.items()}
        charts.append(_chart(board, series, label, "Error", target=target))

    score = standings.scores[0] if standings.scores else "error"
    entries = standings.entries
    finals = entries[score].clip(lower=floor if score == "error" else None)
    dots: Series = {
        solver: ([entries.run_time[solver]], [value])
        for solver, value in finals[np.isfinite(finals)].items()
    }
    label = f"Final {score.replace('_', ' ')}"
    quality = _chart(board, dots, "Time of the whole run (s)", label, score == "error")

    runs = standings.runs
    shown = runs[(runs.instance == standings.digests[0]) & (runs.thumbnail != "")]
    images = shown.groupby("solver").thumbnail.first()
    return {
        "table": tables.dataset_table(standings),
        "charts": [*charts, quality | {"mode": "markers"}],
        "plans": [(short_name(s), images[s]) for s in entries.index if s in images],
    }


def _chart(
    board: Board,
    series: Series,
    x_label: str,
    y_label: str,
    log_y: bool = True,
    target: float | None = None,
) -> dict[str, Any]:
    traces = [
        {
            "solver": short_name(solver),
            # Plotly reads tags in a name.
            "name": html.escape(short_name(solver), quote=False),
            "x": [float(f"{x:.4g}") for x in series[solver][0]],
            "y": [float(f"{y:.4g}") for y in series[solver][1]],
            "colour": colour,
            "dash": dash,
        }
        for solver, (colour, dash) in solver_styles(board.profile).items()
        if solver in series
    ]
    labels = {"x": x_label, "y": y_label}
    return {
        "traces": traces,
        "logY": log_y,
        "target": target,
        "mode": "lines",
        **labels,
    }
