"""The Flask application: its pages, its assets, and what a failure looks like."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from flask import Flask, Response, g, render_template, send_file
from jinja2 import FileSystemLoader
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from tradebandit import workspace
from tradebandit.errors import TradebanditError
from tradebandit.report import figures
from tradebandit.report.html import document
from tradebandit.report.terminal.supervise import amount
from tradebandit.settings.reading import READING
from tradebandit.ui.access import Gate
from tradebandit.ui.files import MOST_UPLOAD_BYTES, TOO_LARGE
from tradebandit.ui.pages import jobs, new, runs, supervisor, today
from tradebandit.ui.tasks import Tasks

DAY_SECONDS = 86_400
FILTERS: dict[str, Callable[..., str]] = {
    "percent": figures.percent,
    "number": figures.number,
    "counted": figures.count,
    "amount": amount,
    "sections": document.sections,
    "script": document.script,
}


def make_app(gate: Gate, tasks: Tasks) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MOST_UPLOAD_BYTES + 100_000
    app.extensions["tasks"] = tasks
    app.jinja_loader = FileSystemLoader([Path(__file__).with_name("templates"), document.ASSETS])
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters |= FILTERS
    app.jinja_env.globals |= {"tasks": tasks, "home": workspace.home, "READING": READING}
    app.jinja_env.globals |= {"MOST_UPLOAD_BYTES": MOST_UPLOAD_BYTES, "TOO_LARGE": TOO_LARGE}
    app.before_request(gate.admit)
    app.after_request(gate.seal)
    for page in (today, runs, new, jobs, supervisor):
        app.register_blueprint(page.blueprint)

    @app.get("/plotly.js")
    def plotly() -> Response:
        return send_file(document.plotly_js(), "text/javascript", max_age=DAY_SECONDS)

    @app.get("/report.css")
    def report_style() -> Response:
        return Response(document.style(), mimetype="text/css")

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> Any:
        message = TOO_LARGE if isinstance(error, RequestEntityTooLarge) else error.description
        if not g.get("admitted"):
            return Response(f"{message}\n", error.code, mimetype="text/plain")
        return render_template("problem.html", message=message), error.code

    @app.errorhandler(TradebanditError)
    @app.errorhandler(OSError)
    def failed(error: Exception) -> Any:
        return render_template("problem.html", message=str(error)), 422

    return app
