"""A saved simulation, as its charts need it."""

from typing import Any

import pandas as pd

from tradebandit.report.html import palette
from tradebandit.runs import SavedRun

MOST_TABS = 30


class Saved:
    def __init__(self, run: SavedRun) -> None:
        self.run, self.summary = run, run.result
        self.cases: dict[str, dict[str, Any]] = {
            case.get("case", ""): case for case in self.summary["cases"] or [self.summary]
        }
        self.policies = list(dict.fromkeys(name for case in self.cases.values() for name in case["policies"]))
        self.colours = palette.assign(self.policies)

    def dash(self, policy: str) -> str:
        """What tells policies apart once the colours have run out."""
        return ("solid", "dot", "dash")[self.policies.index(policy) // len(palette.SERIES) % 3]

    def tabs(self, file: str, *needed: str) -> dict[str, pd.DataFrame]:
        """A table's rows for each case and policy. A plug-in's own table of that name, which lacks the
        `needed` columns, is passed over."""
        if not self.run.has(file) or not set(needed) <= set(table := self.run.table(file)):
            return {}
        if "policy" not in table:
            table = table.assign(policy="")
        groups = table.groupby(["policy", "case"], sort=False)
        return {", ".join(filter(None, keys)): rows for keys, rows in list(groups)[:MOST_TABS]}
