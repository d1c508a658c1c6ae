"""Comparisons in which rounding noise is no signal. Either side may be a number."""

from typing import Any

import numpy as np
import pandas as pd

from tradebandit.engine import Bools, Floats
from tradebandit.errors import TradebanditError
from tradebandit.indicators import kernels
from tradebandit.indicators.kinds import FLOAT, Values, like, numbers
from tradebandit.indicators.rolling import steady
from tradebandit.indicators.warmups import NOTING, first_row

BOOL, PACKED = np.dtype(bool), (FLOAT.itemsize,)


def above(a: Values, b: Values, scale: Values = None) -> Values:
    """Where `a` is above `b` by more than rounding noise. `scale` is the size of the numbers behind them."""
    plain = scale is None and type(a) is type(b) is np.ndarray and a.dtype is b.dtype is FLOAT
    if plain and a.strides == b.strides == PACKED and len(a) == len(b):
        out = np.empty(len(a), BOOL)
        kernels.above(a := steady(a), steady(b), a, out)
        return out
    model, arrays = _side_by_side(a, b, *([] if scale is None else [scale]))
    return like(model, _above(*arrays)[()])


def crosses_above(a: Values, b: Values) -> Values:
    """Where `a` is above `b`, and was level with it or below it a bar earlier.

    >>> crosses_above([float("nan"), 31, 29, 30, 32, 33], 30).tolist()
    [False, False, False, False, True, False]
    """
    model, (first, second) = _side_by_side(a, b)
    if not first.ndim:
        raise TradebanditError("Two numbers never cross: one side must have a value a bar.")
    if noting := NOTING.get():
        noting.add(first_row([first, second]), (1,))
    over = _above(first, second)
    crossed = np.zeros_like(over)
    crossed[1:] = (over[1:] > over[:-1]) & ~np.isnan(first[:-1] + second[:-1])
    return like(model, crossed)


def crosses_below(a: Values, b: Values) -> Values:
    """Where `a` is below `b`, and was level with it or above it a bar earlier."""
    return crosses_above(b, a)


def _above(a: Floats, b: Floats, scale: Floats | None = None) -> Bools:
    out = np.empty(a.shape, np.bool_, "F")
    flat = [steady(side.ravel("F")) for side in (a, b, a if scale is None else scale)]
    kernels.above(flat[0], flat[1], flat[2], out.ravel("F"))
    return out


def _side_by_side(*sides: Values) -> tuple[Values, list[Floats]]:
    """The side whose kind the answer has, and every side in its shape. A series serves each column."""
    arrays = [
        np.float64(side) if isinstance(side, int | float | np.number) else numbers(side) for side in sides
    ]
    model, shape = None, ()
    for side, array in zip(sides, arrays, strict=True):
        if array.ndim > len(shape) or (array.ndim == len(shape) and not _labelled(model)):
            model, shape = side, array.shape
    return model, [_fitted(side, array, model, shape) for side, array in zip(sides, arrays, strict=True)]


def _fitted(side: Values, array: Any, model: Values, shape: tuple[int, ...]) -> Floats:
    labelled = side is not model and _labelled(side) and _labelled(model)
    if labelled and not all(mine.equals(theirs) for mine, theirs in zip(side.axes, model.axes, strict=False)):
        array = numbers(side.reindex_like(model) if side.ndim == model.ndim else side.reindex(model.index))
    if array.shape == shape:
        return array
    if array.shape != shape[: array.ndim]:
        raise TradebanditError(f"Values shaped {array.shape} cannot be compared with values shaped {shape}.")
    out = np.empty(shape, order="F")
    out.T[...] = array
    return out


def _labelled(side: Values) -> bool:
    return isinstance(side, (pd.Series, pd.DataFrame))
