import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.generated import random_bars
from tradebandit.supervisor.cases import Cases
from tradebandit.supervisor.features import FEATURES, MarketState, choose_features
from tradebandit.supervisor.topology import Candidate, Search, search, split
from tradebandit.supervisor.training import Trainer, fit_transform


def cases_of(function, count=400, longest=1):
    rng = np.random.default_rng(0)
    inputs, opened = rng.normal(0, 1, (count, 2)), np.arange(count)
    results = function(*inputs.T) + rng.normal(0, 0.1, count)
    return Cases(opened, opened + rng.integers(1, longest + 1, count), results, inputs)


def test_the_components_are_the_fewest_that_explain_95_percent():
    rng = np.random.default_rng(1)
    inputs = rng.normal(size=(500, 3)) @ rng.normal(size=(3, 7)) + rng.normal(0, 0.05, (500, 7))
    variances = np.linalg.eigvalsh(np.corrcoef(inputs.T))[::-1]
    kept = variances[: np.argmax(variances.cumsum() > 0.95 * 7) + 1]
    padded = np.column_stack([inputs * 100 + 5, np.full(500, 0.1), np.full(500, np.nan)])
    assert np.cov(fit_transform(padded)(padded).T, ddof=0) == pytest.approx(np.diag(kept), abs=1e-9)


def test_a_network_learns_an_interaction_and_answers_in_the_unit_of_the_results():
    cases = cases_of(lambda a, b: 500 + 100 * np.tanh(a) * np.tanh(b))
    network = Trainer(cases[:300]).train((8,), 300)
    assert np.std(network.predict(cases.inputs[300:]) - cases.results[300:]) < 0.5 * cases.results.std()


def test_an_untrained_network_predicts_about_the_mean():
    cases = cases_of(lambda a, b: 3 + 0 * a)
    assert Trainer(cases).train((8, 4), 1).predict(cases.inputs) == pytest.approx(
        cases.results.mean(), abs=0.005
    )


def test_no_fold_trains_on_a_trade_that_was_open_when_its_block_began():
    cases = cases_of(lambda a, b: a, longest=30)
    folds = split(cases)
    assert np.concatenate([fold.validation.opened for fold in folds]).tolist() == list(range(200, 400))
    for fold in folds:
        began = fold.validation.opened[0]
        assert fold.training.closed.max() <= began
        assert began - 30 <= len(fold.training) < began
        assert fold.trainer.transform.mean == pytest.approx(fold.training.inputs.mean(axis=0))


def test_validation_stops_sooner_on_noise_than_on_a_pattern():
    noise, pattern = (search(split(cases_of(f)), [(4,)]).chosen for f in (lambda a, b: 0 * a, lambda a, b: a))
    assert noise.epochs < pattern.epochs
    assert pattern.errors.mean() < 0.05


def test_the_smallest_topology_that_is_not_significantly_worse_wins():
    best, wobble = np.arange(1.0, 11), np.tile([0.5, -0.5], 5)
    errors = {1: best + 1 + wobble, 2: best + 0.1 + wobble, 3: best, 4: best + 1}
    found = Search([Candidate((units,), units, folds, 1) for units, folds in errors.items()])
    assert found.chosen.layers == (2,)
    assert found.p_values == pytest.approx([stats.t.sf(6, 9), stats.t.sf(0.6, 9), 1, 0])


def test_features_by_hand_and_mirrored_for_a_short():
    close = pd.Series([100.0, 110, 99])
    bars = pd.DataFrame({"close": close, "high": close + 1, "low": close - 1, "volume": [1.0, 1, 3]})
    state = MarketState(bars, ("volatility:2", "range:2", "volume:2", "return:2", "trend:2"))
    plain, directed = np.log([0.02**0.5, (11 / 100 + 12 / 110) / 2, 1.5]), np.log([0.99, 99 / 104.5])
    expected = np.array([[*plain, *directed, 1], [*plain, *-directed, -1]])
    assert state.at(np.array([2, 2]), np.array([1, -1])) == pytest.approx(expected)


def test_features_know_neither_the_future_nor_the_units():
    bars, names, rows = random_bars(200), choose_features(FEATURES), np.arange(120)
    whole = MarketState(bars, names).at(rows, np.ones(120))
    assert not np.isnan(whole[-1]).any()
    other = MarketState(bars[:120] * [0.37, 0.37, 0.37, 0.37, 1e6], names).at(rows, np.ones(120))
    np.testing.assert_allclose(other, whole, atol=1e-9)


@pytest.mark.parametrize("epoch", [0, 3])
def test_ctrl_c_stops_training(monkeypatch, epoch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    epochs = Trainer(cases_of(np.add)).epochs((2,))
    for _ in range(epoch):
        next(epochs)
    monkeypatch.setattr("sklearn.neural_network.MLPRegressor._backprop", interrupt)
    with pytest.raises(KeyboardInterrupt):
        next(epochs)
