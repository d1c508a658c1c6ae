"""Declare settings as the fields of a dataclass."""

import inspect
import shlex
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, Self, TypeVar

from tradebandit.errors import unknown
from tradebandit.settings.kinds import Kind, flag, pairs, several

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Setting:
    name: str
    default: Any
    """A function stands for what it returns."""
    kind: Kind[Any]
    help: str
    group: str
    """Its heading in `--help`, the reference and the form."""
    unset: str = ""
    """The default in words, where the value does not say it."""
    singular: str = ""
    """The flag's name, where a keyword holds many and the flag one: `params` and `--param`."""

    @property
    def flag(self) -> str:
        return flag(self.singular or self.name)

    def check(self, value: Any) -> Any:
        return self.kind.checked(self.flag, value, self.name)

    @property
    def default_text(self) -> str:
        if self.unset or self.default is None or callable(self.default):
            return self.unset
        if self.kind.shape == "switch":
            return "on" if self.default else "off"
        if isinstance(self.default, tuple):
            return ",".join(map(str, self.default))
        return f"{self.default:g}" if isinstance(self.default, float) else str(self.default)

    def initial(self) -> Any:
        return self.default() if callable(self.default) else self.default

    def arguments(self, value: Any) -> list[str]:
        """The words that give `value` on the command line."""
        if self.kind.shape == "switch":
            return [self.flag if value else flag(f"no_{self.name}")]
        if self.kind.shape == "table":
            return [
                word for name, item in pairs(value).items() for word in (self.flag, f"{name}={_typed(item)}")
            ]
        return [self.flag, _typed(value)]

    def with_files(self, value: Any, change: Callable[[str], str]) -> Any:
        """An unchecked `value`, with `change` applied to each text in it that may be a path."""

        def changed(item: Any) -> Any:
            return change(item) if isinstance(item, str) else item

        if not self.kind.files:
            return value
        if self.kind.shape == "table":
            return {name: changed(item) for name, item in self.check(value).items()}
        return [changed(item) for item in several(value)] if self.kind.shape == "list" else changed(value)


def setting(default: Any, kind: Kind[Any], help: str, group: str, unset: str = "", singular: str = "") -> Any:
    """A field of a `Declared` dataclass. Give a default that is mutable, or slow to import, as a function."""
    metadata = {"setting": (default, kind, help, group, unset, singular)}
    if callable(default):
        return field(default_factory=default, hash=False, metadata=metadata)
    return field(default=default, metadata=metadata)


@dataclass(frozen=True)
class Declared:
    """Settings that are checked as they are made. None means the default.

    >>> from tradebandit.settings import kinds
    >>> @dataclass(frozen=True)
    ... class Pool(Declared):
    ...     workers: int = setting(2, kinds.whole(1, 8), "Processes to use.", "Running")
    >>> Pool.of({"workers": "4"}), Pool(workers=None).flat(), Pool.declared()["workers"].flag
    (Pool(workers=4), {'workers': 2}, '--workers')
    """

    def __post_init__(self) -> None:
        for name, one in self._own().items():
            if (value := getattr(self, name)) is not one.default:
                object.__setattr__(self, name, one.initial() if value is None else one.check(value))

    @classmethod
    @cache
    def _own(cls) -> dict[str, Setting]:
        return {one.name: Setting(one.name, *one.metadata["setting"]) for one in fields(cls) if one.metadata}

    @classmethod
    def declared(cls) -> dict[str, Setting]:
        return dict(cls._own())

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        refuse_unknown(given, cls._own())
        made = cls(**given)
        made.check_together()
        return made

    @classmethod
    def take_from(cls, given: dict[str, Any]) -> Self:
        """Like `of`, for the keys that are its own, which it removes from `given`."""
        return cls.of({name: given.pop(name) for name in cls.declared() if name in given})

    def check_together(self) -> None:
        """Refuse settings that are right alone and wrong together."""

    def flat(self) -> dict[str, Any]:
        """As JSON that `of` reads back. An object appears by its name."""
        from tradebandit.formats import plain

        values = ((one, getattr(self, name)) for name, one in self._own().items())
        return plain({one.name: None if value is None else one.kind.write(value) for one, value in values})


def takes(declared: Mapping[str, Setting]) -> Callable[[Function], Function]:
    """Spell out a function's `**keywords` in its signature, for `help()` and a notebook's completion."""

    def decorate(function: Any) -> Any:
        signature = inspect.signature(function)
        own = [one for one in signature.parameters.values() if one.kind is not one.VAR_KEYWORD]
        keywords = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None)
            for name in declared
            if name not in signature.parameters
        ]
        function.__signature__ = signature.replace(parameters=own + keywords)
        return function

    return decorate


def refuse_unknown(given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            raise unknown("setting", name, known)


def command_line(words: Iterable[Any], declared: Mapping[str, Setting], given: Mapping[str, Any]) -> str:
    """The command that starts with `words` and has the settings `given`, quoted for a shell."""
    flags = (
        declared[name].arguments(value) for name, value in given.items() if value not in (None, [], (), {})
    )
    return shlex.join(["tradebandit", *map(str, words), *(word for one in flags for word in one)])


def _typed(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(_typed, value))
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
