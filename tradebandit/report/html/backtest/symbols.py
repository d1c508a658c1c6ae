"""The symbols of a portfolio or a basket: what was held of each, and what each made."""

from typing import Any

import numpy as np

from tradebandit.evaluation.curves import turnover
from tradebandit.report.backtests import profit_shares, wins
from tradebandit.report.figures import percent
from tradebandit.report.html import charts, palette, prices
from tradebandit.report.html.backtest.saved import Saved
from tradebandit.report.html.equity import HOLDING, curve, log_figure
from tradebandit.report.html.page import Chart, Figure, Row, Table
from tradebandit.report.html.thinning import averaged
from tradebandit.report.metrics import between, unsigned, whole

MOST_POINTS, MOST_BARS = 1400, 16
MOST_ROWS, MOST_COLUMNS = 30, 500
"""Of the map of the symbols that were held most."""


def blocks(saved: Saved) -> list[Chart | Table]:
    if len(saved.symbols) == 1:
        return []
    colours = _colours(saved)
    made: list[Chart | Table] = [
        _weights(saved, colours),
        _profits(saved),
        _turnover(saved),
        _each(saved, colours),
    ]
    return [*made, _parts(saved)] if saved.is_basket else made


def _colours(saved: Saved) -> dict[str, str]:
    """For the symbols that the chart tells apart: those of which most was held."""
    largest = set(saved.positions.abs().mean().nlargest(len(palette.SYMBOLS)).index)
    return dict(zip((symbol for symbol in saved.symbols if symbol in largest), palette.SYMBOLS, strict=False))


def _weights(saved: Saved, colours: dict[str, str]) -> Chart:
    times, positions = saved.account.times, saved.positions
    views = {"Stacked": _stacked(saved, colours)}
    if len(colours) < len(saved.symbols):
        held = charts.line(
            "held", times, (positions != 0).sum(axis=1), palette.AGENT, shape="hv", fill="tozeroy"
        )
        views["Most held"] = _most_held(saved)
        views["Number held"] = charts.figure([held], charts.time_axis(), charts.axis("Symbols"), 360)
        sizes = positions.abs().mean()
        if sizes[list(colours)].sum() < sizes.sum() / 2:  # the stack would be mostly one grey layer
            views["Stacked"] = views.pop("Stacked")
    caption = f"What was really held at each close by {saved.account.whose}. The rest is cash."
    if len(times) > MOST_POINTS:
        caption += " Neighbouring bars are averaged."
    return Chart("Weights over time", caption, views)


def _stacked(saved: Saved, colours: dict[str, str]) -> Figure:
    """Longs stand on zero, and shorts hang from it."""
    groups = [(symbol, saved.positions[[symbol]], colour) for symbol, colour in colours.items()]
    if others := len(saved.symbols) - len(colours):
        groups.append((f"{others:,} more", saved.positions.drop(columns=list(colours)), palette.OTHER))
    traces = []
    for name, table, colour in groups:
        values = table.to_numpy()
        sides = {"long": values.clip(min=0).sum(axis=1), "short": values.clip(max=0).sum(axis=1)}
        for place, side in enumerate(side for side, held in sides.items() if held.any()):
            last, means = averaged(sides[side], MOST_POINTS)
            area = {"stackgroup": side, "fillcolor": colour, "showlegend": place == 0}
            traces.append(
                charts.line(name, saved.account.times[last], means, colour, 0, len(means), shape="vh") | area
            )
    y = charts.axis("Share of the equity", charts.PERCENT, ".1%", fixedrange=True)
    return charts.figure(traces, charts.time_axis(), y, 360, hovermode="x unified", showlegend=True)


def _most_held(saved: Saved) -> Figure:
    symbols = list(saved.positions.abs().mean().nlargest(MOST_ROWS).index)
    last, means = averaged(saved.positions[symbols].to_numpy().T, MOST_COLUMNS)
    scale: dict[str, Any] = {"scale": palette.DIVERGING, "zmid": 0} if (means < 0).any() else {"zmin": 0}
    trace = charts.heat(means, "Share of the equity", ".1%", x=saved.account.times[last], ygap=1, **scale)
    y = charts.name_axis(symbols, autorange="reversed", fixedrange=True)
    return charts.figure([trace], charts.time_axis(), y, 70 + 15 * len(symbols))


def _profits(saved: Saved) -> Chart:
    ranked = sorted(saved.summary["holdings"], key=lambda row: -row["profit"])
    word, parts = profit_shares(ranked)
    leader = ranked[0 if word == "profit" else -1]["symbol"]
    caption = f"Of {saved.account.whose}, after fees and before interest."
    if (part := parts[leader]) is not None:
        caption = f"{leader} made {part:.0%} of the {word}. {caption}"
    if len(ranked) > MOST_BARS:
        caption += f" These are the {MOST_BARS // 2} best and worst of {len(ranked):,}."
        ranked = ranked[: MOST_BARS // 2] + ranked[-MOST_BARS // 2 :]
    profits = [row["profit"] for row in ranked]
    colours = [palette.GAIN if profit > 0 else palette.LOSS for profit in profits]
    trace = charts.bars("profit", profits, range(len(ranked)), colours, orientation="h", hoverinfo="x+y")
    gap = max(0.2, 1 - len(ranked) / 8)
    x = charts.axis(f"Profit in {saved.money}", charts.AMOUNT, ",.0f")
    y = charts.name_axis([row["symbol"] for row in ranked], autorange="reversed")
    return Chart("Profit by symbol", caption, {"": charts.figure([trace], x, y, 340, bargap=gap)}, False)


def _turnover(saved: Saved) -> Chart:
    times, trades = saved.account.times, saved.trades
    when, values = trades["date"].to_numpy(times.dtype), (trades["shares"] * trades["price"]).to_numpy(float)
    first, last = times[[0, -1]].astype("M8[Y]").astype(int)
    each = turnover(times, saved.equity["equity"].to_numpy(float), when, values)
    by_year = np.bincount(when.astype("M8[Y]").astype(int) - first, each, last + 1 - first)
    trace = charts.bars("turnover", (1970 + np.arange(first, last + 1)).astype(str), by_year, palette.AGENT)
    x, y = charts.axis(type="category", nticks=8, tickangle=0), charts.axis("Turnover", charts.PERCENT, ".0%")
    caption = (
        "Half of all that was bought and sold, over the equity. At 100% the whole account is replaced once."
    )
    return Chart("Turnover by year", caption, {"": charts.figure([trace], x, y, 340)}, False)


def _each(saved: Saved, colours: dict[str, str]) -> Table:
    holdings = sorted(saved.summary["holdings"], key=lambda row: -row["profit"])
    word, shares = profit_shares(holdings)
    means = saved.positions.mean()
    head = [
        "Symbol",
        "Profit",
        f"Share of the {word}",
        "Value now",
        "Position now",
        "Mean position",
        "Fills",
        "Fees",
    ]
    caption = f"Of {saved.account.whose}. A click on a heading sorts."
    if saved.is_basket:
        head += ["Median return", "5% to 95%"] if saved.many else ["Return"]
        head += ["Holding it", "Beat it in"]
        caption = f"Each starts with an equal part of the cash, and is traded apart. {caption}"
    rows = []
    for row in holdings:
        symbol = row["symbol"]
        cells = [
            symbol, whole(row["profit"]), unsigned(shares[symbol]), whole(row["value"]),
            unsigned(row["position"]), unsigned(means[symbol]), whole(row["trades"]), whole(row["fees"]),
        ]  # fmt: skip
        if saved.is_basket:
            part = saved.summary["parts"][symbol]
            spread = part["agent"]["seeds"]["total_return"]
            cells += [percent(spread["p50"]), between(spread)] if saved.many else [percent(spread["p50"])]
            cells += [percent(part["buy_and_hold"]["total_return"]), wins(part["agent"])]
        rows.append(Row(cells, colours.get(symbol, palette.OTHER)))
    return Table("Each symbol", caption, head, rows, sortable=True)


def _parts(saved: Saved) -> Chart:
    views = {}
    for symbol, table in prices.by_symbol(saved.run.table("parts.parquet"), saved.charted).items():
        times = table["date"].to_numpy()
        own = curve(saved.chosen, times, table["equity"].to_numpy(), palette.AGENT, 1.8, most=800)
        held = curve(HOLDING, times, table["buy_and_hold"].to_numpy(), palette.HOLDING, 1.3, most=800)
        views[symbol] = log_figure(own + held, saved.money, 320)
    return Chart(
        "Equity of each part",
        f"Of {saved.account.whose}, against holding that symbol.{saved.tabs_note}",
        views,
    )
