import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import binomtest, gmean

from solvers_pkg.results.rank import ranking

INF = np.inf
shapes = st.tuples(st.integers(1, 9), st.integers(2, 4))
costs = arrays(float, shapes, elements=st.sampled_from([1, 1.05, 2, 3, 50, INF]))
quick = settings(derandomize=True, deadline=None, max_examples=150)


@pytest.mark.parametrize("wins", range(21))
def test_a_lead_counts_exactly_when_the_sign_test_passes(wins):
    other = np.where(np.arange(20) < wins, 2.0, 1.0)
    significant = binomtest(wins, 20, alternative="greater").pvalue <= 0.05
    assert ranking.sign_test(np.ones(20), other) == (wins, 20, significant)


def test_equal_solvers_tie_under_noise_and_a_slower_one_does_not():
    noise = np.random.default_rng(0).lognormal(sigma=0.05, size=(10, 3))
    assert list(ranking.ranks(np.median(noise, axis=0) * [1, 1, 2])) == [1, 1, 3]


@quick
@given(arrays(float, 6, elements=st.floats(0, 2) | st.just(INF)))
def test_a_better_figure_never_has_a_worse_rank(figures):
    ranks = np.nan_to_num(ranking.ranks(figures), nan=99)
    for a, b in np.ndindex(6, 6):
        assert figures[a] > figures[b] or ranks[a] <= ranks[b]
        assert figures[a] * 1.11 >= figures[b] or ranks[a] < ranks[b]


@quick
@given(costs, st.data())
def test_a_miss_never_improves_a_rank(times, data):
    worse = times.copy()
    worse[data.draw(st.integers(0, len(times) - 1)), 0] = INF
    weights = np.full(len(times), 1 / len(times))

    def overall(t):
        longest = np.where(np.isfinite(t), t, 0.01).max(axis=1)
        means = ranking.shifted_geometric_means(t, longest, weights)
        return ranking.overall_ranks(weights @ np.isfinite(t), means)

    for rank in lambda t: ranking.ranks(np.median(t, axis=0)), overall:
        before, after = np.nan_to_num([rank(times)[0], rank(worse)[0]], nan=99)
        assert after >= before


@quick
@given(costs)
def test_the_profile_is_its_definition(times):
    weights = np.full(len(times), 1 / len(times))
    for solver, curve in enumerate(ranking.performance_profile(times, weights)):
        for ratio, share in zip(*curve, strict=True):
            solved = [r[solver] < INF and r[solver] / min(r) <= ratio for r in times]
            assert share == pytest.approx(np.mean(solved))


def test_the_shifted_geometric_mean_charges_a_miss():
    mean = ranking.shifted_geometric_means(
        np.array([[1.0], [INF]]), np.array([1.0, 3.0]), np.array([0.5, 0.5])
    )
    assert mean == pytest.approx([gmean([1.01, 30.01]) - 0.01])


def test_the_median_counts_misses_and_the_spread_does_not():
    median, spread = ranking.median_and_spread(np.array([[1, 2, 3, INF, INF]]).T)
    assert (median[0], spread[0]) == (3, 0.5)
