"""Trained supervisors on disk: one JSON file of plain arrays each."""

import json
import re
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tradebandit import runs, workspace
from tradebandit.engine import Floats
from tradebandit.errors import TradebanditError, unknown
from tradebandit.formats import to_json
from tradebandit.supervisor.features import choose_features
from tradebandit.supervisor.model import Model
from tradebandit.supervisor.network import Network, Transform
from tradebandit.supervisor.reliability import METHODS, Rule

FORMAT = 2
FOLDER = "supervisors"
NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,79}")


@dataclass(frozen=True)
class Robot:
    """Whose trades are supervised: those of a bot, or those in a file."""

    source: str
    """Empty for a DataFrame."""
    bot: str | None
    trades: str | None
    settings: dict[str, Any]
    code: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each file of a user's bot."""
    as_written: bool = True
    """Whether a user's bot with no spacing trades at every close. In format 1 it took the agents' spacing."""


@dataclass(frozen=True)
class Stored:
    name: str
    robot: Robot
    symbol: str
    features: tuple[str, ...]
    sides: tuple[int, ...]
    """Those that it was trained on."""
    trained_until: pd.Timestamp
    """It knows no trade that closed after this bar."""
    model: Model


def clean_name(name: str) -> str:
    """Letter case never tells two names apart, since on some disks it cannot."""
    if not NAME.fullmatch(clean := str(name).strip().lower()):
        raise TradebanditError(
            f"A network's name is up to 80 letters, digits, dots and dashes, such as nvda-rsi, not {name!r}."
        )
    return clean


def path_of(name: str) -> Path:
    return workspace.home() / FOLDER / f"{clean_name(name)}.json"


def names() -> list[str]:
    return sorted(
        path.stem for path in (workspace.home() / FOLDER).glob("*.json") if NAME.fullmatch(path.stem)
    )


def existing(name: str) -> str:
    """The clean name of a network that is there."""
    if path_of(name).is_file():
        return clean_name(name)
    if known := names():
        raise unknown("network", name, known)
    raise no_networks()


def no_networks() -> TradebanditError:
    return TradebanditError(
        f"There are no networks in {workspace.home() / FOLDER}. Make one with `tradebandit supervise train`."
    )


def save(stored: Stored) -> Path:
    workspace.writable_folder(FOLDER)
    document = {"format": FORMAT, "home": workspace.home(), **asdict(stored)}
    del document["name"]  # the file's name is the network's
    with workspace.atomic_file(path := path_of(stored.name)) as scratch:
        scratch.write_text(to_json(document))
    return path


def load(name: str) -> Stored:
    path = path_of(existing(name))
    try:
        document = json.loads(path.read_bytes())
        if document["format"] == 1:
            document["home"], document["robot"]["as_written"] = _home_at_training(path.stem), False
        if document["format"] <= FORMAT:
            return _stored(path.stem, document)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise TradebanditError(
            f"{path} is damaged, or is no network. Train it again with --replace."
        ) from error
    raise TradebanditError(f"{path} was saved by a newer tradebandit. Upgrade to open it.")


def _stored(name: str, document: dict[str, Any]) -> Stored:
    model, features = document["model"], choose_features(document["features"])
    arrays, rule = model["network"], model["rule"]
    network = Network(
        Transform(**{key: _array(values) for key, values in arrays["transform"].items()}),
        [_array(weight) for weight in arrays["weights"]],
        [_array(bias) for bias in arrays["biases"]],
    )
    network.predict(np.zeros((1, len(features) + 1)))  # fails unless the shapes fit together
    predictions, results = _array([model["past_predictions"], model["past_results"]])
    robot, sides = Robot(**workspace.moved(document["robot"], document["home"])), tuple(document["sides"])
    alpha, until = rule["alpha"], pd.Timestamp(datetime.fromisoformat(document["trained_until"]))
    if not (
        rule["method"] in METHODS
        and (alpha is None or 0 < alpha < 1)
        and sides in ((1,), (-1,), (1, -1))
        and isinstance(robot.bot or robot.trades, str)
        and isinstance(robot.settings, dict)
        and isinstance(robot.code, dict)
    ):
        raise ValueError("a value is out of range")
    threshold = -np.inf if rule["threshold"] is None else float(_array(rule["threshold"]))
    trained = Model(network, Rule(rule["method"], alpha, threshold), predictions, results)
    return Stored(name, robot, document["symbol"], features, sides, until, trained)


def _home_at_training(name: str) -> str:
    """Format 1 does not say where its workspace was, but the saved run of its training does."""
    for folder in sorted((workspace.home() / runs.FOLDER).glob("*-supervise_train-*"), reverse=True):
        with suppress(TradebanditError, LookupError):
            if (result := runs.SavedRun(folder).result)["name"] == name:
                return str(Path(result["network_file"]).parents[1])
    return ""


def _array(values: Any) -> Floats:
    return np.asarray_chkfinite(values, np.float64)
