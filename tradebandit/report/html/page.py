"""What a page is made of. Every string in it is plain text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

Figure = dict[str, Any]
"""A plotly figure as plain dicts and NumPy arrays: `graph_objects` takes longer than the whole backtest."""


@dataclass
class Chart:
    kind: ClassVar[str] = "chart"
    title: str
    caption: str
    views: dict[str, Figure]
    """Figures by the label of their tab. A single one has no tab."""
    wide: bool = True


@dataclass
class Row:
    cells: Sequence[str]
    colour: str = ""
    """A swatch before the first cell."""
    style: str = ""
    """`strong`, `faint`, or `wrapped` for cells that may be long."""
    shades: Sequence[str] = ()
    """A background for each cell."""
    key: str = ""
    """What the dashboard knows the row by, to hang a button on it."""


@dataclass
class Table:
    kind: ClassVar[str] = "table"
    title: str
    caption: str
    head: Sequence[str]
    """Without a head, the cells are prose: aligned left, and wrapped."""
    rows: Sequence[Row]
    wide: bool = True
    sortable: bool = False


@dataclass
class Tile:
    label: str
    value: str
    detail: str = ""
    colour: str = ""


@dataclass
class Section:
    title: str
    blocks: Sequence[Chart | Table]


@dataclass
class Page:
    title: str
    subtitle: str
    verdict: str
    tiles: Sequence[Tile]
    sections: Sequence[Section]
    notes: Sequence[str] = field(default_factory=list)
    """Warnings."""
    remark: str = ""
    """A plain line under the tiles."""

    def __post_init__(self) -> None:
        self.sections = [section for section in self.sections if section.blocks]

    def blocks(self) -> Iterator[Chart | Table]:
        return (block for section in self.sections for block in section.blocks)

    def figures(self) -> dict[str, Figure]:
        """Every figure, in the page's order, as `title` or `title: tab`."""
        return {
            f"{block.title}: {tab}" if len(block.views) > 1 else block.title: figure
            for block in self.blocks()
            if isinstance(block, Chart)
            for tab, figure in block.views.items()
        }


def facts(title: str, values: dict[str, Any], caption: str = "", wide: bool = False) -> Table:
    """Names and values, such as settings. Those that are not set, or are off, are left out."""
    rows = [
        Row([name.replace("_", " "), spell(value)])
        for name, value in values.items()
        if value not in (None, [], {}, "") and value is not False
    ]
    return Table(title, caption, (), rows, wide)


def spell(value: Any) -> str:
    """
    >>> spell([0.25, 10000.0, True, "a", {"b": None}])
    '0.25, 10,000, yes, a, b: n/a'
    """
    if isinstance(value, dict):
        return "; ".join(f"{key}: {spell(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(spell, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1e5 else f"{value:,.6g}"
    return "n/a" if value is None else str(value)


def side_by_side(charts: list[Chart]) -> list[Chart]:
    """In pairs, after a wide first one if their number is odd."""
    for chart in charts[len(charts) % 2 :]:
        chart.wide = False
    return charts
