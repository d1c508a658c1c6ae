from dataclasses import replace
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tradebandit.engine import Choice
from tradebandit.errors import TradebanditError
from tradebandit.traffic import TrafficMarket, braess, find_drivers, generated_town


def routes_of(drivers, lane):
    return [drivers.links[uses, lane] for uses in drivers.uses[: drivers.routes[lane], :, lane]]


@given(seed=st.integers(0, 1000), first_thru_node=st.integers(1, 2), detour=st.sampled_from([1.5, 3, np.inf]))
def test_routes_are_the_shortest_of_all_simple_paths(seed, first_thru_node, detour):
    town = generated_town(3, seed)
    free = np.arange(len(town.tail)) == seed % len(town.tail)
    town = replace(town, first_thru_node=first_thru_node, free_time=town.free_time * ~free)
    drivers = find_drivers(town, detour=detour)
    times = dict(zip(zip(town.tail, town.head, strict=True), town.free_time, strict=True))
    for lane in range(seed % 7, len(town.demand), 7):
        paths = nx.all_simple_paths(nx.DiGraph(list(times)), town.origin[lane], town.destination[lane])
        allowed = [path for path in paths if all(node >= first_thru_node for node in path[1:-1])]
        best, *others = sorted(sum(times[link] for link in pairwise(path)) for path in allowed)[:5]
        expected = [best, *(time for time in others if detour == np.inf or time < detour * best)]
        assert [town.free_time[route].sum() for route in routes_of(drivers, lane)] == pytest.approx(expected)


def test_parallel_links_are_separate_routes():
    ends = {"tail": np.array([1, 1, 1, 3, 4]), "head": np.array([2, 2, 2, 2, 2])}
    network = replace(braess(), **ends, free_time=np.array([3.0, 2, 4, 1, 1]))
    assert [route.tolist() for route in routes_of(find_drivers(network), 0)] == [[1], [0], [2]]


def test_a_trip_without_a_route_is_refused():
    with pytest.raises(TradebanditError, match="from node 1 to node 2, but no route"):
        find_drivers(braess().without(3, 2).without(4, 2))


@given(seed=st.integers(0, 1000))
def test_each_route_loses_what_it_would_with_the_others_held_fixed(seed):
    town = generated_town(3, seed, b=0.4, power=2.5)
    drivers = find_drivers(town)
    market = TrafficMarket(town, drivers, seed)
    routes = [routes_of(drivers, lane) for lane in range(len(town.demand))]
    arms = np.random.default_rng(seed).integers(drivers.routes)
    context = market.show(seed)
    capacity = town.capacity * np.random.RandomState(17).uniform(0.7, 1.2, (10, 24))[context.group[0]]
    feedback = market.pay(context, Choice(None, arms))

    def loss(driver, arm):
        loads = np.zeros(len(capacity))
        for lane, demand in enumerate(town.demand):
            loads[routes[lane][arm if lane == driver else arms[lane]]] += demand
        times = town.free_time * (1 + 0.4 * (loads / capacity) ** 2.5)
        return town.demand[driver] * times[routes[driver][arm]].sum()

    driver = seed % len(arms)
    expected = np.array([loss(driver, arm) for arm in range(drivers.routes[driver])])
    assert market.route_losses[: len(expected), driver] == pytest.approx(expected)
    assert market.loss[driver] == pytest.approx(expected[arms[driver]])
    scaled = np.clip((expected - market.roads.least[driver]) / market.roads.span[driver], 0, 1)
    assert feedback.losses[: len(expected), driver] == pytest.approx(scaled)
    assert 0.0005 < np.std((feedback.extra.loss - market.loss) / market.roads.span) < 0.0015
