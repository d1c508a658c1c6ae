"""The options that any bot takes: its schedule, its exits and its size."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

from tradebandit.errors import TradebanditError, unknown
from tradebandit.schedule import Spacing
from tradebandit.settings import Kind

DRIFT = 0.05
ATR_WINDOW = 14


@dataclass(frozen=True)
class Distance:
    """Of an exit from the price paid. One of the three is set."""

    share: float = 0.0
    atrs: float = 0.0
    function: Callable[..., Any] | None = None
    """Of the bars. It gives an amount of money a share."""


@dataclass(frozen=True)
class Options:
    every: Spacing | None = None
    drift: float | None = None
    stop: Distance | None = None
    trail: Distance | None = None
    take: Distance | None = None
    max_bars: int | None = None
    size: float | None = None
    risk: float | None = None

    @property
    def distances(self) -> tuple[Distance | None, ...]:
        return self.stop, self.trail, self.take

    @cached_property
    def shares(self) -> tuple[float, ...]:
        """Of the price, for each of `distances`: 0 where it depends on the bar, and infinite with none."""
        return tuple(math.inf if one is None else one.share for one in self.distances)

    @property
    def has_exits(self) -> bool:
        return any(self.distances) or self.max_bars is not None

    @cached_property
    def sized(self) -> bool:
        return self.size is not None or self.risk is not None

    def changed(self, bot: str, given: Mapping[str, Any]) -> "Options":
        """With the options `given`, checked. None, or the word none, removes one."""
        return replace(self, **{key: read_option(bot, key, value) for key, value in given.items()})

    def check(self, bot: str) -> None:
        """Refuse options that do not go together."""
        if self.risk is not None and self.size is not None:
            raise TradebanditError(f"The bot {bot} has both size and risk, which sets the size. Drop one.")
        if self.risk is not None and not (self.stop or self.trail):
            raise TradebanditError(
                f"The bot {bot} has a risk but no stop or trail to measure it to. Add one, as in stop=2atr."
            )


NO_OPTIONS = Options()
OPTIONS = tuple(one.name for one in fields(Options))


def read_option(bot: str, key: str, value: Any) -> Any:
    if key not in _KINDS:
        raise unknown("option", key, OPTIONS)
    if value is None or (isinstance(value, str) and value.lower() == "none"):
        return None
    return _KINDS[key].checked(f"In the bot {bot}, {key}", value, "bots")


def _number(value: Any, above: float, below: float) -> float:
    percent = isinstance(value, str) and value.strip().endswith("%")
    number = float(value.strip()[:-1]) / 100 if percent else float(value)
    if isinstance(value, bool) or not above < number < below:
        raise ValueError
    return number


def _distance(value: Any, below: float = 1.0) -> Distance:
    if isinstance(value, Distance):
        return value
    if callable(value):
        return Distance(function=value)
    if atrs := isinstance(value, str) and re.fullmatch(r"(.*?)[ *x]*atrs?", value.strip().lower()):
        return Distance(atrs=_number(atrs[1] or 1, 0, 1000))
    return Distance(share=_number(value, 0, below))


def _bars(value: Any) -> int:
    if (number := _number(value, 0, 1e9)) != int(number):
        raise ValueError
    return int(number)


def _kind(read: Callable[[Any], Any], wanted: str) -> Kind[Any]:
    return Kind(read, wanted, "VALUE", "Any")


_LOSS = _kind(
    _distance, "a share of the price above 0 and below 1 (0.05 or 5%), or a multiple of the ATR (2atr)"
)
_KINDS = {
    "every": _kind(Spacing.parse, "a spacing, such as 5bars, 30, week-end or month-end"),
    "drift": _kind(lambda value: _number(value, -math.ulp(0), 100), "a share of the equity, such as 0.05"),
    "stop": _LOSS,
    "trail": _LOSS,
    "take": _kind(
        lambda value: _distance(value, 1000), "a share of the price above 0 (0.1 or 10%), or like 3atr"
    ),
    "max_bars": _kind(_bars, "a whole number above 0"),
    "size": _kind(lambda value: _number(value, 0, 100.5), "a share of the equity above 0, such as 0.5"),
    "risk": _kind(lambda value: _number(value, 0, 1), "a share of the equity between 0 and 1, such as 0.01"),
}
