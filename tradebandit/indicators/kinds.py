"""From a Series, a table or an array to plain numbers, and back."""

from typing import Any, Protocol, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tradebandit.engine import Floats
from tradebandit.errors import TradebanditError, shown

Values: TypeAlias = Any
"""A Series, a DataFrame with a column a symbol, or an array with time on axis 0."""

FLOAT = np.dtype(np.float64)


class Bars(Protocol):
    @property
    def high(self) -> Values: ...
    @property
    def low(self) -> Values: ...
    @property
    def close(self) -> Values: ...
    @property
    def volume(self) -> Values: ...


def numbers(values: Values) -> Floats:
    """The values as floats, with no copy if they are that already."""
    array = values if type(values) is np.ndarray else getattr(values, "values", values)
    if type(array) is not np.ndarray or array.dtype is not FLOAT:
        try:
            if isinstance(values, pd.Series | pd.DataFrame):
                array = values.to_numpy(FLOAT, na_value=np.nan)
            else:
                array = np.asarray(values, FLOAT)
        except (TypeError, ValueError):
            array = np.empty(())
    if not 0 < array.ndim < 3:
        raise TradebanditError(
            f"An indicator takes a number a bar, such as bars.close, or a table of them; not {shown(values)}."
        )
    return array


def like(model: Values, array: NDArray[Any]) -> Values:
    """`array` as the kind of thing that `model` is, with its labels."""
    if isinstance(model, pd.Series):
        return pd.Series(array, model.index, copy=False)
    if isinstance(model, pd.DataFrame):
        return pd.DataFrame(array, model.index, model.columns, copy=False)
    return array
