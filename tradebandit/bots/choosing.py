"""From what users type, such as `ma-cross:10:50,mine.py`, to bots."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from inspect import Parameter, isfunction, signature
from itertools import product
from numbers import Real
from pathlib import Path
from typing import Any

import pandas as pd

from tradebandit.bots.builtin import BOTS, DEFAULT_BOTS
from tradebandit.bots.portfolios import PORTFOLIOS, VARIED
from tradebandit.bots.protocol import Bot, bot, names_conditions
from tradebandit.errors import TradebanditError, shown, unknown
from tradebandit.presets import find_preset
from tradebandit.settings.naming import split_file, split_name
from tradebandit.usercode import MODULE_NAME, load_file
from tradebandit.workspace import typed_path

MOST_BOTS = 5000
UNNAMED = ("lambda", "positions", "weights")
GROUPS = {"default": DEFAULT_BOTS, "all": tuple(BOTS), "portfolios": VARIED}
BUILT_IN = {name: Bot(function, name) for name, function in BOTS.items()} | PORTFOLIOS


def choose_bots(choices: Iterable[Any]) -> list[Bot]:
    """Each is a name or a file with any parameters after colons, a function, a table, or a dict of these."""
    bots: list[Bot] = []
    for choice in choices:
        bots += _chosen(choice)
        _check_count(len(bots))
    if not bots:
        raise TradebanditError("Choose at least one bot.")
    seen: Counter[str] = Counter()
    for place, one in enumerate(bots):
        seen[one.name] += 1
        if seen[one.name] > 1:
            if one.name not in UNNAMED:
                raise TradebanditError(
                    f"Two bots are called {one.name}. Drop one, or rename it with @bot(name=...)."
                )
            bots[place] = replace(one, name=f"{one.name}-{seen[one.name]}")
    return bots


def _chosen(choice: Any) -> list[Bot]:
    if isinstance(choice, str | Path):
        return _from_text(str(choice))
    if callable(choice) or isinstance(choice, pd.Series | pd.DataFrame):
        return [choice if isinstance(choice, Bot) else bot(choice)]
    if not isinstance(choice, Mapping):
        raise TradebanditError(f"A bot is a name, a .py file, a function or a Series, not {shown(choice)}.")
    if all(isinstance(weight, Real) for weight in choice.values()):
        return [BUILT_IN["fixed"].using(**{str(symbol): weight for symbol, weight in choice.items()})]
    if names_conditions(choice):
        return [bot(pd.DataFrame(dict(choice)))]
    return [replace(one, name=str(name)) for name, each in choice.items() for one in _chosen(each)]


def _from_text(text: str) -> list[Bot]:
    name, parameters = split_name(text)
    found = _from_file(find_preset(name, ".py")) if split_file(name) else _built_in(name)
    if not parameters:
        return found
    keys = [key for key, _ in parameters]
    options = [[parameter_value(value, text) for value in values.split("/")] for _, values in parameters]
    _check_count(len(found) * math.prod(map(len, options)))
    return [
        one.using(
            *(value for key, value in zip(keys, values, strict=True) if not key),
            **{key: value for key, value in zip(keys, values, strict=True) if key},
        )
        for one in found
        for values in product(*options)
    ]


def _built_in(typed: str) -> list[Bot]:
    name = typed.lower().replace("_", "-")
    if name in GROUPS:
        return [one for each in GROUPS[name] for one in _from_text(each)]
    if name in BUILT_IN:
        return [BUILT_IN[name]]
    if typed_path(f"{typed}.py").is_file():
        raise TradebanditError(f"There is no built-in bot {name}. For your file, write {typed}.py.")
    raise unknown("bot", name, BUILT_IN)


def _from_file(path: Path) -> list[Bot]:
    """The file's `@bot` functions or, with none, the function named as the file, or the one that fits."""
    defined = load_file(path)
    marked = [value for value in defined.values() if isinstance(value, Bot)]
    if marked:
        return marked
    public = {
        name: [p.default is Parameter.empty for p in signature(value).parameters.values()].count(True)
        for name, value in defined.items()
        if isfunction(value) and value.__module__ == MODULE_NAME and not name.startswith("_")
    }
    own_name = [name for name in public if name == path.stem]
    plain = (
        own_name
        or [name for name in public if public[name] == 1]
        or [name for name in public if public[name]]
    )
    if len(plain) != 1:
        problem = f"{len(plain)} functions that could be bots" if plain else "no function of the bars"
        raise TradebanditError(
            f"{path} has {problem}. Mark each bot with @bot (from tradebandit import bot)."
        )
    return [bot(defined[plain[0]], name=path.stem)]


def parameter_value(typed: str, bot: str) -> float | str:
    """A number, a switch or a word."""
    typed = typed.strip()
    try:
        number = int(typed) if re.fullmatch(r"-?\d{1,15}", typed) else float(typed)
    except ValueError:
        if typed:
            return {"true": True, "false": False}.get(typed.lower(), typed)
        number = math.nan
    if not abs(number) < 1e15:
        raise TradebanditError(f"In the bot {bot}, {typed!r} is not a number below 1e15.")
    return number


def _check_count(count: int) -> None:
    if count > MOST_BOTS:
        raise TradebanditError(f"That asks for {count:,} bots; the limit is {MOST_BOTS:,}.")
