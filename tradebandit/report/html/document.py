"""Turn a page into one self-contained file, or into a notebook's summary."""

import json
from base64 import b64encode
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, Template

from tradebandit import workspace
from tradebandit.report.html.page import Chart, Page, Table
from tradebandit.runs import SavedRun

ASSETS = Path(__file__).with_name("assets")


def write_page(page: Page, run: SavedRun, path: Path) -> None:
    figures = [
        figure for block in page.blocks() if isinstance(block, Chart) for figure in block.views.values()
    ]
    # No "<" is left, so that no name can close the script.
    data = json.dumps(figures, default=_packed, separators=(",", ":")).replace("<", "\\u003c")
    text = _template("page.html").render(page=page, run=run, style=(ASSETS / "page.css").read_text("utf-8"))
    scripts = [_plotly_js(), f"const FIGURES={data};".encode(), (ASSETS / "page.js").read_bytes()]
    with workspace.atomic_file(path) as scratch, scratch.open("wb") as file:
        file.write(text.encode(errors="replace"))
        for script in scripts:
            file.writelines([b"\n<script>", script, b"</script>"])
        file.write(b"\n</body>\n</html>\n")


def notebook_summary(page: Page, report: Path | None) -> str:
    """The verdict, the headline figures and the page's first table, with no script."""
    table = next((block for block in page.blocks() if isinstance(block, Table)), None)
    return _template("notebook.html").render(page=page, table=table, report=report)


@cache
def _template(name: str) -> Template:
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True, optimized=False)
    return environment.from_string((ASSETS / name).read_text("utf-8"))


def _plotly_js() -> bytes:
    spec = find_spec("plotly")
    assert spec and spec.origin
    return (Path(spec.origin).with_name("package_data") / "plotly.min.js").read_bytes()


def _packed(value: Any) -> Any:
    """An array as base64, which `page.js` unpacks. Times are milliseconds; other numbers keep 7 digits."""
    if value.ndim == 2:
        return list(value)
    if value.ndim != 1 or value.dtype.kind not in "Mf":
        return value.tolist()
    if value.dtype.kind == "M":
        return {"dtype": "time", "bdata": b64encode(value.astype("M8[ms]").astype("<f8").tobytes()).decode()}
    with np.errstate(over="ignore"):
        return {"dtype": "f4", "bdata": b64encode(value.astype("<f4").tobytes()).decode()}
