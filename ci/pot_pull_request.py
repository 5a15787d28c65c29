"""Print the pull request to POT, from the results of pot_comparison.yml."""

import argparse
from pathlib import Path
from string import Template

from tabulate import tabulate

from solvers_pkg.results.figures import number, seconds
from solvers_pkg.results.names import short_name
from solvers_pkg.results.rank.leaderboard import build_report
from solvers_pkg.results.rank.ranking import median_and_spread
from solvers_pkg.results.rank.standings import Standings
from solvers_pkg.results.read.parquet import read_results
from solvers_pkg.results.render.tables import provenance_lines
from solvers_pkg.results.render.text import escape_markdown

# Each row's label, and a pattern for its solver's name in benchopt.
SOLVERS = {
    "`ipg_gromov_wasserstein` (this PR)": r"function\[.*ot\.gromov:ipg_gromov",
    "`gromov_wasserstein` (CG)": r"POT-CG",
    "iPG in vigw-bench (reference)": r"iPG\[.*variant=tuned",
}
COLUMNS = ["Data", "Solver", "Runs", "Time", "Loss", "Accuracy"]
FACTS = ("Machine", "Threads", "Versions")


def description(path: Path) -> str:
    board, *others = build_report(read_results([path])).boards
    if others:
        raise ValueError(f"{path} holds results of several machines or benchmarks")
    if any(source.cached for source in board.sources):
        raise ValueError(f"{path} may hold cached times: run with --no-cache")
    rows = [row(standings, label) for standings in board.standings for label in SOLVERS]
    facts = [
        f"- {label}: {escape_markdown(text)}"
        for label, text in provenance_lines(board)
        if label in FACTS
    ]
    template = Template(Path(__file__).with_suffix(".md").read_text("utf-8"))
    return template.substitute(
        table=tabulate(rows, COLUMNS, "pipe", disable_numparse=True),
        provenance="\n".join(facts),
    )


def row(standings: Standings, label: str) -> list[str]:
    dataset = short_name(standings.dataset)
    runs = standings.runs[standings.runs.solver.str.match(SOLVERS[label])]
    if runs.solver.nunique() != 1:
        raise ValueError(f"{dataset} needs exactly one solver for the row {label}")
    if reasons := list(runs.reason[~runs.has_result]):
        raise ValueError(f"{label} has no result on {dataset}: {reasons[0]}")
    (time,), (spread,) = median_and_spread(runs[["time"]].to_numpy())
    return [
        escape_markdown(dataset),
        label,
        str(len(runs)),
        seconds(time, spread),
        number(runs.value.median()),
        f"{runs.accuracy.mean():.1%}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, metavar="RESULTS.parquet")
    try:
        print(description(parser.parse_args().results), end="")
    except ValueError as error:
        parser.exit(2, f"{parser.prog}: error: {error}\n")


if __name__ == "__main__":
    main()
