"""The page of a supervisor's training or record, and its part of a supervised backtest's."""

from functools import partial
from typing import Any

import pandas as pd

from tradebandit.report.figures import count, number, percent, share
from tradebandit.report.html import charts, palette
from tradebandit.report.html.account.ledger import newest
from tradebandit.report.html.page import Chart, Figure, Page, Row, Section, Table, Tile, facts
from tradebandit.report.html.prices import MOST_TABS
from tradebandit.report.html.thinning import extremes
from tradebandit.report.terminal.supervise import amount
from tradebandit.runs import SavedRun

OUTCOMES = {"without": "without the supervisor", "with": "with the supervisor", "avoided": "vetoed"}
COLOURS = {"without": palette.HOLDING, "with": palette.AGENT, "avoided": palette.LOSS}
ABOUT = (
    "robot",
    "symbol",
    "features",
    "components",
    "topology",
    "trained_until",
    "training_trades",
    "reliability",
)
PREDICTIONS = "The line is what the network expected of each trade, and the dots are how the trades ended."


def page(run: SavedRun) -> Page:
    summary, trades, training = run.result, run.table("supervisor.csv"), run.kind == "supervise_train"
    unit = summary["unit"]
    money = partial(amount, unit=unit)
    forms: dict[str, Any] = dict.fromkeys(["prediction", "corrected", "threshold", "result"], money)
    listed = newest(
        "Wanted trades",
        count(len(trades), "trade"),
        trades,
        "supervisor.csv",
        reliability=lambda value: f"{value:.3g}",
        **forms,
    )
    predictions: list[Chart | Table] = [
        Chart("Predictions against results", PREDICTIONS, {"": _predictions(trades, unit)}),
        listed,
    ]
    about = facts("The network", {key: summary.get(key) for key in ABOUT})
    sections = [
        Section("The final test" if training else "Profit", [*_profit(run), _outcomes(summary)]),
        Section("Training", _training(run) if training else []),
        Section("Predictions", predictions if len(trades) else []),
        Section("Assumptions", [about, facts("Settings", run.header["settings"])]),
    ]
    tiles = [
        Tile(
            f"Profit {key}",
            money(summary[key]["profit"]),
            count(summary[key]["trades"], "closed trade"),
            COLOURS[key],
        )
        for key in ("with", "without")
    ]
    tiles.append(
        Tile(
            "Vetoed", f"{summary['vetoed']:,}", f"of {count(summary['wanted'], 'wanted trade')}", palette.LOSS
        )
    )
    if training:
        error, baseline = (money(summary["test"][key], signed=False) for key in ("error", "mean_error"))
        tiles.append(Tile("Error on unseen trades", error, f"always guessing the mean: {baseline}"))
    span = (
        f"trained until {summary['trained_until']}"
        if training
        else f"from {summary['start']} to {summary['end']}"
    )
    subtitle = f"Supervisor for {summary['robot']} on {summary['symbol']} · {span}"
    return Page(summary["name"], subtitle, summary["sentence"], tiles, sections, summary["notes"])


def in_backtest(run: SavedRun, colours: dict[str, str]) -> list[Chart | Table]:
    summary = run.result
    rows = [
        Row(
            [
                bot,
                *(f"{counts[key]:,}" for key in ("wanted", "judged", "vetoed")),
                *(percent(one["bots"][bot]["total_return"]) for one in (summary["unsupervised"], summary)),
            ],
            colours.get(bot, palette.OTHER),
        )
        for bot, counts in summary["supervisor"]["bots"].items()
    ]
    head = ["Bot", "Trades wanted", "Judged", "Vetoed", "Return without", "Return with"]
    blocks: list[Chart | Table] = [Table("With and without the supervisor", "Each bot alone.", head, rows)]
    trades = run.table("supervisor.csv").dropna(subset="prediction")
    groups = list(trades.groupby([key for key in ("bot", "symbol") if key in trades], sort=False))
    views = {
        ", ".join(map(str, keys)): _predictions(some, "return", 500) for keys, some in groups[:MOST_TABS]
    }
    caption = PREDICTIONS
    if len(groups) > MOST_TABS:
        caption += f" These are the first {MOST_TABS} of {len(groups)} networks."
    return [*blocks, Chart("Predictions against results", caption, views)] if views else blocks


def _axis(title: str, unit: str) -> dict[str, Any]:
    if unit == "return":
        return charts.axis(title, charts.PERCENT, ".2%")
    return charts.axis(f"{title}, in the file's unit", hover=",.4~r")


def _predictions(trades: pd.DataFrame, unit: str, most: int = 4000) -> Figure:
    traces = []
    for name, allowed, colour, symbol in (
        ("allowed", True, palette.AGENT, "circle"),
        ("vetoed", False, palette.LOSS, "x"),
    ):
        some = trades[trades["allowed"] == allowed]
        some = some.iloc[extremes(some["result"].to_numpy(float), most)]
        traces.append(charts.dots(name, some["date"], some["result"].to_numpy(float), colour, 8, symbol))
    traces.append(charts.line("prediction", trades["date"], trades["prediction"], palette.INK, 1.5, most))
    if not trades["corrected"].equals(trades["prediction"]):
        traces.append(charts.line("corrected", trades["date"], trades["corrected"], "#009e73", 1.3, most))
    if trades["threshold"].notna().any():
        traces.append(
            charts.line("threshold", trades["date"], trades["threshold"], palette.FAINT, 1, most, "dash")
        )
    return charts.figure(traces, charts.time_axis(), _axis("Profit of a trade", unit), 360)


def _profit(run: SavedRun) -> list[Chart]:
    if not len(profit := run.table("profit.csv")):
        return []
    traces = [
        charts.line(OUTCOMES[key], profit["date"], profit[key], COLOURS[key], width, shape="hv")
        for key, width in (("with", 3), ("without", 1.4))
    ]
    figure = charts.figure(traces, charts.time_axis(), _axis("Profit so far", run.result["unit"]), 340)
    return [Chart("Profit with and without", "The profit so far, as each trade closed.", {"": figure})]


def _outcomes(summary: dict[str, Any]) -> Table:
    rows = []
    for key, label in OUTCOMES.items():
        some = summary[key]
        won = share(some["won"], some["trades"]) if some["trades"] else ""
        figures = (amount(some[figure], summary["unit"]) for figure in ("mean", "profit"))
        rows.append(Row([label, f"{some['trades']:,}", won, *figures], COLOURS[key]))
    caption = "A vetoed trade is followed to its end, so that the veto can be judged."
    return Table("Closed trades", caption, ["", "Trades", "Won", "Mean", "Profit"], rows)


def _training(run: SavedRun) -> list[Chart | Table]:
    epochs, unit, topologies = run.table("epochs.csv"), run.result["unit"], run.result["topologies"]
    traces = [
        charts.line(name, epochs["epoch"], epochs[f"{name}_error"], colour, 2)
        for name, colour in (("training", palette.AGENT), ("validation", palette.SECOND))
    ]
    traces += [charts.mark("stopped", one["epochs"], palette.FAINT) for one in topologies if one["chosen"]]
    figure = charts.figure(
        traces, charts.axis("Epoch"), _axis("Root mean square error", unit), **charts.MARKS
    )
    rows = [
        Row(
            [
                f"{one['topology']} (chosen)" if one["chosen"] else one["topology"],
                *(number(one[key], 0) for key in ("weights", "epochs")),
                amount(one["error"], unit, signed=False),
                number(one["p_value"], 3),
            ],
            style="strong" if one["chosen"] else "",
        )
        for one in topologies
    ]
    caption = "Where validation error rises while training error falls, the network is learning noise."
    chosen = (
        "Each fold counts at its own best epoch, so these errors lie below the curve. "
        "The smallest that is not significantly worse than the best is chosen."
    )
    return [
        Chart("Training and validation error", caption, {"": figure}, False),
        Table(
            "Topologies",
            chosen,
            ["Hidden units", "Weights", "Epochs", "Error", "p, worse than best"],
            rows,
            False,
        ),
    ]
