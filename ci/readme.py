"""Rewrite the README's leaderboards and picture from result files: `make readme`."""

import sys
from dataclasses import replace
from pathlib import Path

from solvers_pkg.results.rank.leaderboard import build_report
from solvers_pkg.results.read.parquet import read_results
from solvers_pkg.results.render.picture import report_picture
from solvers_pkg.results.render.tables import overall_tables
from solvers_pkg.results.render.text import markdown_table

ROOT = Path(__file__).parents[1]
MARK = "<!-- make readme -->"

if __name__ == "__main__":
    report = build_report(read_results([Path(name) for name in sys.argv[1:]]))
    tables = [
        markdown_table(
            replace(table, title=f"{board.benchmark}: {table.title.lower()}")
        )
        for board in report.boards
        for table in overall_tables(board)
    ]
    readme = ROOT / "README.md"
    before, _, after = readme.read_text(encoding="utf-8").split(MARK)
    readme.write_text(
        "\n\n".join([before + MARK, *tables, MARK + after]), encoding="utf-8"
    )
    (ROOT / "docs" / "leaderboard.png").write_bytes(report_picture(report, "png"))
