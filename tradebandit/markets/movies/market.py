"""Recommend a genre to each viewer in turn, and earn the rating of one of its films."""

import numpy as np

from tradebandit.engine import Bools, Choice, Context, Feedback, Floats, Game, Ints, Lanes, Market, kernel
from tradebandit.markets.movies.ratings import AGE_GROUPS, GENRES, Ratings

ORDER_STREAM, FILM_STREAM, EXPERT_STREAM = 1, 2, 10
EXPERTS = ("best-genre", "explorer", "neighbours", "network")
EXPLORATION = 0.95
"""How often the explorer, and the policy that makes the log, play a random genre."""
FOLDS = 5


def split_users(users: int, split: int) -> tuple[Ints, Ints]:
    """Training users and unseen ones, 80/20. Over splits 0 to 4, or 5 to 9, each fifth is unseen once."""
    shuffled = np.random.default_rng(split // FOLDS).permutation(users)
    size = users // FOLDS
    unseen = slice(split % FOLDS * size, (split % FOLDS + 1) * size)
    return np.delete(shuffled, unseen), shuffled[unseen]


class MoviesMarket(Market):
    """Each lane passes again and again over its column of `users`, in a new order each time.

    The reward is stars / 5 of a random film of the genre, which the user rated and has not been served.
    `Feedback.extra`, shaped (arms, lanes), marks that film's genres. Where there is no such film it marks
    none, and the reward of 0 means nothing: `policies.answered.Answered` keeps it from a policy.

    `favourites`, shaped (experts, all users, lanes), is each frozen expert's genre for each user.
    """

    def __init__(self, ratings: Ratings, users: Ints, lanes: Lanes, favourites: Ints | None = None) -> None:
        self.ratings, self.users, self.favourites = ratings, users, favourites
        self._served = np.zeros((lanes.count, len(ratings.reward)), np.bool_)
        self._pass = -1
        self.game = Game(
            len(GENRES),
            lanes,
            frozenset({"group", "features"} | (set() if favourites is None else {"advice"})),
            experts=0 if favourites is None else len(favourites),
            groups=2 * len(AGE_GROUPS),
            features=ratings.features.shape[1],
        )

    def show(self, round: int) -> Context:
        lanes = self.game.lanes
        passes, turn = divmod(round, len(self.users))
        if passes != self._pass:
            order = lanes.uniform(passes, ORDER_STREAM, len(self.users)).argsort(axis=0)
            self._pass, self._queue = passes, np.take_along_axis(self.users, order, axis=0)
        self.user = self._queue[turn]
        advice = None
        if self.favourites is not None:
            advice = np.ascontiguousarray(self.favourites[:, self.user, np.arange(lanes.count)], np.int32)
            coin, genre = lanes.uniform(round, EXPERT_STREAM, 2)
            np.putmask(
                advice[EXPERTS.index("explorer")], coin < EXPLORATION, (genre * len(GENRES)).astype(np.int32)
            )
        features = np.ascontiguousarray(self.ratings.features[self.user].T)
        return Context(round, advice, self.ratings.group[self.user], features)

    def pay(self, context: Context, choice: Choice) -> Feedback:
        """Also keeps `shortfall`: how much more the user's best genre would have earned on average."""
        ratings = self.ratings
        reward, genres, self.shortfall = _serve(
            ratings.starts, ratings.genres, ratings.reward, self._served, self.user, choice.arm,
            self.game.lanes.uniform(context.round, FILM_STREAM),
        )  # fmt: skip
        return Feedback(reward, extra=genres)


@kernel
def _serve(
    starts: Ints, genres: Bools, rewards: Floats, served: Bools, user: Ints, arm: Ints, luck: Floats
) -> tuple[Floats, Bools, Floats]:
    lanes, arms = len(user), genres.shape[1]
    reward, marked, shortfall = np.zeros(lanes), np.zeros((arms, lanes), np.bool_), np.full(lanes, np.nan)
    for lane in range(lanes):
        first = starts[user[lane]]
        left = first + np.flatnonzero(~served[lane, first : starts[user[lane] + 1]])
        sums, counts = np.zeros(arms), np.zeros(arms)
        for rating in left:
            for genre in range(arms):
                sums[genre] += rewards[rating] * genres[rating, genre]
                counts[genre] += genres[rating, genre]
        fitting = left[genres[left, arm[lane]]]
        if len(fitting):
            rating = fitting[int(luck[lane] * len(fitting))]
            served[lane, rating] = True
            reward[lane], marked[:, lane] = rewards[rating], genres[rating]
            means = sums / np.maximum(counts, 1)
            shortfall[lane] = means.max() - means[arm[lane]]
    return reward, marked, shortfall
