"""Turn a page into one self-contained file, or into a notebook's summary."""

import json
from base64 import b64encode
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, Template

from tradebandit import workspace
from tradebandit.report.html.page import Chart, Page, Table
from tradebandit.runs import SavedRun

ASSETS = Path(__file__).with_name("assets")
SCRIPTS = ("period.js", "controls.js", "tables.js", "page.js")


def write_page(page: Page, run: SavedRun | None, path: Path) -> None:
    text = _template("page.html").render(page=page, run=run, style=style())
    scripts = [plotly_js().read_bytes(), script(page).encode()]
    with workspace.atomic_file(path) as scratch, scratch.open("wb") as file:
        file.write(text.encode(errors="replace"))
        for code in scripts:
            file.writelines([b"\n<script>", code, b"</script>"])
        file.write(b"\n</body>\n</html>\n")


def sections(page: Page) -> str:
    """The page's charts and tables as markup, for a frame other than the report's."""
    return _template("sections.html").render(page=page)


def style() -> str:
    return (ASSETS / "page.css").read_text("utf-8")


def script(page: Page) -> str:
    """What draws the page's `sections`. It runs after them, and after plotly.js."""
    figures = [
        figure for block in page.blocks() if isinstance(block, Chart) for figure in block.views.values()
    ]
    arrays = _Arrays()
    # No "<" is left, so that no name can close the script.
    data = json.dumps(figures, default=arrays.pack, separators=(",", ":")).replace("<", "\\u003c")
    code = "".join((ASSETS / name).read_text("utf-8") for name in SCRIPTS)
    return f"const FIGURES={data};\nconst ARRAYS={arrays.json()};\n{{\n{code}}}"


def plotly_js() -> Path:
    spec = find_spec("plotly")
    assert spec and spec.origin
    return Path(spec.origin).with_name("package_data") / "plotly.min.js"


def notebook_summary(page: Page, report: Path | None) -> str:
    """The verdict, the headline figures and the page's first table, with no script."""
    table = next((block for block in page.blocks() if isinstance(block, Table)), None)
    return _template("notebook.html").render(page=page, table=table, report=report)


@cache
def _template(name: str) -> Template:
    loader = FileSystemLoader(ASSETS)
    environment = Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True, optimized=False
    )
    return environment.get_template(name)


class _Arrays:
    """The figures' arrays as base64, each once: most lines share their dates."""

    def __init__(self) -> None:
        self._places: dict[tuple[str, bytes], int] = {}

    def pack(self, value: Any) -> Any:
        """Times become milliseconds, and other numbers keep 7 digits."""
        if value.ndim == 2:
            return list(value)
        if value.ndim != 1 or value.dtype.kind not in "Mf":
            return value.tolist()
        if value.dtype.kind == "M":
            array = "time", value.astype("M8[ms]").astype("<f8").tobytes()
        else:
            with np.errstate(over="ignore"):
                array = "f4", value.astype("<f4").tobytes()
        return {"packed": self._places.setdefault(array, len(self._places))}

    def json(self) -> str:
        return json.dumps([{"dtype": kind, "bdata": b64encode(data).decode()} for kind, data in self._places])
