"""The `vigw` command. Each subcommand imports what it needs when it runs."""

import argparse
import math
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from solvers_pkg.results import RANKINGS


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message} (see {self.prog} --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a subcommand: 0 for success, 1 for a regression, 2 for an error."""
    args = _parser().parse_args(argv)
    try:
        return args.run(args)
    except (ValueError, OSError) as error:
        message = "".join(c if c.isprintable() else " " for c in str(error))
        print(f"vigw {args.command}: error: {message}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="vigw",
        description="Leaderboards and regression checks for the GW and VI benchmarks.",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    init = commands.add_parser("init", help="copy both benchmark folders to DIR")
    init.add_argument("directory", type=Path, metavar="DIR")
    init.set_defaults(run=_init)

    report = commands.add_parser("report", help="rank the solvers of result files")
    report.add_argument("results", type=Path, nargs="+", metavar="RESULTS.parquet")
    for name, what in [
        ("html", "one self-contained page"),
        ("markdown", "the tables as Markdown"),
        ("csv", "a row per data set and solver"),
        ("json", "all figures"),
        ("picture", "the performance profiles, as .png or .svg"),
    ]:
        report.add_argument(
            f"--{name}", type=Path, metavar="FILE", help=f"write {what}"
        )
    report.add_argument(
        "--tau",
        type=positive_number,
        help="GW target: this share of the way from the best loss back to that of "
        "the product plan (default: 2%% over the best loss)",
    )
    report.add_argument(
        "--tol",
        type=positive_number,
        help="VI target: this relative error (default: the tol of the run's objective)",
    )
    report.add_argument(
        "--rank-by",
        choices=RANKINGS,
        default="time",
        metavar="COLUMN",
        help="time (default), work, error, score (each data set's own), or one of "
        + ", ".join(RANKINGS[4:]),
    )
    report.add_argument(
        "--best-of",
        action="append",
        default=[],
        metavar="NAME",
        help="show the values of this parameter, or all of this solver's, as one row, "
        "at the best for each data set; may be repeated",
    )
    report.add_argument(
        "--mix-machines",
        action="store_true",
        help="rank times from different machines or thread counts together",
    )
    report.set_defaults(run=_report)

    check = commands.add_parser(
        "check",
        help="compare a run with a baseline",
        description="Exit status: 0 no regression, 1 regression, 2 cannot compare.",
    )
    check.add_argument(
        "results",
        type=Path,
        nargs="+",
        metavar="RESULTS.parquet",
        help="of several reruns, the worst outcome and the shortest time count",
    )
    check.add_argument("--baseline", type=Path, required=True, metavar="FILE")
    check.add_argument("--update", action="store_true", help="write the baseline")
    check.add_argument(
        "--no-time",
        action="store_true",
        help="judge no times; with --update, keep them out of the baseline",
    )
    check.add_argument(
        "--reference",
        action="append",
        default=[],
        metavar="SOLVER",
        help="judge times as ratios to this solver's; may be repeated "
        "(default: to a built-in workload's)",
    )
    check.add_argument(
        "--markdown", type=Path, metavar="FILE", help="write the verdict as Markdown"
    )
    check.set_defaults(run=_check)

    history = commands.add_parser(
        "history", help="follow time and quality over many commits' results"
    )
    history.add_argument("results", type=Path, nargs="+", metavar="RESULTS.parquet")
    history.add_argument(
        "--html", type=Path, metavar="FILE", help="write one self-contained page"
    )
    history.set_defaults(run=_history)

    patch = commands.add_parser("pot-patch", help="add iPG to a POT source tree")
    patch.add_argument("checkout", type=Path, metavar="POT_CHECKOUT")
    patch.add_argument(
        "--diff", action="store_true", help="print the change, write nothing"
    )
    patch.set_defaults(run=_pot_patch)
    return parser


def positive_number(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def _init(args: argparse.Namespace) -> int:
    from solvers_pkg.scaffold import copy_benchmarks

    _say(copy_benchmarks(args.directory))
    return 0


def _report(args: argparse.Namespace) -> int:
    from solvers_pkg.output import write_atomically
    from solvers_pkg.results.rank.leaderboard import build_report
    from solvers_pkg.results.read.parquet import read_results
    from solvers_pkg.results.render import export, text

    if args.picture and args.picture.suffix.lower() not in (".png", ".svg"):
        raise ValueError(f"{args.picture}: the picture's name must end in .png or .svg")
    _spare_results(args.html, args.markdown, args.csv, args.json)
    report = build_report(
        read_results(args.results),
        args.tau,
        args.tol,
        args.mix_machines,
        args.rank_by,
        args.best_of,
    )
    for path, render in [
        (args.markdown, text.report_markdown),
        (args.csv, export.report_csv),
        (args.json, export.report_json),
    ]:
        if path:
            write_atomically(path, render(report))
    if args.html:
        from solvers_pkg.results.render.page import report_html

        write_atomically(args.html, report_html(report))
    if args.picture:
        from solvers_pkg.results.render.picture import report_picture

        write_atomically(
            args.picture, report_picture(report, args.picture.suffix[1:].lower())
        )
    _say(text.report_text(report))
    return 0


def _check(args: argparse.Namespace) -> int:
    from solvers_pkg.output import write_atomically
    from solvers_pkg.results.gate.baseline_file import read_baseline, update_baseline
    from solvers_pkg.results.gate.check import check
    from solvers_pkg.results.read.parquet import read_results
    from solvers_pkg.results.render.text import printable
    from solvers_pkg.results.render.verdict import verdict_markdown, verdict_text

    _spare_results(args.markdown)
    results = read_results(args.results)
    if args.update:
        lines = update_baseline(args.baseline, results, with_time=not args.no_time)
        _say("\n".join(map(printable, lines)))
        return 0
    verdict = check(
        results, read_baseline(args.baseline), args.reference, not args.no_time
    )
    if args.markdown:
        write_atomically(args.markdown, verdict_markdown(verdict))
    _say(verdict_text(verdict))
    return 1 if verdict.regressions else 0


def _history(args: argparse.Namespace) -> int:
    from solvers_pkg.output import write_atomically
    from solvers_pkg.results.history.series import build_history
    from solvers_pkg.results.read.parquet import read_results
    from solvers_pkg.results.render.history import history_html, history_text

    _spare_results(args.html)
    history = build_history(read_results(args.results))
    if args.html:
        write_atomically(args.html, history_html(history))
    _say(history_text(history))
    return 0


def _pot_patch(args: argparse.Namespace) -> int:
    from solvers_pkg.pot_patch import patch_pot

    _say(patch_pot(args.checkout, args.diff))
    return 0


def _spare_results(*outputs: Path | None) -> None:
    """`--html a.parquet b.parquet` is an easy slip, and would destroy a.parquet."""
    for path in outputs:
        if path and path.suffix == ".parquet":
            raise ValueError(f"{path}: refusing to write a report over a result file")


def _say(text: str) -> None:
    # A console that lacks "±" or "ᵀ" still gets the table.
    encoding = sys.stdout.encoding or "utf-8"
    lines = text.removesuffix("\n") + "\n"
    with suppress(BrokenPipeError):  # piped into head
        sys.stdout.write(lines.encode(encoding, "replace").decode(encoding))
