"""Prices as candles, with indicators, fills and the position held."""

from typing import Any

import numpy as np
import pandas as pd

from tradebandit import indicators
from tradebandit.formats import stamp
from tradebandit.report.html import charts, palette, prices
from tradebandit.report.html.backtest.saved import Saved
from tradebandit.report.html.charts import Trace
from tradebandit.report.html.page import Chart, Figure
from tradebandit.report.html.thinning import stretches

MOST_CANDLES = 8000
"""Shared among a basket's symbols."""
IN_VIEW = 150


def chart(saved: Saved) -> Chart:
    bars, trades = (
        prices.by_symbol(rows, saved.symbols) for rows in (saved.run.table("bars.parquet"), saved.trades)
    )
    most, ruins = MOST_CANDLES // len(bars), _ruins(saved)
    views = {
        symbol: candles(bars[symbol], trades[symbol], most, part["currency"], ruins.get(symbol))
        for symbol, part in zip(bars, saved.data, strict=False)
    }
    caption = (
        f"The fills of {saved.chosen}, each on the bar after its decision. The indicators have the built-in "
        f"bots' default windows. Double-click for the whole period.{prices.tabs_note(saved.symbols)}"
    )
    if (longest := max(map(len, bars.values()))) > most:
        caption += f" A candle merges up to {-(-longest // most):,} bars and shows their last buy and sell;"
        caption += " the indicators then count candles, unlike the bots'."
    return Chart("Prices and fills", caption, views)


def _ruins(saved: Saved) -> dict[str, np.datetime64]:
    """When each ruined part lost its position, which no fill records."""
    if len(saved.symbols) == 1:
        return dict(zip(saved.symbols, saved.account.times[saved.account.equity <= 0], strict=False))
    firsts = saved.run.table("parts.parquet").query("equity <= 0").drop_duplicates("symbol")
    return dict(zip(firsts["symbol"], firsts["date"].to_numpy(), strict=True))


def candles(bars: pd.DataFrame, trades: pd.DataFrame, most: int, currency: str | None, ruin: Any) -> Figure:
    first, last = stretches(len(bars), most)
    every_time = bars["date"].to_numpy()
    times, close = every_time[first], bars["close"].to_numpy()[last]
    high, low = (
        np.maximum.reduceat(bars["high"].to_numpy(), first),
        np.minimum.reduceat(bars["low"].to_numpy(), first),
    )
    sticks = {
        "type": "candlestick",
        "name": "price",
        "showlegend": False,
        "x": times,
        "open": bars["open"].to_numpy()[first],
        "high": high,
        "low": low,
        "close": close,
        "increasing": {"line": {"color": palette.FAINT, "width": 1}, "fillcolor": "#fff"},
        "decreasing": {"line": {"color": palette.FAINT, "width": 1}, "fillcolor": palette.FAINT},
    }
    lines = _indicators(pd.Series(close), times)
    reach = (
        1.3 * np.quantile(np.abs(np.nan_to_num(lines[-1]["y"])), 0.99) or 0.01
    )  # one crash would flatten MACD
    traces = [*lines, sticks, *_fills(trades, times, ruin or every_time[-1])]
    recent = slice(-IN_VIEW, None)
    room = (high[recent].max() - low[recent].min()) * 0.08 or high[-1] * 0.01
    step = (times[-1] - times[0]) / max(1, len(times) - 1)
    x = charts.time_axis(
        range=[stamp(moment) for moment in (times[recent][0] - step, times[-1] + step)],
        rangeslider={"visible": False},
        rangebreaks=_closed_hours(every_time),
        anchor="y4",
    )
    span = [low[recent].min() - room, high[recent].max() + room]
    y = charts.axis(
        f"Price in {currency}" if currency else "Price", "", ",.6~r", domain=[0.44, 1], range=span
    )
    panels = {
        "yaxis2": charts.axis("Position", charts.PERCENT, domain=[0.32, 0.4], fixedrange=True, nticks=3),
        "yaxis3": charts.axis(
            "RSI", "", ".0f", domain=[0.17, 0.28], range=[0, 100], tickvals=[30, 70], fixedrange=True
        ),
        "yaxis4": charts.axis(
            "MACD", charts.PERCENT, ".2%", domain=[0, 0.13], range=[-reach, reach], fixedrange=True, nticks=5
        ),
    }
    return charts.figure(traces, x, y, 600, **panels)


def _indicators(close: pd.Series, times: np.ndarray) -> list[Trace]:
    def line(name: str, values: pd.Series, colour: str, **more: Any) -> Trace:
        return charts.line(name, times, values, colour, 1.2, len(times), **more)

    lower, upper = indicators.bollinger(close)
    macd = indicators.macd(close)
    return [
        charts.band("Bollinger 20", times, lower, upper, palette.OTHER, showlegend=True),
        line("mean of 5", indicators.sma(close, 5), "#e69f00"),
        line("mean of 20", indicators.sma(close, 20), "#009e73"),
        line("RSI 14", indicators.rsi(close), palette.FAINT, yaxis="y3", showlegend=False),
        line(
            "MACD less signal, of price",
            (macd.line - macd.signal) / close,
            palette.FAINT,
            yaxis="y4",
            showlegend=False,
            fill="tozeroy",
        ),
    ]


def _fills(trades: pd.DataFrame, times: np.ndarray, end: np.datetime64) -> list[Trace]:
    """At most one buy and one sell a candle."""
    when, price = trades["date"].to_numpy(times.dtype), trades["price"].to_numpy(float)
    candle, buys = np.searchsorted(times, when, "right") - 1, (trades["side"] == "buy").to_numpy(bool)
    traces = []
    for name, side, colour, symbol in (
        ("buy", buys, palette.GAIN, "up"),
        ("sell", ~buys, palette.LOSS, "down"),
    ):
        kept = np.flatnonzero(side)[np.diff(candle[side], append=len(times)) > 0]
        traces.append(charts.dots(name, times[candle[kept]], price[kept], colour, 12, f"triangle-{symbol}"))
    steps = np.concatenate([times[:1], when, [end]])
    held = np.append(0.0, trades["position"].to_numpy(float))
    position = charts.line(
        "position", steps, np.append(held, held[-1]), palette.AGENT, 1.2, len(times) + 4, shape="hv"
    )
    fill = {"fill": "tozeroy", "fillcolor": palette.faded(palette.AGENT, 0.18)}
    return [*traces, position | fill | {"yaxis": "y2", "showlegend": False}]


def _closed_hours(times: np.ndarray) -> list[dict[str, Any]]:
    """The nights and weekends in which intraday bars never fall."""
    seconds = times.astype("M8[s]").astype(np.int64)
    step = np.diff(seconds).min(initial=86_400)
    if not 0 < step < 43_200:
        return []
    days, clock = np.divmod(seconds, 86_400)
    breaks: list[dict[str, Any]] = []
    opens, closes = (clock.min() - step / 2) / 3600, (clock.max() + step / 2) / 3600
    if opens > 0 and closes < 24:
        breaks.append({"pattern": "hour", "bounds": [closes, opens]})
    if ((days + 3) % 7 < 5).all():  # day 0 was a Thursday
        breaks.append({"bounds": ["sat", "mon"]})
    return breaks
