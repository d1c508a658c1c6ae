"""Today: how each paper account stands, and what it asks of you."""

from flask import Blueprint, render_template

from tradebandit.jobs import paper
from tradebandit.ui.offered import FORMS
from tradebandit.ui.pages import jobs

blueprint = Blueprint("today", __name__)


@blueprint.get("/")
def accounts() -> str:
    return render_template("today.html", accounts=paper.accounts(), task=jobs.returned_from(FORMS["paper"]))
