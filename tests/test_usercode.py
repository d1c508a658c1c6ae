import sys

import pytest

from tradebandit.errors import TradebanditError
from tradebandit.trading import usersfiles
from tradebandit.usercode import blame, load_file


def write(folder, **files):
    for name, code in files.items():
        (path := folder / f"{name.replace('__in__', '/')}.py").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(code)
    return folder / "mine.py"


def test_a_function_imports_its_own_neighbours_once_and_leaves_none_behind(tmp_path):
    code = "def mine():\n    from sizes.large import SIZE\n    SIZE.append(0)\n    return SIZE\n"
    paths = [write(tmp_path / name, mine=code, sizes__in__large=f"SIZE = [{name!r}]") for name in "ab"]
    functions, search = [load_file(path)["mine"] for path in paths], list(sys.path)
    for calls in (1, 2):
        for name, path, function in zip("ab", paths, functions, strict=True):
            with blame(path), blame(path):
                assert function() == [name, *[0] * calls]
    assert sys.path == search and not {"sizes", "sizes.large"} & sys.modules.keys()


def test_an_error_in_a_neighbour_names_its_line(tmp_path):
    path = write(
        tmp_path, mine="def mine():\n    import near\n    near.fail()", near="\ndef fail():\n    1 / 0"
    )
    function = load_file(path)["mine"]
    with pytest.raises(TradebanditError, match=r"near\.py, line 3: ZeroDivisionError"), blame(path):
        function()


@pytest.mark.parametrize(
    "code",
    [
        b"x = 1\0\n",
        "x = 1\n".encode("utf-16"),
        b"x = '\xe9'\n",
        b"# coding: nonsense\n",
        b"x = " + b"-" * 9000 + b"1",
    ],
    ids=["nul", "utf-16", "latin-1", "coding", "deep"],
)
def test_a_file_that_is_no_python_is_named(tmp_path, code):
    (path := tmp_path / "mine.py").write_bytes(code)
    with pytest.raises(TradebanditError, match=r"mine\.py"):
        load_file(path)


def test_digests_cover_every_helper_and_nothing_else(tmp_path):
    helpers = {
        "top": "import deeper, numpy, json, tradebandit.indicators",
        "deeper": "import top",
        "lazy": "",
        "named": "",
        "kit__in____init__": "from . import tools",
        "kit__in__tools": "from .parts.small import SIZE",
        "kit__in__parts__in__small": "from ..base import *",
        "kit__in__base": "",
    }
    code = "import top, kit\ndef mine(bars):\n    from lazy import x\n    importlib.import_module('named')\n"
    path = write(tmp_path, mine=code, unused="", **helpers)
    recorded = usersfiles.digests([f"{path}:3", "rsi"], [])
    assert set(recorded) == {str(file) for file in tmp_path.rglob("*.py") if file.stem != "unused"}
    write(tmp_path, unused="x = 1")
    assert usersfiles.changed(recorded) == []
    write(tmp_path, deeper="x = 1")
    (tmp_path / "lazy.py").unlink()
    assert usersfiles.changed(recorded) == [str(tmp_path / "deeper.py"), str(tmp_path / "lazy.py")]
