import ast
from pathlib import Path

import pytest

import tradebandit

PACKAGE = Path(tradebandit.__file__).parent
LAYERS = [
    {"errors", "console", "workspace", "formats", "usercode", "presets", "plugins", "runs", "settings"},
    {"engine"},
    {"data", "indicators"},
    {"schedule", "ledger"},
    {"markets", "policies", "bots"},
    {"evaluation", "traffic"},
    {"supervisor"},
    {"report"},
    {"trading"},
    {"jobs"},
    {"ui"},
    {"cli"},
    {"__main__", "__init__"},
]
HEIGHT = {name: height for height, layer in enumerate(LAYERS) for name in layer}
FILES = {file.relative_to(PACKAGE): file for file in PACKAGE.rglob("*.py") if "strategies" not in file.parts}


def imported(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_run_downward_only():
    upward = []
    for place, file in FILES.items():
        own = place.parts[0].removesuffix(".py")
        for name in (name.split(".")[1] for name in imported(file) if name.startswith("tradebandit.")):
            if name != own and HEIGHT[name] >= max(HEIGHT[own], 1):
                upward.append(f"{place} imports {name}")
    assert not upward


def test_no_job_imports_another():
    shared = {"settings", "result"}
    sideways = [
        f"{place} imports {name}"
        for place, file in FILES.items()
        if place.parts[0] == "jobs"
        for name in imported(file)
        if name.startswith("tradebandit.jobs.") and name.split(".")[2] not in {place.parts[1], *shared}
    ]
    assert not sideways


@pytest.mark.parametrize(("library", "folder"), [("yfinance", "data"), ("numba", "engine")])
def test_a_library_stays_behind_its_one_module(library, folder):
    users = {
        place.parts[0]
        for place, file in FILES.items()
        if library in {n.split(".")[0] for n in imported(file)}
    }
    assert users == {folder}


def test_the_public_api_loads_and_is_the_one_that_type_checkers_and_the_docs_see():
    typed = {name.rpartition(".")[2] for name in imported(PACKAGE / "__init__.py") if "tradebandit" in name}
    reference = (Path(__file__).parents[1] / "docs/reference.md").read_text("utf-8")
    assert typed == set(tradebandit.PUBLIC)
    for name in tradebandit.PUBLIC:
        assert getattr(tradebandit, name) and f"`{name}" in reference
