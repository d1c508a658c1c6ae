"""Flags, made from the declarations of settings. One that is not given is None, so a strategy file holds."""

from collections.abc import Collection, Mapping
from typing import Any

import click

from tradebandit.cli.output import Decorator, stacked
from tradebandit.settings import Setting, flag


class Sectioned(click.Command):
    """A command whose help lists its flags under their groups' headings."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections.setdefault(getattr(parameter, "group", "Output"), []).append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records)


class _Flag(click.Option):
    def __init__(self, *arguments: Any, group: str, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.group = group


def flags(declared: Mapping[str, Setting], without: Collection[str] = ()) -> Decorator:
    return stacked(*(_option(one) for name, one in declared.items() if name not in without))


def _option(one: Setting) -> Decorator:
    default = "" if one.default_text in ("", "off") else f"  [default: {one.default_text}]"
    shared: dict[str, Any] = {"cls": _Flag, "group": one.group, "help": one.help + default}
    if one.kind.shape == "switch":
        return click.option(f"{one.flag}/{flag(f'no_{one.name}')}", default=None, **shared)
    if one.kind.shape == "list":
        shared |= {"multiple": True, "callback": lambda _, __, lists: ",".join(lists) if lists else None}
    elif one.kind.shape == "table":
        shared |= {"multiple": True, "callback": lambda _, __, entries: entries or None}
    return click.option(one.flag, one.name, metavar=one.kind.metavar, **shared)
