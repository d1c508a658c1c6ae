"""An account, a run and a message, in words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tradebandit.formats import stamp
from tradebandit.jobs.paper.account import Balance
from tradebandit.jobs.paper.journal import Message
from tradebandit.jobs.paper.listings import Update
from tradebandit.report import orders as spelling
from tradebandit.report.figures import count, number, percent, position

MOST_NAMED = 3
MOST_EXITS = 10
EXITS = {
    "stop": "Stopped out",
    "trail": "Stopped out by the trail",
    "take": "Target reached",
    "delisted": "Delisted",
    "ruin": "Ruined",
}
ROUNDS_APART = (
    "The file's history was adjusted again. The account keeps the whole shares that it traded at the "
    "prices of their day, so a new backtest may round differently."
)


def what_next(summary: Mapping[str, Any]) -> str:
    orders = summary["next_orders"]
    if summary["state"] == "closed":
        return "The account is closed."
    if summary["state"] == "paused":
        return "The account is paused; `tradebandit paper resume` starts it again."
    if summary["as_of"] is None:
        return f"No order yet: the account opens with the first bar from {summary['next_decision']} on."
    if summary["equity"] <= 0:
        return f"No order: the account is {'ruined' if summary['total_return'] <= -1 else 'empty'}."
    if not orders:
        held = position(round(summary["position"], 2))
        return f"No order: stay {held}." if len(summary["symbols"]) == 1 else "No order: keep every position."
    named = [spelling.order(order) for order in orders[:MOST_NAMED]]
    if len(orders) > MOST_NAMED:
        named.append(f"and {len(orders) - MOST_NAMED} more")
    return f"Next: {'; '.join(named)}."


def status_sentence(summary: Mapping[str, Any]) -> str:
    if summary["as_of"] is None:
        return what_next(summary)
    opened = summary["opened"]
    if opened == summary["as_of"]:
        return f"{what_next(summary)} The account opened on {opened}."
    against = f"{percent(summary['buy_and_hold_return'])} for {summary['benchmark']}"
    if summary["unsupervised_equity"] is not None and summary["equity"] > 0:
        without = (1 + summary["total_return"]) * summary["unsupervised_equity"] / summary["equity"] - 1
        against += f" and {percent(without)} without the supervisor"
    made = percent(summary["total_return"])
    span = f"From {opened} to {summary['as_of']}"
    return f"{what_next(summary)} {span} the account made {made}, against {against}."


def run_sentence(outcome: Mapping[str, Any]) -> str:
    name, fills = outcome["name"], outcome["fills"]
    if outcome["as_of"] is None or outcome["state"] != "active":
        return f"{name}: {what_next(outcome)}"
    done = [f"nothing new since {outcome['as_of']}"]
    if outcome["bars"]:
        late = f" ({outcome['caught_up']:,} caught up)" if outcome["caught_up"] else ""
        done = [f"booked {count(outcome['bars'], 'bar')} to {outcome['as_of']}{late}"]
    if outcome["decisions"]:
        done.append(count(outcome["decisions"], "decision"))
    if fills:
        done.append(spelling.fill(fills[0]) if len(fills) == 1 else count(len(fills), "fill"))
    kinds = [action["kind"] for action in outcome["actions"]]
    done += [count(kinds.count(kind), kind) for kind in sorted(set(kinds))]
    lines = [f"{name}: {', '.join(done)}; equity {number(outcome['equity'])}."]
    if len(outcome["next_orders"]) > MOST_NAMED:
        lines += map(spelling.order_line, outcome["next_orders"])
    else:
        lines.append(what_next(outcome))
    return "\n".join(lines + [spelling.level(one) for one in outcome["levels"] if one["change"] != "keep"])


def tasks(summary: Mapping[str, Any]) -> dict[str, str]:
    """A line for each thing to do, under a key that also tells of which close it is."""
    closes = {part["symbol"]: part["as_of"] for part in summary["parts"]}
    lines = [(order["symbol"], spelling.order_line(order)) for order in summary["next_orders"]]
    lines += [(one["symbol"], spelling.level(one)) for one in summary["levels"] if one["change"] != "keep"]
    return {f"{stamp(closes.get(symbol) or summary['as_of'])} {line}": line for symbol, line in lines}


def message(name: str, summary: Mapping[str, Any], exits: list[dict[str, Any]], lines: list[str]) -> Message:
    orders = len(summary["next_orders"])
    amounts = {"exit": len(exits), "order": orders, "level": len(lines) - orders}
    fired = [
        f"{EXITS[one['reason']]} on {stamp(one['date'])}: {spelling.fill(one)}."
        for one in exits[-MOST_EXITS:]
    ]
    if len(exits) > MOST_EXITS:
        fired.insert(0, f"{count(len(exits) - MOST_EXITS, 'earlier exit')} fired too.")
    news = ", ".join(count(amount, noun) for noun, amount in amounts.items() if amount)
    closing = f"Equity {number(summary['equity'])}."
    return Message(f"{name}, {stamp(summary['as_of'])}: {news}", "\n".join([*fired, *lines, closing]))


def restatement_notes(
    updates: Sequence[Update], booked: Balance, right: Balance, corrected: bool
) -> Iterator[str]:
    causes = []
    for update in updates:
        symbol, change = update.listing.name, update.restatement
        if change.joined is not None:
            yield f"A different history of {symbol} was accepted, and joined on at {stamp(change.joined)}."
        elif change.revised:
            first, last = map(stamp, change.revised)
            if change.late_factor:
                causes.append(
                    f"The prices of {symbol} up to {last} were adjusted late, by {change.late_factor:.6g}."
                )
            else:
                days = f"on {last}" if first == last else f"from {first} to {last}"
                causes.append(f"The prices of {symbol} {days} were revised.")
    effects = []
    if corrected:
        effects.append(
            f"a correction takes the equity from {number(booked.equity)} to {number(right.equity)}"
        )
    elif abs(right.equity - booked.equity) > 1e-5 * booked.equity:
        effects.append(f"the equity goes from {number(booked.equity)} to {number(right.equity)}")
    if abs(right.buy_and_hold - booked.buy_and_hold) > 1e-5 * booked.buy_and_hold:
        effects.append(
            f"buy-and-hold goes from {number(booked.buy_and_hold)} to {number(right.buy_and_hold)}"
        )
    if effects:
        yield " ".join([
            *causes,
            f"At the close of {stamp(booked.as_of)}, {' and '.join(effects)}: what the recorded decisions "
            "make on the corrected prices. Those decisions stand, so a new backtest may differ.",
        ])  # fmt: skip
    elif causes and any(update.restatement.closes_changed for update in updates):
        yield " ".join([*causes, "That changes nothing in the account, but a new backtest may differ."])
