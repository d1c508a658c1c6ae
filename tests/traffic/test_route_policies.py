from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from tradebandit.engine import Feedback, play, start
from tradebandit.errors import TradebanditError
from tradebandit.policies.constant import Constant
from tradebandit.policies.state import learnt
from tradebandit.traffic import TrafficMarket, braess, find_drivers, generated_town
from tradebandit.traffic.cgpmw import CGPMW
from tradebandit.traffic.gpmw import GPMW
from tradebandit.traffic.reroute import Reroute
from tradebandit.traffic.roads import NOISE
from tradebandit.traffic.route_process import fit_kernel


def town_market(side=3, **shape):
    town = generated_town(side, **shape)
    return TrafficMarket(town, find_drivers(town, detour=np.inf))


def covariance(first, second, amplitude, steepness):
    (u, v), (u2, v2) = first, second
    return amplitude * (u @ u2.T) * (steepness * v @ v2.T + 1) ** 4


@pytest.mark.parametrize(("cls", "memory"), [(GPMW, 150), (CGPMW, 150), (CGPMW, 5)])
def test_the_running_totals_equal_a_process_refitted_every_round(cls, memory):
    market, policy, lane, history = town_market(), cls(outcomes=20, memory=memory), 11, []
    start(market, policy)
    play(
        market,
        policy,
        range(12),
        lambda c, choice, paid: history.append((c.group[0], choice.arm, paid.extra)),
    )
    roads = market.roads.select(np.array([lane]))
    uses, links = roads.uses[..., 0].astype(float), roads.links[:, 0]
    units = roads.capacities[:, links] if cls is CGPMW else np.ones((10, len(links)))
    past = roads.rehearse(20)
    traffic = past.trips.loads[:, links] / units[past.group]
    constants = fit_kernel(uses[past.arm[:, 0]], traffic, past.trips.loss[:, 0] / roads.span)
    today = market.show(12)
    totals, held = np.zeros(5), []
    for group, arm, trips in history:
        held = held[-(memory // 2) :] if len(held) == memory else held
        held.append((uses[arm[lane]], trips.loads[links] / units[group], trips.loss[lane] / roads.span[0]))
        *points, losses = map(np.array, zip(*held, strict=True))
        asked = uses, (trips.loads[links] + roads.demand * (uses - uses[arm[lane]])) / units[today.group[0]]
        across = covariance(points, asked, *constants)
        weights = np.linalg.solve(
            covariance(points, points, *constants) + NOISE**2 * np.eye(len(held)), across
        )
        variance = covariance(asked, asked, *constants).diagonal() - (weights * across).sum(axis=0) + NOISE**2
        totals += np.clip(losses @ weights - 0.5 * np.sqrt(variance) - roads.least / roads.span, 0, 1)
    expected = np.exp(-np.sqrt(8 * np.log(5) / 150) * totals)
    assert np.ptp(totals) > 0.1
    assert policy.choose(today)[:, lane] == pytest.approx(expected / expected.sum(), rel=1e-4)


def test_the_fitted_amplitude_maximises_the_likelihood():
    random = np.random.default_rng(0)
    points = random.integers(0, 2, (120, 6)).astype(float), random.uniform(0, 2, (120, 6))
    losses = (points[0] * points[1] ** 4).sum(axis=1) / 50 + random.normal(0, NOISE, 120)
    amplitude, steepness = fit_kernel(*points, losses)
    matrices = (covariance(points, points, amplitude * factor, steepness) for factor in (0.7, 1, 1.4))
    likelihoods = [multivariate_normal(cov=m + NOISE**2 * np.eye(120)).logpdf(losses) for m in matrices]
    assert np.argmax(likelihoods) == 1


def final_loss(market, policy):
    losses = []
    start(market, policy)
    play(market, policy, range(100), lambda *_: losses.append(market.loss.mean()))
    return np.mean(losses[-30:])


@pytest.mark.parametrize(("b", "power"), [(1, 1), (0.5, 2.5), (0.15, 4), (0.05, 6)])
def test_reroute_learns_links_of_any_shape(b, power):
    market, policy = town_market(4, b=b, power=power), Reroute()
    assert final_loss(market, policy) < 0.95 * final_loss(market, Constant())
    # Steeper links widen the range of losses, and so the noise, until it hides the power.
    if power <= 4:
        assert np.median(policy.estimate[:, 0]) == pytest.approx(power, rel=0.4)


def test_reroute_uses_neither_true_losses_nor_a_rehearsal():
    market, blind = town_market(), town_market()
    blind.game = replace(blind.game, extra=replace(blind.roads, rehearse=None, least=None))
    pay = blind.pay
    blind.pay = lambda context, choice: Feedback(np.zeros(len(choice.arm)), extra=pay(context, choice).extra)
    assert final_loss(blind, Reroute()) == final_loss(market, Reroute())


def test_reroute_stays_finite_where_its_prior_is_far_off():
    market = TrafficMarket(braess(), find_drivers(braess(), detour=np.inf, per_pair=6), contexts=1)
    start(market, policy := Reroute())
    play(market, policy, range(1000))
    assert np.abs(policy.estimate).max() < 10


@pytest.mark.parametrize("make", [Reroute, lambda: CGPMW(outcomes=20)])
def test_a_restored_policy_goes_on_alike(make):
    market, first, second = town_market(), make(), make()
    start(market, first)
    start(market, second)
    play(market, first, range(5))
    for name, values in learnt(second).items():
        values[...] = learnt(first)[name]
    for policy in (first, second):
        play(market, policy, range(5, 10))
    assert (first.choose(market.show(10)) == second.choose(market.show(10))).all()


def test_a_process_too_large_for_memory_is_refused():
    with pytest.raises(TradebanditError, match="learners="):
        start(town_market(5), CGPMW(memory=2000))
