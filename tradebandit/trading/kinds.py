"""The kinds of value that only trading settings take."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tradebandit.settings import Kind, kinds, several
from tradebandit.settings.kinds import require
from tradebandit.workspace import typed_path

if TYPE_CHECKING:
    from tradebandit.schedule import Spacing


def _spacing(value: Any) -> "Spacing":
    from tradebandit.schedule import Spacing

    return Spacing.parse(value)


def _lag(value: Any) -> "Spacing | None":
    return None if not value or re.fullmatch(r"0+(\.0*)?\s*[a-z]*", str(value).strip()) else _spacing(value)


def _name_the_sweep(value: Any) -> str:
    return "For several, use `tradebandit sweep`." if re.search(r"\d[,:] ?\d", str(value)) else ""


def _confidence(value: Any) -> float | str:
    return "textbook" if str(value) == "textbook" else MOSTLY.read(value)


def _interest(value: Any) -> float | str:
    typed = str(value).strip()
    if re.fullmatch(r"\^\w+", typed):
        return typed.upper()
    try:
        percent = float(typed.removesuffix("%"))
    except ValueError:
        require((path := typed_path(typed)).is_file())
        return str(path.resolve())
    require(-20 <= percent <= 200)
    return percent


def _bots(value: Any) -> tuple[Any, ...]:
    import pandas as pd

    return (value,) if isinstance(value, pd.Series) else tuple(several(value))


def _bot_name(bot: Any) -> str:
    if isinstance(bot, str | Path):
        return str(bot)
    from tradebandit.bots.choosing import BUILT_IN, GROUPS

    names = (getattr(bot, "name", None), getattr(bot, "__name__", None), f"a {type(bot).__name__}")
    name = next(name for name in names if isinstance(name, str))
    # Or a run that is repeated from its settings would quietly use the built-in bot of that name.
    taken = name.partition(":")[0].lower().replace("_", "-") in BUILT_IN | GROUPS
    return f"your own {name}" if taken and not getattr(bot, "built_in", False) else name


def _extra(value: Any) -> dict[str, Any]:
    from tradebandit.data.prices import COLUMNS

    sources = _NAMED_SOURCES.read(value)
    require(all(name.isidentifier() and name.lower() not in COLUMNS for name in sources))
    return sources


_STEPS = "a whole number from 1 to 36,500, of days (18), bars (10bars), hours (4h) or minutes (30min)"
_NAMED_SOURCES = kinds.table_of(kinds.SOURCE, "NAME=SOURCE")

STEP = Kind(
    _spacing,
    f"{_STEPS}, or week-end, month-end, quarter-end or year-end",
    "STEP",
    "int | str | timedelta",
    write=lambda spacing: spacing.label,
)
SPACING = replace(STEP, cure=_name_the_sweep)
LAG = Kind(_lag, f"0, or {_STEPS}", "STEP", STEP.annotation, write=STEP.write)
AGENT = replace(kinds.NAME, annotation="str | Path", files="code")
BOTS = Kind(
    _bots,
    "names, files or functions",
    "LIST",
    "str | Path | Callable[..., Any] | pd.Series | pd.DataFrame | Iterable[Any]",
    "list",
    files="code",
    write=lambda bots: [_bot_name(bot) for bot in bots],
)
MOSTLY = kinds.number("above 0.5 and at most 1", lambda value: 0.5 < value <= 1)
CONFIDENCE = Kind(_confidence, f"{MOSTLY.wanted}, or 'textbook'", "N", "float | Literal['textbook']")
COST = kinds.number("from 0 to 5,000 basis points", lambda value: 0 <= value <= 5000)
YEARLY_COST = kinds.between(0, 100_000)
AMOUNT = kinds.number("from 0 to 1e15", lambda value: 0 <= value <= 1e15, "AMOUNT")
INTEREST = Kind(
    _interest,
    "a yearly rate from -20 to 200 percent, a file of rates, or a Yahoo rate such as ^IRX",
    "RATE|SOURCE",
    "float | str | Path",
    files="data",
)
EXTRA = replace(
    _NAMED_SOURCES,
    read=_extra,
    wanted="NAME=SOURCE, such as vix=^VIX, where each NAME is a new column's name of one word",
)
