"""The four experts of Hernández and Magarzo 2023, fitted to a log and then frozen."""

from dataclasses import dataclass

import numpy as np

from tradebandit.engine import Floats, Ints
from tradebandit.markets.movies.network import fit_network

NEIGHBOURS = 5


@dataclass(frozen=True)
class Log:
    """What the training users were served. A reward counts for all of its film's genres."""

    features: Floats
    """(users, features)"""
    sums: Floats
    """(users, genres)"""
    counts: Floats
    """(users, genres)"""
    variance: float
    """Of one reward."""


def favourites(log: Log, features: Floats) -> Ints:
    """(experts, users): each expert's genre for users with `features`, in the order of `market.EXPERTS`."""
    contexts, context = np.unique(features, axis=0, return_inverse=True)
    best = np.full(len(contexts), _top(log.sums.sum(axis=0), log.counts.sum(axis=0)))
    network = fit_network(log.features, log.sums, log.counts)(contexts).argmax(axis=1)
    return np.array([best, best, _by_neighbours(log, contexts, best), network])[:, context.ravel()]


def _top(sums: Floats, counts: Floats) -> Ints:
    """The genre with the best mean. One that was never served has a mean of 0, below any reward."""
    return (sums / np.maximum(counts, 1)).argmax(axis=-1)


def _by_neighbours(log: Log, contexts: Floats, fallback: Ints) -> Ints:
    # Every user has three features set, so cosines rank as these products do. The users are shuffled
    # already, which breaks ties at random.
    nearest = np.argsort(-contexts @ log.features.T, axis=1, kind="stable")[:, :NEIGHBOURS]
    counts = log.counts[nearest].sum(axis=1)
    return np.where(counts.any(axis=1), _top(log.sums[nearest].sum(axis=1), counts), fallback)
