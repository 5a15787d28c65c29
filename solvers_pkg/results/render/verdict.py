"""A check's verdict as text, and as Markdown for a pull request."""

from solvers_pkg.results.gate.verdict import Verdict
from solvers_pkg.results.names import short_name
from solvers_pkg.results.render.tables import Cell, Table
from solvers_pkg.results.render.text import escape_markdown, markdown_table, printable


def verdict_text(verdict: Verdict) -> str:
    lines = [
        f"{r.what.upper()}  solver {short_name(r.solver)}, "
        f"data set {short_name(r.dataset)}: {r.detail}"
        for r in verdict.regressions
    ]
    return "".join(
        f"{printable(x)}\n" for x in [_headline(verdict), *lines, *verdict.notes]
    )


def verdict_markdown(verdict: Verdict) -> str:
    if not verdict.regressions:
        parts = [f"### {_headline(verdict)}", *map(escape_markdown, verdict.notes)]
        return "\n\n".join(parts) + "\n"
    rows = [
        [
            Cell(r.what),
            Cell(short_name(r.solver)),
            Cell(short_name(r.dataset)),
            Cell(r.detail),
        ]
        for r in verdict.regressions
    ]
    columns = ["What", "Solver", "Data set", "By how much"]
    table = Table(_headline(verdict), "", columns, rows, verdict.notes)
    return markdown_table(table) + "\n"


def _headline(verdict: Verdict) -> str:
    n = len(verdict.regressions)
    found = f"{n} regressions" if n > 1 else "1 regression" if n else "No regression"
    return f"{found} in {verdict.n_compared} runs compared with the baseline"
