"""A backtest in the terminal."""

from collections.abc import Iterator
from typing import Any

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from tradebandit.report.figures import count, number, percent, position, share, spacing
from tradebandit.report.metrics import between
from tradebandit.report.terminal.tables import checked, data_notes, note, span, table

MOST_BOTS = 15


def render(summary: dict[str, Any]) -> Iterator[RenderableType]:
    settings = summary["settings"]
    yield Text.assemble(
        *span(summary["data"]),
        f": {count(summary['rounds'], 'decision')}, every {spacing(settings['spacing'])}, "
        f"fee {settings['fee_bps']:g} bps",
    )
    yield from data_notes(summary["data"])
    yield from map(note, summary["notes"])
    yield _comparison(summary)
    if len(summary["bots"]) > MOST_BOTS:
        yield f"These are the best {MOST_BOTS} of {len(summary['bots']):,} bots; --json has them all."
    if "parts" in summary:
        yield _parts(summary)
    yield from _closing(summary)
    yield Text(summary["sentence"], style="bold")


def _comparison(summary: dict[str, Any]) -> Table:
    days = summary["start_day_count"]
    rows = table(
        "",
        "Return",
        "A year",
        "Sharpe",
        "Drawdown",
        "Trades",
        *[f"{days} start days\n5% to 95%"] * (days > 1),
    )

    def add(label: str, figures: dict[str, Any], key: str | None = None, style: str = "") -> None:
        by_day = between(summary["start_days"][key]["total_return"]) if key else ""
        rows.add_row(
            label + " (ruined)" * (figures["total_return"] <= -1),
            percent(figures["total_return"]),
            percent(figures["cagr"]),
            number(figures["sharpe"]),
            percent(figures["max_drawdown"]),
            number(figures["trades"], 0),
            *[by_day] * (days > 1),
            style=style,
        )

    agent, recommended = summary["agent"], summary["recommended"]
    if agent["runs"] > 1:
        add(f"{agent['name']}, median", _at(agent, "p50"), agent["name"], "bold")
        add("  5% of seeds", _at(agent, "p5"), style="dim")
        add("  95% of seeds", _at(agent, "p95"), style="dim")
    else:
        add(agent["name"], _at(agent, "p50"), agent["name"], "bold")
    if "unsupervised" in summary:
        add("  unsupervised", _at(summary["unsupervised"]["agent"], "p50"))
    if recommended["name"] != agent["name"]:
        add(recommended["name"], recommended["run"], recommended["name"])
    add("buy-and-hold", summary["buy_and_hold"], "buy_and_hold", "bold")
    rows.add_section()
    bots = list(summary["bots"].items())
    if len(bots) > MOST_BOTS:
        bots = sorted(bots, key=lambda bot: -bot[1]["total_return"])[:MOST_BOTS]
    for name, figures in bots:
        add(name, figures, name)
        plain = summary.get("unsupervised", summary)["bots"][name]
        if plain["total_return"] != figures["total_return"]:
            add("  unsupervised", plain, style="dim")
    return rows


def _parts(summary: dict[str, Any]) -> Table:
    name = summary["agent"]["name"]
    rows = table("Symbol", name, "5% to 95%", "Buy-and-hold", "Beat it", "Now")
    for latest, part in zip(summary["latest"], summary["parts"].values(), strict=True):
        agent = part["agent"]
        rows.add_row(
            latest["symbol"],
            percent(agent["seeds"]["total_return"]["p50"]),
            between(agent["seeds"]["total_return"]),
            percent(part["buy_and_hold"]["total_return"]),
            share(agent["beat_buy_and_hold"], agent["runs"]),
            position(latest["position"]),
        )
    return rows


def _closing(summary: dict[str, Any]) -> Iterator[RenderableType]:
    agent = summary["agent"]
    seed = f" (seed {summary['settings']['seed']})" if agent["draws"] else ""
    weights = sorted(summary["weights"].items(), key=lambda item: -item[1])[:MOST_BOTS]
    yield f"Final weights{seed}: " + ", ".join(f"{bot} {weight:.0%}" for bot, weight in weights)
    if "parts" not in summary:
        latest = summary["latest"][0]
        chance = f" (the chance of long was {latest['probability']:.0%})" if agent["draws"] else ""
        pending = ", from the next bar" if latest["pending"] else ""
        yield f"Latest decision, {latest['date']}: {position(latest['position'])}{pending}{chance}."
    if (ruined := agent["seeds"]["ruined"]["mean"]) > 0 and agent["runs"] > 1:
        yield note(f"{share(round(ruined * agent['runs']), agent['runs'])} of the runs were ruined.")
    if "supervisor" in summary:
        yield from map(note, summary["supervisor"]["notes"])
    yield from checked(summary)


def _at(agent: dict[str, Any], key: str) -> dict[str, Any]:
    return {metric: spread[key] for metric, spread in agent["seeds"].items()}
