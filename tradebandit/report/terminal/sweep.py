"""A sweep in the terminal."""

from collections.abc import Iterator
from typing import Any

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from tradebandit.report.figures import count, number, percent, share
from tradebandit.report.terminal.tables import checked, data_notes, note, span, table

AXES = {"symbol": "Symbol", "agent": "Agent", "spacing": "Spacing", "learning_rate": "ε", "exploration": "γ"}
MOST_SYMBOLS = 10


def render(summary: dict[str, Any]) -> Iterator[RenderableType]:
    yield Text.assemble(
        *span(summary["data"]),
        f": {count(summary['cells'], 'cell')}, {count(summary['runs'], 'run')}, "
        f"by median {summary['rank_by']}",
    )
    yield from data_notes(summary["data"])
    yield from (note(f"Skipped {failure['source']}.") for failure in summary["failures"])
    yield _ranking(summary)
    if (shown := len(_shown(summary))) < summary["cells"]:
        yield f"These are {shown} of {summary['cells']:,} cells; cells.csv has them all."
    if summary["walk_forward"]:
        yield _walk_forward(summary["walk_forward"])
    if judged := [verdict for verdict in summary["verdicts"].values() if verdict["p_value"] is not None]:
        yield _verdicts(judged)
    yield from checked(summary)
    yield Text(summary["sentence"], style="bold")


def _brief(value: float | None) -> str:
    """Short enough for three of them to fit beside every axis in 80 columns."""
    return f"{value / 10:+,.0f}k%" if value and value >= 100 else percent(value)


def _shown(summary: dict[str, Any]) -> list[dict[str, Any]]:
    """The top cells, then the best of each symbol that has none among them."""
    ranked = {cell["symbol"] for cell in summary["top"]}
    others = list(summary["best_by_symbol"].values())[:MOST_SYMBOLS]
    return summary["top"] + [cell for cell in others if cell["symbol"] not in ranked]


def _ranking(summary: dict[str, Any]) -> Table:
    top, rank_by = _shown(summary), summary["rank_by"]
    choices = summary["settings"] | {"symbol": summary["data"]}
    axes = [axis for axis in AXES if len(choices[axis] or []) > 1] or ["agent"]
    extra = {} if rank_by in ("sharpe", "total_return") else {f"{rank_by}_p50": rank_by}
    extra |= (
        {"unsupervised_sharpe_p50": "Sharpe\nunsupervised"} if "unsupervised_sharpe_p50" in top[0] else {}
    )
    rows = table(
        *(AXES[axis] for axis in axes), "Sharpe", "Return", "5%", "95%", "Beat\nholding", *extra.values()
    )
    for cell in top:
        rows.add_row(
            *(
                f"{cell[axis]:.3g}" if isinstance(cell[axis], float) else str(cell[axis] or "")
                for axis in axes
            ),
            number(cell["sharpe_p50"]),
            _brief(cell["total_return_p50"]),
            *(_brief(cell[f"total_return_{end}"]) * (cell["runs"] > 1) for end in ("p5", "p95")),
            share(cell["beat_buy_and_hold"], cell["runs"]),
            *(number(cell[key], 3) for key in extra),
        )
    rows.add_section()
    for symbol in dict.fromkeys(cell["symbol"] for cell in top):
        held = summary["buy_and_hold"][symbol]
        words = [symbol] * ("symbol" in axes) + ["holding"]
        labels = [" ".join(words)] if len(axes) == 1 else words + [""] * (len(axes) - len(words))
        rows.add_row(*labels, number(held["sharpe"]), _brief(held["total_return"]), style="bold")
    return rows


def _walk_forward(by_symbol: dict[str, Any]) -> Table:
    rows = table("Walk-forward, medians", "Return", "A year", "Sharpe", "Drawdown")
    labels = {
        "stitched": "chosen on the past",
        "in_sample": "best in hindsight",
        "buy_and_hold": "buy-and-hold",
    }
    for symbol, walk in list(by_symbol.items())[:MOST_SYMBOLS]:
        rows.add_row(f"{symbol}, {count(walk['windows'], 'window')} from {walk['start']}", style="bold")
        for key, label in labels.items():
            median = {metric: spread["p50"] for metric, spread in walk[key].items()}
            rows.add_row(
                f"  {label}",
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
