"""A backtest's result in words and rows, for the terminal and the page alike."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any

from tradebandit.report.figures import count, number, position, price, shares, spacing
from tradebandit.report.metrics import unsigned
from tradebandit.report.terms import terms

Figures = dict[str, Any]
LONG_NAME = 22
LONG_WEEKEND = 5
"""Days. Prices that are older than this, and than two of their bars, are out of date."""


@dataclass(frozen=True)
class Line:
    """A row of the table that compares the subject, the benchmark and the bots."""

    label: str
    figures: Figures
    key: str | None = None
    """Its name among the start days. None for a line that only qualifies the one above."""
    strong: bool = False

    @property
    def title(self) -> str:
        return f"{self.label} (ruined)" if self.figures["total_return"] <= -1 else self.label


class Outcome:
    """`summary` is what `--json` prints. The subject is the agent or, where there is none, the first bot."""

    def __init__(self, summary: dict[str, Any]) -> None:
        self.summary = summary
        self.settings: dict[str, Any] = summary["settings"]
        self.subject: dict[str, Any] = summary["agent"]
        self.data: list[dict[str, Any]] = summary["data"]
        self.symbols: list[str] = [part["symbol"] for part in self.data]
        self.benchmark: str = summary["benchmark"]
        self.has_agent: bool = summary["policy"] is not None
        self.alone = not self.has_agent and len(summary["bots"]) == 1
        self.is_basket = "parts" in summary
        self.many: bool = self.subject["runs"] > 1
        self.name = self.label(self.subject["name"])

    @property
    def chosen(self) -> str:
        """What the one run whose trades are saved is called. A lone bot needs no long list of parameters."""
        if self.subject["draws"]:
            return f"seed {self.settings['seed']}"
        name = self.subject["name"]
        return (
            name.partition(":")[0]
            if self.alone and len(name) > LONG_NAME and name == self.name
            else self.name
        )

    def label(self, bot: str) -> str:
        return marked(bot, self.summary)

    def heading(self) -> tuple[str, str]:
        """Who traded and when, and on what terms."""
        summary, every = self.summary, self.summary["every"]
        bots, pace = len(summary["bots"]), f", every {spacing(every).removeprefix('1 ')}" if every else ""
        if self.has_agent:
            policy = f" ({summary['policy']})" if summary["policy"] != self.name else ""
            who = (
                f"{self.name}{policy} over {count(bots, 'bot')}, {count(summary['rounds'], 'decision')}{pace}"
            )
        else:
            who = f"{self.name} as written{pace}" if self.alone else f"{count(bots, 'bot')} as written"
        return who, ", ".join(terms(self.settings))

    def main_lines(self) -> Iterator[Line]:
        summary, subject, before = self.summary, self.subject, self.summary.get("unsupervised")
        if self.many:
            yield Line(f"{self.name}, median", at(subject, "p50"), subject["name"], strong=True)
            yield Line("5% of seeds", at(subject, "p5"))
            yield Line("95% of seeds", at(subject, "p95"))
            yield Line(self.chosen, subject["run"])
        else:
            yield Line(self.name, subject["run"], subject["name"], strong=True)
        if before and self.many:
            yield Line("unsupervised, median", at(before["agent"], "p50"))
        elif before:
            yield Line("unsupervised", before["agent"]["run"])
        if (other := summary["recommended"]) and other["name"] != subject["name"]:
            yield Line(other["name"], other["run"], other["name"])
        yield Line(self.benchmark, summary["buy_and_hold"], "buy_and_hold", strong=True)

    @property
    def other_bots(self) -> list[str]:
        """All but the one that is the subject."""
        return list(self.summary["bots"])[0 if self.has_agent else 1 :]

    def best_bots(self) -> list[str]:
        return sorted(self.other_bots, key=lambda bot: -self.summary["bots"][bot]["total_return"])

    def bot_lines(self, bots: list[str]) -> Iterator[Line]:
        before = self.summary.get("unsupervised", self.summary)["bots"]
        for bot in bots:
            figures = self.summary["bots"][bot]
            yield Line(self.label(bot), figures, bot)
            if before[bot]["total_return"] != figures["total_return"]:
                yield Line("unsupervised", before[bot])

    def latest_decision(self) -> str:
        latest = max(self.summary["latest"], key=lambda one: one["date"])
        opening = f"Latest decision{f' of {self.chosen}' if self.many else ''}, {latest['date']}"
        if len(self.symbols) > 1:
            aimed = sum(bool(one["target"]) for one in self.summary["latest"])
            some = (
                "every symbol"
                if aimed == len(self.symbols)
                else f"{aimed:,} of the {len(self.symbols):,} symbols"
            )
            aim = f"a position in {some}" if aimed else "cash"
            return f"{opening}: the target is {aim}."
        aim = position(latest["target"]) if latest["target"] else "cash"
        pending = ", from the next bar" if latest["pending"] and self.summary["next_orders"] != [] else ""
        chance = f" (the chance of long was {latest['probability']:.0%})" if self.subject["draws"] else ""
        return f"{opening}: the target is {aim}{pending}{chance}."

    def age(self, today: date) -> str:
        """A warning, if the prices are too old for the latest decision to be today's."""
        end = max(part["end"] for part in self.data)[:10]
        days = (today - date.fromisoformat(end)).days
        if days <= max(LONG_WEEKEND, 2 * 365 / self.summary["bars_per_year"]):
            return ""
        return f"That is out of date: the prices end on {end}, {count(days, 'day')} before this run."

    def held(self) -> list[Figures]:
        """The symbols that are held, or are about to be, the largest first."""
        ordered = {order["symbol"] for order in self.summary["next_orders"] or ()}
        rows = [row for row in self.summary["holdings"] if row["shares"] or row["symbol"] in ordered]
        return sorted(rows, key=lambda row: -abs(row["value"]))

    def holdings_table(self, most: int) -> tuple[list[str], list[list[str]]]:
        """The headings, and a row for each holding and for the cash."""
        held, equity, cash = self.held(), self.subject["run"]["final_equity"], self.summary["cash"]
        levels = [key for key in ("stop", "take") if any(row[key] is not None for row in held)]
        head = ["Holding", "Shares", "Close", "Value", "Position", self._target, *map(str.title, levels)]
        rows = [
            [
                row["symbol"], shares(row["shares"]), price(row["close"]), number(row["value"]),
                unsigned(row["position"]), unsigned(row["target"]), *(price(row[key]) for key in levels),
            ]
            for row in held[:most]
        ]  # fmt: skip
        rest = {f"{len(held) - most:,} more": sum(row["value"] for row in held[most:])} if held[most:] else {}
        for name, value in (rest | {"cash": cash}).items():
            rows.append([name, "", "", number(value), unsigned(value / equity if equity > 0 else None)])
        return head, [row + [""] * (len(head) - len(row)) for row in rows]

    def orders_table(self, most: int) -> tuple[list[str], list[list[str]]]:
        rows = [
            [
                f"{order['side']} {order['symbol']}", shares(order["shares"]), price(order["price"]),
                number(order["shares"] * order["price"]), unsigned(order["target"]), order["reason"],
            ]
            for order in self.summary["next_orders"][:most]
        ]  # fmt: skip
        return ["Next order", "Shares", "About", "Value", self._target, "Reason"], rows

    def no_orders(self) -> str:
        if self.settings.get("fill") == "close":
            return "No order waits: each was filled at the close that gave it."
        return "No order is due at the next open."

    @property
    def _target(self) -> str:
        return "Target, of its part" if self.is_basket else "Target"


def at(subject: dict[str, Any], point: str) -> Figures:
    """Each metric at one point of its spread over the seeds."""
    return {metric: spread[point] for metric, spread in subject["seeds"].items()}


def wins(subject: dict[str, Any]) -> str:
    return f"{subject['beat_buy_and_hold']:,} of {count(subject['runs'], 'run')}"


def profit_shares(holdings: list[Figures]) -> tuple[str, dict[str, float | None]]:
    """Whether the symbols made a "profit" or a "loss" between them, and each one's share of it."""
    total = sum(row["profit"] for row in holdings)
    parts = {row["symbol"]: row["profit"] / total if total else None for row in holdings}
    return "loss" if total < 0 else "profit", parts


def marked(bot: str, summary: dict[str, Any]) -> str:
    """A bot's name, as it is shown."""
    return f"{bot} (unchecked)" if bot in summary["unchecked"] else bot
