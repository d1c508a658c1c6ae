"""A sweep's cells as a ranked table."""

import numpy as np
import pandas as pd

from tradebandit.engine import Floats, Ints
from tradebandit.evaluation.metrics import METRICS, SPREAD, sharpe
from tradebandit.jobs.sweep.plan import Plan
from tradebandit.report.metrics import LOWER_IS_BETTER


def ranked_cells(plan: Plan, rows: np.ndarray, rank_by: str) -> pd.DataFrame:
    """The columns of `cells.csv`, best first by the median of `rank_by`, and indexed by the cell's number."""
    table = pd.DataFrame([cell.described() for cell in plan.cells])
    table["rounds"], table["runs"] = rows["rounds"], rows["runs"]
    table["beat_buy_and_hold"] = rows["beat"]
    figures = np.where(np.isfinite(rows["spread"]), rows["spread"], np.nan).reshape(len(rows), -1)
    table = table.join(
        pd.DataFrame(figures, columns=[f"{metric}_{key}" for metric in METRICS for key in SPREAD])
    )
    return table.sort_values(f"{rank_by}_p50", ascending=rank_by in LOWER_IS_BETTER, kind="stable")


def rankable_sharpe(total: Floats, squares: Floats, count: Floats | Ints | int) -> Floats:
    """An undefined ratio ranks last."""
    ratio = sharpe(total, squares, count)
    return np.where(np.isnan(ratio), -np.inf, ratio)
