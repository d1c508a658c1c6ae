"""The page of a backtest."""

from tradebandit.report.figures import count, number, percent, share, spacing
from tradebandit.report.html import palette, prices
from tradebandit.report.html.account import drawdowns, ledger, returns
from tradebandit.report.html.backtest import (
    basket,
    bots,
    candles,
    growth,
    luck,
    round_trips,
    statistics,
    tables,
)
from tradebandit.report.html.backtest.saved import Saved
from tradebandit.report.html.page import Chart, Page, Section, Table, Tile
from tradebandit.runs import SavedRun


def page(run: SavedRun) -> Page:
    saved = Saved(run)
    summary, data = saved.summary, saved.data
    calendar = returns.blocks(saved.account, saved.bars_per_year, bool(saved.settings["interest"]))
    sections = [
        Section(
            "What happened",
            [growth.equity(saved), tables.comparison(saved), *drawdowns.blocks(saved.account)],
        ),
        Section("Parts", basket.parts(saved)),
        Section("Supervisor", _supervised(saved)),
        Section("How much was luck", luck.blocks(saved)),
        Section("Why", bots.blocks(saved)),
        Section(
            "Trades",
            [candles.chart(saved), *round_trips.blocks(saved), ledger.fills(saved.trades, saved.chosen)],
        ),
        Section("Returns and risk", [*calendar, *statistics.blocks(saved)]),
        Section("Assumptions", tables.assumptions(saved)),
    ]
    return Page(
        prices.title(data),
        f"Backtest {prices.dates(data)} · "
        f"{count(summary['rounds'], 'decision')}, every {spacing(saved.settings['spacing'])} · "
        f"fee {saved.settings['fee_bps']:g} bps",
        summary["sentence"],
        _tiles(saved),
        sections,
        _notes(saved),
    )


def _supervised(saved: Saved) -> list[Chart | Table]:
    if "supervisor" not in saved.summary:
        return []
    from tradebandit.report.html import supervisor  # it brings rich, which --json does without

    return supervisor.in_backtest(saved.run, saved.colours)


def _tiles(saved: Saved) -> list[Tile]:
    seeds, held = saved.agent["seeds"], saved.summary["buy_and_hold"]
    median = {metric: spread["p50"] for metric, spread in seeds.items()}
    days = saved.summary["start_days"][saved.name]
    counted, noun = (saved.agent, "run") if saved.many or days["runs"] == 1 else (days, "start day")
    wins, runs = counted["beat_buy_and_hold"], counted["runs"]
    middle = ", median" * saved.many
    return [
        Tile(
            saved.name + (middle or ", first start day" * (days["runs"] > 1)),
            percent(median["total_return"]),
            f"{percent(median['cagr'])} a year",
            palette.AGENT,
        ),
        Tile(
            "Buy-and-hold", percent(held["total_return"]), f"{percent(held['cagr'])} a year", palette.HOLDING
        ),
        Tile("Beat buy-and-hold", share(wins, runs), f"{wins:,} of {count(runs, noun)}"),
        Tile("Sharpe ratio" + middle, number(median["sharpe"]), f"buy-and-hold {number(held['sharpe'])}"),
        Tile(
            "Drawdown" + middle,
            percent(median["max_drawdown"]),
            f"buy-and-hold {percent(held['max_drawdown'])}",
        ),
        Tile(
            "Trades" + middle,
            number(median["trades"], 0),
            f"{number(median['fees'], 0)} {saved.money} in fees",
        ),
    ]


def _notes(saved: Saved) -> list[str]:
    notes, runs = prices.notes(saved.data), saved.agent["runs"]
    if ruined := round(saved.agent["seeds"]["ruined"]["mean"] * runs):
        notes.append(f"{ruined:,} of {count(runs, 'run')} lost everything.")
    return notes + saved.summary["notes"] + saved.summary.get("supervisor", {}).get("notes", [])
