"""`supervise train`: from a robot's trades to a stored, tested network."""

import re
from dataclasses import replace as changed
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from tradebandit import runs, workspace
from tradebandit.console import progress
from tradebandit.errors import TradebanditError, about
from tradebandit.formats import plain
from tradebandit.jobs.result import Result, check_workspace
from tradebandit.jobs.settings.keywords import TrainKeywords
from tradebandit.jobs.settings.supervise import BOT_FLAGS, SETTINGS, SHARED, TrainOptions
from tradebandit.jobs.supervise import tables
from tradebandit.jobs.supervise.history import History, observe
from tradebandit.report.figures import count
from tradebandit.settings import refuse_unknown, takes
from tradebandit.settings.naming import split_file
from tradebandit.supervisor import signals, store
from tradebandit.supervisor.cases import LEAST_CASES, STILL_OPEN, Cases, moments
from tradebandit.supervisor.features import DEFAULT_FEATURES, choose_features
from tradebandit.supervisor.network import TOPOLOGIES, choose_topologies, spell
from tradebandit.trading.settings import Settings
from tradebandit.workspace import typed_path

if TYPE_CHECKING:
    from tradebandit.supervisor.study import Study

MOST_TRADES = 200_000


@takes(SETTINGS)
def train(
    source: Any, bot: str | Path | None = None, *, report: bool = True, **keywords: Unpack[TrainKeywords]
) -> Result:
    """Train a network on the trades of a `bot`, or on a file of `trades`, test it, and store it.

    The keywords are the command's flags.
    """
    from tradebandit.supervisor.study import steps, study  # brings in scikit-learn

    refuse_unknown(keywords, SETTINGS)
    flags: dict[str, Any] = {**keywords, "bot": bot}
    options = TrainOptions.take_from(flags)
    robot = _robot(options.bot, options.trades, flags)
    with about("features"):
        inputs = DEFAULT_FEATURES if options.features is None else choose_features(options.features)
    with about("topology"):
        topologies = TOPOLOGIES if options.topology is None else choose_topologies(options.topology)
    check_workspace(report)
    workspace.writable_folder(store.FOLDER)
    history = observe(robot, inputs, source, offline=flags.get("offline"))
    if history.late:
        raise TradebanditError(history.late)
    name = store.clean_name(_default_name(history, robot) if options.name is None else options.name)
    if store.path_of(name).exists() and not options.replace:
        raise TradebanditError(
            f"There is already a network called {name}. Pass --replace, or another --name.", "name"
        )
    training, later = _divide(history.cases, options.test_share, robot)
    notes = [*history.prices.notes, *_constant_features(training, inputs, chosen=bool(options.features))]
    with progress("training", steps(topologies)) as advance:
        found = study(training, topologies, options.reliability, advance)
    kept = plain(robot.settings | {"start": history.start, "end": None})
    stored = store.Stored(
        name,
        changed(robot, source=history.prices.source, settings=kept, code=history.code),
        history.prices.name,
        inputs,
        tuple(side for side in (1, -1) if side in training.sides),
        history.dates[history.cases.opened[later][0]],
        found.model,
    )
    signals.publish(name, [])  # a verdict of the network that this replaces must not stand
    if not stored.robot.source:
        signals.switch(name, on=False)
        notes.append("A DataFrame cannot be read again, so this network is switched off.")
    store.save(stored)
    tested = history.table(later, found.model.judge(history.cases[later]))[later]
    settings = {
        "features": inputs,
        "topology": list(map(spell, topologies)),
        "test_share": options.test_share,
    }
    settings |= {"reliability": options.reliability, **robot.settings, "sources": [history.prices.source]}
    return Result(_save(stored, found, training, tested, settings, notes), report)


def _robot(bot: str | None, trades: str | None, flags: dict[str, Any]) -> store.Robot:
    """With absolute paths, so that it works from any folder."""
    if (bot is None) == (trades is None):
        raise TradebanditError("Name one robot: a bot (--bot ma-cross) or a file of trades (--trades FILE).")
    flat = Settings.of(flags).flat()
    settings = {
        key: flat[key] for key in SHARED if key != "offline" and (trades is None or key not in BOT_FLAGS)
    }
    if trades is not None:
        if misplaced := [key for key in BOT_FLAGS if flags.get(key) is not None]:
            raise TradebanditError(
                f"--{misplaced[0].replace('_', '-')} is for a bot; a file's profits are used as written."
            )
        return store.Robot(
            "",
            None,
            str(typed_path(trades).resolve()),
            settings,
        )
    assert bot is not None
    if "," in bot and not split_file(bot):
        raise TradebanditError(f"A network supervises one bot, not {bot}. Train one each.")
    if file := split_file(bot):
        bot = f"{typed_path(file[0]).resolve()}{file[1]}"
    return store.Robot("", bot, None, settings)


def _default_name(history: History, robot: store.Robot) -> str:
    text = f"{history.prices.name.removeprefix('sample:')} {tables.label(robot)}".lower()
    return re.sub(r"[^a-z0-9]+", "-", text).strip("-")[:80] or "network"


def _divide(cases: Cases, share: float, robot: store.Robot) -> tuple[Cases, np.ndarray]:
    """The trades to train on, and which of all are kept for the test. One that spans both is dropped."""
    closed = cases[cases.closed != STILL_OPEN]
    if len(closed) > MOST_TRADES:
        raise TradebanditError(f"{len(closed):,} trades are past the limit of {MOST_TRADES:,}. Pass --start.")
    boundary = closed.opened[int(len(closed) * (1 - share))] if len(closed) else -1
    training = cases.known_at(boundary)
    if len(training) < LEAST_CASES:
        raise TradebanditError(
            f"Too few trades: {tables.label(robot)} closed {count(len(closed), 'trade')}, "
            f"{len(training)} of them before the final test begins, and training needs {LEAST_CASES}. "
            f"Give a longer history{', or a smaller --spacing' if robot.bot else ''}."
        )
    if np.ptp(training.results) == 0:
        raise TradebanditError("Every trade has the same profit, so there is nothing to predict.")
    return training, cases.opened >= boundary


def _constant_features(training: Cases, names: tuple[str, ...], chosen: bool) -> list[str]:
    """A feature that the user chose must vary. One of the defaults, such as a missing volume, is left out."""
    constant = [name for name, varies in zip(names, moments(training.inputs)[2], strict=False) if not varies]
    if not constant:
        return []
    problem = f"Constant or undefined at every entry, and so of no use: {', '.join(constant)}."
    if chosen or len(constant) == len(names):
        raise TradebanditError(f"{problem} Choose other --features, or check the prices.")
    return [f"{problem} The network does without."]


def _final_test(closed: pd.DataFrame, mean: float) -> tuple[dict[str, Any], str]:
    """The figures, and what they say."""
    from tradebandit.supervisor.topology import SIGNIFICANCE, p_worse

    own, plainest = (((closed["result"] - guess) ** 2).to_numpy() for guess in (closed["prediction"], mean))
    error, mean_error, p_value = np.sqrt(own.mean()), np.sqrt(plainest.mean()), p_worse(plainest, own)
    how = "better" if p_value < SIGNIFICANCE else "not clearly better" if error < mean_error else "no better"
    return (
        {"trades": len(closed), "error": error, "mean_error": mean_error, "p_value": p_value},
        f"predicted {count(len(closed), 'unseen trade')} {how} than the past mean did",
    )


def _save(
    stored: store.Stored,
    found: "Study",
    training: Cases,
    tested: pd.DataFrame,
    settings: dict[str, Any],
    notes: list[str],
) -> runs.SavedRun:
    search, closed = found.search, tested[tested["result"].notna()]
    topologies = [
        {
            "topology": spell(one.layers),
            "weights": one.weights,
            "epochs": one.epochs,
            "error": np.sqrt(one.errors.mean()),
            "p_value": p_value,
            "chosen": one is search.chosen,
        }
        for one, p_value in zip(search.candidates, search.p_values, strict=True)
    ]
    test, words = _final_test(closed, training.results.mean())
    summary, saved = tables.account(stored, tested)
    summary |= {
        "sentence": f"{stored.name} {words}; {tables.comparison(summary)}.",
        "network_file": store.path_of(stored.name),
        "training_trades": len(training),
        "components": stored.model.network.transform.components.shape[1],
        "topologies": topologies,
        "test": test,
        "notes": notes,
    }
    curves = pd.DataFrame(np.sqrt(found.curves), columns=["training_error", "validation_error"])
    curves.insert(0, "epoch", np.arange(1, len(curves) + 1))
    saved |= {"topologies.csv": pd.DataFrame(topologies), "epochs.csv": curves}
    return runs.save_run("supervise_train", stored.name, settings, summary, saved)
