"""Skill or luck: the verdict on one symbol's cells, and its sentence."""

from typing import Any

import numpy as np

from tradebandit.evaluation import luck, overfitting
from tradebandit.evaluation.metrics import sharpe
from tradebandit.jobs.sweep.ranking import rankable_sharpe
from tradebandit.jobs.trading import baselines
from tradebandit.markets.one_symbol.track import Track
from tradebandit.report.figures import count
from tradebandit.report.metrics import LEVEL

LEAST_ROUNDS = 20


def judge(symbol: str, rows: np.ndarray, track: Track, symbols: int) -> dict[str, Any]:
    """`rows` are the symbol's cells, `track` is any of its tracks, and `symbols` were tried in all."""
    tried, most_rounds = len(rows), rows["rounds"].max()
    rows = rows[rows["rounds"] >= LEAST_ROUNDS]
    verdict: dict[str, Any] = {"symbol": symbol, "cells": len(rows)}
    if not len(rows):
        figures = ("edge", "p_value", "p_holding", "p_timing", "deflated_sharpe", "pbo")
        reason = f"{count(most_rounds, 'round')} cannot tell skill from luck; that takes {LEAST_ROUNDS}"
        return verdict | dict.fromkeys(figures) | {"sentence": f"No verdict on {symbol}: {reason}."}
    held = baselines.mean_returns([baselines.holding(track)], 1)[0][0]
    bars = len(held)
    held_blocks = np.add.reduceat(held, luck.block_starts(bars, luck.SPA_BLOCKS))
    blocks = rows["blocks"][:, : len(held_blocks)]
    for name, benchmark in (
        ("p_holding", held_blocks),
        ("p_timing", rows["position"][:, None] * held_blocks),
    ):
        p_value = luck.superiority_p_value(blocks - benchmark, resolution=min(0.001, 0.005 / symbols))
        verdict[name] = min(1.0, p_value * symbols)
    totals, squares = rows["halves"].swapaxes(0, 1)
    p_value = max(verdict["p_holding"], verdict["p_timing"])
    best = rankable_sharpe(totals.sum(axis=1), squares.sum(axis=1), bars).argmax()
    verdict |= {
        "edge": bool(p_value < LEVEL),
        "p_value": p_value,
        "deflated_sharpe": _deflated(rows["excess_powers"], best, bars),
        "pbo": overfitting.overfitting_probability(totals, squares),
    }
    return verdict | {"sentence": _sentence(verdict, tried, symbols)}


def _deflated(powers: np.ndarray, best: Any, bars: int) -> float:
    ratios = sharpe(powers[:, 0], powers[:, 1], bars)
    defined = ratios[~np.isnan(ratios)]
    spread = defined.std(ddof=1) if len(defined) > 1 else 0.0
    return luck.deflated_sharpe(ratios[best], bars, *luck.shape_of(powers[best], bars), spread, len(ratios))


def _sentence(verdict: dict[str, Any], tried: int, symbols: int) -> str:
    symbol, cells = verdict["symbol"], verdict["cells"]
    best = f"the best of {cells:,} cells" if cells > 1 else "the one cell"
    if cells < tried:
        best += f" with {LEAST_ROUNDS} rounds or more"
    allowing = f", allowing for {symbols} symbols" if symbols > 1 else ""
    p_value = f"p = {verdict['p_value']:.{3 if verdict['p_value'] < 0.1 else 2}f}{allowing}"
    if verdict["edge"]:
        return (
            f"An edge on {symbol}: {best} beat buy-and-hold, through its timing, by more than luck "
            f"explains ({p_value})."
        )
    failed = {
        (True, True): "neither beat buy-and-hold nor timed the market better than luck would",
        (True, False): "showed some timing, but did not beat buy-and-hold by more than luck would",
        (False, True): "beat buy-and-hold only by holding less, and its timing was no better than luck",
    }[verdict["p_holding"] >= LEVEL, verdict["p_timing"] >= LEVEL]
    return f"No edge on {symbol}: {best} {failed} ({p_value})."
