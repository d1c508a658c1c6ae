"""Load users' Python files, and point at their line when one fails."""

import re
import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from tradebandit.errors import TradebanditError

MODULE_NAME = "tradebandit_user_file"


@contextmanager
def blame(*files: str | Path) -> Iterator[None]:
    """Turn an error that passed through one of `files` into one that names the file and line."""
    paths = {Path(file).resolve() for file in files}
    try:
        # A user's print() must not end up inside the JSON on stdout.
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        reason = str(error).partition("\n")[0]
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno))
            reason = error.msg
        if isinstance(error, KeyError | AttributeError) and re.search(
            "'(Open|High|Low|Close|Volume|Adj Close)'", reason
        ):
            reason += " (the bars have open, high, low, close and volume, in lower case)"
        theirs = [place for place in places if Path(place[0]).resolve() in paths]
        if not theirs:
            raise
        file, line = theirs[-1]
        raise TradebanditError(f"{file}, line {line}: {type(error).__name__}: {reason}") from error


def load_file(path: str | Path) -> dict[str, Any]:
    """Run a user's file and return its globals. What it defines itself has `__module__ == MODULE_NAME`."""
    if not Path(path).is_file():
        raise TradebanditError(f"There is no file {path}.")
    with blame(path), _neighbours(Path(path).resolve().parent):
        return runpy.run_path(str(path), run_name=MODULE_NAME)


@contextmanager
def _neighbours(folder: Path) -> Iterator[None]:
    """Let a file import those beside it, and then forget them: another folder may have the same names."""
    loaded = set(sys.modules)
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        for name in sys.modules.keys() - loaded:
            top = name.partition(".")[0]
            file = Path(getattr(sys.modules[name], "__file__", None) or folder / top)
            beside = file == folder / f"{top}.py" or (file.is_relative_to(folder / top) and file.exists())
            if beside and top not in loaded:
                del sys.modules[name]
