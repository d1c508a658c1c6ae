"""A paper account in words, the same in a message, in the terminal and on its page."""

from collections.abc import Iterator, Mapping
from typing import Any

from tradebandit.report.figures import count, number, percent, position, price, shares, spacing

MOST_NAMED = 3
LEVELS = {"stop": "stop", "take": "target"}


def size(amount: float) -> str:
    """
    >>> size(14.0), size(13.691), size(1)
    ('14 shares', '13.69 shares', '1 share')
    """
    return count(round(amount), "share") if _is_whole(amount) else f"{shares(amount)} shares"


def subject(summary: Mapping[str, Any]) -> str:
    return summary["bots"][0] if summary["agent"] == "none" else summary["agent"]


def symbols(summary: Mapping[str, Any]) -> str:
    names = summary["symbols"]
    return ", ".join(names) if len(names) <= MOST_NAMED else count(len(names), "symbol")


def heading(summary: Mapping[str, Any]) -> str:
    said = [f"{subject(summary)} on {symbols(summary)}"]
    if every := summary["settings"]["spacing"]:
        said.append(f"every {spacing(every)}")
    if summary["as_of"]:
        said.append(f"as of {summary['as_of']}")
    return ", ".join(said)


def next_decision(summary: Mapping[str, Any]) -> str | None:
    """Of an account or one of its parts. An earlier release's report does not say if it was estimated."""
    date = summary["next_decision"]
    return f"about {date}" if summary.get("next_decision_estimated") else date


def warnings(summary: Mapping[str, Any]) -> Iterator[str]:
    if (last := summary["last_run"]) and not last["ok"]:
        yield f"The last run, on {last['time'][:10]}, failed: {last['error']}"
    if summary["stale"]:
        yield f"{summary['stale']} `tradebandit paper run` books any newer bars."
    if summary["unsent"]:
        yield f"{count(summary['unsent'], 'message')} could not be sent yet."
    if paid := summary["pending_deposit"]:
        way = "paid in" if paid > 0 else "taken out"
        yield f"The orders allow for {number(abs(paid))} that is {way} at the next open."


def cells(one: Mapping[str, Any]) -> list[str]:
    """An order's side, symbol, shares, last close, the position after it, and who asks for it."""
    amount = size(one["shares"]).split()[0]
    then = position(round(one["position"], 2)) if one["position"] else "out"
    return [one["side"], one["symbol"], amount, price(one["price"]), then, asked_by(one)]


def order(one: Mapping[str, Any]) -> str:
    """An order that closes a holding sells all of it. Any other in fractions depends on the price."""
    about = "" if _is_whole(one["shares"]) or not one["position"] else "about "
    return (
        f"{one['side']} {about}{size(one['shares'])} of {one['symbol']} at the next {one['at']}, "
        f"to be {position(round(one['position'], 2)) if one['position'] else 'out of it'}"
    )


def order_line(one: Mapping[str, Any]) -> str:
    said = order(one)
    return f"{said[0].upper()}{said[1:]}; last close {price(one['price'])}; asked by {asked_by(one)}."


def asked_by(one: Mapping[str, Any]) -> str:
    bots = one["asked_by"]
    more = f" and {len(bots) - MOST_NAMED} more" if len(bots) > MOST_NAMED else ""
    why = {"rebalance": " (rebalance)", "max_bars": " (time is up)"}.get(one["reason"], "")
    nobody = "the account" if one["reason"] == "rebalance" else "the agent"
    return f"{', '.join(bots[:MOST_NAMED]) or nobody}{more}{why}"


def fill(one: Mapping[str, Any]) -> str:
    verb = "bought" if one["side"] == "buy" else "sold"
    return f"{verb} {size(one['shares'])} of {one['symbol']} at {price(one['price'])}"


def level(one: Mapping[str, Any]) -> str:
    what = f"{LEVELS[one['kind']]} on {one['symbol']}"
    if one["change"] == "cancel":
        return f"Cancel the {what} at {price(one['price'])} ({one['bot']})."
    opening = {"set": f"Set a {what} at", "move": f"Move the {what} to", "keep": f"Keep the {what} at"}[
        one["change"]
    ]
    about = "about " if one["estimated"] else ""
    return f"{opening} {about}{price(one['price'])}, to {one['side']} {size(one['shares'])} ({one['bot']})."


def expectation(expected: Mapping[str, Any]) -> str:
    usual, share = expected["usual_return"], expected["percentile"]
    verdict = "below" if share < 0.05 else "above" if share > 0.95 else "within"
    deeper = expected["max_drawdown"] < expected["usual_drawdown"]["p5"] - 1e-6
    return (
        f"In the backtest from {expected['first'][:10]} to {expected['last'][:10]}, nine in ten stretches of "
        f"{count(expected['bars'], 'bar')} made {percent(usual['p5'])} to {percent(usual['p95'])}. The "
        f"account's {percent(expected['total_return'])} is {verdict} that range. Its worst fall, "
        f"{percent(expected['max_drawdown'])}, is {'deeper' if deeper else 'no deeper'} than the "
        f"{percent(expected['usual_drawdown']['p5'])} that one stretch in twenty passed."
    )


def _is_whole(amount: float) -> bool:
    return abs(amount - round(amount)) < 1e-6 * amount
