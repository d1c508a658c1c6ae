"""All that a run needs to know of an account. Its size does not grow with the account's age."""

import json
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tradebandit.engine import Floats, Ints
from tradebandit.errors import TradebanditError
from tradebandit.trading.settings import Settings


@dataclass(frozen=True)
class Purse:
    """Money at the last booked close."""

    position: float
    cash: float
    shares: float
    equity: float
    filled: int = 0
    """When the shares last changed hands. Times are in nanoseconds."""


@dataclass(frozen=True)
class Learner:
    """The agent just before its latest decision, whose round is played again once its reward is known."""

    arrays: dict[str, NDArray[Any]]
    opening: dict[str, Any]
    """The fields of the track's `Opening`."""
    advice: NDArray[Any]
    position: float
    """What it then decided."""


@dataclass(frozen=True)
class Standing:
    """Where one symbol stands after its last booked bar."""

    first: int
    """The time of the first decision, which anchors the grid."""
    times: Ints
    quotes: Floats
    """With `times`: the ledger's table from the latest decision on, adjusted as in the last run."""
    known_times: Ints
    known_closes: Floats
    """A sample of the adjusted history as it last looked, to tell how it has been restated since."""
    scale: float
    """A real share's price over the adjusted price, on the last bar."""
    learner: Learner
    own: Purse
    holding: Purse
    """Buy-and-hold's."""

    @property
    def as_of(self) -> pd.Timestamp:
        return pd.Timestamp(self.times[-1])


@dataclass(frozen=True)
class Part:
    symbol: str
    source: str
    kind: str
    player: int
    warmup: int
    bars_per_year: float
    intraday: bool
    closes_only: bool
    currency: str | None
    exchange: str | None
    timezone: str | None
    standing: Standing | None = None
    """None until the bar of its first decision has come."""
    unsupervised: Standing | None = None
    """In a supervised account, where it would stand without the supervisor."""


@dataclass(frozen=True)
class Account:
    given: dict[str, Any]
    """The settings, flat and with absolute paths."""
    agent: dict[str, Any]
    """The fields of the `Agent`, with the policy that `recommended` meant when the account was opened."""
    bots: list[str]
    files: dict[str, str]
    """The SHA-256 of each file of the user's code."""
    parts: list[Part]
    home: str = ""
    """The workspace in which the paths held."""

    def moved_to(self, home: Path) -> "Account":
        """With the files that lay inside the workspace looked for where that now is."""
        if not self.home or Path(self.home) == home:
            return self

        def moved(value: Any) -> Any:
            if isinstance(value, list):
                return list(map(moved, value))
            inside = isinstance(value, str) and Path(value).is_relative_to(self.home)
            return str(home / Path(value).relative_to(self.home)) if inside else value

        return replace(
            self,
            given={key: moved(value) for key, value in self.given.items()},
            agent={key: moved(value) for key, value in self.agent.items()},
            files={moved(file): digest for file, digest in self.files.items()},
            parts=[replace(part, source=moved(part.source)) for part in self.parts],
            home=str(home),
        )

    @property
    def setup(self) -> tuple[Any, ...]:
        """What a run may change without booking a bar."""
        return self.given, self.files, self.home

    @cached_property
    def settings(self) -> Settings:
        return Settings.of(self.given)

    @property
    def part_cash(self) -> float:
        return self.settings.cash / len(self.parts)

    def to_json(self) -> str:
        return json.dumps(asdict(self), default=_pack)

    @classmethod
    def from_json(cls, text: str | bytes) -> "Account":
        account = json.loads(text, object_hook=_unpack)
        for part in account["parts"]:
            for key in ("standing", "unsupervised"):
                if standing := part.get(key):
                    purses = {name: Purse(**standing[name]) for name in ("own", "holding")}
                    part[key] = Standing(**standing | purses | {"learner": Learner(**standing["learner"])})
        return cls(**account | {"parts": [Part(**part) for part in account["parts"]]})


def _pack(value: np.ndarray | np.generic) -> Any:
    if value.dtype.kind not in "biuf":
        raise TradebanditError(f"The agent keeps an array of {value.dtype}; a journal stores only numbers.")
    if isinstance(value, np.generic):
        return value.item()
    return {"$array": value.ravel().tolist(), "dtype": value.dtype.name, "shape": value.shape}


def _unpack(value: dict[str, Any]) -> Any:
    return np.array(value["$array"], value["dtype"]).reshape(value["shape"]) if "$array" in value else value
