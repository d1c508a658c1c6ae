"""Find a class by name, file or entry point, and build it from settings as users type them."""

import inspect
from collections.abc import Mapping
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from tradebandit.errors import TradebanditError, unknown
from tradebandit.usercode import MODULE_NAME, load_file

WORDS = {"true": True, "false": False, "none": None}


class Registry:
    """The classes of one `kind`: the built-in ones, those of installed packages, and users' files."""

    def __init__(self, kind: str, group: str, built_in: Mapping[str, str], bases: tuple[type, ...]) -> None:
        self.kind, self.group, self.built_in, self.bases = kind, group, built_in, bases

    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.built_in, *sorted(entry_points(group=self.group).names)]))

    def find(self, name: str) -> Any:
        if name.endswith(".py"):
            return self._from_file(name)
        if name.lower() in self.built_in:
            return resolve_name(self.built_in[name.lower()])
        for entry in entry_points(group=self.group, name=name):
            try:
                found = entry.load()
            except Exception as error:
                raise TradebanditError(
                    f"The installed {self.kind} {name!r} ({entry.value}) fails to load: {error}"
                ) from error
            if not self._fits(found):
                raise TradebanditError(f"The installed {self.kind} {name!r} is no {self._wanted}.")
            return found
        raise unknown(self.kind, name, self.names())

    @property
    def _wanted(self) -> str:
        return f"subclass of tradebandit.{self.bases[-1].__name__}"

    def _fits(self, found: Any) -> bool:
        return isinstance(found, type) and issubclass(found, self.bases)

    def _from_file(self, path: str) -> Any:
        own = {c for c in load_file(Path(path).expanduser()).values() if self._fits(c)}
        own = {c for c in own if c.__module__ == MODULE_NAME}
        # An earlier base wins, and a class that the file itself extends is only a building block.
        base = next((base for base in self.bases if any(issubclass(c, base) for c in own)), object)
        leaves = [c for c in own if issubclass(c, base) and not own.intersection(c.__subclasses__())]
        if len(leaves) != 1:
            raise TradebanditError(f"{path} must define one {self._wanted}, but it defines {len(leaves)}.")
        if missing := sorted(leaves[0].__abstractmethods__):
            raise TradebanditError(f"{path}: give {leaves[0].__name__} the method {' and '.join(missing)}.")
        return leaves[0]


def describe(thing: Any) -> str:
    """The first line of its own docstring."""
    return (thing.__doc__ or "").strip().partition("\n")[0]


def parameters(cls: type) -> dict[str, Any]:
    """The constructor's parameters and their defaults."""
    return {
        name: parameter.default
        for name, parameter in inspect.signature(cls).parameters.items()
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    }


def split_setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals or not name.strip():
        raise TradebanditError(f"Write a setting as NAME=VALUE, not {text!r}.")
    return name.strip().replace("-", "_"), value.strip()


def construct(label: str, cls: type, settings: Mapping[str, Any], *leading: Any) -> Any:
    """`cls(*leading, **settings)`, with text read as the type of each parameter's default."""
    known = dict(list(parameters(cls).items())[len(leading) :])
    for name in settings:
        if name not in known:
            if not known:
                raise TradebanditError(f"{label} takes no settings, so leave out {name!r}.")
            raise unknown(f"setting of {label}", name, known)
    for name, default in known.items():
        if default is inspect.Parameter.empty and name not in settings:
            raise TradebanditError(f"{label} needs a value for its setting {name!r}.")
    typed = {name: _read(f"{label}'s {name}", value, known[name]) for name, value in settings.items()}
    return cls(*leading, **typed)


def _read(what: str, value: Any, default: Any) -> Any:
    """
    >>> _read("x", "1e3", 10), _read("x", "0.5,1", (0.1,)), _read("x", "None", 0.9), _read("x", "7", "a")
    (1000, (0.5, 1.0), None, '7')
    """
    if isinstance(default, str) or isinstance(value, Path):
        return value
    if isinstance(default, tuple):
        items = value.split(",") if isinstance(value, str) else value
        items = items if hasattr(items, "__iter__") else [items]
        return tuple(_read(what, item, default[0] if default else 0.0) for item in items)
    if isinstance(value, str):
        try:
            value = float(value) if isinstance(default, float) or not value.isdecimal() else int(value)
        except ValueError:
            value = WORDS.get(value.lower(), value)
    if isinstance(default, bool):
        if value not in (True, False):
            raise TradebanditError(f"{what} must be true or false, not {value!r}.")
        return bool(value)
    if isinstance(default, int | float) and isinstance(value, str | float):
        if isinstance(value, str) or not abs(value) < float("inf"):
            raise TradebanditError(f"{what} must be a number, not {value!r}.")
        if isinstance(default, int):
            if not value.is_integer():
                raise TradebanditError(f"{what} must be a whole number, not {value!r}.")
            return int(value)
    return value


def require_within(name: str, value: Any, low: float, high: float = float("inf")) -> None:
    """Refuse a setting, or any lane's value of it, outside `low` to `high`."""
    import numpy as np

    values = np.asarray(value)
    if values.dtype.kind not in "iuf" or not (np.isfinite(values) & (low <= values) & (values <= high)).all():
        span = f"at least {low:,}" if high == float("inf") else f"from {low:,} to {high:,}"
        raise TradebanditError(f"{name} must be a number {span}, not {value!r}.")
