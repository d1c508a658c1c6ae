"""Strategy files: settings in TOML, under the names of the flags."""

import re
import tomllib
from collections.abc import Mapping
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from tradebandit.errors import TradebanditError, about, unknown
from tradebandit.presets import find_preset
from tradebandit.settings.declaration import Setting
from tradebandit.settings.kinds import PATH
from tradebandit.settings.naming import split_file
from tradebandit.workspace import typed_path

STRATEGY = Setting(
    "strategy", None, PATH, "Settings in TOML, or a preset's name. Flags override it.", "Strategy"
)


def read_strategy(name: str | PathLike[str], known: Mapping[str, Setting | None]) -> dict[str, Any]:
    """The file's settings, still unchecked. A path in it is looked for beside the file first."""
    with about("strategy"):
        path = find_preset(PATH("strategy", name), ".toml")
        settings = {}
        for key, value in _parse(path).items():
            clean = key.lower().replace("-", "_")
            if clean not in known:
                raise TradebanditError(f"{path}: {unknown('setting', key, known)}")
            if clean in settings:
                raise TradebanditError(f"{path} sets {clean} twice.")
            if one := known[clean]:
                value = one.with_files(value, partial(_beside, path.parent, one.kind.files))
            settings[clean] = value
    return settings


def _parse(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except tomllib.TOMLDecodeError as error:
        cure = " Put a path with backslashes in single quotes." if re.search("hex|escape", str(error)) else ""
        raise TradebanditError(f"{path} is not valid TOML: {error}.{cure}") from None
    except UnicodeDecodeError:
        raise TradebanditError(f"{path} is not UTF-8 text, as TOML must be. Save it as UTF-8.") from None


def _beside(folder: Path, holding: str, text: str) -> str:
    """`text`, led by `folder` if what it names is there. A code file's parameters follow its path."""
    if holding == "code":
        file = split_file(text)
        return (
            f"{folder / typed_path(file[0])}{file[1]}"
            if file and (folder / typed_path(file[0])).is_file()
            else text
        )
    like_a_symbol = re.fullmatch(r"[A-Z0-9.^=-]*", text)  # so a folder called NVDA does not hide NVDA
    path = folder / typed_path(text)
    there = path.is_file() if like_a_symbol else path.exists()
    return str(path) if there else text
