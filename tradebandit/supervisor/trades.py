"""The trades that a bot wants on a track, and its targets once some are vetoed."""

from dataclasses import dataclass

import numpy as np

from tradebandit.engine import Bools, Floats, Ints
from tradebandit.ledger import Targets, round_trips
from tradebandit.ledger.book import AT_CLOSE
from tradebandit.ledger.targets import BUY, COVER, SELL, SHORT
from tradebandit.markets.trading.track import Track
from tradebandit.supervisor.cases import STILL_OPEN, Cases
from tradebandit.supervisor.features import MarketState

FORCED = np.array([SELL | SHORT, SELL | COVER, BUY | COVER], np.uint8)
"""The signals that lead to each side, from short to long, whatever is held."""


@dataclass(frozen=True)
class WantedTrades:
    """The round trips of a bot's own account, the one about to be entered included."""

    targets: Targets
    decided: Ints
    """The close at which each was ordered."""
    closed: Ints
    sides: Ints
    results: Floats
    """What each made of the account, after fees."""

    @classmethod
    def of(cls, track: Track) -> list["WantedTrades"]:
        """For each bot. Rounds without money count, since they too can be learnt from."""
        fills, wanted = track.shadows(track.decisions, fills=True).fills, []
        edges = fills["lane"].searchsorted(np.arange(len(track.bots) + 1))
        for bot in range(len(track.bots)):
            own = fills[edges[bot] : edges[bot + 1]]
            trips = round_trips(own, track.panel)
            entry, ended = own[trips["first_fill"]], trips["finished"] & (trips["closed"] <= track.panel.last)
            costs = np.abs(entry["held"]) * (
                np.abs(entry["price"] - entry["quote"]) + entry["fee"] / np.abs(entry["shares"])
            )
            equity = entry["held"] * entry["quote"] / entry["position"] + costs
            decided = trips["opened"] - (entry["phase"] != AT_CLOSE)
            results = np.where(ended, np.maximum(trips["profit"] / equity, -1.0), np.nan)
            wanted.append(
                cls(
                    track.bots[bot],
                    decided,
                    np.where(ended, trips["closed"], STILL_OPEN),
                    trips["side"],
                    results,
                )
            )
        return wanted

    def cases(self, state: MarketState) -> Cases:
        return Cases(self.decided, self.closed, self.results, state.at(self.decided, self.sides))

    def masked(self, allowed: Bools) -> Targets:
        """From a vetoed entry on, the bot wants cash until its next trade, whatever an agent holds."""
        targets, rows = self.targets, self.targets.bars.searchsorted(self.decided)
        latest = rows.searchsorted(np.arange(len(targets.bars)), "right")
        vetoed = np.append(False, ~allowed)[latest]
        if not targets.makes_trades:
            return targets._replace(weights=np.where(vetoed[:, None], 0.0, targets.weights))
        signals = np.where(vetoed, FORCED[1], targets.signals)
        resumed = allowed & np.append(False, ~allowed[:-1])
        signals[:, :, rows[resumed]] = FORCED[self.sides[resumed] + 1]
        return targets._replace(signals=signals)
