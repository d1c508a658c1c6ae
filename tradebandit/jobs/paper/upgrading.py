"""The steps that bring an older journal to the present format. Each spells out the format it writes."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from tradebandit.jobs.paper.journal import Journal
from tradebandit.policies import make_policy

YEAR = 365 * 86_400 * 10**9
_TO_2 = """
CREATE TABLE blocks (sha256 TEXT PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE outbox (id INTEGER PRIMARY KEY, time TEXT NOT NULL, title TEXT NOT NULL, body TEXT NOT NULL);
ALTER TABLE actions ADD COLUMN cash REAL;
ALTER TABLE decisions RENAME TO old_decisions;
ALTER TABLE orders RENAME TO old_orders;
ALTER TABLE fills RENAME TO old_fills;
CREATE TABLE decisions (symbol TEXT NOT NULL, date TEXT NOT NULL, position REAL, probability REAL,
    reward REAL, advice TEXT, weights TEXT, caught_up INTEGER NOT NULL, target REAL,
    strategy INTEGER NOT NULL, PRIMARY KEY (symbol, date, strategy));
CREATE TABLE orders (symbol TEXT NOT NULL, date TEXT NOT NULL, side TEXT, held REAL, position REAL,
    caught_up INTEGER NOT NULL, target REAL, shares REAL, reason TEXT);
CREATE TABLE fills (symbol TEXT NOT NULL, date TEXT NOT NULL, side TEXT, shares REAL, price REAL, fee REAL,
    position REAL, caught_up INTEGER NOT NULL, target REAL, reason TEXT);
INSERT INTO decisions SELECT *, NULL, 0 FROM old_decisions ORDER BY rowid;
INSERT INTO orders SELECT *, NULL, NULL, 'signal' FROM old_orders ORDER BY rowid;
INSERT INTO fills SELECT *, NULL, 'signal' FROM old_fills ORDER BY rowid;
UPDATE actions SET cash = 0;
DROP TABLE old_decisions;
DROP TABLE old_orders;
DROP TABLE old_fills
"""


def _from_1(journal: Journal) -> None:
    """Format 1 kept its money in place of its prices, so those are worked back from its rows.

    The first run lays the source's own bars over them, as any run does.
    """
    for statement in _TO_2.split(";"):
        journal.connection.execute(statement)
    old = journal.document()
    tables = [journal.table(name) for name in ("decisions", "fills", "equity")]
    parts = [
        _part(old, part, *(rows[rows["symbol"] == part["symbol"]] for rows in tables))
        for part in old["parts"]
    ]
    journal.save_document({
        "given": old["given"],
        "policy": old["agent"]["name"],
        "bots": old["bots"],
        "files": old["files"],
        "home": old.get("home", ""),
        "state": "active",
        "announced": [],
        "untold": _changed_rules(old),
        "parts": parts,
        "benchmark": None,
        "backtested": None,
    })  # fmt: skip


def _part(
    old: dict[str, Any],
    part: dict[str, Any],
    decisions: pd.DataFrame,
    fills: pd.DataFrame,
    bars: pd.DataFrame,
) -> dict[str, Any]:
    standing, twin = part["standing"], part.get("unsupervised")
    same = ("source", "kind", "bars_per_year", "intraday", "closes_only", "currency", "exchange", "timezone")
    listing = {key: part[key] for key in same} | {
        "name": part["symbol"],
        "ticker": None,
        "bar_size": None,
        "joined": None,
    }
    new = {
        "player": part["player"],
        "warmup": part["warmup"],
        "deposits": [],
        "levels": [],
        "unsupervised_equity": twin and twin["own"]["equity"],
        "vetoed": [],
        "listings": [listing | {"bars": _bars(old["given"], standing, fills, bars, len(old["parts"]))}],
        "strategies": [],
        "balance": None,
        "rates": None,
    }
    if standing is None:
        return new
    own, times = standing["own"], _times(bars)
    if isinstance(old["given"]["interest"], str):
        new["rates"] = {
            "times": times,
            "values": np.append(bars["interest"].to_numpy()[1:] * YEAR / np.diff(times), 0.0),
        }
    if twin:
        masked = (standing["learner"]["advice"] != twin["learner"]["advice"]).any(axis=0) & ~standing[
            "learner"
        ]["advice"].any(axis=0)
        new["vetoed"] = [bot for bot, vetoed in zip(old["bots"], masked, strict=True) if vetoed]
    balance = {"as_of": times[-1], "equity": own["equity"], "cash": own["cash"], "shares": [own["shares"]]}
    return new | {
        "strategies": _strategies(old, standing, _times(decisions), decisions["position"].to_numpy(float)),
        "balance": balance | {"buy_and_hold": standing["holding"]["equity"]},
    }


def _bars(
    given: dict[str, Any], standing: Any, fills: pd.DataFrame, rows: pd.DataFrame, parts: int
) -> dict[str, Any]:
    """Buy-and-hold moved with the adjusted close. Only the opens at which something traded matter."""
    columns = ["open", "high", "low", "close", "volume", "quoted"]
    if standing is None:
        return {"times": np.empty(0, np.int64), "columns": columns, "values": np.empty((0, 6))}
    times, quotes, holding = _times(rows), rows["close"].to_numpy(float), rows["buy_and_hold"].to_numpy(float)
    last = standing["quotes"][-1, 1]
    closes, slippage = holding * last / holding[-1], given["slippage_bps"] / 1e4
    if len(times) > 1:
        closes[0] = quotes[0] * closes[1] / quotes[1]
    known = dict(zip(standing["known_times"].tolist(), standing["known_closes"], strict=True))
    closes[0] = known.get(times[0], closes[0])
    opens, scales = closes.copy(), quotes / closes
    if len(times) > 1:
        cash = given["cash"] / parts * (1 + rows["interest"].iloc[1])
        opens[1] = cash * last / holding[-1] / (1 + slippage) / (1 + given["fee_bps"] / 1e4)
    filled = times.searchsorted(_times(fills))
    opens[filled] = (
        fills["price"].to_numpy(float)
        / np.where(fills["side"] == "buy", 1 + slippage, 1 - slippage)
        / scales[filled]
    )
    # The closes that it remembered from before its start let the first run tell another symbol's file.
    earlier = standing["known_times"] < times[0]
    before = standing["known_closes"][earlier]
    opens, closes = np.append(before, opens), np.append(before, closes)
    scales = np.append(np.full(len(before), scales[0]), scales)
    values = [
        opens,
        np.maximum(opens, closes),
        np.minimum(opens, closes),
        closes,
        np.full(len(closes), np.nan),
        scales,
    ]
    return {
        "times": np.append(standing["known_times"][earlier], times),
        "columns": columns,
        "values": np.column_stack(values),
    }


def _strategies(
    old: dict[str, Any], standing: dict[str, Any], times: np.ndarray, positions: np.ndarray
) -> list[dict[str, Any]]:
    """An agent that is always long or out goes on as it was.

    Any other now trades by other rules, so its past becomes a strategy of recorded positions, from which the
    agent takes over at its next decision.
    """
    learn_from, learner = old["given"]["learn_from"], standing["learner"]
    past = {
        "bots": old["bots"],
        "start": standing["first"],
        "learn_from": learn_from and pd.Timestamp(learn_from).value,
        "since": standing["first"],
        "spacing": old["given"]["spacing"],
        "follows": "positions",
        "band": 0.0,
        "polled": [],
        "said": [],
        "decisions": times,
        "choices": positions,
        "learner": {"round": learner["opening"]["round"], "arrays": learner["arrays"]},
    }
    if _takes_sides(old):
        return [past]
    changes = np.append(True, np.diff(positions) != 0)
    return [
        past | {"decisions": times[changes], "choices": positions[changes], "learner": None},
        past | {"since": int(times[-1]) + 1},
    ]


def _takes_sides(old: dict[str, Any]) -> bool:
    """A user's own agent is not loaded to tell: either way of going on suits it."""
    name = old["agent"]["name"]
    return ".py" not in name and "advice" in make_policy(name).needs


def _changed_rules(old: dict[str, Any]) -> list[str]:
    given, names = old["given"], {bot.partition(":")[0] for bot in old["bots"]}
    own_bots, blends = any(".py" in bot for bot in given["bots"]), not _takes_sides(old)
    rules = [
        "Positions and exposure are the value held over the equity, and no longer the target.",
        "A price that the source corrects corrects the account too, however late.",
    ]
    if any(part["kind"] == "file" for part in old["parts"]):
        rules.append("A file's newest row counts only if the file was written after that day's close.")
    if own_bots or names & {"rsi", "everything", "rsi-donchian", "macd-rsi"}:
        rules.append("RSI starts from Wilder's seed, which can change a bot's advice on a short history.")
    if own_bots:
        rules.append("Your own bots are read at every close, and the modules that they import are watched.")
    if own_bots and blends and old["agent"]["name"] != "bayes-kelly":
        rules.append("The agent copies your bots' trades between its decisions.")
    if own_bots and not blends and len(old["bots"]) == 1:
        rules.append(
            f"A lone bot now runs as it is written, but this account keeps {given['agent']}. "
            "`tradebandit paper change` with --agent none drops it."
        )
    if blends:
        rules.append("The band is measured from what is really held, after the agent's next decision.")
    if given["supervisor"]:
        rules.append("The supervisor's veto holds until the bot's next trade.")
    if isinstance(given["interest"], str):
        rules.append("A rate of interest counts from when it is known. What has been paid stands.")
    return [f"Since the upgrade: {rule}" for rule in rules]


def _times(rows: pd.DataFrame) -> np.ndarray:
    return rows["date"].to_numpy("M8[ns]").view(np.int64).copy()


STEPS: dict[int, Callable[[Journal], None]] = {1: _from_1}
"""By the format that each takes."""
