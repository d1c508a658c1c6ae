"""Skill or luck: the verdict on one stage's cells, and its sentence."""

from dataclasses import dataclass

import numpy as np

from tradebandit.engine import Floats
from tradebandit.evaluation import luck
from tradebandit.evaluation.metrics import deviation, sharpe
from tradebandit.evaluation.overfitting import overfitting_probability
from tradebandit.jobs.sweep.playing import Player
from tradebandit.jobs.sweep.ranking import rankable_sharpe
from tradebandit.jobs.sweep.rows import mean_returns
from tradebandit.jobs.sweep.stages import Stage
from tradebandit.ledger.panel import CLOSE
from tradebandit.markets.trading.accounts import per_bar_returns
from tradebandit.report.figures import count, number
from tradebandit.report.metrics import LEVEL

LEAST_ROUNDS = 20


@dataclass(frozen=True)
class Verdict:
    symbol: str
    cells: int
    sentence: str
    edge: bool | None = None
    p_value: float | None = None
    p_holding: float | None = None
    p_timing: float | None = None
    deflated_sharpe: float | None = None
    pbo: float | None = None
    at_equal_risk: bool = True
    """Saved runs without it compared raw returns."""


def judge(player: Player, stage: Stage, rows: np.ndarray) -> Verdict:
    """`rows` are the stage's cells that were played."""
    name, bars, symbols = stage.name, stage.period.bars, len(player.plan.stages)
    tried, most_rounds = len(rows), rows["rounds"].max()
    if most_rounds < LEAST_ROUNDS:
        reason = f"{count(most_rounds, 'round')} cannot tell skill from luck; that takes {LEAST_ROUNDS}"
        return Verdict(name, 0, f"No verdict on {name}: {reason}.")
    if rows["rounds"].min() < LEAST_ROUNDS:
        rows = rows[rows["rounds"] >= LEAST_ROUNDS]
    held, (totals, squares) = stage.held_returns, rows["halves"].sum(axis=2).T
    risks, their_risk = deviation(totals, squares, bars), held.std(ddof=1)
    scales = risks / their_risk if their_risk > luck.NOISE else np.ones(len(rows))
    held_blocks = luck.block_sums(held)
    blocks = rows["blocks"][:, : len(held_blocks)]
    resolution = min(0.001, 0.005 / symbols)
    p_holding, p_timing = (
        min(1.0, symbols * luck.superiority_p_value(blocks - shares @ benchmark, resolution))
        for shares, benchmark in (
            (scales[:, None], held_blocks[None]),
            (rows["weights"], _symbols_blocks(stage)),
        )
    )
    ratios = rankable_sharpe(totals, squares, bars)
    best, root = int(ratios.argmax()), np.sqrt(stage.period.bars_per_year)
    leak = luck.likely_leak(ratios[best] * root, risks[best] * root, bars / root**2)
    best_cell = f"the best of {len(rows):,} cells" if len(rows) > 1 else "the one cell"
    if len(rows) < tried:
        best_cell += f" with {LEAST_ROUNDS} rounds or more"
    if leak:
        sentence = (
            f"No verdict on {name}: {best_cell} has a Sharpe ratio of {number(ratios[best] * root)}, "
            "which is too good to be true, and most likely a leak from the future."
        )
    else:
        sentence = _sentence(stage, best_cell, p_holding, p_timing, symbols)
    p_value = max(p_holding, p_timing)
    return Verdict(
        name,
        len(rows),
        sentence,
        None if leak else p_value < LEVEL,
        p_value,
        p_holding,
        p_timing,
        _deflated(player, stage, rows, scales, best),
        overfitting_probability(*rows["halves"].swapaxes(0, 1)),
    )


def _symbols_blocks(stage: Stage) -> Floats:
    """(symbols, blocks): what holding a constant weight in each would make, net of interest."""
    panel, first = stage.setup.panel, stage.setup.first
    returns = per_bar_returns(panel.prices[CLOSE, :, first:-1]) - stage.interest
    return luck.block_sums(returns * panel.listed[:, first:-2])


def _deflated(player: Player, stage: Stage, rows: np.ndarray, scales: Floats, best: int) -> float:
    """Of the returns less the benchmark's, which are scaled to each cell's own volatility."""
    held, (totals, squares) = stage.held_returns, rows["halves"].sum(axis=2).T
    apart = squares - 2 * scales * rows["products"] + scales**2 * (held @ held)
    ratios = np.where(apart > 1e-10 * squares, sharpe(totals - scales * held.sum(), apart, len(held)), np.nan)
    if np.isnan(ratios[best]):
        return np.nan
    defined = ratios[~np.isnan(ratios)]
    (by_day,) = player.replay(rows["cell"][[best]]).values()
    lead = mean_returns(stage, by_day, 1)[0][0] - scales[best] * held
    spread = defined.std(ddof=1) if len(defined) > 1 else 0.0
    return luck.deflated_sharpe(ratios[best], len(held), *luck.shape_of(lead), spread, len(ratios))


def _sentence(stage: Stage, best: str, p_holding: float, p_timing: float, symbols: int) -> str:
    held, p_value = stage.benchmark.name if stage.benchmark else "buy-and-hold", max(p_holding, p_timing)
    allowing = f", allowing for {symbols} symbols" if symbols > 1 else ""
    chance = f"p = {p_value:.{3 if p_value < 0.1 else 2}f}{allowing}"
    if p_value < LEVEL:
        return (
            f"An edge on {stage.name}: {best} beat {held} at equal risk, through its timing, by more "
            f"than luck explains ({chance})."
        )
    if stage.setup.panel.symbols > 1 or stage.benchmark:
        how = " only by its mix, and"
    else:  # holding less of a winner gives no lead at equal risk
        how = " only by holding less, and" if stage.held_returns.sum() < 0 else ", but"
    failed = {
        (True, True): f"neither beat {held} at equal risk nor timed the market better than luck would",
        (True, False): f"showed some timing, but did not beat {held} at equal risk by more than luck would",
        (False, True): f"beat {held} at equal risk{how} its timing was no better than luck",
    }[p_holding >= LEVEL, p_timing >= LEVEL]
    return f"No edge on {stage.name}: {best} {failed} ({chance})."
