"""What every run is compared with: holding the sources, or a benchmark."""

from dataclasses import replace
from functools import reduce

import numpy as np

from tradebandit import data
from tradebandit.engine import Floats
from tradebandit.errors import TradebanditError, about
from tradebandit.formats import stamp
from tradebandit.ledger import Targets
from tradebandit.ledger.targets import BUY
from tradebandit.markets.trading.accounts import Accounts, BotAccounts, PositionAccounts
from tradebandit.markets.trading.lineup import Lineup
from tradebandit.markets.trading.track import Track
from tradebandit.schedule import Calendar
from tradebandit.trading.interest import yearly_rates
from tradebandit.trading.settings import Settings
from tradebandit.trading.setup import rules_of
from tradebandit.trading.universe import Universe
from tradebandit.trading.wording import span_of

HOLDING = "buy-and-hold"


def holding(track: Track) -> Accounts:
    """An equal part of each symbol, bought at the first decision or when it lists, and kept."""
    panel = track.panel
    if panel.symbols == 1:
        return PositionAccounts.holding(track, np.ones((1, len(track.traded))))
    signals = np.ascontiguousarray(panel.listed[None, :, :-1] * np.uint8(BUY))
    targets = Targets(np.arange(len(panel.times)), signals, np.full((1, 1, 1), 1 / panel.symbols))
    return BotAccounts.of(
        replace(track, bots=Lineup.of([HOLDING], [targets]), decisions=track.traded, learning=0)
    )


def load_benchmark(settings: Settings) -> data.Prices:
    with about("benchmark"):
        return data.load(
            settings.benchmark, settings.side_reading, offline=settings.offline, end=settings.end
        )


def benchmark_track(
    benchmark: data.Prices, sample: data.Prices, times: np.ndarray, settings: Settings
) -> Track:
    """The benchmark on a run's `times`, with its cash and deposits. `sample` is any of the run's symbols."""
    sizes = [one.reading.get("bar_size") for one in (benchmark, sample)]
    if sizes[0] != sizes[1]:
        raise TradebanditError(
            f"The benchmark's bars are {sizes[0]}, but those of {sample.name} are {sizes[1]}.", "benchmark"
        )
    if (
        len({one.currency.upper() for one in (benchmark, sample) if one.currency}) > 1
        and not settings.mix_currencies
    ):
        raise TradebanditError(
            f"The benchmark is in {benchmark.currency}, and {sample.name} in {sample.currency}. Pass "
            "--mix-currencies to compare their returns as they are.",
            "benchmark",
        )
    own = benchmark.bars.index.to_numpy("M8[ns]")
    if own[0] > times[min(1, len(times) - 1)] or own[-1] < times[max(0, len(times) - 3)]:
        raise TradebanditError(
            f"The benchmark does not cover {stamp(times[0])} to {stamp(times[-1])}: {span_of(benchmark)}. "
            "Pass --start or --end.",
            "benchmark",
        )
    # Where the run has a bar and it has none, it keeps its last close.
    latest = (own.searchsorted(times, "right") - 1).clip(0)
    bars = benchmark.bars.iloc[latest].set_axis(times)
    bars.iloc[own[latest] != times, :3] = bars[["close"] * 3].to_numpy()[own[latest] != times]
    scale = None if benchmark.quoted_scale is None else benchmark.quoted_scale[latest]
    universe = Universe((replace(benchmark, bars=bars, quoted_scale=scale),), bars.index, {})
    panel = universe.panel.with_interest(yearly_rates(settings, bars.index, 0)[0])
    calendar = Calendar(panel.times, sample.bars_per_year, sample.intraday, sample.exchange)
    return Track(
        panel, rules_of(settings, calendar, 0), settings.cash, np.zeros(1, np.int64), Lineup.of([], [])
    )


def beats(growth: np.ndarray, benchmark: float) -> np.ndarray:
    """A tie is no win, even where rounding tips it."""
    return growth > benchmark * (1 + 1e-9)


def mean_returns(by_day: list[Accounts], groups: int) -> tuple[Floats, Floats]:
    """For each of `groups` equal runs of lanes: the mean return on each bar, net of interest, and the mean
    target. The means are over the lanes of all start days.
    """
    sums = [day.summed_returns(np.arange(groups + 1) * (len(day) // groups)) for day in by_day]
    runs, track = sum(map(len, by_day)) // groups, by_day[0].track
    interest = track.panel.interest[track.first + 1 : -1]
    returns, positions = (reduce(np.add, by_kind) for by_kind in zip(*sums, strict=True))
    return returns / runs - interest, positions / (runs * len(interest))
