"""Keep what a bot has said, so that neither new prices nor new code can change it."""

import numpy as np

from tradebandit.engine import Floats, Ints
from tradebandit.jobs.paper.account import Said
from tradebandit.ledger import Panel, Targets
from tradebandit.ledger.panel import CLOSE
from tradebandit.ledger.targets import OFF_SCHEDULE, options

OPTIONS = ("stop", "trail", "take", "max_bars", "drift", "scheduled")


def recorded(targets: Targets, panel: Panel, first: int) -> Said:
    """The rows of one lane from bar `first` on. Weights that are the same on every row keep a single one."""
    rows = slice(int(targets.bars.searchsorted(first)), None)
    bars, weights = targets.bars[rows], targets.weights[0]
    distances = None
    if targets.gaps.any():
        gaps = np.broadcast_to(targets.gaps[0], (3, len(targets.bars), panel.symbols))
        distances = (gaps[:, rows] / _closes(panel, bars)).swapaxes(0, 1)
    return Said(
        panel.times[bars],
        targets.signals[0, :, rows].T if targets.makes_trades else None,
        weights if len(weights) == 1 else weights[rows],
        distances,
        {name: targets.options[name].item() for name in OPTIONS},
    )


def targets_of(said: Said, panel: Panel) -> Targets:
    bars = panel.times.searchsorted(said.times)
    targets = Targets(bars, weights=_lane(said.weights), options=options(**said.options))
    if said.signals is not None:
        targets = targets._replace(signals=_lane(said.signals.T))
    if said.distances is not None:
        targets = targets._replace(gaps=_lane(said.distances.swapaxes(0, 1) * _closes(panel, bars)))
    return targets


def alike(old: Said, new: Said) -> bool:
    """Whether the one can go on where the other ends."""
    return old.options == new.options and all(
        (getattr(old, name) is None) == (getattr(new, name) is None) for name in ("signals", "distances")
    )


def continued(old: Said, new: Said, as_of: int) -> Said:
    """`old`, and then the rows of `new` that are later than `as_of`."""
    added = later(new.times, old.times, as_of)

    def joined(name: str) -> np.ndarray:
        before, after = getattr(old, name), getattr(new, name)
        if len(before) == len(after) == 1 and name == "weights" and np.array_equal(before, after):
            return before
        cells = np.broadcast_shapes(before.shape[1:], after.shape[1:])
        after = np.broadcast_to(after, (len(new.times), *cells))[added]
        return np.concatenate([np.broadcast_to(before, (len(old.times), *cells)), after])

    signals = None
    if new.signals is not None:
        signals = joined("signals")
        if old.times[-1] == as_of and not (new.signals[new.times == as_of] & OFF_SCHEDULE).any():
            signals[len(old.times) - 1] &= ~np.uint8(OFF_SCHEDULE)
    distances = None if new.distances is None else joined("distances")
    return Said(joined("times"), signals, joined("weights"), distances, old.options)


def later(new: Ints, old: Ints, as_of: int) -> np.ndarray:
    """Which of the times `new` to add. The next bar may show that the last close did end a period."""
    return (new >= as_of) & (new > old[-1])


def _closes(panel: Panel, bars: Ints) -> Floats:
    return panel.prices[CLOSE][:, bars].T


def _lane(array: np.ndarray) -> np.ndarray:
    return np.array(array[None], order="C")
