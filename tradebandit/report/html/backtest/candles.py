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

MOST_CANDLES, MOST_FILLS = 54_000, 10_000
"""Each is shared among the symbols that are drawn. With indicators, a candle counts twice."""
IN_VIEW = 150
PANEL, GAP = 62, 22
"""The height of a strip below the candles, and of the space above it, in pixels."""
NO_LEVELS = pd.DataFrame(columns=["date", "symbol"])
MARKERS = {
    "buy": (palette.GAIN, "triangle-up"),
    "sell": (palette.LOSS, "triangle-down"),
    "stop": (palette.STOP, "x"),
    "trail": (palette.STOP, "x"),
    "take": (palette.TAKE, "diamond"),
    "max_bars": (palette.FAINT, "square"),
    "delisted": (palette.INK, "square"),
    "ruin": (palette.INK, "x"),
}


def chart(saved: Saved) -> Chart:
    levels = saved.run.table("levels.parquet") if saved.run.has("levels.parquet") else NO_LEVELS
    bars = prices.by_symbol(saved.run.table("bars.parquet"), saved.charted)
    trades, own_levels = (prices.by_symbol(rows, saved.charted) for rows in (saved.trades, levels))
    bots = studies.windows(bot for bot in saved.summary["bots"] if _is_built_in(bot, saved.settings["bots"]))
    most = min(charts.WHOLE, MOST_CANDLES // len(bars) // (2 if bots else 1))
    most_fills, views = MOST_FILLS // len(bars), {}
    for symbol, own in bars.items():
        marks = _levels(own_levels[symbol].tail(most), own, trades[symbol]) + _fills(
            trades[symbol].tail(most_fills), own
        )
        views[symbol] = _figure(saved, symbol, own, marks, most, bots)
    caption = f"The fills of {saved.account.whose}. Double-click for the whole period."
    if len(levels):
        caption += " The steps are the stop and the take that stood during each bar."
    if bots:
        caption += f" The indicators are those of {', '.join(bots)}."
    if (longest := max(map(len, bars.values()))) > most:
        caption += f" A candle merges up to {-(-longest // most):,} bars; a fill stands at its own time."
    if max(map(len, trades.values())) > most_fills:
        caption += f" Only the latest {most_fills:,} fills are marked."
    return Chart("Prices and fills", caption + saved.tabs_note, views)


def _is_built_in(bot: str, chosen: list[str]) -> bool:
    """A user's bot may have a built-in one's name, but it is chosen by its file or as a function."""
    kinds = {str(choice).partition(":")[0].lower().replace("_", "-") for choice in chosen}
    return bool(kinds & {bot.partition(":")[0], "default", "all"})


def _figure(
    saved: Saved, symbol: str, bars: pd.DataFrame, marks: list[Trace], most: int, bots: studies.Windows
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
    panels.insert(0, _position(saved, symbol))
    traces = [*over, sticks, *marks]
    below = len(panels) * (PANEL + GAP)
    height, axes = 340 + below, {}
    for place, panel in enumerate(panels, 2):
        top = below - GAP - (place - 2) * (PANEL + GAP)
        domain = [(top - PANEL) / height, top / height]
        axes[f"yaxis{place}"] = panel.axis | {"domain": domain, "fixedrange": True}
        traces += [trace | {"yaxis": f"y{place}"} for trace in panel.traces]
    recent = _first_view(times, marks)
    step = (times[-1] - times[0]) / max(1, len(times) - 1)
    daily = (every_time == every_time.astype("M8[D]")).all()
    x = charts.time_axis(
        range=[stamp(moment) for moment in (times[recent][0] - step, times[-1] + step)],
        hoverformat="%Y-%m-%d" if daily else "%Y-%m-%d %H:%M",
        rangeslider={"visible": False},
        rangebreaks=_closed_hours(every_time),
        anchor=f"y{len(panels) + 1}",
    )
    currency = saved.data[saved.symbols.index(symbol)]["currency"]
    title = f"Price in {currency}, log scale" if currency else "Price, log scale"
    y = charts.axis(title, ",.6~r", ",.6~r", type="log", nticks=8, domain=[below / height, 1])
    y["range"] = np.log10([sticks["low"][recent].min() * 0.98, sticks["high"][recent].max() * 1.02]).tolist()
    return charts.figure(traces, x, y, height + 70, showlegend=True, **axes)


def _first_view(times: np.ndarray, marks: list[Trace]) -> slice:
    """The latest candles, and more if that brings the last fill into view."""
    filled = [trace["x"][-1] for trace in marks if trace["mode"] == "markers"]
    since = len(times) - int(times.searchsorted(max(filled))) if filled else 0
    return slice(-(since + IN_VIEW // 2 if IN_VIEW // 2 < since < 3 * IN_VIEW else IN_VIEW), None)


def _fills(trades: pd.DataFrame, bars: pd.DataFrame) -> list[Trace]:
    """A trace for the buys, one for the sales, and one for each kind of exit that there was."""
    kinds, when = trades["side"].to_numpy(str), trades["date"].to_numpy(bars["date"].dtype)
    if "reason" in trades:
        reasons = trades["reason"].to_numpy(str)
        kinds = np.where(np.isin(reasons, list(MARKERS)), reasons, kinds)
    height, shares, at = trades["price"].to_numpy(float), trades["shares"].to_numpy(float), "at"
    if "quoted_scale" in bars:  # the fills are as they were quoted, and the candles adjusted
        scale = bars["quoted_scale"].fillna(1.0).to_numpy()[bars["date"].searchsorted(when, "right") - 1]
        height, at = height / scale, "at an adjusted"
    traces = []
    for kind, (colour, shape) in MARKERS.items():
        if (some := kinds == kind).any():
            said = f"%{{x}}<br>{kind}: %{{customdata:,.6~r}} shares {at} %{{y}}<extra></extra>"
            dots = charts.dots(kind, when[some], height[some], colour, 11, shape)
            traces.append(dots | {"customdata": shares[some], "hovertemplate": said})
    return traces


def _levels(levels: pd.DataFrame, bars: pd.DataFrame, trades: pd.DataFrame) -> list[Trace]:
    """Steps that span each bar on which a level stood, and break between one position and the next."""
    if levels.empty:
        return []
    times, every_time = levels["date"].to_numpy(), bars["date"].to_numpy()
    half = np.diff(every_time).min() // 2
    ends = np.diff(every_time.searchsorted(times), append=-1) != 1
    entries = trades["date"][np.sign(trades["position"]).diff().ne(0) & trades["position"].ne(0)]
    ends |= np.diff(entries.searchsorted(times, "right"), append=-1) != 0
    kept = np.column_stack([np.ones((len(times), 2), bool), ends]).ravel()
    x, traces = np.column_stack([times - half, times + half, times + half]).ravel()[kept], []
    for kind, colour in (("stop", palette.STOP), ("take", palette.TAKE)):
        level = levels[kind].where(levels[kind] > 0).to_numpy(float)
        if not np.isnan(level).all():
            y = np.column_stack([level, level, np.full(len(level), np.nan)]).ravel()[kept]
            traces.append(charts.line(f"{kind} level", x, y, colour, 1.3, len(x), hoverinfo="y+name"))
    return traces


def _position(saved: Saved, symbol: str) -> studies.Panel:
    times = saved.account.times
    line = charts.line(
        "position", times, saved.positions[symbol], palette.AGENT, 1.2, charts.detail(times, 4000), shape="hv"
    )
    fill = {"fill": "tozeroy", "fillcolor": palette.faded(palette.AGENT, 0.18), "showlegend": False}
    return studies.Panel([line | fill], charts.axis("Position", charts.PERCENT, ".1%", nticks=3))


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
