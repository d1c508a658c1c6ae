"""`supervise run`, `list`, `enable` and `disable`."""

from typing import Any

import numpy as np

from tradebandit.data import clock
from tradebandit.data.timeline import is_overdue
from tradebandit.errors import TradebanditError
from tradebandit.formats import plain, stamp
from tradebandit.jobs.supervise.history import observe
from tradebandit.jobs.supervise.tables import described
from tradebandit.settings.kinds import DATE
from tradebandit.supervisor import signals, store


def run(*names: str, as_of: Any = None, offline: bool | None = None) -> dict[str, Any]:
    """Write the verdict of each network that is switched on, for an entry during the next bar.

    A network that fails is listed under `errors` and loses its current verdict; the others go on.
    """
    end = None if as_of is None else DATE("as_of", as_of)
    chosen, off = list(dict.fromkeys(map(store.existing, names))) or store.names(), signals.disabled()
    signals.withdraw_all_but(store.names())
    if not chosen:
        raise store.no_networks()
    written, errors, notes = [], {}, []
    for name in (name for name in chosen if name not in off):
        try:
            rows, warnings = _verdicts(store.load(name), end=end, offline=offline)
        except (TradebanditError, OSError) as error:
            rows, warnings, errors[name] = [], [], str(error)
        signals.publish(name, rows)
        written += rows
        notes += [f"{name}: {warning}" for warning in warnings]
    return {
        "database": signals.path().as_posix(),
        "signals": written,
        "disabled": [name for name in chosen if name in off],
        "errors": errors,
        "notes": notes,
    }


def _verdicts(stored: store.Stored, **flags: Any) -> tuple[list[dict[str, Any]], list[str]]:
    history = observe(stored.robot, stored.features, **flags)
    if history.dates[-1] < stored.trained_until:
        raise TradebanditError(
            f"It was trained until {stamp(stored.trained_until)}, so it cannot judge "
            f"{stamp(history.dates[-1])}. Give later prices, or a later --as-of."
        )
    prices, today = history.prices, min(filter(None, [clock.now().tz_localize(None), flags["end"]]))
    stale = prices.stale
    if prices.kind != "yahoo" and is_overdue(history.dates[-1], prices.bars_per_year, today):
        stale = f"The prices of {prices.name} are stale, ending on {stamp(history.dates[-1])}."
    sides = np.array(stored.sides)
    newest = np.full(len(sides), len(history.dates) - 1)
    later = history.cases[history.opened_from(stored.trained_until)]
    verdicts = stored.model.judge_next(later, history.state.at(newest, sides), newest)
    rows = [
        {
            "network": stored.name,
            "symbol": stored.symbol,
            "date": history.dates[-1],
            "side": "long" if side > 0 else "short",
            **{key: column[row] for key, column in verdicts._asdict().items()},
            "allowed": verdicts.allowed[row],
            "stale": stale is not None,
            "written_at": clock.now().strftime("%Y-%m-%dT%H:%M:%SZ"),
        }
        for row, side in enumerate(sides)
    ]
    return plain(rows), [text for text in (stale, history.late) if text]


def networks() -> list[dict[str, Any]]:
    """Each stored network, with its current verdicts, or with the `error` that keeps it from opening."""
    off, current, listed = signals.disabled(), signals.current(), []
    for name in store.names():
        try:
            about = described(store.load(name))
        except TradebanditError as error:
            about = {"name": name, "error": str(error)}
        verdicts = [row for row in current if row["network"] == name]
        listed.append({**about, "enabled": name not in off, "signals": verdicts})
    return plain(listed)


def enable(*names: str) -> list[str]:
    """Let `run` use these networks."""
    return _switch(names, on=True)


def disable(*names: str) -> list[str]:
    """Make `run` skip these networks, and withdraw their current verdicts."""
    return _switch(names, on=False)


def _switch(names: tuple[str, ...], on: bool) -> list[str]:
    clean = [store.existing(name) for name in names]
    for name in clean:
        signals.switch(name, on)
    return clean
