"""The presets and example files that ship with the package."""

from pathlib import Path

from tradebandit.errors import TradebanditError

_PACKAGE = Path(__file__).parent
FOLDER = _PACKAGE / "strategies" if (_PACKAGE / "strategies").is_dir() else _PACKAGE.parent / "strategies"
"""Inside the package when it is installed from a wheel, and beside it in a checkout."""


def find_preset(name: str | Path, suffix: str) -> Path:
    """The user's own file if there is one; else the preset called `NAME` or `strategies/NAME.suffix`."""
    path = Path(name).expanduser()
    if path.is_file():
        return path
    preset = FOLDER / (path.name.removesuffix(suffix) + suffix)
    if (str(path.parent) == "strategies" or str(path) == preset.stem) and preset.is_file():
        return preset
    known = ", ".join(sorted(file.stem for file in FOLDER.glob(f"*{suffix}")))
    raise TradebanditError(f"There is no file {path}. The ones that ship with tradebandit are: {known}.")
