"""`--supervisor`: change the bots' advice before the loop starts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from tradebandit.errors import TradebanditError
from tradebandit.jobs.trading.agents import Agent
from tradebandit.jobs.trading.symbols import Symbol
from tradebandit.jobs.trading.wanted import WantedTrades
from tradebandit.markets.one_symbol.track import Track
from tradebandit.supervisor.cases import LEAST_CASES, Cases
from tradebandit.supervisor.features import MarketState
from tradebandit.supervisor.reliability import Verdicts
from tradebandit.trading.settings import Settings

MOST_NAMED = 10


@dataclass(frozen=True)
class Supervision:
    tracks: list[Track]
    notes: list[str]
    judged: dict[str, tuple[Cases, Verdicts]]
    """For each bot, every trade that it wanted on the first track."""


def refuse_without_cash_arm(agent: Agent, settings: Settings) -> None:
    if settings.supervisor and settings.short and agent.takes_advice:
        raise TradebanditError(
            f"A vetoed bot advises cash, but with --short {agent.name} can only be long or short. "
            "Drop --short or --supervisor, or use --agent recommended."
        )


def supervise_tracks(
    symbol: Symbol, tracks: Sequence[Track], advance: Callable[[float], None] = lambda bots: None
) -> Supervision:
    """Mask the entries that the supervisor vetoes. `advance` is told of the work done, in bots.

    `tracks` are start days of one spacing. The networks are fitted on the first, which is start day 0, and
    judge the trades of all.
    """
    from tradebandit.supervisor.walk_forward import judge, walk_forward  # brings in scikit-learn

    state = MarketState(symbol.prices.bars)
    advice = [track.advice.copy() for track in tracks]
    judged, untrained = {}, []
    for bot, days in enumerate(zip(*map(WantedTrades.of, tracks), strict=True)):
        first_day = days[0].cases(state)
        fits = walk_forward(first_day, advance)
        judged[symbol.bots[bot]] = first_day, judge(first_day, fits)
        if not fits:
            untrained.append(symbol.bots[bot])
            continue
        for wanted, masked in zip(days, advice, strict=True):
            wanted.mask(masked[:, :, bot], judge(wanted.cases(state), fits).allowed)
    supervised = [replace(track, advice=masked) for track, masked in zip(tracks, advice, strict=True)]
    return Supervision(supervised, _notes(untrained), judged)


def _notes(untrained: list[str]) -> list[str]:
    if not untrained:
        return []
    more = f" and {len(untrained) - MOST_NAMED:,} more" if len(untrained) > MOST_NAMED else ""
    return [
        f"Too few trades to learn from (under {LEAST_CASES} closed), so the supervisor allows everything "
        f"for: {', '.join(untrained[:MOST_NAMED])}{more}."
    ]
