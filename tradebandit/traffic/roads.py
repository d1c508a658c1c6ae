"""What a traffic market tells its drivers. The link formula is no part of it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from tradebandit.engine import Bools, Floats, Ints
from tradebandit.errors import TradebanditError

NOISE = 0.001
"""The noise on an observed loss, as a share of the driver's range of losses."""
MOST_GIGABYTES = 4


@dataclass(frozen=True)
class Trips:
    """`Feedback.extra`: how a round went. In a rehearsal, every array has the round as its first axis."""

    loss: Floats
    """(lanes,): each driver's own loss, with noise."""
    loads: Floats
    """(links,): the traffic on every link."""

    def select(self, lanes: Ints) -> "Trips":
        return Trips(self.loss[..., lanes], self.loads)


@dataclass(frozen=True)
class Rehearsal:
    """Rounds of random driving, from before the game, in which a policy may fit its constants."""

    group: Ints
    """(rounds,)"""
    arm: Ints
    """(rounds, lanes)"""
    trips: Trips

    def select(self, lanes: Ints) -> "Rehearsal":
        return Rehearsal(self.group, self.arm[:, lanes], self.trips.select(lanes))


@dataclass(frozen=True)
class Roads:
    """`Game.extra` of a market that gives "roads". A lane is a driver, and arm 0 its shortest route."""

    links: Ints
    """(slots, lanes): the links on any of a driver's routes. Slots that it does not need come last."""
    uses: Bools
    """(arms, slots, lanes): whether a route runs over the link in a slot."""
    demand: Floats
    """(lanes,): the load that a driver adds to each link of its route."""
    capacities: Floats
    """(groups, links): the capacities in each context. `Context.group` says which holds today."""
    least: Floats
    """(lanes,): the loss that a driver scales to 0."""
    span: Floats
    """(lanes,): how much more it loses at 1."""
    rehearse: Callable[[int], Rehearsal]
    """Gives that many rounds of random driving."""

    def select(self, lanes: Ints) -> "Roads":
        """The same roads for some drivers, without the arms and slots that none of them has."""
        uses = self.uses[..., lanes]
        arms, slots = uses.any(axis=(1, 2)).sum(), uses.any(axis=(0, 2)).sum()
        return replace(
            self,
            links=self.links[:slots, lanes],
            uses=uses[:arms, :slots],
            demand=self.demand[lanes],
            least=self.least[lanes],
            span=self.span[lanes],
            rehearse=lambda rounds: self.rehearse(rounds).select(lanes),
        )

    def route(self, arm: Ints) -> Bools:
        """(slots, lanes): the links of the route that each driver took."""
        return self.uses[arm, :, range(len(arm))].T

    def joined(self, arm: Ints, loads: Floats) -> Floats:
        """(slots, lanes): the load that each link would have had with the driver on it."""
        return loads[self.links] + self.demand * ~self.route(arm)

    def require_room(self, numbers: int) -> None:
        """Refuse a policy that would keep `numbers` floats for each driver, if that is too many."""
        if (gigabytes := 8e-9 * numbers * len(self.demand)) > MOST_GIGABYTES:
            raise TradebanditError(
                f"This policy would need {gigabytes:.1f} GB for {len(self.demand):,} drivers, and the "
                f"limit is {MOST_GIGABYTES} GB. Let fewer of them learn, as in --set learners=1000."
            )
