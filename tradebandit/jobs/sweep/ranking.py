"""A sweep's cells as a ranked table."""

from typing import Any

import numpy as np
import pandas as pd

from tradebandit.engine import Floats, Ints
from tradebandit.errors import about, unknown
from tradebandit.evaluation.metrics import METRICS, SPREAD, sharpe
from tradebandit.evaluation.statistics import CURVE_STATISTICS, TRADE_STATISTICS
from tradebandit.jobs.sweep import layout
from tradebandit.jobs.sweep.plan import Plan
from tradebandit.report.metrics import LOWER_IS_BETTER

FIGURES = (*METRICS, "money_weighted_return", "turnover", *CURVE_STATISTICS, *TRADE_STATISTICS)


def figure_named(typed: str) -> str:
    if (name := typed.lower().replace("-", "_")) not in FIGURES:
        with about("rank_by"):
            raise unknown("metric", name, FIGURES)
    return name


def ranked_cells(plan: Plan, rows: np.ndarray, rank_by: str) -> pd.DataFrame:
    """The columns of `cells.csv`, best first by the median of `rank_by`, and indexed by the cell's number."""
    played = np.flatnonzero(rows["runs"])
    medians = rows["spread"][played, plan.gauge.figures.index(rank_by), SPREAD.index("p50")]
    scores = np.where(np.isfinite(medians), medians if rank_by in LOWER_IS_BETTER else -medians, np.inf)
    numbers = played[np.argsort(scores, kind="stable")]
    counts = {"rounds": "rounds", "runs": "runs", "beat_buy_and_hold": "beat"}
    columns = [f"{figure}_{key}" for figure in plan.gauge.figures for key in SPREAD]
    figures = rows["spread"][numbers].reshape(len(numbers), len(columns))
    figures[~np.isfinite(figures)] = np.nan
    described = plan.described(numbers).assign(
        **{name: rows[field][numbers] for name, field in counts.items()}
    )
    return pd.concat([described, pd.DataFrame(figures, numbers, columns)], axis=1)


def records(plan: Plan, table: pd.DataFrame) -> list[dict[Any, Any]]:
    """Some of its rows. A whole number stays one, though other cells leave gaps in its column."""
    gapped = [column for column in ("spacing", *plan.grid.parameters) if table[column].dtype.kind == "f"]
    return [
        cell | {column: int(cell[column]) for column in gapped if cell[column].is_integer()}
        for cell in (dict(zip(table.columns, row, strict=True)) for row in table.to_numpy(object).tolist())
    ]


def neighbours(plan: Plan, table: pd.DataFrame) -> pd.DataFrame:
    """The rows of the cells that are one step from the best."""
    stage, cell = divmod(int(table.index[0]), len(plan.grid))
    return table[table.index.isin(stage * len(plan.grid) + layout.neighbours(plan.grid, cell))]


def rankable_sharpe(total: Floats, squares: Floats, count: Floats | Ints | int) -> Floats:
    """An undefined ratio ranks last."""
    ratio = sharpe(total, squares, count)
    return np.where(np.isnan(ratio), -np.inf, ratio)
