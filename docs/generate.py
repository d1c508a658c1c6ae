"""Write what follows from the declarations of settings: python docs/generate.py

That is reference.md's tables, and the typed keywords that editors complete. A test fails if either is old.
"""

import re
from dataclasses import replace
from pathlib import Path

from tradebandit.jobs.settings import backtest, choose, paper, simulate, supervise, sweep
from tradebandit.trading.settings import TRADING

ROOT = Path(__file__).parents[1]
REFERENCE, KEYWORDS = ROOT / "docs/reference.md", ROOT / "tradebandit/jobs/settings/keywords.py"
BEGIN, END = (
    "<!-- From here to the next comment is written by generate.py. -->",
    "<!-- End of the tables. -->",
)
COMMANDS = {
    "backtest": backtest.SETTINGS,
    "sweep": sweep.SETTINGS,
    "paper init": paper.SETTINGS,
    "choose": choose.SETTINGS,
    "supervise train": supervise.SETTINGS,
    "simulate": simulate.SETTINGS,
}
TYPED = {
    "Backtest": (backtest.SETTINGS, ["strategy"]),
    "Sweep": (sweep.SETTINGS, ["strategy"]),
    "Paper": (paper.SETTINGS, ["strategy", "as_of", "notify"]),
    "Choose": (choose.SETTINGS, []),
    "Train": (supervise.SETTINGS, ["bot"]),
}
"""Each function's settings, and those of them that its own signature names."""
BASES = {
    "_Source": ["Sweep", "Paper", "Train", "Choose"],
    "_Bot": ["Sweep", "Paper", "Train"],
    "_Trading": ["Sweep", "Paper"],
}
"""Each holds the keywords that a backtest shares with those functions, so that they are written once."""
KEYWORDS_HEAD = '''"""The jobs' keywords, for editors and type checkers. docs/generate.py writes this file."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from datetime import date, timedelta
from pathlib import Path
from typing import Any, Literal, TypedDict

import pandas as pd
'''


def table(settings):
    lines = ["| Flag | Default | Meaning |", "|---|---|---|"]
    for one in settings:
        flag, meaning = one.flag, one.help
        if one.kind.shape == "switch":
            (flag,) = one.arguments(not one.default)
            meaning = f"Do not {meaning[0].lower()}{meaning[1:]}" if one.default else meaning
        elif one.kind.annotation in ("int", "float"):
            meaning += f" {one.kind.wanted[0].upper()}{one.kind.wanted[1:]}."
        cells = [
            f"`{f'{flag} {one.kind.metavar}'.strip()}`",
            "" if one.kind.shape == "switch" else one.default_text,
            meaning,
        ]
        lines.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
    return "\n".join(lines)


def is_same(one, other):
    return other is not None and replace(other, group=one.group) == one


def tables():
    parts = []
    for group in dict.fromkeys(one.group for one in TRADING.values()):
        parts += [f"### {group}", table(one for one in TRADING.values() if one.group == group)]
    parts.append("## Each command's own settings")
    for command, settings in COMMANDS.items():
        shared = [name for name, one in TRADING.items() if is_same(one, settings.get(name))]
        parts += [f"### {command}", table(one for name, one in settings.items() if name not in shared)]
        if missing := [one.flag for name, one in TRADING.items() if name not in settings]:
            taken = [settings[name].flag for name in shared]
            said, flags = ("all but ", missing) if len(missing) < len(taken) else ("", taken)
            if flags:
                parts.append(f"Of the trading settings it also takes {said}`{'`, `'.join(flags)}`.")
    return "\n\n".join(parts)


def reference():
    before, _, rest = REFERENCE.read_text("utf-8").partition(BEGIN)
    return f"{before}{BEGIN}\n\n{tables()}\n\n{END}{rest.partition(END)[2]}"


def keywords():
    jobs = {
        job: {name: annotation(one) for name, one in settings.items() if name not in named}
        for job, (settings, named) in TYPED.items()
    }
    shared = {
        base: dict(
            pair for pair in jobs["Backtest"].items() if all(pair in jobs[job].items() for job in users)
        )
        for base, users in BASES.items()
    }
    bases, classes = {"TypedDict": {}}, []
    for name, own in (shared | jobs).items():
        base = [base for base in bases if bases[base].items() <= own.items()][-1]
        classes.append((f"{name}Keywords", base, {key: own[key] for key in own if key not in bases[base]}))
        if name in BASES:
            bases[f"{name}Keywords"] = own
    return KEYWORDS_HEAD + "".join(
        f"\n\nclass {name}({base}, total=False):\n"
        + "".join(f"    {key}: {text}\n" for key, text in fields.items())
        for name, base, fields in classes
    )


def annotation(one):
    """Each of its types once, and None, which means the default."""
    types = re.findall(r"[\w.]+(?:\[(?:[^\[\]]|\[[^\]]*\])*\])?", one.kind.annotation.replace("'", '"'))
    return " | ".join(dict.fromkeys([*types, "None"]))


def written():
    return {REFERENCE: reference(), KEYWORDS: keywords()}


if __name__ == "__main__":
    for path, text in written().items():
        path.write_text(text, "utf-8")
