"""What `tradebandit list` prints."""

from collections.abc import Iterator
from typing import Any

from rich.console import RenderableType
from rich.text import Text

from tradebandit.report.terminal.tables import table

USES = {
    "bots": "backtest --bots NAME:SETTING=VALUE,NAME",
    "portfolios": "backtest SOURCE SOURCE --bots NAME:SETTING=VALUE; each rebalances at month-end",
    "options": "Of any bot or portfolio: --bots NAME:OPTION=VALUE",
    "agents": "backtest --agent NAME, or any policy that needs no group or features",
    "policies": "simulate MARKET --policy NAME:SETTING=VALUE, or recommended",
    "markets": "simulate NAME --set SETTING=VALUE",
}


def render(listing: dict[str, dict[str, Any]]) -> Iterator[RenderableType]:
    for kind, entries in listing.items():
        rows = table(kind.capitalize())
        rows.add_column(USES[kind], overflow="fold")
        rows.columns[0].no_wrap = True
        for name, entry in entries.items():
            details = [Text(line, style="dim") for line in _details(entry)]
            rows.add_row(name, Text("\n").join([Text(entry["description"]), *details]))
        yield rows


def _details(entry: dict[str, Any]) -> Iterator[str]:
    if entry.get("needs"):
        yield f"Needs: {', '.join(entry['needs'])}"
    if entry.get("settings"):
        yield f"Settings: {', '.join(_setting(*item) for item in entry['settings'].items())}"
    for key, flag in (("policies", "--policy"), ("studies", "--study")):
        yield from (f"{flag} {name}: {text}" for name, text in entry.get(key, {}).items())


def _setting(name: str, default: Any) -> str:
    if default is None:
        return name
    return f"{name}={default:.4g}" if isinstance(default, float) else f"{name}={default}"
