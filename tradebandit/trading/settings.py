"""The settings of a trading job: defaults, then a strategy file, then flags."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from tradebandit.errors import TradebanditError
from tradebandit.settings import Declared, Setting, flag, kinds, refuse_unknown, setting
from tradebandit.settings.kinds import DATE, LAST_DATE, SOURCE, SWITCH, between, number, whole
from tradebandit.settings.reading import READING, ReadOptions
from tradebandit.settings.strategy import STRATEGY, read_strategy
from tradebandit.trading.kinds import (
    AGENT,
    AMOUNT,
    BOTS,
    CONFIDENCE,
    COST,
    EXTRA,
    INTEREST,
    LAG,
    MOSTLY,
    SPACING,
    STEP,
    YEARLY_COST,
)

if TYPE_CHECKING:
    import pandas as pd

    from tradebandit.schedule import Spacing

MOST_SEEDS = 1_000_000
EXP4_SETTINGS = frozenset({"learning_rate", "exploration", "reward", "confidence"})
PLAN, PERIOD, MONEY, COSTS = "Strategy", "Period", "Money", "Costs"
LEARNING, MORE_DATA, CHECKING = "Learning", "More data", "Checks"


def _default_bots() -> tuple[str, ...]:
    from tradebandit.bots import DEFAULT_BOTS

    return DEFAULT_BOTS


@dataclass(frozen=True)
class Settings(Declared):
    bots: tuple[Any, ...] = setting(
        _default_bots,
        BOTS,
        "Names and .py files, with commas: ma-cross:10:50:stop=0.05,mine.py.",
        PLAN,
        "the thesis's seven",
    )
    agent: str | None = setting(
        None, AGENT, "The learner, or none to run the bots as written.", PLAN, "chosen from the bots"
    )
    spacing: "Spacing | None" = setting(
        None,
        SPACING,
        "Between decisions: days (18), 10bars, 4h, 30min, week-end, month-end, quarter-end or year-end.",
        PLAN,
        "18; every bar with no agent",
    )

    start: "pd.Timestamp | None" = setting(
        None, DATE, "Make the first decision on or after this day.", PERIOD
    )
    end: "pd.Timestamp | None" = setting(None, LAST_DATE, "The last day, month or year, included.", PERIOD)
    learn_from: "pd.Timestamp | None" = setting(
        None, DATE, "Let the agent learn without money from this day to --start.", PERIOD
    )

    cash: float = setting(
        10_000.0,
        number("above 0 and at most 1e15", lambda cash: 1e-9 < cash <= 1e15, "AMOUNT"),
        "Starting cash.",
        MONEY,
    )
    whole_shares: bool = setting(False, SWITCH, "Round each order toward zero, to whole shares.", MONEY)
    short: bool = setting(False, SWITCH, "Allow short positions.", MONEY)
    leverage: float = setting(1.0, between(1, 100), "The most that may be held, in times the equity.", MONEY)
    deposit: float = setting(
        0.0,
        number("from -1e15 to 1e15", lambda amount: abs(amount) <= 1e15, "AMOUNT"),
        "Paid in at each --deposit-every, or taken out if negative.",
        MONEY,
    )
    deposit_every: "Spacing | None" = setting(None, STEP, "Between deposits, such as month-end.", MONEY)
    interest: float | str = setting(
        0.0,
        INTEREST,
        "Yearly interest on cash, and the risk-free rate: percent, a file, or a Yahoo rate such as ^IRX.",
        MONEY,
    )

    fee_bps: float = setting(5.0, COST, "Fee on each fill, in basis points of its value.", COSTS)
    commission: float = setting(0.0, AMOUNT, "A fixed fee on each fill.", COSTS)
    per_share: float = setting(0.0, AMOUNT, "A fee on each share traded.", COSTS)
    min_fee: float = setting(0.0, AMOUNT, "The least that a fill costs.", COSTS)
    slippage_bps: float = setting(0.0, COST, "How far each fill moves against you, in basis points.", COSTS)
    borrow_bps: float = setting(50.0, YEARLY_COST, "Yearly fee on a short, in basis points.", COSTS)
    margin_bps: float = setting(
        150.0, YEARLY_COST, "What borrowed cash pays a year above --interest, in basis points.", COSTS
    )
    fill: str = setting(
        "open",
        kinds.choice("open", "close"),
        "Trade at the next open, or at the signal's own close, which is optimistic.",
        COSTS,
    )

    seeds: int = setting(1000, whole(1, MOST_SEEDS), "How many runs an agent that draws plays.", LEARNING)
    seed: int = setting(0, whole(0, 2**53 - 1), "The run whose trades are saved.", LEARNING)
    learning_rate: float = setting(
        0.2, number("at least 0 and below 1", lambda rate: 0 <= rate < 1, "RATE"), "Exp4's ε.", LEARNING
    )
    exploration: float = setting(0.05, between(0, 1, "RATE"), "Exp4's γ.", LEARNING)
    reward: float = setting(
        0.9, MOSTLY, "Exp4's reward R for a right call; a wrong one gets 1 − R.", LEARNING
    )
    confidence: float | str = setting(
        0.9, CONFIDENCE, "What a bot reports for its own arm in Exp4, or 'textbook'.", LEARNING
    )
    band: float = setting(
        0.1, between(0, 0.5, "SHARE"), "A blending agent ignores smaller changes of position.", LEARNING
    )
    supervisor: bool = setting(False, SWITCH, "Let a neural network veto the bots' entries.", LEARNING)

    benchmark: Any = setting(None, SOURCE, "What to compare with.", MORE_DATA, "holding the sources")
    extra: Mapping[str, Any] = setting(
        dict, EXTRA, "Give the bots this source's closes as the column NAME. Repeatable.", MORE_DATA
    )
    extra_lag: "Spacing | None" = setting(
        None, LAG, "How long after its period an extra value is published.", MORE_DATA, "0"
    )

    look_ahead_check: bool = setting(
        True, SWITCH, "Refuse your own bots if they peek at later bars.", CHECKING
    )
    mix_currencies: bool = setting(False, SWITCH, "Let an account add up different currencies.", CHECKING)
    offline: bool = setting(False, SWITCH, "Make no network call.", READING)

    reading: ReadOptions = field(default_factory=ReadOptions)
    given: frozenset[str] = field(default=frozenset(), compare=False, repr=False)
    """The names of the settings that `of` was given."""

    @classmethod
    def declared(cls) -> dict[str, Setting]:
        return super().declared() | ReadOptions.declared()

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """Checked settings from flat keys, which include those of `ReadOptions`."""
        own = {name: value for name, value in given.items() if value is not None}
        refuse_unknown(own, cls.declared())
        names, reading = frozenset(own), ReadOptions.take_from(own)
        settings = cls(**own, reading=reading, given=names)
        settings.check_together()
        return settings

    def check_together(self) -> None:
        from tradebandit.formats import stamp

        for early, late in (("start", "end"), ("learn_from", "start")):
            first, last = getattr(self, early), getattr(self, late)
            if first is not None and last is not None and first > kinds.last_instant(last):
                raise TradebanditError(
                    f"{flag(early)} {stamp(first)} is after {flag(late)} {stamp(last)}. Swap them.", early
                )
        if self.learn_from is not None and self.start is None:
            raise TradebanditError(
                "--learn-from needs --start: the day on which the agent gets its money.", "start"
            )
        if self.deposit and not self.deposit_every:
            raise TradebanditError("--deposit needs --deposit-every, such as month-end.", "deposit_every")
        if self.deposit_every and not self.deposit:
            raise TradebanditError("--deposit-every needs --deposit: the amount.", "deposit")
        if self.extra_lag and not self.extra:
            raise TradebanditError("--extra-lag needs --extra NAME=SOURCE: the data to delay.", "extra")

    @property
    def exp4_given(self) -> bool:
        return bool(self.given & EXP4_SETTINGS)

    @property
    def first_advice(self) -> "pd.Timestamp | None":
        """The bots' advice from before this is never followed."""
        return self.learn_from or self.start

    @property
    def side_reading(self) -> ReadOptions:
        """For a benchmark or an extra series: without what describes the traded sources alone."""
        return replace(self.reading, ticker=None, split=(), columns=())

    def spacing_for(self, intraday: bool) -> "Spacing":
        return self.spacing or STEP.read("18bars" if intraday else 18)

    def flat(self) -> dict[str, Any]:
        return super().flat() | self.reading.flat()


TRADING = {"strategy": STRATEGY} | Settings.declared()
"""What every trading job takes."""
DEFAULTS = {name: one.default for name, one in TRADING.items() if not callable(one.default)}


def gather(
    sources: tuple[Any, ...],
    strategy: str | Path | None,
    flags: Mapping[str, Any],
    extra: Collection[str] = (),
) -> tuple[list[Any], dict[str, Any]]:
    """The sources, and the flags laid over the strategy file. `extra` holds a job's own settings."""
    own = extra if isinstance(extra, Mapping) else dict.fromkeys(extra)
    known = {name: one for name, one in {**TRADING, **own}.items() if name != "strategy"}
    refuse_unknown(flags, known)
    merged = read_strategy(strategy, known | {"sources": SOURCES}) if strategy else {}
    merged |= {key: value for key, value in flags.items() if not _unset(value)}
    listed = merged.pop("sources", [])
    given = [one for source in sources for one in _each(source)]
    if not (chosen := given or [str(source) for source in listed]):
        raise TradebanditError(
            "Name a source: a Yahoo symbol (NVDA), a price file, or sample:nasdaq.", "sources"
        )
    return chosen, merged


SOURCES = Setting("sources", (), kinds.list_of(SOURCE), "Yahoo symbols, price files or samples.", PLAN)


def _each(source: Any) -> list[Any]:
    import pandas as pd

    if not isinstance(source, Mapping):
        return list(source) if isinstance(source, list | tuple) else [source]
    frames = []
    for name, frame in source.items():
        if not isinstance(frame, pd.DataFrame | pd.Series):
            raise TradebanditError("A dict of sources maps each name to a DataFrame.")
        frames.append(frame.copy(deep=False))
        frames[-1].attrs["symbol"] = str(name)
    return frames


def _unset(value: Any) -> bool:
    return value is None or (isinstance(value, tuple) and not value)
