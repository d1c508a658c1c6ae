"""What every job returns."""

from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tradebandit import workspace
from tradebandit.console import log
from tradebandit.errors import TradebanditError, unknown
from tradebandit.runs import FOLDER, SavedRun, UnsavedRun

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


def check_workspace(report: bool) -> None:
    """Fail before the work is done, not after."""
    for folder in [FOLDER, "reports"] if report else [FOLDER]:
        workspace.writable_folder(folder)


class Result:
    """A finished run. `summary` is the document that `--json` prints, and `result[key]` looks into it."""

    def __init__(self, run: SavedRun, report: bool) -> None:
        self.run = run
        self.run_dir: Path | None = None if isinstance(run, UnsavedRun) else run.path
        self.report: Path | None = _try_report(run) if report and self.run_dir else None
        self.summary: dict[str, Any] = {
            "run_dir": self.run_dir and self.run_dir.as_posix(),
            "report": self.report and self.report.as_posix(),
            **run.result,
        }

    def __getitem__(self, key: str) -> Any:
        return self.summary[key]

    def __repr__(self) -> str:
        from rich.console import Console

        from tradebandit.report import terminal

        text = StringIO()
        console = Console(file=text, width=110, markup=False, emoji=False, force_jupyter=False)
        terminal.show(self.run.kind, self.summary, console)
        return text.getvalue().rstrip()

    def _repr_html_(self) -> str:
        from tradebandit.report.html import document, page_of

        return document.notebook_summary(page_of(self.run), self.report)

    def plot(self, chart: str = "") -> "Figure":
        """The report's first chart as a plotly figure, or the first whose title holds `chart`."""
        from plotly.graph_objects import Figure

        from tradebandit.report.html import page_of

        if not (figures := page_of(self.run).figures()):
            raise TradebanditError("This run has no chart, so print it instead.")
        for title in sorted(
            figures, key=lambda title: chart.lower() not in (title.lower(), title.lower().partition(": ")[0])
        ):
            if chart.lower() in title.lower():
                return Figure(figures[title])
        raise unknown("chart", chart, figures)


def _try_report(run: SavedRun) -> Path | None:
    """The work is done and saved by now, so no failure of the page may take the result with it."""
    from tradebandit.report.html import write_report

    try:
        return write_report(run)
    except Exception as error:
        log.warning(
            f"The run is saved, but its report failed ({type(error).__name__}: {error}). "
            f"Try again with: tradebandit report {run.path.name}"
        )
        return None
