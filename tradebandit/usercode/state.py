"""Take a user's function back to what it knew at an earlier moment.

That is what a new process would give, at a thousandth of the cost, and it works for a function typed into a
notebook too. What a function keeps on disk, or inside a library's other objects, is out of sight.
"""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableSequence
from contextlib import suppress
from functools import cache, cached_property, partial
from inspect import getattr_static, unwrap
from operator import is_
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

from tradebandit.usercode.neighbours import NEIGHBOURS
from tradebandit.usercode.sources import is_users

MOST_OBJECTS = 200_000
MOST_ARRAY_BYTES = 64 * 2**20
"""A larger array is taken for data that the function only reads."""
PLAIN = {type(None), bool, int, float, str, bytes, np.float64, np.int64, np.bool_, pd.Timestamp}
CACHED = type(cache(len))
ABSENT = object()


class Snapshot:
    """What some functions can reach and change: globals, closures, caches, attributes and helper modules."""

    def __init__(self, *functions: Any) -> None:
        self._functions, self._modules = functions, dict(sys.modules)
        self._undo: list[Callable[[], bool]] = []
        self._namespaces: set[int] = set()
        seen: dict[int, Any] = {}
        waiting = deque(functions)
        while waiting and len(seen) < MOST_OBJECTS:
            if id(thing := waiting.popleft()) not in seen:
                seen[id(thing)] = thing  # held, so that nothing else gets its id
                waiting.extend(part for part in self._record(thing) if type(part) not in PLAIN)

    def again(self) -> "Snapshot":
        """Of the same functions, now."""
        return Snapshot(*self._functions)

    def restore(self) -> bool:
        """Undo every change since, and say whether there was any. What has not changed is not touched."""
        changed = sum(undo() for undo in self._undo)
        if sys.modules != self._modules:
            for name in sys.modules.keys() | self._modules.keys():
                now, then = sys.modules.get(name), self._modules.get(name)
                if now is not then and _is_users_module(then or now):
                    changed += 1
                    sys.modules.pop(name, None)
                    sys.modules.update({name: then} if then else {})
            self._modules = dict(sys.modules)
        return changed > 0

    def _record(self, thing: Any) -> Iterable[Any]:
        """Note how to put `thing` back as it is now, and give what it leads to."""
        kind = type(thing)
        if kind is FunctionType:
            return self._function(thing)
        if kind is CellType:
            return self._attributes(thing, ["cell_contents"])
        if kind is CACHED and _wraps_users(thing):
            self._undo.append(partial(_reset_cache, thing, thing.cache_info().misses))
            return [thing.__wrapped__]
        if issubclass(kind, ModuleType):
            return self._namespace(vars(thing)).values() if _is_users_module(thing) else []
        if issubclass(kind, type):
            if not _is_users_class(thing):
                return []
            self._undo.append(partial(_reset_class, thing, dict(vars(thing))))
            return [*vars(thing).values(), *thing.__bases__]
        return [*self._contents(thing), *self._instance(thing)]

    def _function(self, function: FunctionType) -> Iterator[Any]:
        file = function.__code__.co_filename
        if not is_users(file) and not _wraps_users(function):
            return
        yield from (
            vars(function),
            function.__defaults__,
            function.__kwdefaults__,
            *(function.__closure__ or ()),
        )
        if is_users(file):
            # A notebook's other variables may be huge, so only those that the code names are followed.
            names, everything = set(_names(function.__code__)), self._namespace(function.__globals__)
            yield from (value for name, value in everything.items() if name in names or "globals" in names)
            yield from map(sys.modules.get, names)
        if file in NEIGHBOURS:
            yield NEIGHBOURS[file].modules

    def _namespace(self, names: dict[str, Any]) -> dict[str, Any]:
        if id(names) not in self._namespaces:
            self._namespaces.add(id(names))
            self._undo.append(partial(_reset_dict, names, dict(names)))
        return {name: value for name, value in names.items() if not name.startswith("__")}

    def _contents(self, thing: Any) -> Iterable[Any]:
        if isinstance(thing, dict):
            self._undo.append(partial(_reset_dict, thing, dict(thing)))
            return thing.values()
        if isinstance(thing, list | deque | set):
            self._undo.append(partial(_reset_items, thing, list(thing)))
            return thing
        if isinstance(thing, np.ndarray) and thing.flags.writeable and thing.nbytes <= MOST_ARRAY_BYTES:
            self._undo.append(partial(_reset_array, thing, thing.copy()))
        elif isinstance(thing, pd.Series | pd.DataFrame):
            # pandas 3 copies on write. Before it, only a deep copy keeps the values.
            self._undo.append(partial(_reset_table, thing, thing.copy(deep=pd.__version__ < "3")))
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
            return [kind, getattr(thing, "__dict__", None), *self._attributes(thing, slots)]
        return (
            [getattr_static(thing, "__wrapped__", None), getattr_static(thing, "function", None)]
            if callable(thing)
            else []
        )

    def _attributes(self, thing: Any, names: list[str]) -> Iterable[Any]:
        kept = {name: _attribute(thing, name) for name in names}
        self._undo.append(partial(_reset_attributes, thing, kept))
        return kept.values()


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


def _attribute(thing: Any, name: str) -> Any:
    try:
        return object.__getattribute__(thing, name)
    except (AttributeError, ValueError):  # an empty slot, or cell
        return ABSENT


def _reset_attributes(thing: Any, kept: dict[str, Any]) -> bool:
    changed = [name for name, value in kept.items() if _attribute(thing, name) is not value]
    for name in changed:
        with suppress(AttributeError):  # read-only
            if kept[name] is ABSENT:
                object.__delattr__(thing, name)
            else:
                object.__setattr__(thing, name, kept[name])
    return bool(changed)


def _reset_class(kind: type, kept: dict[str, Any]) -> bool:
    now = dict(vars(kind))
    changed = [name for name in now | kept if now.get(name, ABSENT) is not kept.get(name, ABSENT)]
    for name in changed:
        if name in kept:
            type.__setattr__(kind, name, kept[name])
        else:
            type.__delattr__(kind, name)
    return bool(changed)


def _reset_dict(mapping: dict[Any, Any], kept: dict[Any, Any]) -> bool:
    if changed := not (_same(mapping, kept) and _same(mapping.values(), kept.values())):
        for key in mapping.keys() - kept.keys():
            del mapping[key]
        for key, value in kept.items():
            mapping[key] = value
    return changed


def _reset_items(items: MutableSequence[Any] | set[Any], kept: list[Any]) -> bool:
    if changed := not _same(items, kept):
        items.clear()
        (items.update if isinstance(items, set) else items.extend)(kept)
    return changed


def _same(items: Any, kept: Any) -> bool:
    return len(items) == len(kept) and all(map(is_, items, kept))


def _reset_array(array: np.ndarray, kept: np.ndarray) -> bool:
    if changed := array.shape == kept.shape and array.flags.writeable and array.tobytes() != kept.tobytes():
        array[...] = kept
    return changed


def _reset_table(table: Any, kept: Any) -> bool:
    if changed := not table.equals(kept):
        table.__init__(kept.copy())
    return changed


def _reset_cache(function: Any, misses: int) -> bool:
    if changed := function.cache_info().misses not in (0, misses):
        function.cache_clear()
    return changed
