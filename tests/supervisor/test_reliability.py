import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tradebandit.supervisor import reliability
from tradebandit.supervisor.cases import STILL_OPEN, Cases
from tradebandit.supervisor.reliability import METHODS, Pairs, Rule, choose_rule


def lines(method, predictions, results, alpha):
    return METHODS[method](np.array(predictions, float), np.array(results, float), alpha)


def in_turn(results):
    """Trades of which each closes before the next opens."""
    bars = 2 * np.arange(len(results))
    return Cases(bars, bars + 1, np.array(results, float), np.ones((len(results), 1)))


def test_additive_by_hand():
    # The errors are 2, 4 and 0.
    found = lines("additive", [1, 0, 2], [3, -4, 2], 0.25)
    assert found.reliability.tolist() == [0, 0.5, 1.375, 1.03125]
    assert found.slope[-1] * 2 + found.intercept[-1] == 0.96875


def test_multiplicative_by_hand_skips_a_prediction_of_zero():
    # The ratios are 2, none and -1.
    found = lines("multiplicative", [1, 0, 2], [2, 7, -2], 0.25)
    assert found.slope.tolist() == [1, 1.25, 1.25, 0.6875]
    assert not found.intercept.any()


def test_a_prediction_near_zero_cannot_swamp_the_factor():
    assert lines("multiplicative", [1e-9], [1], 0.5).slope[-1] == 3


def test_least_squares_by_hand():
    # With weights 1/7, 2/7 and 4/7 the means are 10/7 and 2, the variance 26/49 and the covariance 4/7.
    found = lines("least-squares", [0, 1, 2], [2, 0, 3], 0.5)
    assert found.slope == pytest.approx([1, 1, -2, 14 / 13])
    assert found.intercept == pytest.approx([0, 2, 2, 6 / 13])


@pytest.mark.parametrize("same", [0.0, 0.1, -1e6 / 3])
def test_equal_predictions_are_corrected_to_the_weighted_mean_result(same):
    found = lines("least-squares", [same] * 3, [7, 0, 7], 0.5)
    assert found.slope[-1] == 1
    assert same + found.intercept[-1] == pytest.approx(5)


@given(st.integers(0, 999), st.integers(3, 60), st.floats(0.5, 0.999))
def test_least_squares_agrees_with_polyfit(seed, count, alpha):
    predictions, results = np.random.default_rng(seed).normal(0, 0.02, (2, count))
    expected = np.polyfit(predictions, results, 1, w=np.sqrt(alpha ** np.arange(count)[::-1]))
    found = reliability.least_squares(predictions, results, alpha)
    assert [found.slope[-1], found.intercept[-1]] == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("method", METHODS)
def test_no_pairs_change_nothing(method):
    found = lines(method, [], [], 0.5)
    assert (found.slope.tolist(), found.intercept.tolist()) == ([1], [0])


def test_a_result_counts_only_once_its_trade_has_closed():
    cases = Cases(
        np.array([0, 1, 5, 9]),
        np.array([9, 5, 20, STILL_OPEN]),
        np.array([8, 4, 99, np.nan]),
        np.ones((4, 1)),
    )
    predictions = np.zeros(4)
    verdicts = Rule("additive", 0.5).judge(predictions, cases.opened, Pairs.of(cases, predictions))
    assert verdicts.reliability.tolist() == [0, 0, 2, 5]


def test_a_trade_must_exceed_the_threshold():
    cases, predictions = in_turn([0, 0, 0]), np.array([-1.0, 0.0, 1.0])
    verdicts = Rule().judge(predictions, cases.opened, Pairs.of(cases, predictions))
    assert verdicts.allowed.tolist() == [False, False, True]


def test_the_rule_suits_the_record():
    rng = np.random.default_rng(0)
    results = rng.normal(0, 1, 300)
    assert choose_rule(in_turn(results), results) == Rule()
    assert choose_rule(in_turn(results), -results).alpha is not None
    cases = in_turn(np.abs(results))
    assert choose_rule(cases, rng.normal(0, 1, 300)).threshold == -np.inf
    assert choose_rule(cases[:19], -np.ones(19)) == Rule()
