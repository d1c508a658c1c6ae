"""The presets and example files that ship with the package."""

from pathlib import Path

from tradebandit.errors import TradebanditError
from tradebandit.workspace import atomic_file, typed_path

_PACKAGE = Path(__file__).parent
FOLDER = _PACKAGE / "strategies" if (_PACKAGE / "strategies").is_dir() else _PACKAGE.parent / "strategies"
"""Inside the package when it is installed from a wheel, and beside it in a checkout."""


def find_preset(name: str | Path, suffix: str) -> Path:
    """The user's own file if there is one; else the preset called `NAME` or `strategies/NAME.suffix`."""
    path = typed_path(name)
    if path.is_file():
        return path
    preset = FOLDER / (path.name.removesuffix(suffix) + suffix)
    if str(path) in (preset.stem, str(Path("strategies", preset.name))) and preset.is_file():
        return preset
    known = ", ".join(sorted(f"strategies/{file.name}" for file in FOLDER.glob(f"*{suffix}")))
    raise TradebanditError(f"There is no file {path}. These ship with tradebandit: {known}.")


def copy_presets(folder: Path) -> dict[Path, bool]:
    """Each preset's path in `folder`, and whether it was written: what is there already is kept."""
    folder.mkdir(parents=True, exist_ok=True)
    copied = {}
    for preset in sorted(file for file in FOLDER.iterdir() if file.is_file()):
        path = folder / preset.name
        copied[path] = not path.exists()
        if copied[path]:
            with atomic_file(path) as scratch:
                scratch.write_bytes(preset.read_bytes())
    return copied
