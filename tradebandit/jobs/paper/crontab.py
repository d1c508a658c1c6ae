"""`paper cron`: the crontab line that runs an account."""

import os
import re
import shlex
import sys
from datetime import UTC, tzinfo
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from tradebandit import workspace
from tradebandit.data import calendars, clock
from tradebandit.errors import TradebanditError
from tradebandit.jobs.paper import journal as journals
from tradebandit.jobs.paper.account import Listing

MARGIN = pd.Timedelta(minutes=15)
WITHOUT_EXCHANGE = pd.Timedelta(hours=23)
SYSTEM_ZONE = Path("/etc/localtime")


def cron(name: str, at: str | None = None) -> dict[str, Any]:
    """The `line` to paste into a crontab, and `when` it runs, in words. Nothing is installed."""
    with journals.reading(name) as journal:
        listings = journal.account().listings
    schedule, when = _schedule(listings, at)
    variables = {"TRADEBANDIT_HOME": str(workspace.home())}
    if paths := os.environ.get("PYTHONPATH"):
        variables["PYTHONPATH"] = os.pathsep.join(
            str(Path(path).absolute()) for path in paths.split(os.pathsep)
        )
    # -P keeps files in the folder where cron starts from shadowing modules.
    command = [sys.executable, "-P", "-m", "tradebandit", "paper", "run", name, "--quiet"]
    words = [*(f"{key}={quoted(value)}" for key, value in variables.items()), *map(quoted, command)]
    return {"name": name, "line": " ".join([schedule, *words]), "schedule": schedule, "when": when}


def quoted(word: str) -> str:
    r"""For the shell behind cron, which ends a command at a bare % and may merge two backslashes.

    >>> print(quoted("/my files/100%/x"))
    '/my files/100'\%/x
    """
    if re.search(r"[\n\r]", word):
        raise TradebanditError(f"A crontab line cannot hold the line break in {word!r}. Rename that folder.")
    return "".join(
        r"\%" if piece == "%" else shlex.quote(piece) for piece in re.findall(r"[%\\]|[^%\\]+", word)
    )


def _schedule(listings: list[Listing], at: str | None) -> tuple[str, str]:
    """Every day, since a run with nothing to do is harmless and makes up for one that failed."""
    if at is not None:
        if not (match := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", at.strip())):
            raise TradebanditError(f"--at must be a time such as 22:30, not {at!r}.")
        offset, reason = pd.Timedelta(hours=int(match[1]), minutes=int(match[2])), ""
    elif listings[0].intraday:
        steps = np.diff(listings[0].bars.index[-30:].to_numpy()) / np.timedelta64(1, "m")
        bar = steps.min(initial=60)
        minutes = max(step for step in (1, 2, 5, 10, 15, 30, 60) if step <= max(bar, 1))
        return f"{'0' if minutes == 60 else f'*/{minutes}'} * * * *", f"every {minutes} min"
    elif listed := [one for one in listings if one.kind == "yahoo" or one.exchange]:
        offset = max(map(_finished, {(one.exchange, one.timezone) for one in listed})) + MARGIN
        reason = ", which is after the close in every season"
    else:
        offset, reason = WITHOUT_EXCHANGE, "; the file names no exchange, so pass --at if it is updated later"
    hour, minute = offset.components.hours, offset.components.minutes
    return f"{minute} {hour} * * *", f"every day at {hour:02}:{minute:02} on this machine's clock{reason}"


def _finished(place: tuple[str | None, str | None]) -> pd.Timedelta:
    """The latest in a year that a day's bar is finished, on cron's clock and from that day's midnight.

    The exchange and the machine may change their clocks on different days.
    """
    exchange, timezone = place
    weeks = pd.date_range(clock.now().date(), periods=53, freq="7D")
    days = [calendars.next_trading_day(exchange, day) for day in weeks]
    moments = [calendars.accepted_at(exchange, timezone, day).to_pydatetime() for day in days]
    zone = _crons_zone()
    return max(
        moment.astimezone(zone).replace(tzinfo=None) - day for moment, day in zip(moments, days, strict=True)
    )


def _crons_zone() -> tzinfo:
    """The system's. Cron never sees the TZ of the shell that asks for the line."""
    if not SYSTEM_ZONE.exists():
        return UTC
    with SYSTEM_ZONE.open("rb") as file:
        return ZoneInfo.from_file(file)
