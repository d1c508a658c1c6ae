"""`paper export` and `paper report`."""

from pathlib import Path

from tradebandit import runs, workspace
from tradebandit.errors import TradebanditError
from tradebandit.formats import write_csv
from tradebandit.jobs.paper.journal import folder_of
from tradebandit.jobs.paper.summary import status_and_history
from tradebandit.jobs.result import Result, check_workspace


def export(name: str, to: str | Path | None = None) -> list[Path]:
    """Write the account's tables as CSV files, by default to `export` in its folder. Returns the paths."""
    tables = status_and_history(name)[1].tables()
    folder = folder_of(name) / "export" if to is None else Path(to).expanduser().absolute()
    folder.mkdir(parents=True, exist_ok=True)
    for file, table in tables.items():
        if (
            to is not None
            and (folder / file).exists()
            and _heading(folder / file) != ",".join(table).encode()
        ):
            raise TradebanditError(
                f"{folder / file} is no export of this account, and was kept. Choose another --to."
            )
    for file, table in tables.items():
        with workspace.atomic_file(folder / file) as scratch:
            write_csv(table, scratch)
    return [folder / file for file in tables]


def _heading(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.readline(1_000_000).strip().replace(b'"', b"")


def report(name: str, report: bool = True) -> Result:
    """Save the account as it stands as a run, and draw its page."""
    summary, history = status_and_history(name)
    check_workspace(report)
    return Result(runs.save_run("paper", name, summary["settings"], summary, history.tables()), report)
