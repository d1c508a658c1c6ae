"""`--supervisor`: change the bots' targets before anything is played."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from tradebandit.errors import TradebanditError
from tradebandit.ledger import Targets
from tradebandit.markets.trading.track import Track
from tradebandit.supervisor.cases import LEAST_CASES, Cases
from tradebandit.supervisor.features import MarketState
from tradebandit.supervisor.reliability import Verdicts
from tradebandit.supervisor.trades import WantedTrades
from tradebandit.trading.setup import Setup
from tradebandit.trading.wording import some_names

MOST_NAMED = 10


@dataclass(frozen=True)
class Supervision:
    tracks: list[Track]
    notes: list[str]
    judged: dict[str, tuple[Cases, Verdicts]]
    """For each bot, every trade that it wanted on the first track."""


def refuse_portfolio(setup: Setup) -> None:
    if setup.is_portfolio:
        raise TradebanditError(
            "A supervisor judges the trades of one symbol, so it cannot supervise a portfolio.", "supervisor"
        )


def supervise_tracks(
    setup: Setup, tracks: Sequence[Track], advance: Callable[[float], None] = lambda bots: None
) -> Supervision:
    """Mask the entries that the supervisor vetoes. `advance` is told of the work done, in bots.

    `tracks` are start days of one spacing. The networks are fitted on the first, which is start day 0, and
    judge the trades of all.
    """
    from tradebandit.supervisor.walk_forward import judge, walk_forward  # brings in scikit-learn

    refuse_portfolio(setup)
    state = MarketState(setup.universe.prices[0].bars)
    masked: list[dict[int, Targets]] = [{} for _ in tracks]
    judged, untrained = {}, []
    for bot, days in enumerate(zip(*map(WantedTrades.of, tracks), strict=True)):
        first_day = days[0].cases(state)
        fits = walk_forward(first_day, advance)
        judged[setup.names[bot]] = first_day, judge(first_day, fits)
        if not fits:
            untrained.append(setup.names[bot])
            continue
        for wanted, targets in zip(days, masked, strict=True):
            targets[bot] = wanted.masked(judge(wanted.cases(state), fits).allowed)
    supervised = [replace(one, bots=one.bots.replacing(own)) for one, own in zip(tracks, masked, strict=True)]
    return Supervision(supervised, _notes(untrained), judged)


def _notes(untrained: list[str]) -> list[str]:
    if not untrained:
        return []
    return [
        f"Too few trades to learn from (under {LEAST_CASES} closed), so the supervisor allows everything "
        f"for: {some_names(untrained, MOST_NAMED)}."
    ]
