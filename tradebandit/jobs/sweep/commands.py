"""From a cell of a sweep to the backtest that has its figures."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import pandas as pd

from tradebandit.errors import TradebanditError
from tradebandit.jobs.sweep.axes import RATES, takes
from tradebandit.jobs.sweep.grid import Grid
from tradebandit.report.cells import spell
from tradebandit.runs import SavedRun
from tradebandit.settings import command_line
from tradebandit.trading.agents import NONE
from tradebandit.trading.settings import TRADING, Settings

Summary = Mapping[str, Any]


def cell_backtest(run: SavedRun, place: int) -> tuple[list[str], dict[str, Any]]:
    """The sources and keywords with which `backtest` repeats row `place` of a sweep's cells, on its dates."""
    cells = run.table("cells.csv")
    if not 0 <= place < len(cells):
        raise TradebanditError(f"That sweep has {len(cells):,} cells, so there is no row {place}.")
    return _backtest(run.result, cells.iloc[[place]].to_dict("records")[0])


def command(summary: Summary, cell: Mapping[Any, Any]) -> str | None:
    """None where the bots or the prices were Python objects."""
    with suppress(TradebanditError):
        sources, keywords = _backtest(summary, cell)
        return command_line(["backtest", *sources], TRADING, keywords)
    return None


def bots_described(grid: Grid) -> dict[str, dict[str, Any]]:
    """By each bot's plain name: what to type for it, and by column the `--param` that it takes."""
    plain = {bot.name.partition(":")[0]: bot for bot in grid.bots}
    return {
        name: {
            "typed": typed,
            "portfolio": plain[name].is_portfolio,
            "takes": {column: key for column, key in grid.params.items() if takes(plain[name], key)},
        }
        for name, typed in grid.chosen.origins().items()
    }


def _backtest(summary: Summary, cell: Mapping[Any, Any]) -> tuple[list[str], dict[str, Any]]:
    settings, usual = summary["settings"], Settings().flat()
    data = [one for one in summary["data"] if summary.get("portfolio") or one["symbol"] == cell["symbol"]]
    named = [settings.get("benchmark"), *settings.get("extra", {}).values()]
    if any(one["kind"] == "frame" for one in data) or {"a DataFrame", "a Series"}.intersection(named):
        raise TradebanditError("That sweep was given its prices in Python, so backtest the cell there.")
    keywords: dict[str, Any] = {"bots": _bots(summary, cell), "agent": cell["agent"]}
    keywords |= {key: cell[key] for key in RATES if not pd.isna(cell[key])}
    keywords |= {"spacing": spell(cell["spacing"])} if not pd.isna(cell["spacing"]) else {}
    for key, value in settings.items():
        if key in usual and key not in ("bots", "agent", "spacing", *RATES) and value != usual[key]:
            keywords[key] = value
    if cell["runs"] == 1:
        keywords.pop("seeds", None)
    if cell["agent"] == NONE or settings.get("params"):
        keywords |= summary["first_bars"][cell["symbol"]]
    if cell["agent"] == NONE:
        keywords.pop("learn_from", None)
    if not summary.get("portfolio") and data[0].get("ticker"):
        keywords["ticker"] = data[0]["ticker"]
    return list(dict.fromkeys(one["source"] for one in data)), keywords


def _bots(summary: Summary, cell: Mapping[Any, Any]) -> list[str]:
    settings, known = summary["settings"], summary.get("bots")
    if known is None or (cell["agent"] != NONE and not settings["params"] and summary["bots_were_typed"]):
        return settings["bots"]
    typed = []
    for name in [cell["bot"]] if cell["agent"] == NONE else summary["bot_names"]:
        plain, colon, parameters = name.partition(":")
        if known[plain]["typed"] is None:
            raise TradebanditError(f"The bot {plain} has no file to itself, so backtest the cell in Python.")
        given = {} if cell["agent"] == NONE else known[plain]["takes"]
        more = (f":{key}={spell(cell[column], 'none')}" for column, key in given.items())
        typed.append("".join([known[plain]["typed"], colon, parameters, *more]))
    if summary["portfolio"] and not known[plain]["portfolio"] and cell["agent"] == NONE:
        typed.append("equal")  # without a portfolio beside it, the bot would trade a basket
    return typed
