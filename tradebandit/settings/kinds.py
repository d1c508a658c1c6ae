"""The kinds of value that settings take: how each is read, asked for and written back."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from tradebandit.errors import TradebanditError, shown

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


@dataclass(frozen=True)
class Kind(Generic[T]):
    """Called with a setting's name and what was given, it returns the clean value.

    >>> whole(1, 8)("workers", "4")
    4
    >>> whole(1, 8)("workers", 0)
    Traceback (most recent call last):
    tradebandit.errors.TradebanditError: --workers must be a whole number from 1 to 8, not 0.
    """

    read: Callable[[Any], T]
    """Raises ValueError or TypeError for a wrong value, and leaves a clean one as it is."""
    wanted: str
    """What a message says that the value must be."""
    metavar: str
    annotation: str
    """The keyword's type."""
    shape: Literal["one", "switch", "list", "table"] = "one"
    """A list has commas between its items, and a table is made of NAME=VALUE. Their flags may repeat."""
    choices: tuple[str, ...] = ()
    files: Literal["", "data", "code"] = ""
    """What a path among its values leads to."""
    write: Callable[[Any], Any] = lambda value: value
    """A clean value as `read` takes it from JSON. An object is given by its name."""
    cure: Callable[[Any], str] = lambda value: ""
    """More to say about a wrong value."""

    def __call__(self, name: str, value: Any) -> T:
        return self.checked(flag(name), value, name)

    def checked(self, subject: str, value: Any, setting: str | None = None) -> T:
        """For a value that is no flag's own, such as a policy's parameter. A message opens with `subject`."""
        try:
            return self.read(value)
        except (TypeError, ValueError, OverflowError):
            message = f"{subject} must be {self.wanted}, not {shown(value)}. {self.cure(value)}"
            raise TradebanditError(message.rstrip(), setting) from None


def require(holds: object) -> None:
    """For `Kind.read`: the kind words the message."""
    if not holds:
        raise ValueError


def number(wanted: str, holds: Callable[[float], bool], metavar: str = "N") -> Kind[float]:
    def read(value: Any) -> float:
        require(not isinstance(value, bool) and not getattr(value, "ndim", 0))
        require(math.isfinite(clean := float(value)) and holds(clean))
        return clean

    return Kind(read, wanted, metavar, "float")


def between(least: float, most: float, metavar: str = "N") -> Kind[float]:
    span = f"at least {least:,}" if most == math.inf else f"from {least:,} to {most:,}"
    return number(span, lambda value: least <= value <= most, metavar)


def whole(least: int, most: int) -> Kind[int]:
    real = number("", lambda value: least <= value <= most and value.is_integer())
    return Kind(lambda value: int(real.read(value)), f"a whole number from {least:,} to {most:,}", "N", "int")


def text(wanted: str = "a name", metavar: str = "NAME") -> Kind[str]:
    def read(value: Any) -> str:
        require(isinstance(value, str | Path) and str(value).strip())
        return str(value).strip()

    return Kind(read, wanted, metavar, "str")


def choice(*names: str) -> Kind[str]:
    """One of `names`, in any case, and with a dash or an underscore."""
    spellings = {name.replace("_", "-"): name for name in names}

    def read(value: Any) -> str:
        require((typed := str(value).strip().lower().replace("_", "-")) in spellings)
        return spellings[typed]

    *others, last = map(repr, names)
    metavar = "|".join(names) if len(names) <= 3 else "NAME"
    return Kind(read, f"{', '.join(others)} or {last}", metavar, f"Literal{list(names)}", choices=names)


def several(value: Any) -> list[Any]:
    """A list, from a list, from text with commas, or from one value."""
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    if isinstance(value, Iterable) and not isinstance(value, Mapping) and not hasattr(value, "columns"):
        return list(value)
    return [value]


def list_of(item: Kind[T]) -> Kind[tuple[T, ...]]:
    def read(value: Any) -> tuple[T, ...]:
        parts = (several(entry) if isinstance(entry, str) else [entry] for entry in several(value))
        return tuple(item.read(one) for part in parts for one in part)

    return Kind(
        read,
        item.wanted,
        "LIST",
        f"{item.annotation} | Iterable[{item.annotation}]",
        "list",
        files=item.files,
        write=lambda values: [item.write(value) for value in values],
    )


def pairs(value: Any) -> dict[str, Any]:
    """A dict, from a dict or from texts that read NAME=VALUE.

    >>> pairs(["vix=^VIX", "fast = 5,10"])
    {'vix': '^VIX', 'fast': '5,10'}
    """
    if isinstance(value, Mapping):
        return {str(name): item for name, item in value.items()}
    found = {}
    for entry in [value] if isinstance(value, str) else value:
        name, _, item = (part.strip() for part in str(entry).partition("="))
        require(name and item and name not in found)
        found[name] = item
    return found


def table_of(item: Kind[T], metavar: str = "NAME=VALUE") -> Kind[dict[str, T]]:
    return Kind(
        lambda value: {name: item.read(one) for name, one in pairs(value).items()},
        f"{metavar}, with each name once",
        metavar,
        f"Mapping[str, {item.annotation}]",
        "table",
        files=item.files,
        write=lambda table: {name: item.write(value) for name, value in table.items()},
    )


def _switch(value: Any) -> bool:
    import numpy as np

    require(isinstance(value, bool | np.bool_))
    return bool(value)


def _moment(value: Any) -> "pd.Timestamp":
    """Year first, since 01/02/2020 has two readings. A year or a month alone is its first day."""
    import numpy as np
    import pandas as pd

    if not isinstance(value, date | np.datetime64):
        require(re.match(r"\d{4}", value := str(value).strip()))
    require((moment := pd.Timestamp(value)) is not pd.NaT)
    return moment.tz_localize(None).as_unit("ns")


def _last_moment(value: Any) -> "pd.Timestamp":
    """A year, a quarter or a month alone is its last day."""
    import pandas as pd

    if re.fullmatch(r"\d{4}([-/.]\d\d?|-?[qQ]\d)?", period := str(value).strip()):
        value = pd.Period(period.replace(".", "-")).end_time.normalize()
    return _moment(value)


def last_instant(end: "pd.Timestamp") -> "pd.Timestamp":
    """An end is inclusive, so a date stands for its whole day."""
    import pandas as pd

    return end + pd.Timedelta(days=1) - pd.Timedelta(1, "us") if end == end.normalize() else end


def _source(value: Any) -> Any:
    import pandas as pd

    if isinstance(value, pd.DataFrame | pd.Series | Path):
        return value
    return NAME.read(value)


def _source_name(source: Any) -> str:
    return str(source) if isinstance(source, str | Path) else f"a {type(source).__name__}"


ANYTHING: Kind[Any] = Kind(lambda value: value, "a value", "VALUE", "Any")
"""For a value that only its job can read, such as a sweep's range."""
NAME = text()
NUMBER = number("a number", math.isfinite)
WHOLE = replace(whole(-(2**53), 2**53), wanted="a whole number")
PATH = replace(text("a path", "FILE"), annotation="str | Path", files="data")
SWITCH = Kind(_switch, "true or false", "", "bool", "switch")
DATE = Kind(_moment, "a date such as 2019-12-31", "DATE", "str | int | date")
LAST_DATE = replace(DATE, read=_last_moment)
SOURCE = Kind(
    _source,
    "a Yahoo symbol, a file or a DataFrame",
    "SOURCE",
    "str | Path | pd.DataFrame | pd.Series",
    files="data",
    write=_source_name,
)
