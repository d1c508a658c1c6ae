"""Take a user's function back to what it knew at an earlier moment.

That is what a new process would give, at a thousandth of the cost, and it works for a function typed into a
notebook too. What a function keeps on disk, or inside a library's other objects, is out of sight.
"""

import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from inspect import getattr_static, unwrap
from types import (
    CellType,
    CodeType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

import numpy as np
import pandas as pd

from tradebandit.usercode import places
from tradebandit.usercode.neighbours import NEIGHBOURS
from tradebandit.usercode.places import Place
from tradebandit.usercode.sources import is_users

MOST_OBJECTS = 200_000
MOST_ARRAY_BYTES = 64 * 2**20
"""A larger array is taken for data that the function only reads."""
PLAIN = {type(None), bool, int, float, str, bytes, np.float64, np.int64, np.bool_, pd.Timestamp}
CACHED = type(cache(len))
WRAPPED = ("__wrapped__", "function")
"""Where a decorator's object, or a bot, has its function."""


class Snapshot:
    """What some functions can reach and change: globals, closures, caches, attributes and helper modules."""

    def __init__(self, functions: Sequence[Any], arguments: Sequence[Any] = ()) -> None:
        self._roots = functions, arguments
        # Their own files count as the user's even where they are installed as a package.
        self._files = {
            unwrap(one).__code__.co_filename for one in functions if type(unwrap(one)) is FunctionType
        }
        self._modules: Place = places.Modules(sys.modules)
        self._places: list[Place] = []
        self._namespaces: set[int] = set()
        seen: dict[int, Any] = {}
        waiting = deque([*functions, *arguments])
        while waiting and len(seen) < MOST_OBJECTS:
            if id(thing := waiting.popleft()) not in seen:
                seen[id(thing)] = thing  # held, so that nothing else gets its id
                waiting.extend(part for part in self._record(thing) if type(part) not in PLAIN)

    def again(self) -> "Snapshot":
        """Of the same functions, now."""
        return Snapshot(*self._roots)

    def changes(self) -> list[Place]:
        """Each place that has changed since, with what it held then."""
        changed = [part for place in self._places for part in place.changes()]
        modules = self._modules.changes()
        theirs = [one for one in modules if _is_users_module(one.kept) or _is_users_module(one.read())]
        if modules and not theirs:  # a library has loaded, which stays
            self._modules = self._modules.now()
        return changed + theirs

    def restore(self) -> bool:
        """Undo every change since, and say whether there was any."""
        for place in (changes := self.changes()):
            place.reset()
        return bool(changes)

    def _record(self, thing: Any) -> Iterable[Any]:
        """Note how to put `thing` back as it is now, and give what it leads to."""
        kind = type(thing)
        if kind is FunctionType:
            return self._function(thing)
        if kind is CellType:
            return self._slots(thing, ["cell_contents"])
        if kind is CACHED and _wraps_users(thing):
            self._places.append(places.Cache(thing))
            return [thing.__wrapped__]
        if issubclass(kind, ModuleType):
            return self._namespace(vars(thing)).values() if _is_users_module(thing) else []
        if issubclass(kind, type):
            if not _is_users_class(thing):
                return []
            self._places.append(places.Entries(thing))
            return [*vars(thing).values(), *thing.__bases__]
        return [*self._contents(thing), *self._instance(thing)]

    def _function(self, function: FunctionType) -> Iterator[Any]:
        file = function.__code__.co_filename
        own = file in self._files or is_users(file)
        if not own and not _wraps_users(function):
            return
        yield from (
            vars(function),
            function.__defaults__,
            function.__kwdefaults__,
            *(function.__closure__ or ()),
        )
        if own:
            # A notebook's other variables may be huge, so only those that the code names are followed.
            names, everything = set(_names(function.__code__)), self._namespace(function.__globals__)
            yield from (value for name, value in everything.items() if name in names or "globals" in names)
            yield from map(sys.modules.get, names)
        if file in NEIGHBOURS:
            yield NEIGHBOURS[file].modules

    def _namespace(self, names: dict[str, Any]) -> dict[str, Any]:
        if id(names) not in self._namespaces:
            self._namespaces.add(id(names))
            self._places.append(places.Entries(names))
        return {name: value for name, value in names.items() if not name.startswith("__")}

    def _contents(self, thing: Any) -> Iterable[Any]:
        if isinstance(thing, dict):
            self._places.append(places.Entries(thing))
            return thing.values()
        if isinstance(thing, list | deque | set):
            self._places.append(places.Items(thing))
            return thing
        if isinstance(thing, np.ndarray) and thing.flags.writeable and thing.nbytes <= MOST_ARRAY_BYTES:
            self._places.append(places.Array(thing))
        elif isinstance(thing, pd.Series | pd.DataFrame):
            self._places.append(places.Table(thing))
        return thing if isinstance(thing, tuple | frozenset) else []

    def _instance(self, thing: Any) -> Iterable[Any]:
        kind = type(thing)
        if kind is MethodType:
            return thing.__self__, thing.__func__
        if issubclass(kind, partial):
            return thing.func, thing.args, thing.keywords
        if kind in (property, cached_property):
            return [thing.fget if kind is property else thing.func]
        if kind in (staticmethod, classmethod):
            return [thing.__func__]
        # A library's model or cache is followed. Its compilers and connections would break if rewound.
        if _is_users_class(kind) or kind is SimpleNamespace or hasattr(kind, "fit") or _is_cache(kind):
            slots = [
                name for base in kind.__mro__ for name, slot in vars(base).items() if _is_slot(name, slot)
            ]
            return [kind, getattr(thing, "__dict__", None), *self._slots(thing, slots)]
        return [getattr_static(thing, name, None) for name in WRAPPED] if callable(thing) else []

    def _slots(self, thing: Any, names: list[str]) -> Iterable[Any]:
        slots = [places.Slot(thing, name) for name in names]
        self._places += slots
        return [slot.kept for slot in slots]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


def _wraps_users(function: Any) -> bool:
    code = getattr(unwrap(function), "__code__", None)
    return code is not None and is_users(code.co_filename)


def _is_users_module(module: Any) -> bool:
    file = getattr_static(module, "__file__", None)
    return isinstance(file, str) and file.endswith(".py") and is_users(file)


def _is_users_class(kind: type) -> bool:
    """A notebook's module has no file, and that of a bot's file is gone once it has loaded."""
    name = str(kind.__module__)
    if name.partition(".")[0] in sys.stdlib_module_names:
        return False
    file = getattr_static(sys.modules.get(name), "__file__", None)
    return name == "__main__" or name not in sys.modules or (isinstance(file, str) and is_users(file))


def _is_cache(kind: type) -> bool:
    return issubclass(kind, Mapping) and kind.__module__.partition(".")[0] in (
        "collections",
        "weakref",
        "cachetools",
    )


def _is_slot(name: str, slot: Any) -> bool:
    return type(slot) is MemberDescriptorType and not name.startswith("__")
