"""Where files go, and how they get there whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import Any

from tradebandit.errors import TradebanditError


def home() -> Path:
    """The workspace: `TRADEBANDIT_HOME`, else the current folder."""
    return Path(os.environ.get("TRADEBANDIT_HOME") or ".").expanduser().resolve()


def typed_path(text: str | os.PathLike[str]) -> Path:
    """A path as a user gave it. `~` is their home, and a name that merely begins with one stays as it is."""
    path = Path(os.path.expanduser(text))  # noqa: PTH111
    if "\0" in str(path) or any(len(part.encode(errors="replace")) > 255 for part in path.parts):
        raise TradebanditError(f"No file can be called {str(text)[:60]!r}.")
    return path


def moved(value: Any, old_home: str) -> Any:
    """`value`, with each path in it that lay in a workspace at `old_home` leading into today's."""
    if isinstance(value, dict):
        return {moved(key, old_home): moved(item, old_home) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(moved(item, old_home) for item in value)
    inside = isinstance(value, str) and old_home and Path(value).is_relative_to(old_home)
    return str(home() / Path(value).relative_to(old_home)) if inside else value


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
def writing(path: Path) -> Iterator[None]:
    """Put `path` into an error that names no file, as a full disk's, or only a scratch one."""
    try:
        yield
    except OSError as error:
        if error.errno and (error.filename is None or ".partial" in str(error.filename)):
            raise OSError(error.errno, os.strerror(error.errno), str(path)) from error
        raise


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path to write; it replaces `path` only once it is complete and on disk."""
    scratch = scratch_name(path)
    try:
        with writing(path):
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
