"""What a bot is, and how its answer becomes positions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from inspect import isfunction, signature, unwrap
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tradebandit.errors import TradebanditError, shown, unknown
from tradebandit.indicators import noting_warmups
from tradebandit.usercode import blame


@dataclass(frozen=True)
class Bot:
    """A function of the bars that returns `buy, sell` conditions, or one target position from −1 to 1."""

    function: Callable[..., Any]
    name: str
    warmup: int = 0
    """Bars that it needs, if that is more than the indicators it asks for need."""
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def __call__(self, bars: pd.DataFrame, **parameters: Any) -> Any:
        return self.function(bars, **{**self.parameters, **parameters})

    @property
    def file(self) -> Path | None:
        """The user's file that defines it; None for a built-in bot."""
        function = unwrap(getattr(self.function, "func", self.function))
        if getattr(function, "__module__", None) == "tradebandit.bots.builtin":
            return None
        code = getattr(function, "__code__", None) or getattr(type(function).__call__, "__code__", None)
        return Path(code.co_filename if code else "compiled code")

    def using(self, *values: Any, **named: Any) -> "Bot":
        """The same bot with other parameters, and named after them."""
        known = list(signature(self.function).parameters)[1:]
        if len(values) > len(known) or (named and not known):
            raise TradebanditError(
                f"The bot {self.name} takes these parameters: {', '.join(known) or 'none'}."
            )
        for key in named.keys() - known:
            raise unknown(f"{self.name} parameter", key, known)
        name = ":".join([self.name, *map(str, values), *(f"{key}={value}" for key, value in named.items())])
        parameters = {**self.parameters, **dict(zip(known, values, strict=False)), **named}
        return replace(self, name=name, parameters=parameters)

    def positions(self, bars: pd.DataFrame, out: int = 0) -> tuple[NDArray[Any], int]:
        """Its advice, shaped (2, bars), to an account that is out and to one that is long; and its warm-up.

        `out` is the position that selling leads to: 0, or −1 where shorting is allowed.
        """
        file = self.file
        if file and (missing := self._missing_parameters()):
            raise self._refusal(f"it needs a value for {missing[0]}, as in FILE.py:{missing[0]}=20")
        with blame(*([file] if file else [])), noting_warmups() as warmups:
            answer = self(bars.copy() if file else bars)
        if isinstance(answer, list) and answer and np.ndim(answer[0]):
            answer = tuple(answer)
        if isinstance(answer, tuple) and len(answer) == 2:
            buy, sell = (self._condition(side, bars) for side in answer)
            long, away = np.int8(1), np.int8(out)
            advice = np.stack([np.where(buy, long, away), np.where(sell, away, long)])
        else:
            advice = np.stack([np.maximum(self._target(answer, bars), out)] * 2)
        return advice, max([self.warmup, *warmups])

    def _missing_parameters(self) -> list[str]:
        others = list(signature(self.function).parameters.values())[1:] if isfunction(self.function) else []
        needed = (p.name for p in others if p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD)
        return [name for name in needed if name not in self.parameters]

    def _condition(self, answer: Any, bars: pd.DataFrame) -> NDArray[np.bool_]:
        values = self._per_bar(answer, bars)
        if ((values != 0) & (values != 1) & ~np.isnan(values)).any():
            raise self._refusal("its buy and sell conditions must be true or false")
        return values == 1

    def _target(self, answer: Any, bars: pd.DataFrame) -> NDArray[np.float64]:
        values = pd.Series(self._per_bar(answer, bars)).ffill().fillna(0.0).to_numpy()
        if (beyond := np.abs(values) > 1 + 1e-12).any():
            first = beyond.argmax()
            raise self._refusal(
                f"its position on {bars.index[first]:%Y-%m-%d} is {values[first]:g}; keep it from -1 to 1"
            )
        return values.clip(-1, 1)

    def _per_bar(self, answer: Any, bars: pd.DataFrame) -> NDArray[np.float64]:
        if isinstance(answer, pd.DataFrame) and answer.shape[1] == 1:
            answer = answer.iloc[:, 0]
        if isinstance(answer, pd.Series) and not answer.index.equals(bars.index):
            if not (answer.index.is_unique and answer.index.isin(bars.index).all()):
                raise self._refusal("its answer has other dates than the bars; use .reindex(bars.index)")
            answer = answer.reindex(bars.index)
        try:
            if answer is None:
                raise TypeError
            if isinstance(answer, pd.Series):
                answer = answer.to_numpy(np.float64, na_value=np.nan)
            return np.broadcast_to(np.asarray(answer, np.float64), len(bars))
        except (TypeError, ValueError):
            raise self._refusal(
                f"it must return `buy, sell` or one position, with a value a bar, not {shown(answer)}"
            ) from None

    def _refusal(self, reason: str) -> TradebanditError:
        return TradebanditError(f"The bot {self.name} ({self.file}) cannot be used: {reason}.")


def bot(function: Callable[..., Any] | None = None, *, warmup: int = 0, name: str | None = None) -> Any:
    """Mark a function as a bot, as `@bot` or `@bot(warmup=50)`.

    >>> @bot(warmup=1)
    ... def rising(bars):
    ...     return bars.close.diff() > 0, bars.close.diff() < 0
    >>> rising.positions(pd.DataFrame({"close": [1, 2, 2, 1]}))[0].tolist()
    [[0, 1, 0, 0], [1, 1, 1, 0]]
    """
    if function is None:
        return lambda function: bot(function, warmup=warmup, name=name)
    if not callable(function):
        raise TradebanditError(f"@bot takes only keywords, as in @bot(warmup=200), not {shown(function)}.")
    if not isinstance(warmup, int) or warmup < 0:
        raise TradebanditError(f"A bot's warm-up is a count of bars, not {warmup!r}.")
    own_name = getattr(getattr(function, "func", function), "__name__", type(function).__name__)
    fixed = (
        f"{key}={value}"
        for key, value in getattr(function, "keywords", {}).items()
        if isinstance(value, int | float | str)
    )
    return Bot(function, name or ":".join([own_name.strip("<>"), *fixed]), warmup)
