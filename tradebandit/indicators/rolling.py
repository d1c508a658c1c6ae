"""What the indicators are made of: steps along axis 0 of an array with one symbol or many."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tradebandit.engine import Floats
from tradebandit.indicators import kernels


def blank(model: Floats, rows: int | None = None) -> Floats:
    """NaN throughout, or in its first `rows`."""
    out = np.empty(model.shape, order="F")
    out[:rows] = np.nan
    return out


def down_columns(loop: Callable[..., None], *arguments: Any) -> None:
    """Run a kernel on each column of the arrays among its `arguments`."""
    if arguments[0].ndim == 1:
        loop(*arguments)
    else:
        for column in range(arguments[0].shape[1]):
            loop(*(one[:, column] if type(one) is np.ndarray else one for one in arguments))


def by_symbol(
    loop: Callable[..., None], inputs: Sequence[Floats], *parameters: Any, results: int = 1
) -> list[Floats]:
    """A kernel's results. What it does not fill is NaN."""
    outs = [blank(inputs[0]) for _ in range(results)]
    down_columns(loop, *(steady(np.asfortranarray(values)) for values in inputs), *parameters, *outs)
    return outs


def steady(values: Floats) -> Floats:
    """A read-only view. Some inputs are read-only, and numba would compile a kernel for each kind."""
    if values.flags.writeable:
        values = values.view()
        values.setflags(write=False)
    return values


def earlier(values: Floats, bars: int = 1) -> Floats:
    out = np.empty_like(values)
    out[:bars], out[bars:] = np.nan, values[:-bars]
    return out


def change(values: Floats) -> Floats:
    """Since the bar before, and 0 where that is only rounding."""
    step = values - earlier(values)
    return step * (np.abs(step) > kernels.NOISE * np.abs(values))


def _moments(values: Floats, window: int) -> tuple[Floats, Floats]:
    means, variances = blank(values, window - 1), blank(values, window - 1)
    down_columns(kernels.moments, steady(np.asfortranarray(values)), window, means, variances)
    return means, variances


def mean(values: Floats, window: int) -> Floats:
    return _moments(values, window)[0]


def mean_and_deviation(values: Floats, window: int, ddof: int = 0) -> tuple[Floats, Floats]:
    middle, variance = _moments(values, window)
    return middle, np.sqrt(np.maximum(variance, 0) * np.divide(window, window - ddof))


def weighted_mean(values: Floats, window: int) -> Floats:
    return by_symbol(kernels.weighted_mean, [values], window)[0]


def exponential_mean(values: Floats, window: int, seed: int = 1) -> Floats:
    return by_symbol(kernels.smooth, [values], 2 / (window + 1), seed, window)[0]


def wilders_mean(values: Floats, window: int) -> Floats:
    return by_symbol(kernels.smooth, [values], 1 / window, window, window)[0]


def highest(values: Floats, window: int) -> Floats:
    return _extreme(np.maximum, values, window)


def lowest(values: Floats, window: int) -> Floats:
    return _extreme(np.minimum, values, window)


def _extreme(pick: np.ufunc, values: Floats, window: int) -> Floats:
    """Two windows that touch or overlap make a longer one, so each pass can double the length."""
    out, length = blank(values, window - 1), 1
    while length < window:
        step = min(length, window - length)
        values, length = pick(values[step:], values[:-step]), length + step
    out[window - 1 :] = values
    return out


def share(part: Floats, whole: Floats, of_nothing: float) -> Floats:
    return np.where(whole == 0, of_nothing, part / whole)
