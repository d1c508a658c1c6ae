"""`--where`: a condition on a grid's parameters. It is read as a formula, and never run as code."""

import ast
import operator
import re
from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from tradebandit.engine import Bools
from tradebandit.errors import TradebanditError, unknown

LONGEST = 1000
ARITHMETIC: dict[type, Callable[..., Any]] = {
    ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide, ast.Mod: np.mod, ast.Pow: np.power,
}  # fmt: skip
ORDERS: dict[type, Callable[..., Any]] = {
    ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge,
}  # fmt: skip
EXTREMES: dict[str, Callable[..., Any]] = {"min": np.minimum, "max": np.maximum}
OPEN = 0.5
"""The truth of a comparison with a parameter that the cell does not have. False is 0, and true is 1."""


class Where:
    """
    >>> Where("2 * fast <= slow and slow != 30", ["fast", "slow"]).holds(
    ...     {"fast": np.array([5, 15, 15]), "slow": np.array([20, 20, 30])}
    ... ).tolist()
    [True, False, False]
    """

    def __init__(self, text: str, names: Iterable[str]) -> None:
        self.text = text
        if len(text) > LONGEST:
            raise TradebanditError(f"--where has {len(text):,} characters; the limit is {LONGEST:,}.")
        # As in pandas, & and | bind as loosely as the words do.
        formula = re.sub(r"\|+", " or ", re.sub("&+", " and ", " ".join(text.split())))
        formula = re.sub(r"""(?<![\w.'"])(\d*\.?\d+)%(?!\s*(?!and\b|or\b)[\w(.])""", r"(\1/100)", formula)
        try:
            self._tree = ast.parse(formula.strip(), mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise self._refusal("it is no formula") from None
        self._names = list(names)
        self.holds({})

    def holds(self, columns: Mapping[str, np.ndarray]) -> Bools:
        """For each cell, of which `columns` give the parameters."""
        try:
            with np.errstate(all="ignore"):
                return np.asarray(self._truth(self._tree, columns) > 0)
        except (RecursionError, OverflowError):
            raise self._refusal("it is too large") from None

    def _truth(self, node: ast.expr, columns: Mapping[str, np.ndarray]) -> Any:
        match node:
            case ast.BoolOp(op, parts):
                join = np.minimum if isinstance(op, ast.And) else np.maximum
                return reduce(join, (self._truth(part, columns) for part in parts))
            case ast.UnaryOp(ast.Not() | ast.Invert(), part):
                return 1 - self._truth(part, columns)
            case ast.Compare(left, ops, rights):
                links = zip([left, *rights], ops, rights, strict=False)
                return reduce(np.minimum, (self._compare(*link, columns) for link in links))
            case ast.Name():
                return self._compare(node, ast.NotEq(), ast.Constant(0), columns)
        raise self._refusal(f"{ast.unparse(node)} is no comparison")

    def _compare(self, left: ast.expr, op: ast.cmpop, right: ast.expr, columns: Mapping[str, Any]) -> Any:
        match op, right:
            case ast.In(), ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return reduce(np.maximum, (self._compare(left, ast.Eq(), item, columns) for item in items), 0)
            case ast.NotIn(), _:
                return 1 - self._compare(left, ast.In(), right, columns)
            case ast.NotEq(), _:
                return 1 - self._compare(left, ast.Eq(), right, columns)
            case ast.Eq(), _:
                compare, sides = operator.eq, [self._value(side, columns) for side in (left, right)]
            case _ if type(op) in ORDERS:
                compare, sides = ORDERS[type(op)], [self._number(side, columns) for side in (left, right)]
            case _:
                raise self._refusal("compare with <, <=, >, >=, ==, != or in [...]")
        # Rounded, so that 3 * 0.05 equals 0.15.
        one, other = (side if side.dtype == object else side.round(12) for side in sides)
        return np.where(pd.isna(one) | pd.isna(other), OPEN, compare(one, other))

    def _value(self, node: ast.expr, columns: Mapping[str, np.ndarray]) -> np.ndarray:
        match node:
            case ast.Constant(int() | float() as number):
                return np.asarray(float(number))
            case ast.Constant(str() as word):
                return np.asarray(word, object)
            case ast.Name(name):
                if name not in self._names:
                    error = unknown("tuned parameter", name, self._names)
                    raise TradebanditError(f"In --where: {error} For one that is not tuned, write its value.")
                column = np.asarray(columns.get(name, np.nan))
                return column if column.dtype == object else column.astype(float)
            case ast.UnaryOp(ast.USub(), part):
                return np.asarray(-self._number(part, columns))
            case ast.BinOp(left, op, right) if type(op) in ARITHMETIC:
                return np.asarray(ARITHMETIC[type(op)](*(self._number(s, columns) for s in (left, right))))
            case ast.Call(ast.Name("abs"), [part], []):
                return np.asarray(np.abs(self._number(part, columns)))
            case ast.Call(ast.Name(name), [_, *_] as parts, []) if name in EXTREMES:
                return np.asarray(reduce(EXTREMES[name], (self._number(part, columns) for part in parts)))
        raise self._refusal(f"it may hold parameters, numbers and arithmetic, not {ast.unparse(node)}")

    def _number(self, node: ast.expr, columns: Mapping[str, np.ndarray]) -> np.ndarray:
        try:
            return self._value(node, columns).astype(float)
        except TradebanditError:
            raise
        except (TypeError, ValueError):
            raise self._refusal(f"{ast.unparse(node)} is not always a number, so use == or !=") from None

    def _refusal(self, reason: str) -> TradebanditError:
        return TradebanditError(f'Cannot read --where "{self.text}": {reason}. Write it like "fast < slow".')
