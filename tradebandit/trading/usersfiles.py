"""The user's own code that a paper account or a stored network depends on."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from tradebandit.bots import Bot
from tradebandit.errors import TradebanditError
from tradebandit.presets import find_preset
from tradebandit.settings.naming import split_file
from tradebandit.usercode.sources import helper_files


def anchored(choice: Any) -> str:
    """A bot or an agent as it was typed, but with an absolute path: cron starts in another folder."""
    if not isinstance(choice, str | Path):
        raise TradebanditError(
            "A paper account loads its bots again on every run, so it cannot take a Python object. "
            "Save the bot in a .py file, and give its path."
        )
    file = split_file(str(choice))
    return f"{find_preset(file[0], '.py').absolute()}{file[1]}" if file else str(choice)


def digests(choices: Sequence[str], bots: Sequence[Bot]) -> dict[str, str]:
    """Of the files among `choices`, those that define `bots`, and the user's modules that they import."""
    files = {Path(file[0]) for file in map(split_file, choices) if file}
    files |= {bot.file.absolute() for bot in bots if bot.file and bot.file.is_file()}
    return {str(file): _digest(file) for file in sorted(files.union(*map(helper_files, files)))}


def changed(recorded: Mapping[str, str]) -> list[str]:
    """The files among some `digests` that have since been edited or removed."""
    paths = {Path(file): digest for file, digest in recorded.items()}
    return [str(path) for path, digest in paths.items() if not path.is_file() or _digest(path) != digest]


def _digest(file: Path) -> str:
    return sha256(file.read_bytes()).hexdigest()
