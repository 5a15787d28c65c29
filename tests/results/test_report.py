import csv
import io
import pickle
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread
from result_files import HOSTILE, entries, gw, provenance, repeated, run, write

from solvers_pkg.cli import main
from solvers_pkg.results.names import short_name
from solvers_pkg.results.rank.curves import median_curves
from solvers_pkg.results.rank.leaderboard import build_report
from solvers_pkg.results.read.parquet import results_from_frame


def test_time_and_work_are_taken_at_the_first_point_on_target(report):
    rows = run("a", 8, values=(1, 1e-7, 1e-3, 1e-9), work=40) + run("b", 6, work=9)
    found = entries(report(rows))
    assert [(e["time"], e["time_rank"]) for e in found.values()] == [(4, 1), (6, 2)]
    assert [(e["work"], e["work_rank"]) for e in found.values()] == [(20, 2), (9, 1)]


def test_tau_is_a_share_of_the_way_from_the_best_loss(report):
    rows = gw("best", 3) + gw("near", 2, final=2.39) + gw("far", 1, final=2.41)
    found = entries(report(rows, options=["--tau", "0.05"]))
    assert [e["time_rank"] for e in found.values()] == [1, 2, None]
    assert list(found) == ["near", "best", "far"]
    assert [e["error_rank"] for e in found.values()] == [2, 1, 2]
    assert found["far"]["error"] == pytest.approx(0.41 / 8)
    assert entries(report(rows, options=["--tau", "0.6"]))["far"]["time_rank"] == 1


def test_a_peer_without_a_dual_is_measured_against_the_best_bound(report):
    rows = run("dual", values=(1, 0.3), kind="primal", lower_bound=0.25)
    rows += run("peer", values=(1, 0.2500005), kind="primal", work=np.nan)
    found = entries(report(rows))
    assert found["peer"]["error"] == pytest.approx(5e-7)
    assert (found["peer"]["work"], found["peer"]["reached"]) == (None, 1)
    assert found["dual"]["reached"] == 0


def test_the_vi_target_follows_the_objective_unless_given(report):
    rows = [row | {"p_obj_tol": "1e-3"} for row in run("a", 3)]
    assert entries(report(rows))["a"]["time"] == 2
    assert entries(report(rows, options=["--tol", "1e-6"]))["a"]["time"] == 3


def test_failures_are_shown_and_never_ranked(report, capsys):
    rows = repeated("slow", 9) + repeated("skips", status="skipped")
    rows += repeated("crashes", 0.1, values=(1e-9, 1e-9), status="failed")
    rows += repeated("nan", 0.1, values=(1e-9, np.nan)) + repeated(
        "absent", 0.1, reps=2
    )
    found = entries(report(rows))
    assert {name for name, e in found.items() if e["time_rank"]} == {"slow"}
    text = capsys.readouterr().out
    for shown in "5 failed", "5 diverged", "3 not run", "Skipped (it skipped): skips":
        assert shown in text


def test_every_data_set_weighs_the_same_overall(report):
    rows = repeated("a", 1, reps=9) + repeated("b", 4, reps=9)
    rows += run("a", 16, dataset="other") + run("b", 1, dataset="other")
    rows += run("c", 0.001, dataset="other")
    overall = report(rows)["boards"][0]["overall"]
    assert [(e["solver"], e["solved"]) for e in overall] == [
        ("b", pytest.approx(1)),
        ("a", pytest.approx(1)),
        ("c", 1),
    ]
    assert overall[0]["mean_time"] == pytest.approx((4.01 * 1.01) ** 0.5 - 0.01)


@pytest.mark.parametrize("other", [{"machine_id": "m2"}, {"threads": 8}])
def test_machines_are_ranked_apart_unless_asked(report, other):
    files = repeated("a"), repeated("b", 2, origin=provenance(**other))
    apart = report(*files)
    assert [list(entries(apart, board)) for board in (0, 1)] == [["a"], ["b"]]
    mixed = report(*files, options=["--mix-machines"])
    assert list(entries(mixed)) == ["a", "b"]
    assert "ranked together" in mixed["notes"][0]


def test_two_commits_of_a_solver_are_two_entries(report):
    newer = provenance(commit="fedcba98", source_digest="123456")
    found = entries(report(repeated("a", 2), repeated("a", 1, origin=newer)))
    assert list(found) == ["a @fedcba9/123456", "a @abc1234/5eed5e"]


def test_of_repeated_runs_the_last_file_counts(report):
    document = report(repeated("a", 2), repeated("a", 3))
    assert entries(document)["a"]["time"] == 3
    assert "5 runs were made again" in document["notes"][0]


def test_the_curve_is_the_median_and_ended_runs_keep_their_error():
    rows = run("a", 2, values=(8, 2)) + run("a", 4, values=(9, 1), rep=1)
    rows += run("a", 4, values=(0, 0), rep=2, status="failed")
    built = build_report(results_from_frame(pd.DataFrame(rows)))
    x, y = median_curves(built.boards[0].standings[0], built.results.points, "time")[
        "a"
    ]
    assert 2 <= x[0] < 2.1
    assert list(y) == [9] * (len(y) - 1) + [2]


@pytest.mark.parametrize(
    ("name", "short"),
    [
        ("s[a=None,b=1,c=auto]", "s[b=1]"),
        ("s[a=None]", "s"),
        ("s[a=autos]", "s[a=autos]"),
    ],
)
def test_unset_parameters_are_left_out_of_names(name, short):
    assert short_name(name) == short


@pytest.fixture
def outputs(report, tmp_path, capsys):
    rows = gw(HOSTILE, accuracy=0.5) + gw("=1+1 $\\x$", 2) + gw("\x1b[2J</script>", 3)
    rows += repeated("[a](b)", dataset=HOSTILE)
    names = {"html": "r.html", "markdown": "r.md", "csv": "r.csv", "picture": "r.svg"}
    report(rows, options=[f"--{key}={tmp_path / name}" for key, name in names.items()])
    texts = {key: (tmp_path / name).read_text() for key, name in names.items()}
    return texts | {
        "terminal": capsys.readouterr().out,
        "json": (tmp_path / "r.json").read_text(),
    }


def test_names_stay_text_and_provenance_is_given_in_every_format(outputs):
    assert HOSTILE in outputs["terminal"]
    assert "\x1b" not in outputs["terminal"]
    assert r"\<script\>\|=cmd" in outputs["markdown"]
    assert r"[a]\(b)" in outputs["markdown"]
    solvers = [row["solver"] for row in csv.DictReader(io.StringIO(outputs["csv"]))]
    assert solvers[:2] == [HOSTILE, "'=1+1 $\\x$"]
    assert HOSTILE not in outputs["html"]
    assert not ElementTree.fromstring(outputs["picture"]).findall(".//{*}script")

    texts, addresses = [], []

    class Page(HTMLParser):
        def handle_starttag(self, tag, attributes):
            addresses.extend(v for k, v in attributes if k in ("src", "href"))

        def handle_data(self, data):
            texts.append(data)

    Page().feed(outputs["html"])
    assert HOSTILE in texts
    assert {address[0] for address in addresses} == {"#", "d"}  # anchors and data:

    facts = [
        "Test CPU",
        "pot 0.9.7",
        "abc1234def",
        "d16e5704",
        "--no-cache",
        "openblas",
    ]
    for kind in "terminal", "markdown", "csv", "json", "html":
        assert [fact for fact in facts if fact not in outputs[kind]] == []


def test_the_picture_is_a_png(report, tmp_path):
    report(gw("a") + gw("b", 2), options=[f"--picture={tmp_path}/new/p.png"])
    assert imread(tmp_path / "new/p.png").std() > 0


class Bomb:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_pickled_columns_are_not_opened(report, tmp_path):
    payload = b"\x00benchopt-pkl\x00" + pickle.dumps(Bomb(tmp_path / "opened"))
    rows = [
        row | {"final_results": payload, "objective_x": payload} for row in run("a")
    ]
    assert list(entries(report(rows))) == ["a"]
    assert not (tmp_path / "opened").exists()


def changed(**columns):
    return lambda path: write(path, [row | columns for row in run("a")])


def truncate(path):
    write(path, run("a"))
    path.write_bytes(path.read_bytes()[:-40])


@pytest.mark.parametrize("command", [["report"], ["check", "--baseline=b.json"]])
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "no such file"),
        (lambda path: path.touch(), "not a readable parquet"),
        (truncate, "not a readable parquet"),
        (lambda path: path.write_text("solver,time\na,1\n"), "not a readable parquet"),
        (lambda path: write(path, [{"x": 1}]), "no column objective_name"),
        (lambda path: pd.DataFrame(run("a"))[:0].to_parquet(path), "no results"),
        (changed(objective_value="high"), "'high'"),
        (changed(objective_value=b"\x00benchopt-pkl\x00\x80"), "not a readable"),
        (changed(time=np.nan), "no time"),
        (changed(objective_target_kind="speed"), "unknown kind of target"),
        (changed(objective_provenance="[]"), "provenance"),
        (changed(objective_provenance=""), "which machine"),
    ],
)
def test_a_bad_file_gets_one_line_and_exit_2(tmp_path, capsys, command, make, cause):
    make(tmp_path / "bad.parquet")
    assert main([*command, str(tmp_path / "bad.parquet")]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "bad.parquet" in line
    assert cause in line


def test_a_report_never_replaces_a_result_file(tmp_path):
    path = write(tmp_path / "a.parquet", run("a"))
    assert main(["report", "--html", path, path]) == 2
    assert len(pd.read_parquet(path)) == 3
