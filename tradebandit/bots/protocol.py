"""What a bot is, and the decorators that make one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from inspect import Parameter, signature, unwrap
from pathlib import Path
from typing import Any

import pandas as pd

from tradebandit.bots.options import NO_OPTIONS, OPTIONS, Options
from tradebandit.errors import TradebanditError, shown, unknown

BUILT_IN_MODULES = ("tradebandit.bots.builtin", "tradebandit.bots.portfolios")
REQUIRED = Parameter.empty
CONDITIONS = ("buy", "sell", "short", "cover")


@dataclass(frozen=True)
class Bot:
    """A function of the bars that gives conditions or a target; or a portfolio's, which gives weights."""

    function: Callable[..., Any]
    name: str
    warmup: int = 0
    """Bars that it needs, if that is more than the indicators it asks for need."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    options: Options = NO_OPTIONS
    is_portfolio: bool = False
    typed: frozenset[str] = frozenset()
    """The parameters and options that its name shows."""

    def __call__(self, bars: Any, /, **parameters: Any) -> Any:
        return self.function(bars, **{**self.parameters, **parameters})

    @property
    def built_in(self) -> bool:
        return getattr(self.function, "__module__", None) in BUILT_IN_MODULES

    @property
    def ready_made(self) -> bool:
        """Whether it is a finished table, in which no check can find a look ahead."""
        return isinstance(self.function, ReadyMade)

    @property
    def polled(self) -> bool:
        """Whether an agent asks it just at its decisions, as the thesis does."""
        return self.built_in and not self.is_portfolio and self.options == NO_OPTIONS

    @property
    def file(self) -> Path | None:
        """The user's file that defines it; None for a built-in or a ready-made bot."""
        if self.built_in or self.ready_made:
            return None
        function = unwrap(getattr(self.function, "func", self.function))
        code = getattr(function, "__code__", None) or getattr(type(function).__call__, "__code__", None)
        return Path(code.co_filename if code else "compiled code")

    @property
    def users_code(self) -> list[Callable[..., Any]]:
        """Its own function, unless that is ours or a finished table, and those that give its exits."""
        exits = [one.function for one in self.options.distances if one and one.function]
        return exits if self.built_in or self.ready_made else [self.function, *exits]

    @property
    def defaults(self) -> dict[str, Any]:
        """Its function's own parameters, each with its default or `REQUIRED`."""
        return self._signature[0]

    @property
    def takes_any(self) -> bool:
        """Whether its function takes keywords of any name."""
        return self._signature[1]

    @property
    def _signature(self) -> tuple[dict[str, Any], bool]:
        try:
            return _parameters(self.function)
        except TypeError:  # an object that cannot be hashed
            return _parameters.__wrapped__(self.function)

    def using(self, /, *values: Any, **named: Any) -> "Bot":
        """The same bot with other parameters or options, and named after them.

        A function's own parameter comes before an option of the same name.
        """
        known, takes_any = self._signature
        if len(values) > len(known):
            raise TradebanditError(
                f"The bot {self.name} takes these parameters: {', '.join(known) or 'none'}."
            )
        given = dict(zip(known, values, strict=False))
        name = ":".join(
            [self.name, *map(str, values), *(f"{key}={_spelt(one)}" for key, one in named.items())]
        )
        if twice := (given.keys() & named.keys()) | (self.typed & {*given, *named}):
            raise TradebanditError(f"In the bot {name}, {min(twice)} is given twice.")
        options = {key: value for key, value in named.items() if key in OPTIONS and key not in known}
        given |= {key: value for key, value in named.items() if key not in options}
        for key, value in given.items():
            if key not in known and (not takes_any or key == next(iter(signature(self.function).parameters))):
                raise unknown(f"{self.name} parameter", key, [*known, *OPTIONS])
            a_number = type(known.get(key)) in (int, float) or (self.built_in and key != "safe")
            if isinstance(value, str) and a_number:
                raise TradebanditError(f"In the bot {name}, {value!r} is not a number.")
            if (
                isinstance(value, float)
                and value.is_integer()
                and (self.built_in or type(known.get(key)) is int)
            ):
                given[key] = int(value)
        return replace(
            self,
            name=name,
            parameters={**self.parameters, **given},
            options=self.options.changed(name, options) if options else self.options,
            typed=self.typed | {*given, *options},
        )

    def sibling(self, name: str, parameters: Mapping[str, Any]) -> "Bot":
        """With other values for the same parameters, unchecked: a grid makes thousands."""
        sibling = object.__new__(Bot)
        vars(sibling).update(vars(self), name=name, parameters=parameters)
        return sibling

    def refuse_uncallable(self) -> None:
        for name, default in self.defaults.items():
            if default is REQUIRED and name not in self.parameters:
                raise self.refusal(f"it needs a value for {name}, as in FILE.py:{name}=20")

    def refusal(self, reason: str) -> TradebanditError:
        where = f" ({self.file})" if self.file else ""
        return TradebanditError(f"The bot {self.name}{where} cannot be used: {reason}.", "bots")


@dataclass(frozen=True, eq=False)
class ReadyMade:
    """Positions or weights that were worked out elsewhere."""

    table: pd.Series | pd.DataFrame

    def __call__(self, bars: Any) -> pd.Series | pd.DataFrame:
        return self.table


@lru_cache(maxsize=256)
def _parameters(function: Callable[..., Any]) -> tuple[dict[str, Any], bool]:
    """Those after the bars, and whether it takes any keyword."""
    try:
        others = list(signature(function).parameters.values())[1:]
    except ValueError:  # compiled code may have no signature
        others = []
    named = {one.name: one.default for one in others if one.kind not in (one.VAR_KEYWORD, one.VAR_POSITIONAL)}
    return named, any(one.kind is one.VAR_KEYWORD for one in others)


def _spelt(value: Any) -> str:
    return getattr(value, "__name__", type(value).__name__).strip("<>") if callable(value) else str(value)


def bot(
    function: Callable[..., Any] | pd.Series | None = None,
    *,
    warmup: int = 0,
    name: str | None = None,
    every: int | str | None = None,
    drift: float | None = None,
    stop: float | str | Callable[..., Any] | None = None,
    trail: float | str | Callable[..., Any] | None = None,
    take: float | str | Callable[..., Any] | None = None,
    max_bars: int | None = None,
    size: float | str | None = None,
    risk: float | str | None = None,
) -> Any:
    """Mark a function of one symbol's bars as a bot, as `@bot` or with options.

    >>> @bot(stop="2atr", risk=0.01)
    ... def rising(bars):
    ...     return bars.close.diff() > 0, bars.close.diff() < 0
    >>> rising.using(take="10%").name
    'rising:take=10%'
    """
    options = {"every": every, "drift": drift, "stop": stop, "trail": trail, "take": take}
    return _marked(
        function, False, warmup, name, options | {"max_bars": max_bars, "size": size, "risk": risk}
    )


def portfolio(
    function: Callable[..., Any] | pd.DataFrame | None = None,
    *,
    warmup: int = 0,
    name: str | None = None,
    **options: Any,
) -> Any:
    """Mark a function of all the symbols' prices as a portfolio. The options are those of `bot`.

    >>> @portfolio(every="month-end")
    ... def sixty_forty(prices):
    ...     return {"SPY": 0.6, "AGG": 0.4}
    """
    return _marked(function, True, warmup, name, options)


def _marked(function: Any, is_portfolio: bool, warmup: int, name: str | None, options: dict[str, Any]) -> Any:
    if function is None:
        return lambda function: _marked(function, is_portfolio, warmup, name, options)
    if isinstance(function, pd.Series | pd.DataFrame):
        is_portfolio = function.ndim == 2 and not names_conditions(function)
        name = name or ("weights" if is_portfolio else _label_of(function))
        function = ReadyMade(function)
    if not callable(function):
        raise TradebanditError(f"@bot takes only keywords, as in @bot(warmup=200), not {shown(function)}.")
    if not isinstance(warmup, int) or warmup < 0:
        raise TradebanditError(f"A bot's warm-up is a count of bars, not {warmup!r}.")
    options = {key: value for key, value in options.items() if value is not None}
    if isinstance(function, Bot):
        name, changed = name or function.name, function.options.changed(function.name, options)
        return replace(function, name=name, warmup=max(warmup, function.warmup), options=changed)
    name = name or _name_of(function)
    if not _takes_bars(function):
        raise TradebanditError(
            f"The bot {name} must be a function of the bars, as in def mine(bars).", "bots"
        )
    return Bot(function, name, warmup, {}, NO_OPTIONS.changed(name, options), is_portfolio)


def names_conditions(said: Any) -> bool:
    """Whether it is a table or a dict with the keys `buy` and `sell`, and maybe `short` and `cover`."""
    return isinstance(said, pd.DataFrame | Mapping) and set(said) in (set(CONDITIONS[:2]), set(CONDITIONS))


def _label_of(table: pd.Series | pd.DataFrame) -> str:
    """A Series that was worked out from a price still has that price's name."""
    label = table.name if isinstance(table, pd.Series) else None
    fitting = isinstance(label, str) and label.lower() not in ("", "open", "high", "low", "close")
    return str(label) if fitting else "positions"


def _name_of(function: Callable[..., Any]) -> str:
    """A partial's shows the values that it fixes."""
    keywords = getattr(function, "keywords", {})
    fixed = (f"{key}={value}" for key, value in keywords.items() if isinstance(value, int | float | str))
    return ":".join([_spelt(getattr(function, "func", function)), *fixed])


def _takes_bars(function: Callable[..., Any]) -> bool:
    try:
        signature(function).bind_partial(None)
    except TypeError:
        return False
    except ValueError:  # compiled code may have no signature
        pass
    return True
