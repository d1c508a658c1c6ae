"""Places where Python code can keep something. Each notes what it holds, and can be put back to that."""

from abc import ABC, abstractmethod
from contextlib import suppress
from operator import is_
from typing import Any

import pandas as pd

ABSENT = object()


class Place(ABC):
    def __init__(self, owner: Any, key: Any = None) -> None:
        self.owner, self.key = owner, key
        self.kept = self.read()

    @abstractmethod
    def read(self) -> Any: ...

    @abstractmethod
    def reset(self) -> None: ...

    def has_changed(self) -> bool:
        return self.read() is not self.kept

    def changes(self) -> list["Place"]:
        """The smallest places that hold what has changed here."""
        return [self] if self.has_changed() else []

    def now(self) -> "Place":
        return type(self)(self.owner, self.key)


class Entry(Place):
    """Of a dict, or of a class."""

    def read(self) -> Any:
        return _entries(self.owner).get(self.key, ABSENT)

    def reset(self) -> None:
        if isinstance(self.owner, type):
            type.__setattr__(self.owner, self.key, self.kept)
            if self.kept is ABSENT:
                type.__delattr__(self.owner, self.key)
        elif self.kept is ABSENT:
            self.owner.pop(self.key, None)
        else:
            self.owner[self.key] = self.kept


class Entries(Place):
    def read(self) -> dict[Any, Any]:
        return dict(_entries(self.owner))

    def reset(self) -> None:
        for entry in self.changes():
            entry.reset()

    def has_changed(self) -> bool:
        entries = _entries(self.owner)
        return not (_same(entries, self.kept) and _same(entries.values(), self.kept.values()))

    def changes(self) -> list[Place]:
        if not self.has_changed():
            return []
        now = self.read()
        changed: list[Place] = []
        for key in self.kept | now:
            if (kept := self.kept.get(key, ABSENT)) is not now.get(key, ABSENT):
                changed.append(entry := Entry(self.owner, key))
                entry.kept = kept
        return changed


class Modules(Entries):
    def has_changed(self) -> bool:
        return self.owner != self.kept  # the same test, for values that equal only themselves, and quicker


class Slot(Place):
    """Of an object without a dict, such as a closure's cell."""

    def read(self) -> Any:
        try:
            return object.__getattribute__(self.owner, self.key)
        except (AttributeError, ValueError):
            return ABSENT

    def reset(self) -> None:
        with suppress(AttributeError):  # read-only
            if self.kept is ABSENT:
                object.__delattr__(self.owner, self.key)
            else:
                object.__setattr__(self.owner, self.key, self.kept)


class Items(Place):
    """Of a list, a deque or a set."""

    def read(self) -> list[Any]:
        return list(self.owner)

    def reset(self) -> None:
        self.owner.clear()
        (self.owner.update if isinstance(self.owner, set) else self.owner.extend)(self.kept)

    def has_changed(self) -> bool:
        return (
            self.owner != set(self.kept) if isinstance(self.owner, set) else not _same(self.owner, self.kept)
        )


class Array(Place):
    def read(self) -> Any:
        return self.owner.copy()

    def reset(self) -> None:
        self.owner[...] = self.kept

    def has_changed(self) -> bool:
        fits = self.owner.shape == self.kept.shape and self.owner.flags.writeable
        return fits and self.owner.tobytes() != self.kept.tobytes()


class Table(Place):
    """A Series or a DataFrame."""

    def read(self) -> Any:
        return self.owner.copy(deep=pd.__version__ < "3")  # from 3 on, pandas copies on write

    def reset(self) -> None:
        self.owner.__init__(self.kept.copy())

    def has_changed(self) -> bool:
        return not self.owner.equals(self.kept)


class Cache(Place):
    """Of `functools`. It cannot be read, so it is emptied if it has gained anything."""

    def read(self) -> int:
        return self.owner.cache_info().misses

    def reset(self) -> None:
        self.owner.cache_clear()

    def has_changed(self) -> bool:
        return self.read() not in (0, self.kept)


def _entries(owner: Any) -> Any:
    return vars(owner) if isinstance(owner, type) else owner


def _same(items: Any, kept: Any) -> bool:
    return len(items) == len(kept) and all(map(is_, items, kept))
