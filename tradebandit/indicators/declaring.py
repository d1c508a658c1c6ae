"""`@indicator` makes a formula over arrays into an indicator that takes any kind of input."""

from collections.abc import Callable
from contextvars import Context
from functools import lru_cache, wraps
from inspect import signature
from numbers import Real
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import numpy as np

from tradebandit.engine import Floats
from tradebandit.errors import TradebanditError, shown
from tradebandit.indicators.kinds import Values, like, numbers
from tradebandit.indicators.memory import MEMORY, is_frozen
from tradebandit.indicators.warmups import NOTING, first_row

MOST_WINDOW = 10_000_000

Formula = TypeVar("Formula", bound=Callable[..., Any])
Warmup = Callable[[Any], int | tuple[int, ...]]


def indicator(warmup: Warmup, reads: str = "") -> Callable[[Formula], Formula]:
    """`warmup` gives the row of the first value from the parameters, of which each `int` is a window.

    A formula that `reads` some columns takes the bars. It returns a new array, or a named tuple of them,
    which may each have their own warm-up. Other indicators that it calls are plain formulas to it.
    """
    columns = reads.split()

    def declare(formula: Formula) -> Formula:
        plan = _planner(formula, warmup)
        first_name = next(iter(signature(formula).parameters))
        quiet = np.errstate(all="ignore")(formula)

        def compute(arrays: list[Floats], parameters: tuple[Any, ...]) -> Any:
            source = SimpleNamespace(**dict(zip(columns, arrays, strict=True))) if columns else arrays[0]
            return Context().run(quiet, source, *parameters)

        @wraps(formula)
        def call(*values: Any, **named: Any) -> Any:
            source = values[0] if values else named.pop(first_name, None)
            parameters, warmups = plan(*values[1:], **named)
            memory, noting = MEMORY.get(), NOTING.get()
            # A grid's usual call: a frozen array, whose tag is its id, that has been seen before.
            if memory and (known := memory.results.get((formula, parameters, id(source)))):
                if noting:
                    noting.add(known[1], warmups)
                return known[0]
            if columns:
                given = [_column(source, name, formula.__name__) for name in columns]
                source, arrays = given[0], [numbers(column) for column in given]
            else:
                arrays = [numbers(source)]
            if memory is None:
                result, begins, shared = compute(arrays, parameters), first_row(arrays), False
            else:
                key = formula, parameters, *map(memory.tag, arrays)
                if (known := memory.results.get(key)) is None:
                    known = compute(arrays, parameters), first_row(arrays), True
                    memory.keep(key, known, _freeze(known[0]))
                result, begins, shared = known
            if noting:
                noting.add(begins, warmups)
            if is_frozen(source):
                return result
            if isinstance(result, tuple):
                return type(result)(*(like(source, line.copy("K") if shared else line) for line in result))
            return like(source, result.copy("K") if shared else result)

        return cast(Formula, call)

    return declare


def _planner(formula: Callable[..., Any], warmup: Warmup) -> Callable[..., Any]:
    """A function from the parameters as they were typed to all of them, checked, and the warm-up."""
    declared = signature(formula)

    @lru_cache(maxsize=4096)
    def plan(*values: Any, **named: Any) -> tuple[tuple[Any, ...], tuple[int, ...]]:
        bound = declared.bind(None, *values, **named)
        bound.apply_defaults()
        checked = {
            name: (_window if declared.parameters[name].annotation is int else _number)(name, value)
            for name, value in list(bound.arguments.items())[1:]
        }
        bars = warmup(SimpleNamespace(**checked))
        return tuple(checked.values()), bars if isinstance(bars, tuple) else (bars,)

    return plan


def _window(name: str, value: Any) -> int:
    if not (isinstance(value, Real) and 1 <= cast(float, value) <= MOST_WINDOW and value % 1 == 0):
        raise TradebanditError(
            f"An indicator's window must be a whole number from 1 to {MOST_WINDOW:,}, "
            f"not {name}={shown(value)}."
        )
    return int(cast(float, value))


def _number(name: str, value: Any) -> float:
    if not (isinstance(value, Real) and abs(cast(float, value)) < 1e100):
        raise TradebanditError(f"An indicator's {name} must be a number, not {shown(value)}.")
    return float(value)


def _column(bars: Any, name: str, asked_by: str) -> Values:
    try:
        return getattr(bars, name)
    except AttributeError:
        raise TradebanditError(
            f"{asked_by} needs the {name} of each bar, so give it the bars, as in {asked_by}(bars)."
        ) from None


def _freeze(result: Any) -> int:
    """Make a result read-only, and give its size in bytes."""
    lines = result if isinstance(result, tuple) else (result,)
    for line in lines:
        line.setflags(write=False)
    return sum(line.nbytes for line in lines)
