"""Forms, made from the declarations of settings: from what was typed to a call and to its command line."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypedDict

from tradebandit import workspace
from tradebandit.errors import TradebanditError
from tradebandit.runs import SavedRun
from tradebandit.settings import Setting, command_line, several
from tradebandit.ui import files


class Call(TypedDict):
    call: str
    arguments: list[str]
    keywords: dict[str, Any]


@dataclass(frozen=True)
class Form:
    key: str
    title: str
    action: str
    """What its button says."""
    command: str
    """Such as `paper init`, which is `paper.init` in Python."""
    settings: Mapping[str, Setting]
    leading: tuple[str, ...] = ()
    """The settings that go by position, and must be given."""

    def groups(self) -> dict[str, list[Setting]]:
        groups: dict[str, list[Setting]] = {}
        for one in self.settings.values():
            groups.setdefault(one.group, []).append(one)
        return groups

    def posted(self, fields: Mapping[str, str]) -> "Filled":
        """As a browser sent it, which leaves out a switch that is off."""
        typed: dict[str, str | bool] = {
            name: name in fields if one.kind.shape == "switch" else _unquoted(fields.get(name, ""))
            for name, one in self.settings.items()
        }
        return Filled(self, typed)

    def filled(self, values: Mapping[str, Any]) -> "Filled":
        """With those of a saved run's or a strategy file's `values` that it has a field for."""
        changed = changed_settings(values, self.settings)
        return Filled(self, {name: _typed(self.settings[name], changed[name]) for name in changed})


@dataclass(eq=False)
class Filled:
    form: Form
    typed: dict[str, str | bool] = field(default_factory=dict)
    like: str = ""
    """The name of the saved run that it was first filled from."""
    trusted: frozenset[str] = frozenset()
    """The data that this run read, which may be read again even if it lies outside the workspace."""

    def trust(self, run: SavedRun) -> None:
        stored = run.header["settings"]
        data = (
            one for name, one in self.form.settings.items() if one.kind.files == "data" and name in stored
        )
        self.like = run.path.name
        self.trusted = frozenset(text for one in data for text in _paths(one, stored[one.name]))

    def shown(self, name: str) -> str | bool:
        one = self.form.settings[name]
        return self.typed.get(name, one.default if one.kind.shape == "switch" else "")

    @cached_property
    def given(self) -> dict[str, Any]:
        """What differs from an empty form, as the command line would pass it on."""
        settings = self.form.settings
        return {
            name: _split(settings[name], value)
            for name, value in self.typed.items()
            if value != "" and value is not settings[name].default
        }

    @cached_property
    def errors(self) -> dict[str, str]:
        """By field. One that belongs to no field has the key ""."""
        errors = {name: "This is needed." for name in self.form.leading if not self.given.get(name)}
        for name, value in self.given.items():
            one = self.form.settings[name]
            try:
                # First, so that no message says whether a file elsewhere exists.
                for text in _paths(one, value):
                    if one.kind.files == "code":
                        files.require_known_code(text)
                    elif text not in self.trusted:
                        files.require_data(text)
                one.check(value)
            except TradebanditError as error:
                errors[name] = str(error)
        return errors

    def blame(self, message: str, setting: str | None = None) -> None:
        """Put a job's message beside the field that it names: as data, by its flag, or by its value."""
        by_flag = {one.flag: name for name, one in self.form.settings.items()}
        flags = [by_flag.get(f"--{word}") for word in re.findall(r"--(?:no-)?([a-z0-9-]+)", message)]
        quoting = [
            name
            for holding in ("code", "data")
            for name, value in self.given.items()
            if self.form.settings[name].kind.files == holding
            for text in _paths(self.form.settings[name], value)
            if re.search(rf"(?<!\w){re.escape(Path(text.partition(':')[0]).stem)}(?!\w)", message, re.I)
        ]
        named = (name for name in (setting, *flags, *quoting) if name in self.form.settings)
        self.errors[next(named, None) or ""] = message

    def call(self) -> Call:
        keywords = dict(self.given)
        leading = [keywords.pop(name, []) for name in self.form.leading]
        arguments = [item for value in leading for item in (value if isinstance(value, list) else [value])]
        function = self.form.command.replace(" ", ".")
        return {"call": f"tradebandit:{function}", "arguments": arguments, "keywords": keywords}

    @property
    def command(self) -> str:
        call = self.call()
        words = [*self.form.command.split(), *call["arguments"]]
        try:
            return command_line(words, self.form.settings, call["keywords"])
        except ValueError:  # a table that is still being typed
            return command_line(words, {}, {}) + " …"


def changed_settings(values: Mapping[str, Any], declared: Mapping[str, Setting]) -> dict[str, Any]:
    """Those of the stored `values` that are declared, and are not at their defaults."""
    return {
        name: values[name]
        for name, one in declared.items()
        if values.get(name) not in (None, "", [], {}) and not _is_default(one, values[name])
    }


def _is_default(one: Setting, value: Any) -> bool:
    default = one.initial()
    return default is not None and value in (one.kind.write(default), [default])


def _typed(one: Setting, value: Any) -> str | bool:
    value = one.with_files(value, files.shortened)
    if one.kind.shape == "switch":
        return bool(value)
    # After each flag comes its value, and only a table has more than one.
    return "\n".join(one.arguments(value)[1::2])


def _unquoted(typed: str) -> str:
    """A value that is copied from a command line comes with the shell's quotes."""
    return re.sub(r"^(['\"])([^'\"]*)\1$", r"\2", typed.strip())


def _split(one: Setting, typed: str | bool) -> Any:
    if isinstance(typed, bool):
        return typed
    if one.kind.shape == "table":
        return [line.strip() for line in typed.splitlines() if line.strip()]
    if one.name == "sources" and one.kind.shape == "list":
        return [word for item in several(typed) for word in _symbols(item)]
    return several(typed) if one.kind.shape == "list" else typed


def _symbols(item: str) -> list[str]:
    """People put spaces between symbols, but a file's name may hold one too."""
    spaced = re.fullmatch(r"[\w^=.:-]+( +[\w^=.:-]+)+", item) and not (workspace.home() / item[:200]).exists()
    return item.split() if spaced else [item]


def _paths(one: Setting, value: Any) -> list[str]:
    found: list[str] = []

    def note(text: str) -> str:
        found.append(text)
        return text

    one.with_files(value, note)
    return found
