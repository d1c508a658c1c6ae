"""New run: the forms, their command lines, and uploads."""

from collections.abc import Mapping
from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug import Response

from tradebandit.errors import TradebanditError
from tradebandit.jobs.sweep import cell_backtest
from tradebandit.report.catalogue import reading
from tradebandit.ui import files, listing, offered, preview
from tradebandit.ui.forms import Filled, Form
from tradebandit.ui.offered import Pick
from tradebandit.ui.pages import jobs
from tradebandit.ui.pages.runs import saved_run

blueprint = Blueprint("new", __name__, url_prefix="/new")
MOST_RUNS_OFFERED = 20
OF_THE_PAST = ("start", "end", "learn_from", "seeds")
"""A backtest's settings that an account, which starts today, does not take over."""


@blueprint.get("/")
def first() -> Response:
    return redirect(url_for("new.form", key="backtest"))


@blueprint.get("/<key>")
def form(key: str) -> str:
    """Empty, or filled: by a job that failed, `like` a saved run, with each `run`, or by a `preset`."""
    chosen = _form(key)
    if chosen not in offered.NEW:
        abort(404)
    presets, task = offered.presets(chosen), jobs.returned_from(chosen)
    if task:
        filled = task.filled
    elif like := request.args.get("like"):
        filled = _like(chosen, like)
    elif runs := request.args.getlist("run"):
        filled = chosen.filled({"sources": runs})
    else:
        filled = presets.get(request.args.get("preset", ""), Filled(chosen))
    picks = offered.picks()
    if key == "choose":
        backtests = listing.matching(listing.rows(), "", "backtest")[:MOST_RUNS_OFFERED]
        saved = [
            Pick(row.name, row.sentence, label=f"{row.subject} on {row.title}, {row.created:%b %d %H:%M}")
            for row in backtests
        ]
        picks["sources"] = [*(pick for pick in picks["sources"] if pick.own), *saved]
    return render_template(
        "new.html",
        forms=offered.NEW,
        unfolded=offered.UNFOLDED,
        filled=filled,
        errors=filled.errors if task else {},
        task=task,
        presets=presets,
        picks=picks,
    )


@blueprint.post("/<key>")
def submit(key: str) -> Response:
    return jobs.start(_posted(key))


@blueprint.post("/<key>/check")
def check(key: str) -> dict[str, Any]:
    filled = _posted(key)
    errors = {name: message for name, message in filled.errors.items() if name in filled.given}
    return {"command": filled.command, "errors": errors}


@blueprint.post("/<key>/read")
def read(key: str) -> str:
    """How the form's last file is read."""
    return render_template("preview.html", preview=preview.of(_posted(key)))


@blueprint.post("/upload")
def upload() -> dict[str, str]:
    try:
        return {"path": files.keep_upload(request.files["file"])}
    except TradebanditError as error:
        return {"error": str(error)}


@blueprint.post("/paper/like/<name>")
def open_account(name: str) -> Response:
    filled = _like(offered.FORMS["paper"], name)
    filled.typed["name"] = request.form.get("name", "").strip()
    return jobs.start(filled)


@blueprint.post("/backtest/cell/<name>")
def backtest_cell(name: str) -> Response:
    run = saved_run(name)
    with reading(run):
        sources, keywords = cell_backtest(run, request.form.get("place", 0, int))
    filled = _like(offered.FORMS["backtest"], name, {"sources": sources, **keywords})
    return jobs.start(filled)


def _form(key: str) -> Form:
    return offered.FORMS.get(key) or abort(404)


def _posted(key: str) -> Filled:
    filled = _form(key).posted(request.form)
    if like := request.form.get("like"):
        filled.trust(saved_run(like))
    return filled


def _like(chosen: Form, name: str, settings: Mapping[str, Any] | None = None) -> Filled:
    """Filled from a saved run: with its own settings, or with these that follow from them."""
    run = saved_run(name)
    with reading(run):
        left = OF_THE_PAST if chosen.key == "paper" else ()
        values = {
            key: value for key, value in (settings or run.header["settings"]).items() if key not in left
        }
        filled = chosen.filled(values)
        filled.trust(run)
    return filled
