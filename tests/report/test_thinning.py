import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tradebandit.report.html.thinning import extremes, stretches


@given(st.integers(1, 5000), st.integers(4, 300), st.integers(0, 99))
def test_thinning_keeps_both_ends_and_every_stretchs_extremes(count, most, seed):
    values = np.random.default_rng(seed).normal(size=count).cumsum()
    kept = extremes(values, most)
    assert len(kept) <= most
    assert (np.diff(kept) > 0).all()
    assert {0, count - 1, values.argmin(), values.argmax()} <= set(kept)


def test_gaps_hide_no_peak():
    values = np.zeros(1000)
    values[::2], values[501], values[503] = np.nan, 5, -5
    assert {501, 503} <= set(extremes(values, 10))


@given(st.integers(1, 5000), st.integers(1, 300))
def test_stretches_cover_every_place_once(count, most):
    first, last = stretches(count, most)
    assert len(first) <= most
    assert [place for a, b in zip(first, last, strict=True) for place in range(a, b + 1)] == list(
        range(count)
    )
