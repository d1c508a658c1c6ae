"""Start a job, watch it, and go on to its result or back to its form."""

from typing import Any

from flask import Blueprint, abort, current_app, redirect, render_template, request, url_for
from werkzeug import Response

from tradebandit.ui.forms import Filled, Form
from tradebandit.ui.offered import NEW
from tradebandit.ui.tasks import Task, Tasks

blueprint = Blueprint("jobs", __name__, url_prefix="/jobs")
PANELS = {"train": "networks", "predict": "running", "review": "review"}
"""Where on the supervisor's page each of its jobs shows its result."""


def tasks() -> Tasks:
    return current_app.extensions["tasks"]


def start(filled: Filled) -> Response:
    return redirect(url_for("jobs.watch", key=tasks().start(filled).key), 303)


def returned_from(*forms: Form) -> Task | None:
    """The job whose end led to this page, if it is one of these `forms`."""
    task = tasks().get(request.args.get("job"))
    if not task or task.filled.form not in forms:
        return None
    task.seen = True
    return task


@blueprint.get("/<key>")
def watch(key: str) -> Response | str:
    task = _find(key)
    if task.state == "running":
        return render_template("job.html", task=task)
    return redirect(_next_page(task), 303)


@blueprint.get("/<key>/state")
def state(key: str) -> dict[str, Any]:
    task = _find(key)
    return {
        "running": task.state == "running",
        "stage": task.stage,
        "done": task.done,
        "seconds": task.seconds,
        "log": "\n".join(list(task.log)),
    }


@blueprint.post("/<key>/cancel")
def cancel(key: str) -> tuple[str, int]:
    _find(key).cancel()
    return "", 204


def _find(key: str) -> Task:
    return tasks().get(key) or abort(404, "That job is long over. What it saved is under Runs.")


def _next_page(task: Task) -> str:
    form, succeeded = task.filled.form, task.state == "succeeded"
    if form not in NEW:
        panel = None if form.key == "train" and not succeeded else PANELS[form.key]
        return url_for("supervisor.panels", job=task.key, _anchor=panel)
    if not succeeded:
        return url_for("new.form", key=form.key, job=task.key)
    return url_for("runs.report", name=task.run) if task.run else url_for("today.accounts", job=task.key)
