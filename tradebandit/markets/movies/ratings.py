"""Viewers and the films that they rated, and a generated stand-in for MovieLens."""

from dataclasses import dataclass

import numpy as np

from tradebandit.engine import Bools, Floats, Ints

GENRES = (
    "Action", "Adventure", "Animation", "Children's", "Comedy", "Crime", "Documentary", "Drama", "Fantasy",
    "Film-Noir", "Horror", "Musical", "Mystery", "Romance", "Sci-Fi", "Thriller", "War", "Western",
)  # fmt: skip
AGE_GROUPS = ("under 18", "18-24", "25-34", "35-44", "45-49", "50-55", "56+")
FIRST_AGES = (18, 25, 35, 45, 50, 56)


@dataclass(frozen=True)
class Ratings:
    name: str
    features: Floats
    """(users, features): one 0-or-1 column for each sex, age group and occupation."""
    age_group: Ints
    group: Ints
    """(users,): sex and age group as one number."""
    starts: Ints
    """(users + 1,): a user's ratings run from its start to the next user's."""
    reward: Floats
    """(ratings,): stars / 5."""
    genres: Bools
    """(ratings, genres): those of the film rated."""


def gather(
    name: str, woman: Bools, age: Ints, job: Ints, user: Ints, stars: Floats, genres: Bools
) -> Ratings:
    """Ratings from three columns with a row a user, and three with a row a rating."""
    order = np.argsort(user, kind="stable")
    sex, age_group = woman.astype(np.int64), np.digitize(age, FIRST_AGES)
    features = np.hstack([np.eye(2)[sex], np.eye(len(AGE_GROUPS))[age_group], job[:, None] == np.unique(job)])
    starts = np.searchsorted(user[order], np.arange(len(age) + 1))
    group = sex * len(AGE_GROUPS) + age_group
    return Ratings(name, features, age_group, group, starts, stars[order] / 5, genres[order])


def generated_ratings(users: int = 500, films: int = 400, seed: int = 0) -> Ratings:
    """Invented viewers, whose taste for each genre depends on their sex, age and occupation."""
    random = np.random.default_rng(seed)
    woman, age, job = random.random(users) < 0.5, random.integers(12, 70, users), random.integers(0, 6, users)
    genres = random.random((films, len(GENRES))) < 0.04
    genres[np.arange(films), random.integers(0, len(GENRES), films)] = True
    traits = np.column_stack([np.ones(users), 2.0 * woman - 1, (age - 40) / 17, np.eye(6)[job] / 2])
    taste = traits @ random.normal(0, 0.35, (traits.shape[1], len(GENRES)))
    user, film = np.nonzero(random.random((users, films)) < random.uniform(0.05, 0.3, (users, 1)))
    liking = (taste[user] * genres[film]).sum(axis=1) / genres[film].sum(axis=1)
    stars = np.clip(np.round(random.normal(3.4 + liking, 0.8)), 1, 5)
    return gather("generated viewers", woman, age, job, user, stars, genres[film])
