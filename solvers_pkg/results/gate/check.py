"""Judging a run against a baseline.

The two are joined into `pairs`, a row per run of either: the baseline's columns keep
their names, and the run's start with `new_`.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from solvers_pkg.results.figures import counted
from solvers_pkg.results.gate.baseline import (
    DIGITS,
    Baseline,
    instances_of,
    measure,
    shared,
)
from solvers_pkg.results.gate.outcomes import judge_outcomes
from solvers_pkg.results.gate.times import judge_times, reference_solvers
from solvers_pkg.results.gate.verdict import ALL, Regression, Verdict
from solvers_pkg.results.read.runs import Results

_FINGERPRINT_TOLERANCE = 1e-4
_FLAGS = ["has_result", "out_of_time"]
_NEW_FLAGS = [*_FLAGS, "broken", "useless", "cut_off", "cached"]


def check(
    results: Results,
    baseline: Baseline,
    reference: Sequence[str] = (),
    with_time: bool = True,
) -> Verdict:
    """Compare; `ValueError` says why the two cannot be compared.

    `reference` names solvers, with or without their parameters, whose times stand for
    the machine's speed in place of the reference workload's.
    """
    other_bits = _match_instances(results, baseline)
    pairs = _pairs(results, baseline)
    why_not_alike = _unlike_arithmetic(results, baseline)
    same_data = ~pd.MultiIndex.from_frame(pairs[["dataset", "rep"]]).isin(other_bits)
    pairs["alike"] = same_data & (not why_not_alike)
    references = reference_solvers(pairs, reference)

    regressions, notes = judge_outcomes(pairs, why_not_alike)
    regressions += [
        Regression("missing", ALL, ALL, f"some runs are missing: {why}")
        for why in results.gaps
    ]
    if len(other_bits):
        notes.append(
            f"{counted(len(other_bits), 'instance')} had the baseline's fingerprint but "
            "another digest, so single runs on them were judged only for gross faults."
        )
    if why_not := _why_untimed(results, baseline, with_time):
        notes.append(f"Time was not judged: {why_not}.")
    else:
        slow, remarks = judge_times(pairs[pairs.has_result], references)
        regressions, notes = regressions + slow, notes + remarks
    compared = pairs.status.notna() & pairs.new_status.notna()
    return Verdict(regressions, int(compared.sum()), notes)


def _pairs(results: Results, baseline: Baseline) -> pd.DataFrame:
    measured = measure(results, baseline.runs.target)
    new = ["status", "reason", "kind", "infeasible", "waited", *_NEW_FLAGS, *DIGITS]
    pairs = baseline.runs[["status", "excused", *_FLAGS, *DIGITS]].join(
        measured[new].add_prefix("new_"), how="outer"
    )
    flags = ["excused", *_FLAGS, *(f"new_{name}" for name in _NEW_FLAGS)]
    return pairs.assign(**pairs[flags].eq(True)).reset_index()


def _match_instances(results: Results, baseline: Baseline) -> pd.Index:
    """The instances that differ from the baseline's, though only by rounding."""
    new = instances_of(results.runs)
    common = baseline.instances.index.unique("dataset").intersection(
        new.index.unique("dataset")
    )
    if common.empty:
        raise ValueError("the results and the baseline have no data set in common")
    both = baseline.instances.loc[common].join(new.add_prefix("new_"))
    if (absent := both.index[both.new_digest.isna()]).size:
        raise ValueError(
            f"the results lack repetition {absent[0][1]} of {absent[0][0]}; "
            "run as many repetitions as the baseline has"
        )
    other = both[both.digest != both.new_digest]
    # Generated data can differ in its last bits from one CPU to another.
    close = np.isclose(
        other.fingerprint, other.new_fingerprint, _FINGERPRINT_TOLERANCE, 0
    )
    if not close.all():
        raise ValueError(
            f"the data of {other.index[~close][0][0]} is not the baseline's; "
            "use the same seed and files, or rewrite the baseline with --update"
        )
    return other.index


def _unlike_arithmetic(results: Results, baseline: Baseline) -> str:
    """Why unchanged code might round otherwise than in the baseline; empty if not."""
    ours, theirs = shared(results, "arithmetic"), baseline.arithmetic
    if not (ours and theirs):
        ours, theirs = shared(results, "clock"), baseline.clock
    if theirs is None:
        return "the baseline does not name one machine"
    if ours != theirs:
        return "the CPU, the threads or the numerical libraries are not the baseline's"
    return ""


def _why_untimed(results: Results, baseline: Baseline, with_time: bool) -> str:
    clock = shared(results, "clock")
    if not with_time:
        return "--no-time was given"
    if not baseline.timed:
        return "the baseline holds no times"
    if clock is None:
        return "the results come from several machines or thread counts"
    if clock != baseline.clock:
        return f"the baseline is from {baseline.clock}, this run from {clock}"
    return ""
