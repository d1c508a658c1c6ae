"""Find a class by name, file or entry point, and build it from settings as users type them."""

import inspect
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from datetime import date, time
from functools import lru_cache
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from tradebandit.errors import TradebanditError, unknown
from tradebandit.presets import find_preset
from tradebandit.settings import kinds
from tradebandit.usercode import MODULE_NAME, blame, load_file

WORDS = {"true": True, "false": False, "none": None}
SINGLE, UNSAID = {"int", "float", "bool", "str"}, {"class", "inspect", "_empty", "None", "NoneType"}
"""The words of an annotation that ask for one plain value, and those that ask for nothing."""


class Registry:
    """The classes of one `kind`: the built-in ones, those of installed packages, and users' files."""

    def __init__(self, kind: str, group: str, built_in: Mapping[str, str], bases: tuple[type, ...]) -> None:
        self.kind, self.group, self.built_in, self.bases = kind, group, built_in, bases
        self._lent: ContextVar[Mapping[str, type]] = ContextVar(kind)

    @contextmanager
    def lending(self, classes: Iterable[Any]) -> Iterator[None]:
        """For a while, also find the classes among `classes` by their own names."""
        token = self._lent.set({cls.__name__: cls for cls in classes if self._fits(cls)})
        try:
            yield
        finally:
            self._lent.reset(token)

    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.built_in, *sorted(entry_points(group=self.group).names)]))

    def find(self, name: str) -> Any:
        if name in self._lent.get({}):
            return self._lent.get()[name]
        if name.lower().endswith(".py"):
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
        return f"subclass of {self.bases[-1].__name__}"

    def _fits(self, found: Any) -> bool:
        return isinstance(found, type) and issubclass(found, self.bases)

    def defined_in(self, path: str) -> list[Any]:
        """The classes that a file offers. An earlier base wins, and one that it extends is only a part."""
        found = load_file(find_preset(path, ".py")).values()
        own = {cls for cls in found if self._fits(cls) and cls.__module__ == MODULE_NAME}
        base = next((base for base in self.bases if any(issubclass(cls, base) for cls in own)), object)
        return [cls for cls in own if issubclass(cls, base) and not own.intersection(cls.__subclasses__())]

    def _from_file(self, path: str) -> Any:
        offered = self.defined_in(path)
        if len(offered) != 1:
            raise TradebanditError(f"{path} must define one {self._wanted}, but it defines {len(offered)}.")
        return offered[0]


def describe(thing: Any) -> str:
    """The first line of its own docstring."""
    return (thing.__doc__ or "").strip().partition("\n")[0]


def is_plugin(cls: type) -> bool:
    return not cls.__module__.startswith("tradebandit.")


class Guard:
    """Calls a plug-in's methods, and checks what they return."""

    def __init__(self, cls: type) -> None:
        self.name = cls.__name__
        methods = [method for base in cls.__mro__ if is_plugin(base) for method in vars(base).values()]
        self.files = {method.__code__.co_filename for method in methods if inspect.isfunction(method)}

    def call(self, method: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        # `blame` looks at the disk, which is too slow for every round.
        try:
            with redirect_stdout(sys.stderr):
                return method(*arguments, **keywords)
        except TradebanditError:
            raise
        except Exception as error:
            with blame(*self.files):
                if isinstance(error, TypeError) and error.__traceback__ and not error.__traceback__.tb_next:
                    raise TradebanditError(f"{self.name} has a method of the wrong form: {error}.") from error
                raise

    def instance(self, what: str, value: Any, cls: type) -> Any:
        if not isinstance(value, cls):
            raise TradebanditError(
                f"{self.name}'s {what} must be a {cls.__name__}, not {type(value).__name__}."
            )
        return value

    def array(self, what: str, value: Any, axes: Mapping[str, int], below: int | None = None) -> Any:
        """`value` as the kernels take it: floats or, with `below`, whole numbers from 0 up to that."""
        if not isinstance(value, np.ndarray) or value.shape != tuple(axes.values()):
            found = f"one shaped {value.shape}" if isinstance(value, np.ndarray) else type(value).__name__
            raise TradebanditError(
                f"{self.name}'s {what} must be an array shaped ({', '.join(axes)}), "
                f"here {tuple(axes.values())}, not {found}."
            )
        if value.dtype.kind not in "biuf" or not np.isfinite(value).all():
            raise TradebanditError(f"{self.name}'s {what} must hold only finite numbers.")
        if below is None:
            return np.require(value, np.float64, ["C", "W"])
        if value.dtype.kind == "f" or value.min() < 0 or value.max() >= below:
            raise TradebanditError(f"{self.name}'s {what} must hold integers from 0 to {below - 1}.")
        return np.require(value, np.int32, ["C", "W"])


@lru_cache(maxsize=256)
def _signature(cls: type) -> inspect.Signature:
    return inspect.signature(cls)


def parameters(cls: type) -> dict[str, inspect.Parameter]:
    """The constructor's named parameters."""
    listed = _signature(cls).parameters.values()
    return {p.name: p for p in listed if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}


def named_settings(given: Sequence[tuple[str, str]]) -> dict[str, str]:
    """Keys and values as typed, under the names of a constructor's parameters."""
    if unnamed := [value for key, value in given if not key]:
        raise TradebanditError(f"Write a setting as NAME=VALUE, not {unnamed[0]!r}.")
    return {key.replace("-", "_"): value for key, value in given}


def construct(label: str, cls: type, settings: Mapping[str, Any], *leading: Any) -> Any:
    """`cls(*leading, **settings)`, with text read as the type of each parameter."""
    if missing := sorted(getattr(cls, "__abstractmethods__", ())):
        raise TradebanditError(f"{label}: give {cls.__name__} the method {' and '.join(missing)}.")
    if len(parameters(cls)) < len(leading):
        raise TradebanditError(f"{label}: give {cls.__name__} a constructor whose first parameter is lanes.")
    known = dict(list(parameters(cls).items())[len(leading) :])
    passes_on = any(p.kind is p.VAR_KEYWORD for p in _signature(cls).parameters.values())
    typed = dict(settings)
    for name, value in settings.items():
        if name in known:
            typed[name] = read_value(
                f"{label}'s {name}", value, known[name].default, str(known[name].annotation)
            )
        elif not passes_on or name == "self" or name in parameters(cls):
            if not known:
                raise TradebanditError(f"{label} takes no settings, so leave out {name!r}.")
            raise unknown(f"{label} setting", name, known)
    for name, parameter in known.items():
        if parameter.default is parameter.empty and name not in settings:
            raise TradebanditError(f"{label} needs a value for its setting {name!r}.")
    return Guard(cls).call(cls, *leading, **typed) if is_plugin(cls) else cls(*leading, **typed)


def read_value(what: str, value: Any, default: Any, annotation: str = "") -> Any:
    """`value` as the type that a parameter's default or annotation shows.

    >>> read_value("x", "1e3", 10), read_value("x", "0.5,1", ()), read_value("x", "None", 0.9, "float | None")
    (1000, (0.5, 1.0), None)
    """
    if isinstance(default, tuple):
        items = value.split(",") if isinstance(value, str) else np.ravel(np.array(value, object)).tolist()
        return tuple(read_value(what, item, default[0] if default else 0.0) for item in items)
    types = {type(default).__name__, *re.findall(r"\w+", annotation)} - UNSAID
    if isinstance(value, Path) or (isinstance(default, str) and isinstance(value, str)):
        return value
    if isinstance(default, str) and isinstance(value, int | float):
        return str(value)
    value = _literal(value, whole=not isinstance(default, float))
    if value is None and (default is None or re.search("None|Optional", annotation)):
        return None
    # Anything else, such as a value for each lane, is for the constructor to judge.
    plain = str | float | bool | date | time | None
    if not (isinstance(value, plain) or (types <= SINGLE and isinstance(value, list | dict | int))):
        return value
    if "bool" in types:
        return kinds.SWITCH.checked(what, bool(value) if value in (0, 1) else value)
    if "str" in types and not isinstance(value, str | int | float | None):
        return kinds.text("one number or word").checked(what, value)
    if "str" in types or not types & SINGLE:
        return value
    number = kinds.NUMBER.checked(what, value)
    if "float" in types or isinstance(value, int):
        return value
    return kinds.WHOLE.checked(what, value) if number.is_integer() or "_empty" not in annotation else value


def _literal(value: Any, whole: bool) -> Any:
    """Text as the number or the word that it spells."""
    if not isinstance(value, str):
        return value
    try:
        return int(value) if whole and value.isdecimal() else float(value)
    except ValueError:
        return WORDS.get(value.lower(), value)


def require_within(name: str, value: Any, low: float, high: float = np.inf) -> None:
    """Refuse a setting, or any lane's value of it, outside `low` to `high`."""
    values = np.asarray(value)
    for one in (values.min(), values.max()) if values.dtype.kind in "iuf" and values.size else [value]:
        kinds.between(low, high).checked(name, one.item() if isinstance(one, np.generic) else one)
