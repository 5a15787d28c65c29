"""What is called solved, and how solvers are ranked and named."""

import csv
import io

import numpy as np
import pytest
from result_files import entries, gw, provenance, repeated, run, with_columns, write

from solvers_pkg.cli import main


def table(document, dataset=0):
    return document["boards"][0]["datasets"][dataset]


def solved(document):
    return {name for name, entry in entries(document).items() if entry["reached"]}


@pytest.mark.parametrize(
    ("reference", "finals", "expected", "shown"),
    [
        (2.0, [2.03, 2.05, 2.16, 6.0], [2.03], "2% over the data set's reference, 2"),
        (2.0, [5.0], [], "loss at most 2.04"),
        (3.0, [2.0, 2.03, 3.0], [2.0, 2.03], "best found, 2 (beside"),
        (0.0, [1e-7, 1e-4], [1e-7], "1e-06 of p qᵀ's loss over"),
        (9.9, [9.9, 9.95, 10.0], [9.9], "0.051% over"),
        (np.nan, [5.0, 5.2], [5.0], "relative"),
        (np.nan, [10.0], [], "relative"),
        (11.0, [10.0], [], "relative"),
    ],
)
def test_the_default_gw_target(report, reference, finals, expected, shown):
    rows = [
        row
        for final in finals
        for row in run(
            str(final),
            values=(10.0, final),
            kind="loss",
            start_loss=10.0,
            reference=reference,
        )
    ]
    document = report(rows)
    assert solved(document) == set(map(str, expected))
    assert shown in table(document)["target"]
    assert table(document)["target_is_relative"] == (shown == "relative")


def test_the_product_plan_is_not_solved_under_any_tau(report):
    rows = run("idle", values=(10.0,), kind="loss", start_loss=10.0, reference=2.0)
    assert solved(report(rows, options=["--tau=2"])) == set()


def test_an_svm_without_a_bound_has_a_relative_target_that_the_start_misses(report):
    document = report(run("idle", values=(1.0,), kind="primal"))
    assert (solved(document), "relative" in table(document)["target"]) == (set(), True)


def test_a_late_answer_in_a_file_of_the_first_release_does_not_count(report):
    rows = with_columns(gw("late", 2.0) + gw("early", 0.1), p_obj_budget=0.2)
    assert solved(report(rows)) == {"early"}


def test_error_ranks_follow_the_errors_however_few_the_repetitions(report):
    finals = {"a": [2.0, 2.0, 9.5], "b": [6.312, 2.0, 9.0], "c": [6.168, 6.1, 6.2]}
    finals["d"] = [9.52, 9.6, 2.0]
    rows = [
        row
        for name, values in finals.items()
        for rep, final in enumerate(values)
        for row in run(
            name,
            values=(10, final),
            rep=rep,
            kind="loss",
            start_loss=10.0,
            reference=2.0,
        )
    ]
    document = report(rows)
    found = {
        n: (round(e["error"], 3), e["error_rank"]) for n, e in entries(document).items()
    }
    assert found == {"a": (0, 1), "b": (0.539, 2), "c": (0.521, 2), "d": (0.94, 4)}
    assert table(document)["warnings"][0].startswith("Too few repetitions (3)")


@pytest.mark.parametrize(
    ("times", "doubted"), [([2] * 5, False), ([2, 2, 2, 1, 1], True)]
)
def test_a_lead_that_the_repetitions_do_not_bear_out_is_doubted(report, times, doubted):
    document = report(repeated("a") + repeated("b", times))
    assert [e["rank"] for e in entries(document).values()] == [1, 2]
    doubt = "The lead of a over b may be chance: it was clear in 3 of 5 repetitions."
    assert table(document)["warnings"] == [doubt] * doubted


@pytest.mark.parametrize("column", ["accuracy", "score"])
def test_tables_can_be_ranked_by_the_tasks_own_score(report, column):
    rows = gw("quick", 1, accuracy=0.5) + gw("right", 9, final=3.0, accuracy=0.9)
    rows += gw("flaky", accuracy=1.0)[:-3] + gw("flaky", status="failed")[-3:]
    document = report(rows, options=["--rank-by", column])
    expected = [("right", 1), ("quick", 2), ("flaky", None)]
    for shown in entries(document).values(), document["boards"][0]["overall"]:
        assert [(e["solver"], e["rank"]) for e in shown] == expected


@pytest.mark.parametrize("name", ["epsilon", "epgd"])
def test_a_grid_is_one_row_at_its_best_value_for_each_data_set(report, capsys, name):
    rows = []
    for dataset, times in ("x", (1, 4)), ("y", (5, 2)):
        for epsilon, seconds in zip((0.1, 1), times, strict=True):
            rows += gw(f"EPGD[epsilon={epsilon},k=1]", seconds, dataset=dataset)
        rows += gw("CG", 3, dataset=dataset)
    document = report(rows, options=["--best-of", name])
    row = "EPGD[k=1,best epsilon]"
    for dataset, best in enumerate([(1, "epsilon=0.1"), (2, "epsilon=1")]):
        found = entries(document, dataset=dataset)
        assert list(found) == [row, "CG"]
        assert (found[row]["time"], found[row]["choice"]) == best
    assert [e["solver"] for e in document["boards"][0]["overall"]] == [row, "CG"]
    assert "epsilon=0.1" in capsys.readouterr().out


def test_an_unknown_grid_is_refused(tmp_path, capsys):
    assert main(["report", write(tmp_path / "r.pq", gw("a")), "--best-of=eps"]) == 2
    assert "is called eps" in capsys.readouterr().err


def test_a_display_name_never_merges_two_solvers(report):
    rows = with_columns(gw("f[t=1]") + gw("f[t=2]", 2), p_solver_display_name="Mine")
    rows += with_columns(gw("g[t=1]", 3), p_solver_display_name="Hers")
    assert list(entries(report(rows))) == ["Mine (f[t=1])", "Mine (f[t=2])", "Hers"]


@pytest.mark.parametrize(("seconds", "rank"), [(0.5, 1), (2, 2)])
def test_a_specialist_is_ranked_on_its_own_data_sets(report, capsys, seconds, rank):
    rows = repeated("all") + repeated("all", 50, dataset="hard", values=(1, 1))
    rows += repeated("one", seconds) + repeated("one", dataset="hard", status="skipped")
    (board,) = report(rows)["boards"]
    general, special = board["overall"]
    assert (general["rank"], general["solved"], general["field"]) == (1, 0.5, 1)
    assert (special["rank"], special["solved"], special["field"]) == (rank, 1, 2)
    assert (special["rival"], special["rival_solved"]) == ("all", 1)
    assert board["profile"]["one"]["share"][-1] == pytest.approx(1)
    assert f"{rank} of 2  one" in capsys.readouterr().out


@pytest.mark.parametrize("reason", ["cut off at the budget of 5 s", "spent its 5 s"])
def test_a_cut_off_run_and_the_budget_show_in_every_output(
    report, tmp_path, capsys, reason
):
    stopped = {"status": "budget", "reason": reason, "work": 5, "final": 6.0}
    rows = gw("CG", **stopped) + gw("a") + gw("CG", dataset="y") + gw("a", dataset="y")
    files = {"html": "r.html", "markdown": "r.md", "csv": "r.csv", "picture": "r.svg"}
    options = [f"--{key}={tmp_path / name}" for key, name in files.items()]
    document = report(with_columns(rows, p_obj_budget=5), options=options)
    texts = {key: (tmp_path / name).read_text() for key, name in files.items()}
    for text in capsys.readouterr().out, texts["html"], texts["markdown"]:
        assert "Cut off at the budget of 5 s: CG after 5 iterations" in text
        assert " ".join(text.split()).count("Budget: 5 s") == 3
    assert "CG (5 cut off)" in texts["picture"] and "budget 5 s" in texts["picture"]
    line = list(csv.DictReader(io.StringIO(texts["csv"])))[1]
    assert (line["cut_off"], line["budget"]) == ("5", "5 s")
    assert [e["cut_off"] for e in document["boards"][0]["overall"]] == [0, 5]


@pytest.mark.parametrize(
    ("columns", "warned"),
    [
        ({"waited": 0.001, "cpu_time": 0.2}, False),  # it slept
        ({"waited": 0.5, "cpu_time": 0.5}, True),
        ({"cpu_time": 0.5}, True),
        ({"waited": 0.0, "workload_time": 0.004}, True),
    ],
)
def test_a_disturbed_run_puts_a_warning_on_its_tables(report, columns, warned):
    rows = repeated("a", **columns) + repeated("a", dataset="calm", workload_time=0.002)
    (board,) = report(rows)["boards"]
    tables = [*board["datasets"], board]
    assert [bool(t["warnings"]) for t in tables] == [warned, False, warned]


@pytest.mark.parametrize("new_first", [False, True])
def test_of_two_runs_the_newer_counts_in_any_order(report, new_first):
    old = with_columns(repeated("a", 2), run_date="2026-01-01T10:00:00")
    new = with_columns(repeated("a", 3), run_date="2026-01-02T09:00:00")
    files = (new, old) if new_first else (old, new)
    assert entries(report(*files))["a"]["time"] == 3
    assert entries(report(files[0] + files[1]))["a"]["time"] == 3


def test_ten_commits_of_the_users_library_are_ten_versions(report):
    versions = [{"commit": f"{i}" * 40, "digest": "d1ge57"} for i in range(10)]
    files = [repeated("a", origin=provenance(version=v)) for v in versions]
    assert set(entries(report(*files))) == {
        f"a @{f'{i}' * 7}/d1ge57" for i in range(10)
    }
