"""The performance profiles as one image."""

import io

from matplotlib.figure import Figure

from solvers_pkg.results.rank.leaderboard import Report
from solvers_pkg.results.render.styles import solver_styles
from solvers_pkg.results.render.tables import curve_label
from solvers_pkg.results.render.text import printable

_DASHES = {"solid": "-", "dash": "--", "dot": ":", "dashdot": "-."}


def report_picture(report: Report, image_format: str) -> bytes:
    """A panel per board, in `image_format` ("png" or "svg")."""
    heights = [max(3.4, 0.19 * len(board.profile) + 0.8) for board in report.boards]
    figure = Figure(figsize=(10, sum(heights)), layout="constrained")
    panels = figure.subplots(len(heights), squeeze=False, height_ratios=heights)
    for axes, board in zip(panels[:, 0], report.boards, strict=True):
        lines = [
            axes.step(*board.profile[s], _DASHES[dash], color=colour, where="post")[0]
            for s, (colour, dash) in solver_styles(board.profile).items()
        ]
        for place, line in enumerate(lines):
            # Leaders on top, and the others wider, so that a shared step shows both.
            line.set(
                zorder=3 - place / len(lines), linewidth=1.5 + 2 * place / len(lines)
            )
        axes.set(
            xscale="log", ylim=(-0.02, 1.02), ylabel="Share of its instances solved"
        )
        axes.set_xlabel("Time to the common target over the fastest solver's")
        axes.xaxis.set_major_formatter("{x:g}×")
        axes.tick_params(which="minor", labelbottom=False)
        axes.margins(x=0)
        axes.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
        machines = "; ".join(dict.fromkeys(s.machine for s in board.sources))
        budgets = ", ".join(dict.fromkeys(s.budget for s in board.standings))
        title = [f"{board.title}: {machines}; budget {budgets}", *board.warnings]
        axes.set_title("\n".join(map(_literal, title)), loc="left", size=9)
        labels = [_literal(curve_label(board, solver)) for solver in board.profile]
        axes.legend(
            lines,
            labels,
            loc="upper left",
            bbox_to_anchor=(1, 1),
            fontsize=8,
            frameon=False,
        )
    image = io.BytesIO()
    figure.savefig(image, format=image_format, dpi=130)
    return image.getvalue()


def _literal(text: str) -> str:
    return printable(text).replace("$", r"\$")
