"""What every job returns."""

from io import StringIO
from pathlib import Path
from typing import Any

from tradebandit import workspace
from tradebandit.runs import FOLDER, SavedRun


def check_workspace(report: bool) -> None:
    """Fail before the work is done, not after."""
    for folder in [FOLDER, "reports"] if report else [FOLDER]:
        workspace.writable_folder(folder)


class Result:
    """A saved run. `summary` is the document that `--json` prints, and `result[key]` looks into it."""

    def __init__(self, run: SavedRun, report: bool) -> None:
        self.run = run
        self.run_dir: Path = run.path
        self.report: Path | None = None
        self.summary: dict[str, Any] = {"run_dir": self.run_dir.as_posix(), "report": None, **run.result}

    def __getitem__(self, key: str) -> Any:
        return self.summary[key]

    def __repr__(self) -> str:
        from rich.console import Console

        from tradebandit.report import terminal

        text = StringIO()
        console = Console(file=text, width=110, markup=False, emoji=False, force_jupyter=False)
        terminal.show(self.run.kind, self.summary, console)
        return text.getvalue().rstrip()
