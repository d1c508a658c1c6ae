"""A sweep in the terminal."""

from collections.abc import Iterator
from typing import Any

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from tradebandit.report import cells as naming
from tradebandit.report.figures import count, number, percent, share
from tradebandit.report.metrics import METRIC_FORMS
from tradebandit.report.terminal.tables import checked, data_notes, note, span, table

SHORT = {"learning_rate": "ε", "exploration": "γ"}
MOST_SYMBOLS = 10
MOST_FAILURES = 5


def render(summary: dict[str, Any]) -> Iterator[RenderableType]:
    size = count(summary["cells"], "cell")
    if summary["runs"] > summary["cells"]:
        size += f", {count(summary['runs'], 'run')}, by median {summary['rank_by']}"
    else:
        size += (
            f" of {', '.join(dict.fromkeys(map(naming.family, summary['top'])))}" if _alike(summary) else ""
        )
        size += f", by {summary['rank_by']}"
    yield Text.assemble(*span(summary["data"]), f": {size}")
    yield from data_notes(summary["data"])
    yield from map(note, [*summary.get("notes", ()), *naming.failures(summary, MOST_FAILURES)])
    yield _ranking(summary)
    if (shown := len(_shown(summary))) < summary["cells"]:
        rest = "; cells.csv has them all" if summary["settings"].get("save", True) else ""
        yield f"These are {shown} of {summary['cells']:,} cells{rest}."
    if near := naming.neighbourhood(summary):
        yield near
    if summary["walk_forward"]:
        yield _walk_forward(summary)
    if judged := [verdict for verdict in summary["verdicts"].values() if verdict["p_value"] is not None]:
        yield _verdicts(judged)
    yield from checked(summary)
    yield Text(summary["sentence"], style="bold")


def _alike(summary: dict[str, Any]) -> bool:
    """Whether all the cells have one agent or, with none, one bot."""
    agents = summary["settings"]["agent"]
    return len(agents) == 1 and (agents != ["none"] or len(summary["bots"]) == 1)


def _brief(value: float | None) -> str:
    """Short enough for three of them to fit beside every axis in 80 columns."""
    return f"{value / 10:+,.0f}k%" if value and value >= 100 else percent(value)


def _shown(summary: dict[str, Any]) -> list[dict[str, Any]]:
    """The top cells, then the best of each symbol that has none among them."""
    ranked = {cell["symbol"] for cell in summary["top"]}
    others = list(summary["best_by_symbol"].values())[:MOST_SYMBOLS]
    return summary["top"] + [cell for cell in others if cell["symbol"] not in ranked]


def _ranking(summary: dict[str, Any]) -> Table:
    top, rank_by, settings = _shown(summary), summary["rank_by"], summary["settings"]
    names: dict[str, Any] = (
        {"Symbol": lambda cell: cell["symbol"]} if len(summary["buy_and_hold"]) > 1 else {}
    )
    axes = {axis: SHORT.get(axis, name) for axis, name in naming.axes(summary).items()}
    axes = {
        axis: name
        for axis, name in axes.items()
        if axis not in naming.SETTINGS or len(settings[axis] or []) > 1
    }
    if not _alike(summary) or not (axes or names):
        names["Bot" if settings["agent"] == ["none"] else "Agent"] = naming.family
    metrics = {"sharpe": "Sharpe", "total_return": "Return"}
    more: dict[str, Any] = {}
    if summary["runs"] > summary["cells"]:
        for heading, key in (("5%", "total_return_p5"), ("95%", "total_return_p95")):
            more[heading] = lambda cell, key=key: _brief(cell[key]) if cell["runs"] > 1 else ""
        more["Beat\nholding"] = lambda cell: share(cell["beat_buy_and_hold"], cell["runs"])
    else:
        metrics |= {"cagr": "A year", "max_drawdown": "Drawdown", "trades": "Fills"}
    metrics.setdefault(rank_by, rank_by)
    if "unsupervised_sharpe_p50" in top[0]:
        more["Sharpe\nunsupervised"] = lambda cell: number(cell["unsupervised_sharpe_p50"])
    forms = {metric: _brief if metric == "total_return" else METRIC_FORMS[metric][1] for metric in metrics}
    rows = table(*names, *axes.values(), *metrics.values(), *more)
    for cell in top:
        rows.add_row(
            *(name(cell) for name in names.values()),
            *(_value(axis, cell[axis]) for axis in axes),
            *(form(cell[f"{metric}_p50"]) for metric, form in forms.items()),
            *(spelt(cell) for spelt in more.values()),
        )
    rows.add_section()
    width = len(names) + len(axes)
    for symbol in dict.fromkeys(cell["symbol"] for cell in top):
        held = summary["buy_and_hold"][symbol]
        words = [symbol, naming.held(summary)] if "Symbol" in names else [naming.held(summary)]
        labels = [" ".join(words)] if width == 1 else words + [""] * (width - len(words))
        rows.add_row(*labels, *(form(held[metric]) for metric, form in forms.items()), style="bold")
    return rows


def _value(axis: str, value: Any) -> str:
    return f"{value:.3g}" if axis in SHORT and value is not None else naming.spell(value)


def _walk_forward(summary: dict[str, Any]) -> Table:
    by_symbol, medians, names = (
        summary["walk_forward"],
        summary["runs"] > summary["cells"],
        naming.walks(summary),
    )
    rows = table(
        "Walk-forward, medians" if medians else "Walk-forward", "Return", "A year", "Sharpe", "Drawdown"
    )
    for symbol, walk in list(by_symbol.items())[:MOST_SYMBOLS]:
        rows.add_row(f"{symbol}, {count(walk['windows'], 'window')} from {walk['start']}", style="bold")
        for key in filter(walk.get, names):
            median = {metric: spread["p50"] for metric, spread in walk[key].items()}
            rows.add_row(
                f"  {names[key]}",
                percent(median["total_return"]),
                percent(median["cagr"]),
                number(median["sharpe"]),
                percent(median["max_drawdown"]),
            )
    if len(by_symbol) > MOST_SYMBOLS:
        rows.add_row(f"and {len(by_symbol) - MOST_SYMBOLS} more in --json", style="dim")
    return rows


def _verdicts(verdicts: list[dict[str, Any]]) -> Table:
    rows = table(
        "Skill or luck", "p, against\nholding", "p, of\ntiming", "Deflated\nSharpe", "Chance of\noverfitting"
    )
    for verdict in sorted(verdicts, key=lambda verdict: verdict["p_value"])[:MOST_SYMBOLS]:
        figures = (number(verdict[key], 3) for key in ("p_holding", "p_timing", "deflated_sharpe"))
        rows.add_row(verdict["symbol"], *figures, percent(verdict["pbo"], signed=False))
    return rows
