"""`paper export`, `paper report`, and the page that each account keeps."""

from pathlib import Path
from typing import TYPE_CHECKING

from tradebandit import runs, workspace
from tradebandit.console import log
from tradebandit.errors import TradebanditError
from tradebandit.formats import write_csv
from tradebandit.jobs.paper.journal import folder_of
from tradebandit.jobs.paper.summary import PAGE, for_page, status_and_tables
from tradebandit.jobs.paper.updating import Updated
from tradebandit.jobs.result import Result, check_workspace

if TYPE_CHECKING:
    from tradebandit.report.html.page import Page


def export(name: str, to: str | Path | None = None) -> list[Path]:
    """Write the account's tables as CSV files, by default to `export` in its folder. Returns the paths."""
    tables = status_and_tables(name)[1]
    folder = folder_of(name) / "export" if to is None else workspace.typed_path(str(to)).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    for file, table in tables.items():
        if to is not None and (folder / file).exists() and not _is_export(folder / file, list(table)):
            raise TradebanditError(
                f"{folder / file} is no export of this account, and was kept. Choose another --to."
            )
    for file, table in tables.items():
        with workspace.atomic_file(folder / file) as scratch:
            write_csv(table, scratch)
    return [folder / file for file in tables]


def _is_export(path: Path, columns: list[str]) -> bool:
    """An earlier one may have fewer columns, but it has one that only an account's tables have."""
    with path.open(encoding="utf-8", errors="replace") as file:
        heading = set(file.readline(1_000_000).strip().replace('"', "").split(","))
    return bool(heading & {"caught_up", "buy_and_hold_unit"}) and heading <= set(",".join(columns).split(","))


def report(name: str, report: bool = True) -> Result:
    """Save the account as it stands as a run, and draw its page."""
    summary, tables = status_and_tables(name)
    check_workspace(report)
    return Result(runs.save_run("paper", name, summary["settings"], summary, tables), report)


def page(name: str) -> "Page":
    """The account as it stands, for a frame such as the dashboard's to draw."""
    from tradebandit.report.html.paper import page_of

    return page_of(*for_page(name))


def redraw(name: str, updated: Updated | None, quietly: bool = False) -> None:
    """The account's work is done by now, so no failure of its page may look like one of the account."""
    from tradebandit.report.html.document import write_page
    from tradebandit.report.html.paper import page_of

    try:
        write_page(page_of(*for_page(name, updated)), None, folder_of(name) / PAGE)
    except Exception as error:
        if not quietly:
            log.warning(f"The page of {name} was not drawn ({type(error).__name__}: {error}).")
