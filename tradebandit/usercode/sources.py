"""Which source files are the user's own, and which of them a file needs."""

import ast
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]


@cache
def is_users(file: str) -> bool:
    """Whether a source file is no part of Python, of an installed package or of tradebandit."""
    path = Path(file).resolve()
    installed = {"site-packages", "dist-packages"}.intersection(path.parts)
    return not (installed or file.startswith("<frozen") or any(map(path.is_relative_to, _libraries())))


@cache
def _libraries() -> list[Path]:
    numpy = find_spec("numpy")
    beside_numpy = [Path(numpy.origin).parents[1]] if numpy and numpy.origin else []
    folders = [Path(sysconfig.get_path("stdlib")), PACKAGE, *beside_numpy]
    return [folder.resolve() for folder in folders]


def helper_files(script: Path) -> set[Path]:
    """The user's own modules that a file imports, and those that they import, wherever the import stands."""
    search = [str(script.resolve().parent), *sys.path]
    found: set[Path] = set()
    waiting = [(script, "")]
    while waiting:
        for name in _imported(*waiting.pop()):
            for file, package in _files_of(name, search):
                if file not in found:
                    found.add(file)
                    waiting.append((file, package))
    return found


def _imported(file: Path, package: str) -> Iterator[str]:
    """Dotted names that may be modules."""
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):
        return  # it fails with its own message if it is ever imported
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module, names, level):
                base = [package.rsplit(".", level - 1)[0]] if level else []
                yield from (".".join(filter(None, [*base, module, alias.name])) for alias in names)
            case ast.Call(function, [ast.Constant(str(name)), *_]):
                if ast.unparse(function).endswith(("import_module", "__import__")):
                    yield name


def _files_of(name: str, search: Iterable[str]) -> Iterator[tuple[Path, str]]:
    """The file of each part of a dotted name, with its package. Nothing is run to find them."""
    parts = name.split(".")
    for depth, part in enumerate(parts):
        if not (spec := PathFinder.find_spec(part, list(search))) or (
            spec.origin and not is_users(spec.origin)
        ):
            return
        search = spec.submodule_search_locations or []
        if spec.origin and spec.origin.endswith(".py"):
            yield Path(spec.origin).absolute(), ".".join(parts[: depth + bool(search)])
