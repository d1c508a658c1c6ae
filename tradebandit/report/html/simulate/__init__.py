"""The page of a comparison of policies."""

from functools import partial
from typing import Any

from tradebandit.report.figures import count
from tradebandit.report.html.page import Page, Row, Section, Table, Tile, facts
from tradebandit.report.html.simulate import beliefs, maps, roads, series
from tradebandit.report.html.simulate.saved import Saved
from tradebandit.report.metrics import amount, between
from tradebandit.report.sentences import ranking
from tradebandit.report.simulations import headline, label
from tradebandit.runs import SavedRun

MOST_TILES = 5


def page(run: SavedRun) -> Page:
    saved, summary = Saved(run), run.result
    cases = list(saved.cases.values())
    pictures = [*beliefs.blocks(saved), *maps.blocks(saved), *roads.blocks(saved)]
    known = {
        key: value
        for key, value in summary["facts"].items()
        if all(c["facts"].get(key) == value for c in cases)
    }
    assumptions = [facts("Settings", run.header["settings"]), facts("The market", known)]
    sections = [
        Section("What happened", [*series.across_cases(saved), *series.over_time(saved), _comparison(saved)]),
        Section("A closer look", pictures),
        Section("Assumptions", [table for table in assumptions if table.rows]),
    ]
    size = f"{count(summary['rounds'], 'round')} · {count(summary['seeds'], 'seed')}"
    return Page(
        run.header["label"],
        summary["study"]["description"] if summary["study"] else f"Simulation · {size}",
        summary["sentence"],
        _tiles(cases[-1], saved.colours),
        sections,
        list(dict.fromkeys(note for case in cases for note in case["notes"])),
    )


def _tiles(case: dict[str, Any], colours: dict[str, str]) -> list[Tile]:
    figure, names = ranking(case)
    detail = ", ".join(filter(None, [label(figure).lower(), case.get("case")]))
    shown = names if len(names) <= MOST_TILES else [*names[: MOST_TILES - 1], names[-1]]
    return [Tile(name, amount(case["policies"][name][figure]), detail, colours[name]) for name in shown]


def _comparison(saved: Saved) -> Table:
    cases = saved.cases
    every = [figures for case in cases.values() for figures in case["policies"].values()]
    columns = {
        figure: partial(amount, largest=max(sizes))
        for figure in [*headline(saved.summary), "oracle_reward"]
        if (sizes := [abs(one[figure]) for one in every if one.get(figure) is not None])
    }
    ranged = list(columns)[:2] if any(case["seeds"] > 1 for case in cases.values()) else []
    rows = []
    for title, case in cases.items():
        for name, figures in case["policies"].items():
            cells = [name, title] if len(cases) > 1 else [name]
            for figure, form in columns.items():
                cells.append(form(figures.get(figure)))
                if figure in ranged:
                    cells.append(
                        between(figures["seeds"][figure], form) if figure in figures["seeds"] else ""
                    )
            rows.append(Row(cells, saved.colours[name]))
    head = ["Policy", "Case"] if len(cases) > 1 else ["Policy"]
    head += [text for figure in columns for text in [label(figure), "5% to 95%"][: 1 + (figure in ranged)]]
    caption = "Means over seeds."
    if "regret_growth" in columns:
        caption += " Regret growth is the power of T that regret follows: 1 is linear, and 0.5 is √T."
    meant = dict.fromkeys(case["recommended"] for case in cases.values() if "recommended" in case["policies"])
    caption += "".join(f" Here recommended is {name}." for name in meant if name)
    return Table("Policies compared", caption, head, rows)
