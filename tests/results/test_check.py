import json
import os
from pathlib import Path

import numpy as np
import pytest
from result_files import HOSTILE, gw, provenance, repeated, run, write

from solvers_pkg.cli import main

FORMAT_1 = Path(__file__).with_name("stored") / "made_up_baseline_format_1.json"


def peers(seconds=1.0, **options):
    return repeated("ref", seconds, **options) + repeated("other", seconds, **options)


def mixed_run():
    rows = gw("a", 0.25, accuracy=0.9) + gw("b", 0.5, final=3.0, accuracy=0.4)
    rows += gw("c", status="skipped") + repeated("a", 0.125)
    svm = {"dataset": "svm", "kind": "primal", "values": (1, 0.2500004)}
    rows += repeated("a", lower_bound=0.25, **svm)
    return rows + repeated("b", work=np.nan, **svm)


def test_a_run_meets_its_own_baseline(check):
    status, text = check(mixed_run(), mixed_run())
    assert status == 0
    assert "No regression in 30 runs" in text
    assert "Time was judged" in text


def test_a_baseline_of_format_1_still_opens_and_judges(tmp_path):
    arguments = ["check", f"--baseline={FORMAT_1}"]
    assert main([*arguments, write(tmp_path / "same.pq", mixed_run())]) == 0
    worse = [
        row | {"objective_value": row["objective_value"] + 1} for row in mixed_run()
    ]
    assert main([*arguments, write(tmp_path / "worse.pq", worse)]) == 1


@pytest.mark.parametrize(
    ("new", "said"),
    [
        (
            repeated("a", values=(1, 1e-5)),
            "SCORE  solver a, data set game: final value 1e-07 → 1e-05",
        ),
        (
            repeated("a", work=150),
            "WORK  solver a, data set game: work to the target 100 → 150",
        ),
        (repeated("a", 1.5), "TIME  solver a, data set all: 1.5×"),
        (repeated("a", status="failed"), "failed in 5 of 5 repetitions: it failed"),
        (repeated("a", status="skipped"), "skipped in 5 of 5"),
        (
            repeated("a", reps=4) + run("a", rep=4, values=(1, np.nan)),
            "diverged in 1 of 5",
        ),
        (
            repeated("a", reps=4),
            "MISSING  solver a, data set game: no result in 1 of 5",
        ),
        ([], "no result in 5 of 5"),
    ],
)
def test_each_regression_is_named_with_its_size(check, new, said):
    status, text = check(repeated("a") + peers(), new + peers())
    assert status == 1
    assert text.startswith("1 regression in")
    assert said in text


def test_a_missing_data_set_fails_and_a_new_one_does_not(check):
    both = peers() + peers(dataset="second")
    status, text = check(both, peers())
    assert (status, "data set second: not in the results" in text) == (1, True)
    status, text = check(peers(), both)
    assert (status, "no result for them: 10 runs" in text) == (0, True)


@pytest.mark.parametrize(("moved", "status"), [(1, 0), (2, 0), (3, 1)])
def test_on_another_cpu_other_optima_pass_until_they_are_the_majority(
    check, moved, status
):
    old = gw("a", accuracy=0.9, origin=provenance(arithmetic_id="x"))
    elsewhere = provenance(arithmetic_id="y")
    new = gw("a", accuracy=0.9, origin=elsewhere)[3 * moved :]
    new += gw("a", final=5.0, accuracy=0.1, reps=moved, origin=elsewhere)
    found, text = check(old, new)
    assert (found, "needed a majority" in text) == (status, True)


def test_rounding_differences_pass(check):
    new = gw("a", final=2.001, accuracy=0.89, work=110, instance="other bits")
    assert check(gw("a", accuracy=0.9), new)[0] == 0


@pytest.mark.parametrize(("score", "worse"), [("accuracy", 0.4), ("foscttm", 0.6)])
def test_a_data_sets_own_score_is_judged_in_its_direction(check, score, worse):
    old = gw("a", **{score: 0.5})
    assert check(old, gw("a", **{score: worse}))[0] == 1
    assert check(old, gw("a", **{score: 1 - worse}))[0] == 0


@pytest.mark.parametrize(
    ("before", "after", "status"), [(0, 1, 0), (0, 2, 1), (500, 520, 0), (500, 530, 1)]
)
def test_a_count_of_wrong_edges_is_judged_as_a_share(check, before, after, status):
    assert check(gw("a", wrong_edges=before), gw("a", wrong_edges=after))[0] == status


def test_targets_are_frozen(check):
    old = gw("a") + gw("b")
    assert check(old, gw("a") + gw("b", final=0.5))[0] == 0
    assert check(old, gw("a", final=3) + gw("b", final=3))[0] == 1


def test_a_known_divergence_is_no_regression(check):
    rows = peers() + repeated("a", status="diverged")
    assert check(rows, rows)[0] == 0


@pytest.mark.parametrize(
    "new",
    [
        repeated("a", 1.8) + peers(1.8),  # a busy machine
        repeated("a") + peers(0.5),  # the others got faster
        repeated("a", [1, 9, 1, 1, 9]) + peers(),  # two interruptions
    ],
)
def test_times_that_are_no_slowdown(check, new):
    assert check(repeated("a") + peers(), new)[0] == 0


def test_noisy_times_raise_no_alarm_and_hide_no_slowdown(check):
    rng = np.random.default_rng(0)

    def noisy(load=1.0, slowdown=1.0):
        return [
            row
            for dataset in "xyz"
            for solver, t in [("a", slowdown), ("b", 1), ("c", 1), ("d", 1)]
            for row in repeated(
                solver, load * t * rng.lognormal(0, 0.1, 5), dataset=dataset
            )
        ]

    for load in 1.0, 1.4:
        assert check(noisy(), noisy(load))[0] == 0
        assert check(noisy(), noisy(load, slowdown=1.5))[0] == 1


def test_a_large_slowdown_on_one_data_set_is_caught(check):
    rest = [
        r for d in "yz" for r in repeated("a", dataset=d) + peers(dataset=d)
    ] + peers()
    status, text = check(rest + repeated("a"), rest + repeated("a", 3))
    assert (status, "data set game: 3×" in text) == (1, True)


def test_a_named_reference_shows_a_slowdown_that_most_solvers_share(check):
    def rows(seconds):
        ours = [row for name in "abc" for row in repeated(name, seconds)]
        return ours + repeated("ref[x=1]") + repeated("d", seconds, dataset="no ref")

    status, text = check(rows(1), rows(1.5), "--reference", "REF")
    assert (status, text.count("TIME")) == (1, 4)
    assert check(rows(1), rows(1), "--reference", "nobody")[0] == 2


@pytest.mark.parametrize(
    ("origin", "options", "why"),
    [
        (provenance(machine_id="m2"), [], "this run from machine m2"),
        (provenance(threads=4), [], "threads 4"),
        (provenance(cached=True), [], "cache"),
        (provenance(), ["--no-time"], "--no-time"),
    ],
)
def test_time_is_not_judged_where_it_cannot_be(check, origin, options, why):
    new = repeated("a", 5, origin=origin) + peers(origin=origin)
    status, text = check(repeated("a") + peers(), new, *options)
    assert status == 0
    assert "Time was not judged" in text
    assert why in text


def test_times_that_cannot_be_judged_get_their_true_reason(check):
    cached = provenance(cached=True)
    for old, new, why in [
        (peers(origin=cached), peers(5), "the baseline holds no times"),
        (peers(origin=cached)[:15] + peers()[15:], peers(), "baseline holds no time."),
        (repeated("a", 1e-4), repeated("a", 5e-4), "they took under 2 ms"),
        (repeated("a", reps=2), repeated("a", 2, reps=2), "a median takes 3 runs"),
    ]:
        status, text = check(old, new)
        assert (status, why in text) == (0, True), text


def test_of_reruns_the_shortest_time_and_the_worst_outcome_count(check, tmp_path):
    old = repeated("a") + peers()
    assert check(old, old)[0] == 0
    arguments = ["check", f"--baseline={tmp_path}/baseline.json", f"{tmp_path}/new.pq"]
    for rerun, status in (repeated("a", 3), 0), (repeated("a", status="failed"), 1):
        assert main([*arguments, write(tmp_path / "rerun.pq", rerun)]) == status


@pytest.mark.parametrize(
    ("new", "why"),
    [
        (repeated("a"), "no data set in common"),
        (gw("a", reps=3), "lack repetition 3"),
        (gw("a", instance="other", start_loss=11.0), "is not the baseline's"),
        (gw("a") + gw("b", instance="other"), "several seeds"),
    ],
)
def test_what_cannot_be_compared_exits_2(check, new, why):
    status, text = check(gw("a"), new)
    assert (status, why in text, text.count("\n")) == (2, True, 1)


def test_the_markdown_verdict_keeps_names_as_text(check, tmp_path):
    check(gw(HOSTILE), gw(HOSTILE, final=5), f"--markdown={tmp_path}/v.md")
    (row,) = [x for x in (tmp_path / "v.md").read_text().splitlines() if "score" in x]
    assert r"| \<script\>\|=cmd " in row
    assert "2 → 5 (+3)" in row


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda text: "", "not JSON"),
        (lambda text: text[:300], "not JSON"),
        (lambda text: "[1]", "not a baseline"),
        (lambda text: '{"format": 1}', "no key 'datasets'"),
        (lambda text: '{"format": 3}', "format 3 is newer"),
        (lambda text: text.replace('"work": [100.0,', '"work": ['), "one item per"),
        (lambda text: text.replace('"work": [100.0,', '"work": ["x",'), "'x'"),
        (lambda text: text.replace('"target"', '"aim"'), "no target"),
        (lambda text: text.replace('"converged"', '"done"'), "status"),
    ],
)
def test_a_bad_baseline_gets_one_line_and_exit_2(tmp_path, capsys, edit, cause):
    (tmp_path / "b.json").write_text(edit(FORMAT_1.read_text()))
    results = write(tmp_path / "r.pq", mixed_run())
    assert main(["check", results, f"--baseline={tmp_path}/b.json"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "b.json" in line
    assert cause in line


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_baseline_saved_on_windows_opens(tmp_path, encoding):
    (tmp_path / "b.json").write_text(FORMAT_1.read_text(), encoding, newline="\r\n")
    results = write(tmp_path / "r.pq", mixed_run())
    assert main(["check", results, f"--baseline={tmp_path}/b.json"]) == 0


def test_update_is_atomic_and_spares_other_files(tmp_path, monkeypatch):
    path = tmp_path / "b.json"
    update = [
        "check",
        write(tmp_path / "r.pq", gw("a")),
        f"--baseline={path}",
        "--update",
    ]
    path.write_text("notes")
    assert (main(update), path.read_text()) == (2, "notes")

    def disk_full(descriptor):
        raise OSError("disk full")

    path.write_text(FORMAT_1.read_text())
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", disk_full)
        assert (main(update), path.read_text()) == (2, FORMAT_1.read_text())
    assert sorted(p.name for p in tmp_path.iterdir()) == ["b.json", "r.pq"]

    assert main([*update, "--no-time"]) == 0
    entry = json.loads(path.read_text())["datasets"]["graphs"]["solvers"]["a"]
    assert list(entry) == ["status", "value", "target", "work"]
    assert entry["target"] == pytest.approx([2.04] * 5)
