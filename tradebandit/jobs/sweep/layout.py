"""Where cells lie in their grid: its corners, and a cell's neighbours."""

from itertools import product

import numpy as np
import pandas as pd

from tradebandit.bots.options import OPTIONS
from tradebandit.engine import Floats, Ints
from tradebandit.jobs.sweep.axes import RATES
from tradebandit.jobs.sweep.grid import UNUSED, Grid
from tradebandit.jobs.sweep.ranges import order

MOST_CORNERS = 64


def corners(grid: Grid) -> list[int]:
    """For each agent and bot, the cells that lie furthest out in the bots' own parameters."""
    own = [column for column in grid.parameters if column in grid.own or column not in OPTIONS]
    families, ranks, found = _families(grid), _ranks(grid, own), []
    for family in np.unique(families):
        cells = np.flatnonzero(families == family)
        spans = np.ptp(ranks[:, cells], axis=1)
        scaled = ranks[spans > 0][:, cells] / spans[spans > 0, None]
        found += [int(cells[(signs @ scaled).argmax()]) for signs in _directions(len(scaled))]
    return list(dict.fromkeys(found))


def neighbours(grid: Grid, cell: int) -> Ints:
    """The cells that are one step from it along one axis."""
    families, ranks = _families(grid), _ranks(grid, [*grid.parameters, "spacing", *RATES])
    return np.flatnonzero((families == families[cell]) & (np.abs(ranks - ranks[:, [cell]]).sum(axis=0) == 1))


def _families(grid: Grid) -> Ints:
    """A number that the cells of one agent share or, with none, the variants of one bot."""
    plain, _ = pd.factorize(np.array([*(bot.name.partition(":")[0] for bot in grid.bots), ""]))
    return plain[grid.steps["bot"]] * len(grid.agents) + grid.steps["agent"]


def _ranks(grid: Grid, columns: list[str]) -> Ints:
    """(columns, cells): each cell's place among the column's values."""
    ranks = np.empty((len(columns), len(grid)), np.int32)
    for row, column in zip(ranks, columns, strict=True):
        if column in grid.named:
            codes, distinct = pd.factorize(grid.column(column))
            keys = [order(value) for value in distinct.tolist()]
            row[:] = np.append(np.argsort(sorted(range(len(keys)), key=keys.__getitem__)), UNUSED)[codes]
        else:
            row[:] = grid.steps[column]
    return ranks


def _directions(axes: int) -> Floats:
    """Toward each corner or, where they are too many, toward the two ends and some others."""
    if 2**axes <= MOST_CORNERS:
        return np.array(list(product((1, -1), repeat=axes)), float)
    some = np.random.default_rng(0).choice((1.0, -1.0), (MOST_CORNERS, axes))
    some[0], some[1] = 1, -1
    return some
