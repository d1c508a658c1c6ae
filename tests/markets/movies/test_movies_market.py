import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tradebandit.engine import Choice, Lanes
from tradebandit.markets.movies import EXPERTS, MoviesMarket, generated_ratings, split_users
from tradebandit.markets.movies.experts import Log, favourites

RATINGS = generated_ratings(users=20, films=100)


@given(seed=st.integers(0, 1000), genre=st.integers(0, 17), user=st.integers(0, 19))
def test_each_rated_film_of_a_genre_is_served_once_and_then_none(seed, genre, user):
    own = slice(*RATINGS.starts[user : user + 2])
    fitting = RATINGS.genres[own, genre]
    expected = zip(RATINGS.reward[own][fitting], RATINGS.genres[own][fitting].tolist(), strict=True)
    market = MoviesMarket(RATINGS, np.array([[user]]), Lanes([seed]))
    choice = Choice(None, np.array([genre], np.int32))
    *served, last = (market.pay(market.show(round), choice) for round in range(fitting.sum() + 1))
    assert sorted((paid.reward[0], paid.extra[:, 0].tolist()) for paid in served) == sorted(expected)
    assert not last.extra.any()


def test_a_pass_meets_every_user_once_and_only_the_explorer_strays():
    users = np.arange(10).repeat(50).reshape(10, 50)
    market = MoviesMarket(RATINGS, users, Lanes(range(50)), np.full((4, 20, 50), 3))
    advice, met = map(np.array, zip(*((market.show(r).advice, market.user) for r in range(20)), strict=True))
    assert (np.sort(met[:10], axis=0) == users).all() and (np.sort(met[10:], axis=0) == users).all()
    assert (met[:10] != met[10:]).any()
    assert (advice == 3).mean(axis=(0, 2)) == pytest.approx([1, 0.05 + 0.95 / 18, 1, 1], abs=0.03)


def test_five_splits_leave_each_user_unseen_once():
    splits = [split_users(100, split) for split in range(5, 10)]
    assert sorted(np.concatenate([unseen for _, unseen in splits])) == list(range(100))
    assert all(len(known) == 80 and not set(known) & set(unseen) for known, unseen in splits)


def test_the_experts_find_a_planted_taste():
    features = np.eye(2)[np.arange(200) % 2]
    means = features @ np.array([[0.9, 0.2, 0.7, 0.5], [0.2, 0.9, 0.7, 0.5]])
    counts = np.random.default_rng(0).poisson(1.0, means.shape).astype(float)
    found = favourites(Log(features, means * counts, counts, 0.04), np.eye(2))
    assert dict(zip(EXPERTS, found.tolist(), strict=True)) == {
        "best-genre": [2, 2],
        "explorer": [2, 2],
        "neighbours": [0, 1],
        "network": [0, 1],
    }
