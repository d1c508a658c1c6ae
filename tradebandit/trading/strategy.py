"""Strategy files: settings in TOML, under the names of the flags."""

import re
import tomllib
from pathlib import Path
from typing import Any

from tradebandit.bots.choosing import split_file
from tradebandit.errors import TradebanditError, unknown
from tradebandit.presets import find_preset
from tradebandit.trading.values import several


def read_strategy(name: str | Path, keys: list[str]) -> dict[str, Any]:
    """The file's settings. A path in it is looked for beside the file first."""
    path = find_preset(name, ".toml")
    try:
        written = tomllib.loads(path.read_text("utf-8-sig"))
    except tomllib.TOMLDecodeError as error:
        cure = " Put a path with backslashes in single quotes." * bool(re.search("hex|escape", str(error)))
        raise TradebanditError(f"{path} is not valid TOML: {error}.{cure}") from None
    except UnicodeDecodeError:
        raise TradebanditError(f"{path} is not UTF-8 text, as TOML must be. Save it as UTF-8.") from None
    settings = {}
    for key, value in written.items():
        clean = key.lower().replace("-", "_")
        if clean not in [*keys, "sources"]:
            raise TradebanditError(f"{path}: {unknown('setting', key, [*keys, 'sources'])}")
        if clean in settings:
            raise TradebanditError(f"{path} sets {clean} twice.")
        settings[clean] = value
    for key in {"sources", "bots", "policy"} & settings.keys():
        settings[key] = [_beside(path, key, str(item)) for item in several(settings[key])]
    for key in {"interest", "agent", "data"} & settings.keys():
        if isinstance(settings[key], str):
            settings[key] = _beside(path, key, settings[key])
    return settings


def _beside(strategy: Path, key: str, text: str) -> str:
    file, parameters = split_file(text) or (text, "")
    neighbour = strategy.parent / file
    return f"{neighbour}{parameters}" if (neighbour.suffix or key == "data") and neighbour.exists() else text
