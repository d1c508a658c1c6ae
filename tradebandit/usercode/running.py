"""Load users' Python files, and point at their line when one fails."""

import re
import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from tradebandit.errors import TradebanditError
from tradebandit.usercode.neighbours import NEIGHBOURS, Neighbours

MODULE_NAME = "tradebandit_user_file"


@contextmanager
def blame(*files: str | Path) -> Iterator[None]:
    """Run code of `files`. An error that passed through them becomes one that names the file and line."""
    around = [NEIGHBOURS[name] for name in map(str, files) if name in NEIGHBOURS]
    try:
        # A user's print() must not end up inside the JSON on stdout.
        with redirect_stdout(sys.stderr), ExitStack() as stack:
            for neighbours in around:
                stack.enter_context(neighbours)
            yield
    except (Exception, SystemExit) as error:
        places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        if isinstance(error, SyntaxError) and error.filename:
            places.append((error.filename, error.lineno))
        paths = {Path(file).resolve() for file in [*files, *(file for one in around for file in one.files)]}
        theirs = [place for place in places if Path(place[0]).resolve() in paths]
        if not theirs:
            raise
        file, line = theirs[-1]
        raise TradebanditError(f"{file}, line {line}: {_reason(error)}") from error


def _reason(error: BaseException) -> str:
    reason = (str(error.msg) if isinstance(error, SyntaxError) else str(error)).partition("\n")[0]
    if isinstance(error, KeyError | AttributeError) and re.search(
        "'(Open|High|Low|Close|Volume|Adj Close)'", reason
    ):
        reason += " (the bars have open, high, low, close and volume, in lower case)"
    return f"{type(error).__name__}: {reason}"


def load_file(path: str | Path) -> dict[str, Any]:
    """Run a user's file and return its globals. What it defines itself has `__module__ == MODULE_NAME`."""
    if not Path(path).is_file():
        raise TradebanditError(f"There is no file {path}.")
    if b"\0" in Path(path).read_bytes():
        raise TradebanditError(f"{path} holds NUL bytes, so it is no Python source. Save it as UTF-8 text.")
    NEIGHBOURS[str(path)] = neighbours = Neighbours(Path(path).resolve().parent)
    try:
        with blame(path):
            defined = runpy.run_path(str(path), run_name=MODULE_NAME)
    except (SyntaxError, RecursionError, MemoryError, UnicodeError) as error:  # these name no line
        raise TradebanditError(f"Python cannot read {path}: {_reason(error)}") from error
    NEIGHBOURS.update(dict.fromkeys(neighbours.files, neighbours))
    return defined
