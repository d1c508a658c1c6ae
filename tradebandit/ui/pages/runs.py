"""Runs: the list, a run's report, a comparison, renaming and deleting."""

import re
from collections import Counter
from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, send_file, url_for
from werkzeug import Response

from tradebandit import workspace
from tradebandit.report import catalogue, comparing
from tradebandit.report.html import comparison, page_of, write_report
from tradebandit.runs import FOLDER, SavedRun
from tradebandit.trading.settings import DEFAULTS
from tradebandit.ui import listing, offered

blueprint = Blueprint("runs", __name__, url_prefix="/runs")
ROWS_A_PAGE = 50


def saved_run(name: str) -> SavedRun:
    """Only by its whole name, and only of this workspace."""
    path = workspace.home() / FOLDER / name
    if path.name != name or name.startswith(".") or not catalogue.holds_a_run(path):
        abort(404, f"There is no run called {name} in this workspace.")
    return SavedRun(path)


@blueprint.get("/")
def search() -> str:
    every, asked = listing.rows(), request.args
    sort = asked.get("sort", "-created")
    sort = sort if sort.removeprefix("-") in listing.ORDERS else "-created"
    found = listing.matching(every, asked.get("q", ""), asked.get("kind", ""))
    found = listing.ordered(found, sort.removeprefix("-"), falling=sort.startswith("-"))
    pages = max(1, -(-len(found) // ROWS_A_PAGE))
    number = min(max(asked.get("page", 1, int), 1), pages)
    shown = found[(number - 1) * ROWS_A_PAGE : number * ROWS_A_PAGE]
    return render_template(
        "runs.html",
        rows=shown,
        settings=listing.telling_settings(shown, every),
        kinds=Counter(row.kind for row in every),
        found=len(found),
        sort=sort,
        number=number,
        pages=pages,
        figures=listing.FIGURES,
        most_compared=len(comparing.LETTERS),
        here=_here,
    )


@blueprint.get("/compare")
def compare() -> Response | str:
    runs = [saved_run(name) for name in dict.fromkeys(request.args.getlist("run"))]
    compared = comparing.comparison(runs, DEFAULTS)
    if "download" in request.args:
        return send_file(comparison.write_comparison(runs, compared), as_attachment=True)
    lettered = zip(comparing.LETTERS, compared["runs"], strict=False)
    return render_template("comparison.html", page=comparison.page(runs, compared), runs=lettered)


@blueprint.get("/<name>")
def report(name: str) -> str:
    run = saved_run(name)
    with catalogue.reading(run):
        entry, page = catalogue.entry(run), page_of(run)
    return render_template(
        "run.html",
        run=entry,
        page=page,
        has_form=run.kind != "paper" and offered.FORMS.get(run.kind) in offered.NEW,
        account=_free_account_name(entry["title"]),
    )


@blueprint.get("/<name>/report.html")
def download(name: str) -> Response:
    run = saved_run(name)
    with catalogue.reading(run):
        return send_file(write_report(run), as_attachment=True)


@blueprint.post("/rename")
def rename() -> Response:
    catalogue.rename(saved_run(request.form["run"]), request.form.get("title", ""))
    return _back()


@blueprint.post("/delete")
def delete() -> Response:
    runs = [saved_run(name) for name in dict.fromkeys(request.form.getlist("run"))]
    if request.form.get("confirmed") != "yes":
        abort(400, "Nothing was deleted, since that was not confirmed.")
    for run in runs:
        catalogue.delete(run)
    return _back()


def _back() -> Response:
    """To the page that asked, if it is a list or a run's."""
    back = request.form.get("back", "")
    return redirect(back if re.fullmatch(r"/runs/[!-~]*", back) else url_for("runs.search"), 303)


def _here(**changes: Any) -> str:
    """The list's address, with another order or page."""
    kept: dict[str, Any] = {key: request.args[key] for key in ("q", "kind", "sort") if request.args.get(key)}
    return url_for("runs.search", **kept | changes)


def _free_account_name(title: str) -> str:
    stem = re.sub(r"[^a-z0-9]+", "-", title.lower().replace("sample:", ""))[:30].strip("-") or "account"
    taken = {path.name.lower() for path in workspace.home().glob("paper/*")}
    names = (stem, *(f"{stem}-{copy}" for copy in range(2, len(taken) + 3)))
    return next(name for name in names if name not in taken)
