"""Today: how each paper account stands, and what it asks of you."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from flask import Blueprint, render_template

from tradebandit.errors import TradebanditError
from tradebandit.jobs import paper
from tradebandit.jobs.paper.wording import what_next
from tradebandit.report import orders
from tradebandit.report.figures import count
from tradebandit.report.html import charts, palette
from tradebandit.report.html.page import Chart, Page, Section
from tradebandit.ui.offered import FORMS
from tradebandit.ui.pages import jobs

blueprint = Blueprint("today", __name__)
Status = Mapping[str, Any]
"""An entry of `paper.accounts()`."""
NEEDS = {
    "unreadable": "cannot be opened",
    "failed": "last run failed",
    "overdue": "overdue",
    "due": "to trade",
    "active": "",
    "paused": "paused",
    "closed": "closed",
}
"""What an account may need, the most pressing first, and what its badge says."""


@blueprint.get("/")
def accounts() -> str:
    found = sorted(paper.accounts(), key=lambda account: list(NEEDS).index(_needs(account)[0]))
    drawn = {account["name"]: chart for account in found if (chart := _chart(account))}
    return render_template(
        "today.html",
        accounts=[(account, _needs(account)) for account in found],
        badges=NEEDS,
        summary=_summary(found),
        charts={name: _page([chart]) for name, chart in drawn.items()},
        page=_page(list(drawn.values())) if drawn else None,
        words=orders,
        what_next=what_next,
        task=jobs.returned_from(FORMS["paper"]),
    )


@blueprint.get("/accounts/<name>")
def account(name: str) -> str:
    return render_template("account.html", page=paper.page(name))


def _needs(account: Status) -> list[str]:
    if account["error"]:
        return ["unreadable"]
    last = account["last_run"]
    holds = {
        "failed": last and not last["ok"],
        "overdue": account["stale"],
        "due": account["next_orders"] or any(level["change"] != "keep" for level in account["levels"]),
    }
    return [need for need, held in holds.items() if held and account["state"] != "closed"] + [
        account["state"]
    ]


def _summary(found: Sequence[Status]) -> str:
    needs = [set(_needs(account)) for account in found]
    due = sum("due" in one for one in needs)
    troubled = sum(bool(one & {"unreadable", "failed", "overdue"}) for one in needs)
    said = f"{count(len(found), 'account')}: {f'{due} to trade' if due else 'nothing to trade'}"
    return f"{said}, and {troubled} to look into." if troubled else f"{said}."


def _chart(account: Status) -> Chart | None:
    if account["error"] or not account["as_of"]:
        return None
    try:
        equity = paper.equity(account["name"])
    except TradebanditError:  # its own page says why, and the other accounts still show
        return None
    # A run may have ended since the figures beside it were read.
    equity = equity[equity["date"] <= pd.Timestamp(account["as_of"])]
    if len(equity) < 2:
        return None
    traces = [
        charts.line(
            account["benchmark"], equity["date"], equity["buy_and_hold_unit"] - 1, palette.FAINT, 1.2
        ),
        charts.line(account["name"], equity["date"], equity["unit"] - 1, palette.AGENT, 2),
    ]
    y = charts.axis("", charts.PERCENT, "+.2%", side="right")
    margin = {"l": 0, "r": 8, "t": 6, "b": 8}
    figure = charts.figure(
        traces, charts.time_axis(), y, 190, hovermode="x unified", showlegend=False, margin=margin
    )
    return Chart(f"Return of {account['name']}", "", {"": figure})


def _page(drawn: list[Chart]) -> Page:
    return Page("Today", "", "", [], [Section("", drawn)])
