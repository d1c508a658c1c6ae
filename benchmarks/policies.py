"""Rounds a second of UCB1, Thompson and Exp3, against river's, on ten Bernoulli arms.

python benchmarks/policies.py

Both sides choose, draw a reward, learn and add up the reward, on one thread, timed in CPU seconds. The
repeats alternate between the sides, and the best of each counts. River plays one seed at a time, so its rate
is the same for any number of seeds. The mean rewards show that both sides learn.
"""

import math
import random
import time

import numpy as np
from harness import print_table
from river import bandit, proba

from tradebandit.engine import Lanes, play, start
from tradebandit.markets.testbed import Bernoulli
from tradebandit.policies import make_policy

MEANS = [(arm + 0.5) / 10 for arm in range(10)]
RIVER_SEEDS, ROUNDS, REPEATS = 10, 2000, 5
PEERS = {
    "ucb1": lambda seed, rounds: bandit.UCB(delta=1, seed=seed),
    "thompson": lambda seed, rounds: bandit.ThompsonSampling(reward_obj=proba.Beta(), seed=seed),
    # The rate that Auer and others give for a known horizon.
    "exp3": lambda seed, rounds: bandit.Exp3(
        gamma=min(1, math.sqrt(len(MEANS) * math.log(len(MEANS)) / ((math.e - 1) * rounds))), seed=seed
    ),
}


def ours(name, seeds, rounds):
    began = time.process_time()
    market, policy, earned = Bernoulli(Lanes(range(seeds)), MEANS), make_policy(name), np.zeros(seeds)
    market.reveals = False
    start(market, policy)
    play(market, policy, range(rounds), lambda context, choice, paid: np.add(earned, paid.reward, earned))
    return seeds * rounds / (time.process_time() - began), earned.mean() / rounds


def rivers(name, seeds, rounds):
    began, arms, earned = time.process_time(), list(range(len(MEANS))), 0
    for seed in range(seeds):
        policy, uniform = PEERS[name](seed, rounds), random.Random(~seed).random
        for _ in range(rounds):
            arm = policy.pull(arms)
            reward = uniform() < MEANS[arm]
            policy.update(arm, reward)
            earned += reward
    return seeds * rounds / (time.process_time() - began), earned / (seeds * rounds)


def rows():
    sides = [(rivers, RIVER_SEEDS), (ours, 1), (ours, 1000)]
    for name in PEERS:
        ours(name, 2, 10)  # compiles, or loads what was compiled
        repeats = [[side(name, seeds, ROUNDS) for side, seeds in sides] for _ in range(REPEATS)]
        (theirs, their_reward), (one, _), (many, reward) = map(max, zip(*repeats, strict=True))
        ratios = f"{one / theirs:.1f}×", f"**{many / theirs:,.0f}×**"
        yield name, f"{theirs:,.0f}", *ratios, f"{their_reward:.3f}, {reward:.3f}"


if __name__ == "__main__":
    print_table(["Policy", "river, rounds/s", "One seed", "1,000 seeds", "Mean reward: river, ours"], rows())
