"""Where files go, and how they get there whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

from tradebandit.errors import TradebanditError


def home() -> Path:
    """The workspace: `TRADEBANDIT_HOME`, else the current folder."""
    return Path(os.environ.get("TRADEBANDIT_HOME") or ".").expanduser().resolve()


def writable_folder(name: str) -> Path:
    """A folder of the workspace, made if need be."""
    folder = home() / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
        probe = scratch_name(folder / "probe")
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise TradebanditError(
            f"Cannot write to {folder} ({error.strerror}). Set TRADEBANDIT_HOME to a writable folder."
        ) from error
    return folder


def scratch_name(path: Path) -> Path:
    """A hidden, unused name beside `path`, for work in progress."""
    return path.with_name(f".{token_hex(6)}.partial")


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path to write; it replaces `path` only once it is complete and on disk."""
    scratch = scratch_name(path)
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
