"""The settings of a trading job: defaults, then a strategy file, then flags."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

import pandas as pd

from tradebandit.bots import DEFAULT_BOTS
from tradebandit.data import ReadOptions
from tradebandit.errors import TradebanditError, unknown
from tradebandit.formats import plain, stamp
from tradebandit.schedule import Spacing
from tradebandit.trading import values
from tradebandit.trading.strategy import read_strategy
from tradebandit.trading.values import Check, number, whole

MOST_SEEDS = 1_000_000
_share = number("from 0 to 1", lambda value: 0 <= value <= 1)
_fix = number("above 0.5 and at most 1", lambda value: 0.5 < value <= 1)
_cost = number("from 0 to 5,000 basis points", lambda value: 0 <= value <= 5000)


def _setting(default: Any, check: Check) -> Any:
    return field(default=default, metadata={"check": check})


def _confidence(name: str, value: Any) -> float | str:
    return value if value == "textbook" else _fix(name, value)


@dataclass(frozen=True)
class Settings:
    spacing: Spacing | None = _setting(None, lambda _, value: Spacing.parse(value))  # noqa: RUF009
    """By default 18 days, or 18 bars on intraday data."""
    start: pd.Timestamp | None = _setting(None, values.moment)  # noqa: RUF009
    end: pd.Timestamp | None = _setting(None, values.moment)  # noqa: RUF009
    learn_from: pd.Timestamp | None = _setting(None, values.moment)  # noqa: RUF009
    agent: str = _setting("exp4", values.text)
    bots: tuple[Any, ...] = _setting(DEFAULT_BOTS, lambda _, value: tuple(values.several(value)))
    learning_rate: float = _setting(0.2, number("at least 0 and below 1", lambda value: 0 <= value < 1))
    exploration: float = _setting(0.05, _share)
    reward: float = _setting(0.9, _fix)
    confidence: float | str = _setting(0.9, _confidence)
    band: float = _setting(0.1, number("from 0 to 0.5", lambda value: 0 <= value <= 0.5))
    fee_bps: float = _setting(5.0, _cost)
    slippage_bps: float = _setting(0.0, _cost)
    cash: float = _setting(10_000.0, number("above 0 and at most 1e15", lambda value: 0 < value <= 1e15))
    short: bool = _setting(False, values.switch)
    borrow_bps: float = _setting(50.0, number("from 0 to 100,000", lambda value: 0 <= value <= 100_000))
    interest: float | str = _setting(0.0, values.interest)
    seeds: int = _setting(1000, whole(1, MOST_SEEDS))
    seed: int = _setting(0, whole(0, 2**53 - 1))
    supervisor: bool = _setting(False, values.switch)
    look_ahead_check: bool = _setting(True, values.switch)
    mix_currencies: bool = _setting(False, values.switch)
    offline: bool = _setting(False, values.switch)
    reading: ReadOptions = field(default_factory=ReadOptions)

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "Settings":
        """Checked settings from flat keys, which include those of `ReadOptions`. None means the default."""
        given = {key: value for key, value in given.items() if value is not None}
        for key in given.keys() - KEYS:
            raise unknown("setting", key, KEYS)
        reading = {key: value for key, value in given.items() if key not in CHECKS}
        settings = cls(
            **{key: CHECKS[key](key, value) for key, value in given.items() if key in CHECKS},
            reading=ReadOptions(**reading),
        )
        for early, late in (("start", "end"), ("learn_from", "start")):
            first, last = getattr(settings, early), getattr(settings, late)
            if first is not None and last is not None and first > values.last_instant(last):
                flag = early.replace("_", "-")
                raise TradebanditError(f"--{flag} {stamp(first)} is after --{late} {stamp(last)}. Swap them.")
        if settings.learn_from is not None and settings.start is None:
            raise TradebanditError("--learn-from needs --start: the day on which the agent gets its money.")
        return settings

    @property
    def first_advice(self) -> pd.Timestamp | None:
        """The bots' advice from before this is never followed."""
        return self.learn_from or self.start

    def spacing_for(self, intraday: bool) -> Spacing:
        return self.spacing or Spacing("bars" if intraday else "d", 18)

    def flat(self) -> dict[str, Any]:
        """As JSON that `of` reads back. A bot given as an object appears by its name."""
        flat = {key: getattr(self, key) for key in CHECKS}
        flat["spacing"] = self.spacing and self.spacing.label
        flat["bots"] = [
            str(bot) if isinstance(bot, str | Path) else getattr(bot, "name", getattr(bot, "__name__", "bot"))
            for bot in self.bots
        ]
        return plain({**flat, **asdict(self.reading)})


CHECKS: dict[str, Check] = {one.name: one.metadata["check"] for one in fields(Settings) if one.metadata}
KEYS = [*CHECKS, *(one.name for one in fields(ReadOptions))]


def gather(
    sources: tuple[Any, ...],
    strategy: str | Path | None,
    flags: Mapping[str, Any],
    extra: tuple[str, ...] = (),
) -> tuple[list[Any], dict[str, Any]]:
    """The sources, and the flags laid over the strategy file. `extra` names a job's own settings."""
    for key in flags.keys() - {*KEYS, *extra}:
        raise unknown("setting", key, [*KEYS, *extra])
    merged = read_strategy(strategy, [*KEYS, *extra]) if strategy else {}
    merged |= {key: value for key, value in flags.items() if not _unset(value)}
    listed = merged.pop("sources", [])
    given = [one for source in sources for one in _each(source)]
    if not (chosen := given or listed):
        raise TradebanditError("Name a source: a Yahoo symbol (NVDA), a price file, or sample:nasdaq.")
    return chosen, merged


def _each(source: Any) -> list[Any]:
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
