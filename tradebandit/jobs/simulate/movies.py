"""The movies market as a scenario: make a log, fit the experts, then play on unseen users."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from tradebandit.engine import Choice, Context, Feedback, Floats, Ints, Lanes, Market, Policy, play, start
from tradebandit.errors import TradebanditError, unknown
from tradebandit.jobs.simulate.recorder import Recorder
from tradebandit.jobs.simulate.scenario import Case, Scenario, Study
from tradebandit.markets.movies import (
    AGE_GROUPS,
    EXPERTS,
    GENRES,
    MoviesMarket,
    Ratings,
    generated_ratings,
    read_movielens,
    split_users,
)
from tradebandit.markets.movies.experts import Log, favourites
from tradebandit.markets.movies.market import EXPLORATION, FOLDS
from tradebandit.markets.movies.movielens import PUBLISHED_AT
from tradebandit.plugins import require_within
from tradebandit.policies import make_policy, split_policy
from tradebandit.policies.answered import Answered
from tradebandit.policies.constant import Constant, Follow
from tradebandit.policies.exp4 import Exp4
from tradebandit.policies.random import Random
from tradebandit.policies.teams import Teams
from tradebandit.policies.warm_ridge import Belief, WarmRidge, fit_belief

MANY_USERS = 2000
POINTS = 200


@dataclass(frozen=True)
class Split:
    """All that comes of one split's training users."""

    unseen: Ints
    favourites: Ints
    belief: Belief


class Movies(Scenario):
    """Recommend a film genre from a viewer's sex, age and occupation."""

    seeds = 20
    policies = ("random", *EXPERTS, "exp4", "recommended")
    max_rounds = 1_000_000
    seeds_per_batch = 50
    headline = ("mean_reward", "unanswered")
    recommended = "warm-ridge"
    own_policies: ClassVar[Mapping[str, str]] = {
        "best-genre": "The genre with the best mean in the log.",
        "explorer": "That genre one time in twenty, and otherwise a random one.",
        "neighbours": "The best genre among the five nearest training users.",
        "network": "The top output of a neural network that was fitted to the log.",
        "always": "One genre throughout, as in always:genre=Drama.",
        "warm-ridge": "A Bayesian regression for each genre, which starts from the log and goes on learning.",
    }
    studies: ClassVar[Mapping[str, Study]] = {
        "genres": Study(
            "Each genre played throughout.",
            (Case("", policies=tuple(f"always:genre={genre}" for genre in GENRES)),),
        )
    }

    def __init__(self, data: Path | None = None, passes: int = 4, splits: int = 10) -> None:
        require_within("passes", passes, 1, 100)
        require_within("splits", splits, 1, 1000)
        self.generated = data is None
        self.ratings = generated_ratings() if data is None else read_movielens(data)
        self.users, self.passes, self.splits = len(self.ratings.features), passes, splits
        self.rounds = passes * (self.users // FOLDS)
        if self.users > MANY_USERS:
            self.seeds = FOLDS
        self._fitted: dict[int, Split] = {}

    def split(self, seed: int) -> Split:
        number = seed % self.splits
        if number not in self._fitted:
            training, unseen = split_users(self.users, number)
            log = make_log(self.ratings, training, self.passes, seed=-1 - number)
            belief = fit_belief(log.features, log.sums, log.counts, log.variance)
            self._fitted[number] = Split(unseen, favourites(log, self.ratings.features), belief)
        return self._fitted[number]

    def prepare(self, seeds: Ints) -> None:
        for seed in seeds[: self.splits].tolist():
            self.split(seed)

    def market(self, seeds: Ints, rounds: int) -> Market:
        splits = [self.split(seed) for seed in seeds.tolist()]
        unseen = np.stack([split.unseen for split in splits], axis=-1)
        advice = np.stack([split.favourites for split in splits], axis=-1)
        return MoviesMarket(self.ratings, unseen, Lanes(seeds), advice)

    def policy(self, text: str, market: Market) -> Policy:
        name, settings = split_policy(text)
        name, seeds = name.lower(), market.game.lanes.seeds.tolist()
        if name == "always":
            return Constant(_genre(settings))
        if settings and name in (*self.own_policies, "recommended"):
            raise TradebanditError(f"{name} takes no settings, so leave out {min(settings)!r}.")
        if name in EXPERTS:
            return Follow(EXPERTS.index(name))
        copies: list[Policy]
        if name in (self.recommended, "recommended"):
            copies = [WarmRidge(self.split(seed).belief) for seed in seeds]
        else:
            copies = [self._common(text, name) for _ in seeds]
        if type(copies[0]) is Random:
            return copies[0]
        return Teams([(Answered(copy), np.array([lane]), len(GENRES)) for lane, copy in enumerate(copies)])

    def _common(self, text: str, name: str) -> Policy:
        return make_policy(text, learning_rate=0.05, exploration=0.0) if name == "exp4" else make_policy(text)

    def recorder(self, market: Market, policy: Policy, seeds: Ints, rounds: int) -> Recorder:
        return _MoviesRecorder(market, policy, seeds, rounds)

    def notes(self) -> list[str]:
        notes = [
            f"Each seed plays on {self.users // FOLDS:,} users who were unseen in training. A round is "
            "unanswered, and left out of the mean, where the user rated no film of the genre that is left."
        ]
        if self.generated:
            notes.append(
                f"These viewers are generated, not real data. MovieLens for --data is at {PUBLISHED_AT}."
            )
        return notes

    def facts(self) -> dict[str, Any]:
        return {
            "data": self.ratings.name,
            "generated": self.generated,
            "users": self.users,
            "unseen_users": self.users // FOLDS,
            "ratings": len(self.ratings.reward),
            "experts": EXPERTS,
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        ratings = self.ratings
        rating, genre = np.nonzero(ratings.genres)
        age_group = np.repeat(ratings.age_group, np.diff(ratings.starts))[rating]
        cell, cells = genre * len(AGE_GROUPS) + age_group, len(GENRES) * len(AGE_GROUPS)
        sums, counts = np.bincount(cell, ratings.reward[rating], cells), np.bincount(cell, None, cells)
        return {"tastes.parquet": _by_genre_and_age(reward=_mean(sums, counts), ratings=counts).reset_index()}


def make_log(ratings: Ratings, users: Ints, passes: int, seed: int) -> Log:
    """Play ε-greedy, nearly always exploring, over the training `users`."""
    sums, counts = np.zeros((2, len(ratings.features), len(GENRES)))
    rewards = []
    market = MoviesMarket(ratings, users[:, None], Lanes([seed]))

    def write(context: Context, choice: Choice, feedback: Feedback) -> None:
        if (genres := feedback.extra[:, 0]).any():
            sums[market.user[0]] += feedback.reward[0] * genres
            counts[market.user[0]] += genres
            rewards.append(feedback.reward[0])

    start(market, policy := Answered(make_policy("epsilon-greedy", exploration=EXPLORATION)))
    play(market, policy, range(passes * len(users)), write)
    if not rewards:
        raise TradebanditError(f"{ratings.name} has too few ratings to learn from. Use the whole data set.")
    return Log(ratings.features[users], sums[users], counts[users], max(float(np.var(rewards)), 1e-4))


class _MoviesRecorder(Recorder):
    """Regret is against the best genre for each user, over the answered rounds."""

    market: MoviesMarket

    def __init__(self, market: Market, policy: Policy, seeds: Ints, rounds: int) -> None:
        super().__init__(market, policy, seeds, rounds)
        self._plays, self._answers, self._rewards = np.zeros((3, len(GENRES), len(AGE_GROUPS)))
        copies = policy.policies if isinstance(policy, Teams) else []
        inner = [copy.policy for copy in copies if isinstance(copy, Answered)]
        self._mixers = [mixer for mixer in inner if isinstance(mixer, Exp4) and "advice" in mixer.needs]
        self._weights: dict[int, Floats] = {}

    def measure(self, context: Context, choice: Choice, feedback: Feedback) -> dict[str, Floats]:
        answered = feedback.extra.any(axis=0)
        cell = choice.arm, self.market.ratings.age_group[self.market.user]
        for table, values in (
            (self._plays, 1.0),
            (self._answers, answered),
            (self._rewards, feedback.reward),
        ):
            np.add.at(table, cell, values)
        if self._mixers and context.round % -(-self.rounds // POINTS) == 0:
            self._weights[context.round] = np.mean([mixer.weights[:, 0] for mixer in self._mixers], axis=0)
        return {
            "mean_reward": np.where(answered, feedback.reward, np.nan),
            "regret": self.market.shortfall,
            "unanswered": 1.0 - answered,
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        share = _mean(self._plays, np.broadcast_to(self._plays.sum(axis=0), self._plays.shape))
        tables = {
            "genres.parquet": _by_genre_and_age(reward=_mean(self._rewards, self._answers), share=share)
        }
        if self._weights:
            keys = pd.MultiIndex.from_product([self._weights, EXPERTS], names=["round", "expert"])
            tables["weights.parquet"] = pd.DataFrame({"weight": np.ravel(list(self._weights.values()))}, keys)
        return tables


def _genre(settings: Mapping[str, str]) -> int:
    if set(settings) != {"genre"}:
        raise TradebanditError("Give always just its genre, as in always:genre=Drama.")
    names = [genre.lower() for genre in GENRES]
    if settings["genre"].lower() not in names:
        raise unknown("genre", settings["genre"], GENRES)
    return names.index(settings["genre"].lower())


def _mean(sums: Any, counts: Any) -> Floats:
    return sums / np.where(counts > 0, counts, np.nan)


def _by_genre_and_age(**columns: Any) -> pd.DataFrame:
    keys = pd.MultiIndex.from_product([GENRES, AGE_GROUPS], names=["genre", "age_group"])
    return pd.DataFrame({name: values.ravel() for name, values in columns.items()}, keys)
