"""Tables and reports for a terminal and in Markdown; users' names stay plain text."""

import re
import textwrap
from collections.abc import Callable

from tabulate import tabulate

from solvers_pkg.results.rank.leaderboard import Report
from solvers_pkg.results.render.tables import (
    LEGEND,
    Table,
    board_tables,
    provenance_lines,
)

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e]+")
# An underscore inside a word starts no emphasis, and a link needs a "]" before a "(".
_MARKUP = re.compile(r"[\\`*<>|&~$]|(?<![^\W_])_|_(?![^\W_])|(?<=\])[(:\[]|^[#+=-]")
_WIDTH = 100


def printable(text: str) -> str:
    """One line, without the control characters that would drive a terminal."""
    return _CONTROL.sub(" ", text)


def escape_markdown(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))


def terminal_table(table: Table) -> str:
    lines = [printable(table.title), wrap(table.caption)]
    lines += [wrap(f"Warning: {warning}") for warning in table.warnings]
    lines += [_grid(table, printable, "simple"), *map(wrap, table.footnotes)]
    return "\n".join(filter(None, lines))


def markdown_table(table: Table) -> str:
    parts = [f"### {escape_markdown(table.title)}", escape_markdown(table.caption)]
    parts += [f"**Warning:** {escape_markdown(text)}" for text in table.warnings]
    parts.append(_grid(table, escape_markdown, "pipe"))
    if table.footnotes:
        parts.append(
            "\n".join(f"- {escape_markdown(note)}" for note in table.footnotes)
        )
    return "\n\n".join(filter(None, parts))


def report_text(report: Report) -> str:
    parts = []
    for board in report.boards:
        title = printable(board.title)
        parts.append(f"{title}\n{'=' * len(title)}")
        parts += map(terminal_table, board_tables(board))
        # Not wrapped, so that the command can be copied.
        facts = [
            f"{label:9}{printable(text)}" for label, text in provenance_lines(board)
        ]
        parts.append("\n".join(facts))
    parts += [wrap(LEGEND), *(wrap(f"Note: {note}") for note in report.notes)]
    return "\n\n".join(parts) + "\n"


def report_markdown(report: Report) -> str:
    parts = [f"**Note:** {escape_markdown(note)}" for note in report.notes]
    for board in report.boards:
        parts.append(f"## {escape_markdown(board.title)}")
        parts += map(markdown_table, board_tables(board))
        facts = [
            f"- {k}: {escape_markdown(text)}" for k, text in provenance_lines(board)
        ]
        parts.append("<details><summary>Machine, versions, data and command</summary>")
        parts += ["\n".join(facts), "</details>"]
    return "\n\n".join([*parts, LEGEND]) + "\n"


def _grid(table: Table, escape: Callable[[str], str], style: str) -> str:
    rows = [[escape(cell.text) for cell in row] for row in table.rows]
    if not rows:
        return ""
    align = ["left" if cell.order is None else "right" for cell in table.rows[0]]
    return tabulate(rows, table.columns, style, disable_numparse=True, colalign=align)


def wrap(text: str) -> str:
    return textwrap.fill(
        printable(text),
        _WIDTH,
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
