"""Viewers who rate the films of the genre that they are recommended."""

from tradebandit.markets.movies.market import EXPERTS, MoviesMarket, split_users
from tradebandit.markets.movies.movielens import read_movielens
from tradebandit.markets.movies.ratings import AGE_GROUPS, GENRES, Ratings, generated_ratings

__all__ = [
    "AGE_GROUPS",
    "EXPERTS",
    "GENRES",
    "MoviesMarket",
    "Ratings",
    "generated_ratings",
    "read_movielens",
    "split_users",
]
