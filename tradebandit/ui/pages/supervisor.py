"""Supervisor: a robot's trades and features, training, the running networks, and their record."""

from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

from tradebandit.errors import TradebanditError
from tradebandit.jobs import supervise
from tradebandit.report import catalogue
from tradebandit.report.html import page_of
from tradebandit.report.html.page import Page
from tradebandit.runs import SavedRun
from tradebandit.ui import listing, offered
from tradebandit.ui.forms import Filled
from tradebandit.ui.offered import PREDICT, REVIEW, TRAIN
from tradebandit.ui.pages import jobs
from tradebandit.ui.pages.runs import saved_run

blueprint = Blueprint("supervisor", __name__, url_prefix="/supervisor")
MOST_TRAININGS = 20


@blueprint.get("/")
def panels() -> str:
    task = jobs.returned_from(TRAIN, PREDICT, REVIEW)
    filled = {form.key: Filled(form) for form in (TRAIN, PREDICT, REVIEW)}
    errors: dict[str, dict[str, str]] = {key: {} for key in filled}
    if task:  # kept after a success too, since the next network is usually a small change to the last
        filled[task.filled.form.key], errors[task.filled.form.key] = task.filled, task.filled.errors
    try:
        networks, trouble = supervise.networks(), ""
    except TradebanditError as error:
        networks, trouble = [], str(error)
    return render_template(
        "supervisor.html",
        filled=filled,
        errors=errors,
        task=task,
        picks=offered.picks(),
        networks=networks,
        trouble=trouble,
        trainings=_trainings(),
        page=_record(saved_run(task.run)) if task and task.run and task.filled.form is REVIEW else None,
    )


@blueprint.post("/switch")
def switch() -> Response:
    (supervise.enable if request.form.get("on") == "yes" else supervise.disable)(request.form["name"])
    return redirect(url_for("supervisor.panels", _anchor="running"), 303)


def _trainings() -> list[tuple[listing.RunRow, dict[str, Any]]]:
    rows = listing.matching(listing.rows(), "", listing.KIND_NAMES["supervise_train"])[:MOST_TRAININGS]
    return [(row, result) for row in rows if "test" in (result := saved_run(row.name).result)]


def _record(run: SavedRun) -> Page:
    with catalogue.reading(run):
        page = page_of(run)
    page.sections = [section for section in page.sections if section.title != "Assumptions"]
    return page
