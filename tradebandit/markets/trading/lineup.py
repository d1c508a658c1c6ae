"""A run's bots as the ledger's targets, stacked so that few walks serve them all."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tradebandit.engine import Bools, Ints
from tradebandit.ledger import Book, Targets, Walked

Group = tuple[Ints, Targets]
"""Some bots' places, and their targets with a lane for each."""


@dataclass(frozen=True, eq=False)
class Lineup:
    names: tuple[str, ...]
    groups: tuple[Group, ...]
    polled: Bools
    """Which bots are asked just at an agent's decisions. Those have a row for each, and are one group."""

    @classmethod
    def of(cls, names: Sequence[str], targets: Sequence[Targets]) -> "Lineup":
        """Of bots that run as written."""
        return cls(tuple(names), grouped(dict(enumerate(targets))), np.zeros(len(names), bool))

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, bot: int) -> Targets:
        group, lane = self._places[bot]
        return self.groups[group][1].of_lanes(slice(lane, lane + 1))

    def replacing(self, targets: Mapping[int, Targets]) -> "Lineup":
        return Lineup(
            self.names, grouped({bot: targets.get(bot, self[bot]) for bot in range(len(self))}), self.polled
        )

    def walk(self, bots: Ints, run: Callable[[Targets, int], Walked]) -> Walked:
        """Walk those bots, group by group. `run` gets targets, and how many lanes they stand for."""
        groups, lanes = self._places[bots].T
        pieces = []
        for group in np.unique(groups) if len(self.groups) > 1 else [0]:
            own = np.flatnonzero(groups == group)
            places, targets = self.groups[group]
            whole = len(own) == len(places) and (lanes[own] == np.arange(len(own))).all()
            pieces.append((own, run(targets if whole else targets.of_lanes(lanes[own]), len(own))))
        return gathered(pieces)

    @cached_property
    def _places(self) -> Ints:
        places = np.empty((len(self), 2), np.int64)
        for group, (bots, _) in enumerate(self.groups):
            places[bots, 0], places[bots, 1] = group, np.arange(len(bots))
        return places


def grouped(targets: Mapping[int, Targets]) -> tuple[Group, ...]:
    alike, rows = defaultdict(list), None
    for bot, own in targets.items():
        if own.bars is not rows:
            rows = own.bars
            schedule = len(rows) if len(rows) == rows[-1] + 1 else rows.tobytes()
        alike[schedule, own.signals.shape, own.weights.shape, own.gaps.shape].append(bot)
    return tuple((np.array(bots), Targets.stack([targets[bot] for bot in bots])) for bots in alike.values())


def gathered(pieces: Iterable[tuple[Ints, Walked]]) -> Walked:
    """One walk, from walks of the lanes at those places."""
    places, walks = zip(*pieces, strict=True)
    if len(walks) == 1:
        return walks[0]
    order = np.argsort(np.concatenate(places))
    for own, walked in zip(places, walks, strict=True):
        walked.fills["lane"] = own[walked.fills["lane"]]
    fills = np.concatenate([walked.fills for walked in walks], dtype=walks[0].fills.dtype)
    summaries = np.concatenate([walked.summaries for walked in walks])
    return Walked(
        Book(
            *(
                np.concatenate(arrays, dtype=arrays[0].dtype)[order]
                for arrays in zip(*(w.book for w in walks), strict=True)
            )
        ),
        np.concatenate([walked.paths for walked in walks], axis=1)[:, order],
        summaries[order] if len(summaries) else summaries,
        fills[np.argsort(fills["lane"], kind="stable")],
    )
