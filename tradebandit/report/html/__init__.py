"""Results as HTML pages. Each kind of run has a module here with `page(run)`."""

from importlib import import_module
from pathlib import Path

from tradebandit import workspace
from tradebandit.report.html.document import write_page
from tradebandit.report.html.page import Page
from tradebandit.runs import SavedRun

FOLDER = "reports"
MODULES = {kind: kind for kind in ("backtest", "sweep", "choose", "simulate", "paper")}
MODULES |= dict.fromkeys(["supervise_train", "supervise_stats"], "supervisor")


def page_of(run: SavedRun) -> Page:
    return import_module(f"{__name__}.{MODULES.get(run.kind, 'plain')}").page(run)


def report_path(run: SavedRun) -> Path:
    return workspace.home() / FOLDER / f"{run.path.name}.html"


def write_report(run: SavedRun) -> Path:
    """Draw a saved run into `reports/`, in place of any earlier page of it."""
    workspace.writable_folder(FOLDER)
    path = report_path(run)
    write_page(page_of(run), run, path)
    return path
