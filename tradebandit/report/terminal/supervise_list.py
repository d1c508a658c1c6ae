"""The stored networks."""

from collections.abc import Iterator
from typing import Any

from rich.console import RenderableType

from tradebandit.report.terminal.tables import note, table


def render(listing: dict[str, Any]) -> Iterator[RenderableType]:
    if not listing["networks"]:
        yield "No networks yet. Make one with `tradebandit supervise train`."
        return
    rows = table("Network", "On", "Symbol", "Robot", "Trained until", "Verdict")
    for one in listing["networks"]:
        rows.add_row(
            one["name"],
            "yes" if one["enabled"] else "no",
            *(one.get(key, "") for key in ("symbol", "robot", "trained_until")),
            "\n".join(
                f"{'allow' if row['allowed'] else 'veto'} {row['side']}, {row['date']}"
                for row in one["signals"]
            ),
        )
    yield rows
    yield from (note(one["error"]) for one in listing["networks"] if "error" in one)
