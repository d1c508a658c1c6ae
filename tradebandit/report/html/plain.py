"""A page for a kind of run that has no pictures: its sentence and its figures."""

from tradebandit.report.html.page import Page, Section, facts
from tradebandit.runs import SavedRun


def page(run: SavedRun) -> Page:
    figures = {key: value for key, value in run.result.items() if key not in ("sentence", "settings")}
    blocks = [facts("Figures", figures, wide=True), facts("Settings", run.header["settings"], wide=True)]
    return Page(run.header["label"], "", run.result.get("sentence", ""), [], [Section("Result", blocks)])
