"""Read a network in the TNTP format of github.com/bstabler/TransportationNetworks."""

import math
import re
from collections import defaultdict
from itertools import dropwhile
from pathlib import Path

import numpy as np

from tradebandit.console import log
from tradebandit.engine import Floats
from tradebandit.errors import TradebanditError
from tradebandit.traffic.network import Network

PUBLISHED_AT = "https://github.com/bstabler/TransportationNetworks"
LARGEST_FILE = 100_000_000
LARGEST_NODE = 10**12
TAG = re.compile(r"<([^>]*)>\s*([^\s;]*)")
Row = tuple[int, list[str]]


def read_network(path: Path) -> Network:
    """Read `NAME_net.tntp`, or a folder's only one, with `NAME_trips.tntp` and any `NAME_node.tntp`."""
    net = _net_file(path)
    name = net.name[: -len("_net.tntp")]
    beside = {file.name.lower(): file for file in net.parent.iterdir()}
    trips = beside.get(f"{name}_trips.tntp".lower())
    if trips is None:
        raise TradebanditError(f"{net.with_name(name + '_trips.tntp')} is missing. Put it beside {net.name}.")
    tags, rows = _read(net)
    links = np.array([_link(net, row) for row in rows])
    if not rows:
        raise TradebanditError(f"{net} has no links. Download it again from {PUBLISHED_AT}.")
    if len(rows) != tags.get("NUMBER OF LINKS", len(rows)):
        raise TradebanditError(
            f"{net} has {len(rows)} links, but its <NUMBER OF LINKS> is "
            f"{tags['NUMBER OF LINKS']:g}. Download it again, or correct that line."
        )
    nodes = set(links[:, :2].astype(np.int64).ravel().tolist())
    links, notes = _open_links(net, links)
    tail, head = links[:, :2].T.astype(np.int64)
    demand = _read_trips(trips, nodes)
    origin, destination = np.array(list(demand)).T
    places = beside.get(f"{name}_node.tntp".lower())
    return Network(
        name=name,
        tail=tail,
        head=head,
        capacity=links[:, 2],
        free_time=links[:, 4],
        b=links[:, 5],
        power=links[:, 6],
        origin=origin,
        destination=destination,
        demand=np.array(list(demand.values())),
        first_thru_node=int(tags.get("FIRST THRU NODE", 1)),
        places=_read_places(places, nodes) if places else None,
        notes=notes,
    )


def _open_links(path: Path, links: Floats) -> tuple[Floats, tuple[str, ...]]:
    """A link with no capacity is closed, as a one-way street's other way is, unless load never slows it."""
    closed, notes = (links[:, 2] == 0) & (links[:, 5] > 0), []
    if closed.all():
        raise TradebanditError(f"No link of {path} has any capacity. Check its third column.")
    for some, what in (
        (closed, "no capacity, and count as closed"),
        (links[:, 7] > 0, "a toll, which is ignored"),
    ):
        if some.any():
            tail, head = links[some.argmax(), :2]
            notes.append(f"Links of {path.name} have {what}: {some.sum():,}, such as {tail:.0f}-{head:.0f}.")
    links[links[:, 2] == 0, 2] = links[:, 2].max() or 1
    return links[~closed], tuple(notes)


def _net_file(path: Path) -> Path:
    if not path.exists():
        raise TradebanditError(f"{path} does not exist. Road networks are published at {PUBLISHED_AT}.")
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    nets = [file for file in files if file.name.lower().endswith("_net.tntp")]
    if len(nets) > 1:
        raise TradebanditError(f"{path} holds several networks. Name one, such as {nets[0]}.")
    if not nets:
        raise TradebanditError(f"{path} is no TNTP network. Name a file that ends in _net.tntp.")
    return nets[0]


def _read(path: Path) -> tuple[dict[str, float], list[Row]]:
    """A file's numeric <TAGS>, and the line number and fields of each row that is no comment."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise TradebanditError(f"{path} is over {LARGEST_FILE // 10**6} MB. Use a smaller network.")
        text = path.read_text("utf-8-sig", errors="replace")
    except OSError as error:
        raise TradebanditError(f"Cannot read {path}: {error.strerror}.") from error
    if "\0" in text:
        raise TradebanditError(f"{path} is not plain text. Save it as UTF-8.")
    tags: dict[str, float] = {}
    rows: list[Row] = []
    for number, line in enumerate(text.split("\n"), 1):
        if tag := TAG.match(line.strip()):
            name = " ".join(tag[1].upper().split())
            if name in ("NUMBER OF LINKS", "FIRST THRU NODE", "TOTAL OD FLOW"):
                tags[name] = _number(path, number, tag[2], f"<{name}>")
            elif name == "END OF METADATA":
                rows.clear()
        elif fields := line.partition("~")[0].replace(";", " ").replace(":", " : ").split():
            rows.append((number, fields))
    return tags, rows


def _number(path: Path, line: int, text: str, what: str, least: float = 0) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not (math.isfinite(value) and value >= least):
        bound = " of 0 or more" if least == 0 else ""
        raise TradebanditError(f"{path}, line {line}: {what} must be a number{bound}, not {text[:20]!r}.")
    return value


def _node(path: Path, line: int, text: str) -> int:
    value = _number(path, line, text, "a node")
    if not value.is_integer() or value > LARGEST_NODE:
        raise TradebanditError(f"{path}, line {line}: {text[:20]!r} is not a node's number.")
    return int(value)


def _link(path: Path, row: Row) -> list[float]:
    line, fields = row
    names = ("the capacity", "the length", "the free-flow time", "b", "the power")
    if len(fields) < 7:
        raise TradebanditError(
            f"{path}, line {line}: a link needs its two nodes, capacity, length, free-flow time, b and "
            "power, with tabs or spaces between them. A comment starts with ~."
        )
    ends = [_node(path, line, text) for text in fields[:2]]
    of_link = f"of the link {ends[0]}-{ends[1]}"
    values = [
        _number(path, line, text, f"{name} {of_link}") for text, name in zip(fields[2:7], names, strict=True)
    ]
    toll = len(fields) > 8 and re.search("[1-9]", fields[8].lower().partition("e")[0])
    return [*ends, *values, bool(toll)]


def _read_trips(path: Path, nodes: set[int]) -> dict[tuple[int, int], float]:
    tags, rows = _read(path)
    demand: dict[tuple[int, int], float] = defaultdict(float)
    origin, total = None, 0.0
    for line, fields in rows:
        if fields[0].lower() == "origin" and len(fields) > 1:
            origin, fields = _node(path, line, fields[1]), fields[2:]
        if origin is None or len(fields) % 3 or set(fields[1::3]) - {":"}:
            raise TradebanditError(f"{path}, line {line}: expected 'Origin 1', then trips like '2 : 100.0;'.")
        for end, amount in zip(fields[::3], fields[2::3], strict=True):
            destination, flow = _node(path, line, end), _number(path, line, amount, "a demand")
            total += flow
            if flow and destination != origin:
                if strays := {origin, destination} - nodes:
                    raise TradebanditError(f"{path}, line {line}: node {min(strays)} is on no link.")
                demand[origin, destination] += flow
    if not demand:
        raise TradebanditError(f"{path} holds no trips. Download it again from {PUBLISHED_AT}.")
    if not math.isclose(total, stated := tags.get("TOTAL OD FLOW", total), rel_tol=1e-3):
        log.warning(f"The trips in {path} add up to {total:g}, but it states {stated:g}. Is it cut short?")
    return demand


def _read_places(path: Path, nodes: set[int]) -> dict[int, tuple[float, float]]:
    places = {}
    for line, fields in dropwhile(lambda row: not row[1][0][0].isdigit(), _read(path)[1]):
        if len(fields) < 3:
            raise TradebanditError(f"{path}, line {line}: expected a node, its x and its y.")
        x, y = (_number(path, line, text, "a coordinate", -math.inf) for text in fields[1:3])
        places[_node(path, line, fields[0])] = (x, y)
    if missing := nodes - places.keys():
        raise TradebanditError(f"{path} has no line for node {min(missing)}. Add it, or remove the file.")
    return places
