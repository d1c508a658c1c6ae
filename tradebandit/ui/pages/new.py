"""New run: the forms, their command lines, and uploads."""

from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug import Response

from tradebandit.errors import TradebanditError
from tradebandit.report.catalogue import reading
from tradebandit.ui import files, listing, offered, preview
from tradebandit.ui.forms import Filled, Form, data_read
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
    picks = offered.picks(chosen)
    if key == "choose":
        backtests = listing.matching(listing.rows(), "", "backtest")[:MOST_RUNS_OFFERED]
        saved = [Pick(row.name, row.sentence, label=f"{row.title}, {row.subject}") for row in backtests]
        picks["sources"] = [*(pick for pick in picks["sources"] if pick.own), *saved]
    return render_template(
        "new.html",
        forms=offered.NEW,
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


def _form(key: str) -> Form:
    return offered.FORMS.get(key) or abort(404)


def _posted(key: str) -> Filled:
    chosen, like = _form(key), request.form.get("like")
    filled = chosen.posted(request.form)
    if like:
        original = _like(chosen, like)
        filled.like, filled.trusted = like, original.trusted
    return filled


def _like(chosen: Form, name: str) -> Filled:
    run = saved_run(name)
    with reading(run):
        settings = dict(run.header["settings"])
        if chosen.key == "paper":
            settings = {key: value for key, value in settings.items() if key not in OF_THE_PAST}
        filled = chosen.filled(settings)
        filled.like, filled.trusted = name, data_read(settings, chosen.settings)
    return filled
