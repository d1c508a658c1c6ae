"""The page of a backtest."""

from datetime import date

from tradebandit.report.backtests import at, wins
from tradebandit.report.figures import count, number, percent, share
from tradebandit.report.html import palette, prices
from tradebandit.report.html.account import drawdowns, ledger, returns
from tradebandit.report.html.backtest import (
    bots,
    candles,
    growth,
    luck,
    round_trips,
    statistics,
    symbols,
    tables,
)
from tradebandit.report.html.backtest.saved import Saved
from tradebandit.report.html.page import Chart, Page, Section, Table, Tile
from tradebandit.report.metrics import between, unsigned, whole
from tradebandit.runs import SavedRun


def page(run: SavedRun) -> Page:
    today = date.fromisoformat(run.header["created"][:10])
    if run.header["format"] == 1:
        from tradebandit.report.html.backtest.format1 import upgraded

        run = upgraded(run)
    saved = Saved(run)
    account, cash = saved.account, saved.curves["cash"].to_numpy(float) if "cash" in saved.curves else None
    fills = saved.trades.drop(columns="symbol") if len(saved.symbols) == 1 else saved.trades
    calendar = returns.blocks(
        account, saved.summary["bars_per_year"], cash if saved.settings["interest"] else None
    )
    sections = [
        Section(
            "What happened",
            [growth.equity(saved), tables.comparison(saved), *drawdowns.blocks(account, _other_falls(saved))],
        ),
        Section("Where it stands", tables.outlook(saved)),
        Section("Symbols", symbols.blocks(saved)),
        Section("Supervisor", _supervised(saved)),
        Section("How much was luck", luck.blocks(saved)),
        Section("Why", bots.blocks(saved)),
        Section(
            "Trades", [candles.chart(saved), *round_trips.blocks(saved), ledger.fills(fills, saved.chosen)]
        ),
        Section("Returns and risk", [*calendar, *statistics.blocks(saved)]),
        Section("Assumptions", tables.assumptions(saved)),
    ]
    return Page(
        prices.title(saved.data),
        " · ".join([f"Backtest {prices.dates(saved.data)}", *saved.heading()]),
        saved.summary["sentence"],
        _tiles(saved),
        sections,
        _notes(saved),
        f"{saved.latest_decision()} {saved.age(today)}".strip(),
    )


def _other_falls(saved: Saved) -> str:
    if not saved.many:
        return ""
    spread = saved.subject["seeds"]["max_drawdown"]
    return f"The median run's worst was {percent(spread['p50'])}, and the middle 90% span {between(spread)}."


def _supervised(saved: Saved) -> list[Chart | Table]:
    if "supervisor" not in saved.summary:
        return []
    from tradebandit.report.html import supervisor  # it brings rich, which --json does without

    return supervisor.in_backtest(saved.run, saved.colours)


def _tiles(saved: Saved) -> list[Tile]:
    subject, held, benchmark = saved.subject, saved.summary["buy_and_hold"], saved.benchmark
    own, middle = (at(subject, "p50"), ", median") if saved.many else (subject["run"], "")
    days = saved.summary["start_days"][subject["name"]]
    which = ", first start day" if saved.has_agent and days["runs"] > 1 else ""
    tiles = [
        Tile(
            saved.chosen if saved.alone else saved.name + (middle or which),
            percent(own["total_return"]),
            f"{percent(own['cagr'])} a year",
            palette.AGENT,
        ),
        Tile(benchmark, percent(held["total_return"]), f"{percent(held['cagr'])} a year", palette.HOLDING),
    ]
    if saved.many:
        tiles.append(
            Tile(f"Beat {benchmark}", share(subject["beat_buy_and_hold"], subject["runs"]), wins(subject))
        )
    elif days["runs"] > 1:
        tiles.append(
            Tile(f"Beat {benchmark}", f"{days['beat_buy_and_hold']} of {days['runs']}", "start days")
        )
    for label, key, form in (("Sharpe ratio", "sharpe", number), ("Drawdown", "max_drawdown", percent)):
        tiles.append(Tile(label + middle, form(own[key]), f"{benchmark} {form(held[key])}"))
    if saved.settings.get("deposit"):
        run, key = subject["run"], "money_weighted_return"
        label = f"Money-weighted, {saved.chosen}" if saved.many else "Money-weighted, a year"
        tiles.append(Tile(label, percent(run[key]), f"{benchmark} {percent(held[key])}"))
    fees = f"fees {whole(own['fees'])}"
    if saved.many:
        tiles.append(Tile("Fills, median", whole(own["trades"]), fees))
    elif saved.summary["portfolio"]:
        tiles.append(
            Tile("Turnover a year", unsigned(own["turnover"]), f"{count(own['trades'], 'fill')}, {fees}")
        )
    else:
        tiles.append(
            Tile("Round trips", whole(own["round_trips"]), f"{count(own['trades'], 'fill')}, {fees}")
        )
        if len(tiles) < 6 and own["round_trips"]:
            tiles.append(
                Tile("Win rate", unsigned(own["win_rate"]), f"profit factor {number(own['profit_factor'])}")
            )
    return tiles


def _notes(saved: Saved) -> list[str]:
    notes, runs = prices.notes(saved.data), saved.subject["runs"]
    if ruined := round(saved.subject["seeds"]["ruined"]["mean"] * runs):
        notes.append(
            f"{ruined:,} of {count(runs, 'run')} lost everything."
            if saved.many
            else f"{saved.name} lost everything."
        )
    return notes + saved.summary["notes"] + saved.summary.get("supervisor", {}).get("notes", [])
