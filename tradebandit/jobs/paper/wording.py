"""An account, and a run, in a sentence or two."""

from typing import Any

from tradebandit.report.figures import count, number, percent, position, shares

MOST_NAMED = 3


def what_next(summary: dict[str, Any]) -> str:
    orders = summary["next_orders"]
    if summary["as_of"] is None:
        return f"No order yet: the account opens with the first bar from {summary['next_decision']} on."
    if summary["equity"] <= 0:
        return "No order: the account is ruined."
    if not orders:
        held = (
            f"stay {position(summary['position'])}" if len(summary["parts"]) == 1 else "keep every position"
        )
        return f"No order: {held}."
    named = [
        f"{order['side']} about {shares(order['shares'])} shares of {order['symbol']} "
        f"at the next {order['at']}, to be {position(order['position'])}"
        for order in orders[:MOST_NAMED]
    ]
    more = [f"and {len(orders) - MOST_NAMED} more"] * (len(orders) > MOST_NAMED)
    return f"Next: {'; '.join(named + more)}."


def status_sentence(summary: dict[str, Any]) -> str:
    if summary["as_of"] is None:
        return what_next(summary)
    opened = summary["rounds"][0]["date"]
    if opened == summary["as_of"]:
        return f"{what_next(summary)} The account opened on {opened}."
    own, held = (percent(summary[key]["total_return"]) for key in ("metrics", "buy_and_hold"))
    span = f"From {opened} to {summary['as_of']}"
    against = f"{held} for buy-and-hold"
    if summary["unsupervised_equity"] is not None:
        unsupervised = summary["unsupervised_equity"] / summary["starting_cash"] - 1
        against += f" and {percent(unsupervised)} without the supervisor"
    return f"{what_next(summary)} {span} the account made {own}, against {against}."


def run_sentence(outcome: dict[str, Any]) -> str:
    name, fills = outcome["name"], outcome["fills"]
    if outcome["as_of"] is None:
        return f"{name}: {what_next(outcome)}"
    done = [f"nothing new since {outcome['as_of']}"]
    if outcome["bars"]:
        late = f" ({outcome['caught_up']:,} caught up)" if outcome["caught_up"] else ""
        done = [f"booked {count(outcome['bars'], 'bar')} to {outcome['as_of']}{late}"]
    if outcome["decisions"]:
        done.append(count(outcome["decisions"], "decision"))
    if len(fills) == 1:
        verb = "bought" if fills[0]["side"] == "buy" else "sold"
        done.append(f"{verb} {shares(fills[0]['shares'])} shares at {fills[0]['price']:,.6g}")
    elif fills:
        done.append(count(len(fills), "fill"))
    kinds = [action["kind"] for action in outcome["actions"]]
    done += [count(kinds.count(kind), kind) for kind in sorted(set(kinds))]
    return f"{name}: {', '.join(done)}; equity {number(outcome['equity'])}.\n{what_next(outcome)}"
