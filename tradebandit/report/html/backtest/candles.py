"""Prices as candles, with the fills, the exits and their levels, and the position held."""

from typing import Any

import numpy as np
import pandas as pd

from tradebandit.formats import stamp
from tradebandit.report.html import charts, palette, prices
from tradebandit.report.html.backtest import studies
from tradebandit.report.html.backtest.saved import Saved
from tradebandit.report.html.charts import Trace
from tradebandit.report.html.page import Chart, Figure
from tradebandit.report.html.thinning import stretches

MOST_CANDLES, MOST_FILLS = 28_000, 10_000
"""Each is shared among the symbols that are drawn."""
IN_VIEW = 150
PANEL, GAP = 62, 22
"""The height of a strip below the candles, and of the space above it, in pixels."""
MARKERS = {
    "buy": (palette.GAIN, "triangle-up"),
    "sell": (palette.LOSS, "triangle-down"),
    "stop": (palette.STOP, "x"),
    "trail": (palette.STOP, "x"),
    "take": (palette.TAKE, "diamond"),
    "max_bars": (palette.FAINT, "square"),
    "delisted": (palette.INK, "square"),
}


def chart(saved: Saved) -> Chart:
    bars, trades = (
        prices.by_symbol(rows, saved.symbols) for rows in (saved.run.table("bars.parquet"), saved.trades)
    )
    most, bots = min(charts.WHOLE, MOST_CANDLES // len(bars)), studies.windows(saved.settings["bots"])
    views = {symbol: _figure(saved, symbol, bars[symbol], trades[symbol], most, bots) for symbol in bars}
    caption = f"The fills of {saved.account.whose}. Double-click for the whole period."
    if bots:
        caption += f" The indicators are those of {', '.join(bots)}."
    if (longest := max(map(len, bars.values()))) > most:
        caption += f" A candle merges up to {-(-longest // most):,} bars; a fill stands at its own time."
    if max(map(len, trades.values())) > (fills := MOST_FILLS // len(bars)):
        caption += f" Only the latest {fills:,} fills are marked."
    return Chart("Prices and fills", caption + prices.tabs_note(saved.symbols), views)


def _figure(
    saved: Saved, symbol: str, bars: pd.DataFrame, trades: pd.DataFrame, most: int, bots: studies.Windows
) -> Figure:
    first, last = stretches(len(bars), most)
    every_time = bars["date"].to_numpy()
    times = every_time[(first + last) // 2]
    sticks = {
        "type": "candlestick",
        "name": "price",
        "showlegend": False,
        "x": times,
        "open": bars["open"].to_numpy()[first],
        "high": np.maximum.reduceat(bars["high"].to_numpy(), first),
        "low": np.minimum.reduceat(bars["low"].to_numpy(), first),
        "close": bars["close"].to_numpy()[last],
        "increasing": {"line": {"color": palette.FAINT, "width": 1}, "fillcolor": "#fff"},
        "decreasing": {"line": {"color": palette.FAINT, "width": 1}, "fillcolor": palette.FAINT},
    }
    over, panels = studies.draw(bots, bars["close"], times, last)
    panels.insert(0, _position(saved, symbol, trades, every_time))
    traces = [*over, sticks, *_fills(trades.tail(MOST_FILLS // min(len(saved.symbols), prices.MOST_TABS)))]
    below = len(panels) * (PANEL + GAP)
    height, axes = 340 + below, {}
    for place, panel in enumerate(panels, 2):
        top = below - GAP - (place - 2) * (PANEL + GAP)
        domain = [(top - PANEL) / height, top / height]
        axes[f"yaxis{place}"] = panel.axis | {"domain": domain, "fixedrange": True}
        traces += [trace | {"yaxis": f"y{place}"} for trace in panel.traces]
    step = (times[-1] - times[0]) / max(1, len(times) - 1)
    daily = (every_time == every_time.astype("M8[D]")).all()
    x = charts.time_axis(
        range=[stamp(moment) for moment in (times[-IN_VIEW:][0] - step, times[-1] + step)],
        hoverformat="%Y-%m-%d" if daily else "%Y-%m-%d %H:%M",
        rangeslider={"visible": False},
        rangebreaks=_closed_hours(every_time),
        anchor=f"y{len(panels) + 1}",
    )
    currency = saved.data[saved.symbols.index(symbol)]["currency"]
    title = f"Price in {currency}, log scale" if currency else "Price, log scale"
    y = charts.axis(title, ",.6~r", ",.6~r", type="log", nticks=8, domain=[below / height, 1])
    y["range"] = np.log10(
        [sticks["low"][-IN_VIEW:].min() * 0.98, sticks["high"][-IN_VIEW:].max() * 1.02]
    ).tolist()
    return charts.figure(traces, x, y, height + 70, showlegend=True, **axes)


def _fills(trades: pd.DataFrame) -> list[Trace]:
    """A trace for the buys, one for the sales, and one for each kind of exit that there was."""
    kinds = trades["side"]
    if "reason" in trades:
        kinds = trades["reason"].where(trades["reason"].isin(MARKERS), kinds)
    traces = []
    for kind, (colour, shape) in MARKERS.items():
        if len(some := trades[kinds == kind]):
            dots = charts.dots(kind, some["date"], some["price"].to_numpy(float), colour, 11, shape)
            said = f"%{{x}}<br>{kind}: %{{customdata:,.6~r}} shares at %{{y}}<extra></extra>"
            traces.append(dots | {"customdata": some["shares"].to_numpy(float), "hovertemplate": said})
    return traces


def _position(saved: Saved, symbol: str, trades: pd.DataFrame, times: np.ndarray) -> studies.Panel:
    end = _ruins(saved).get(symbol) or times[-1]
    steps = np.concatenate([times[:1], trades["date"].to_numpy(times.dtype), [end]])
    held = np.append(0.0, trades["position"].to_numpy(float))
    line = charts.line(
        "position", steps, np.append(held, held[-1]), palette.AGENT, 1.2, charts.WHOLE, shape="hv"
    )
    fill = {"fill": "tozeroy", "fillcolor": palette.faded(palette.AGENT, 0.18), "showlegend": False}
    return studies.Panel([line | fill], charts.axis("Position", charts.PERCENT, ".1%", nticks=3))


def _ruins(saved: Saved) -> dict[str, np.datetime64]:
    """When each ruined part lost its position, which no fill records."""
    if len(saved.symbols) == 1:
        return dict(zip(saved.symbols, saved.account.times[saved.account.equity <= 0], strict=False))
    firsts = saved.run.table("parts.parquet").query("equity <= 0").drop_duplicates("symbol")
    return dict(zip(firsts["symbol"], firsts["date"].to_numpy(), strict=True))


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
