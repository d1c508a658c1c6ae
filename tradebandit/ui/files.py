"""The files that a browser may name or add: the workspace's own data, and the bots that are already there."""

import filecmp
import re
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

from werkzeug.datastructures import FileStorage
from werkzeug.utils import secure_filename

from tradebandit import presets, workspace
from tradebandit.errors import TradebanditError

UPLOADS = "uploads"
MOST_UPLOAD_BYTES = 100_000_000
TOO_LARGE = f"The limit is {MOST_UPLOAD_BYTES // 10**6} MB an upload. Copy this file into the workspace."
DATA_SUFFIXES = (
    ".csv", ".tsv", ".txt", ".dat", ".json", ".parquet", ".pq", ".xls", ".xlsx", ".ods",
    ".gz", ".bz2", ".zip",
)  # fmt: skip
CODE_PATTERNS = ("*{}", "bots/**/*{}", "strategies/**/*{}")
"""Where the workspace keeps its bots and strategy files."""
OUR_FOLDERS = ("backtests", "reports", "data_cache", "paper", "supervisors")
MOST_OFFERED = 300


def require_data(text: str) -> None:
    """Refuse a source that leads out of the workspace, or to something private in it. A symbol passes."""
    home = workspace.home()
    try:
        path = (home / workspace.typed_path(text)).resolve()
        held = path.glob("[!.]*") if path.is_dir() else []
        places = [one.resolve().relative_to(home) for one in (path, *held)]
    except (ValueError, RuntimeError, OSError):
        raise TradebanditError(
            f"{text} leads outside the workspace, which is all that the dashboard reads. Upload the file."
        ) from None
    for place in places:
        in_an_account = place.parts[:1] == ("paper",) and place.suffix != ".csv"
        if in_an_account or any(part.startswith(".") for part in place.parts):
            raise TradebanditError(f"{text} is private, and no source of prices.")


def require_known_code(text: str) -> None:
    """Refuse a bot or an agent that names any Python file but one of the workspace's own, or a preset."""
    head, *tails = re.split(r"(?<=\.py)", text, flags=re.IGNORECASE)
    if tails and (
        len(tails) > 1 or tails[0][:1] not in ("", ":") or shortened(head) not in code_files(".py")
    ):
        raise TradebanditError(
            f"{text} is not among the workspace's bots. The dashboard runs only the .py files that are in "
            "the workspace itself, in bots/ or in strategies/."
        )


def shortened(text: str) -> str:
    """A path as it would be typed in the workspace."""
    if not Path(text).is_absolute():
        return text.removeprefix("./")
    for folder, instead in ((workspace.home(), ""), (presets.FOLDER, "strategies/")):
        if Path(text).is_relative_to(folder) and Path(text) != folder:
            return instead + Path(text).relative_to(folder).as_posix()
    return text


def code_files(suffix: str) -> dict[str, Path]:
    """The workspace's files with this suffix and then the presets, by their names as typed."""
    home = workspace.home()
    own = (path for pattern in CODE_PATTERNS for path in sorted(home.glob(pattern.format(suffix))))
    found = {path.relative_to(home).as_posix(): path for path in own}
    for path in sorted(presets.FOLDER.glob(f"*{suffix}")):
        found.setdefault(f"strategies/{path.name}", path)
    return {name: path for name, path in found.items() if _is_own(name, path)}


def _is_own(name: str, path: Path) -> bool:
    target, home = path.resolve(), workspace.home()
    inside = target.is_relative_to(home) and not target.is_relative_to(home / UPLOADS)
    return path.is_file() and not re.search(r"(^|/)\.", name) and (inside or path.parent == presets.FOLDER)


def bot_files() -> list[str]:
    """Those that seem to hold a bot, as told from their text: listing runs nothing."""
    return [
        name
        for name, path in code_files(".py").items()
        if not re.match(r"_|test_|conftest|setup", path.name)
        and re.search(rb"(?m)^def [a-zA-Z]\w*\(\s*\w", path.read_bytes())
    ]


def data_files() -> list[str]:
    """Those in the workspace and in its folders, the newest uploads first."""
    home = workspace.home()
    uploads = sorted((home / UPLOADS).glob("[!.]*"), key=lambda path: path.lstat().st_mtime, reverse=True)
    found = [*uploads, *sorted(islice(_data_in(home), MOST_OFFERED))]
    return [path.relative_to(home).as_posix() for path in found[:MOST_OFFERED]]


def _data_in(home: Path) -> Iterator[Path]:
    folders = (path for path in sorted(home.glob("[!.]*/")) if path.name not in (*OUR_FOLDERS, UPLOADS))
    for folder in (home, *folders):
        files = (path for path in folder.glob("[!.]*") if path.suffix.lower() in DATA_SUFFIXES)
        yield from (path for path in files if path.resolve().is_relative_to(home))


def keep_upload(upload: FileStorage) -> str:
    """Store it in `uploads/`, never over another file, and return its path in the workspace."""
    typed = Path(upload.filename or "")
    if typed.suffix.lower() not in DATA_SUFFIXES:
        raise TradebanditError(f"Only data can be uploaded: {', '.join(DATA_SUFFIXES)}. {typed.name} is not.")
    suffix = "".join(one for one in typed.suffixes[-2:] if one.lower() in DATA_SUFFIXES)
    stem = secure_filename(typed.name.removesuffix(suffix))[:80] or "upload"
    folder = workspace.writable_folder(UPLOADS)
    scratch = workspace.scratch_name(folder / stem)
    try:
        upload.save(scratch)
        paths = (folder / f"{stem}{f'-{copy}' if copy > 1 else ''}{suffix}" for copy in count(1))
        path = next(one for one in paths if not one.exists() or filecmp.cmp(one, scratch, shallow=False))
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
    return f"{UPLOADS}/{path.name}"
