"""How an account's last run went. It is kept beside the journal, which a failed run leaves as it was."""

import json
from contextlib import suppress
from typing import TypedDict

from tradebandit import workspace
from tradebandit.jobs.paper import journal as journals

FILE = "last-run.json"


class LastRun(TypedDict):
    time: str
    ok: bool
    error: str | None
    stale: bool


def read(name: str) -> LastRun | None:
    try:
        kept = json.loads((journals.folder_of(name) / FILE).read_bytes())
        return LastRun(time=kept["time"], ok=kept["ok"], error=kept["error"], stale=kept["stale"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def write(name: str, error: str | None, stale: bool) -> None:
    """A full disk has already been reported by the run itself."""
    with suppress(OSError), workspace.atomic_file(journals.folder_of(name) / FILE) as scratch:
        scratch.write_text(json.dumps(LastRun(time=journals.now(), ok=not error, error=error, stale=stale)))
