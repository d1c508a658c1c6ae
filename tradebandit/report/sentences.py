"""A comparison of policies in one sentence."""

from typing import Any

from tradebandit.report.figures import count
from tradebandit.report.metrics import amount


def comparison_sentence(result: dict[str, Any]) -> str:
    cases = result["cases"] or [result]
    if len(cases) == 1:
        return f"{_outcome(cases[0])}."
    figure, names = ranking(cases[-1])
    if names and ranking(cases[0])[1] and set(names) == set(ranking(cases[0])[1]):
        ends = cases[0], cases[-1]
        moves = (
            f"from {' to '.join(amount(case['policies'][name][figure]) for case in ends)} for {name}"
            for name in dict.fromkeys([names[0], names[-1]])
        )
        first, last = (case["case"] for case in ends)
        return f"From “{first}” to “{last}”, the {figure.replace('_', ' ')} went {', and '.join(moves)}."
    return f"{_outcome(cases[-1])} ({cases[-1]['case']}, the last of {len(cases)} cases)."


def ranking(case: dict[str, Any]) -> tuple[str, list[str]]:
    """The figure that policies are judged by, and those that have it, the best first."""
    figure, sign = ("loss", 1) if case["headline"][0] == "loss" else ("mean_reward", -1)
    values = {name: one[figure] for name, one in case["policies"].items() if one.get(figure) is not None}
    return figure, sorted(values, key=lambda name: sign * values[name])


def _outcome(case: dict[str, Any]) -> str:
    figure, names = ranking(case)
    if not names:
        return "No policy earned a reward"
    what, extreme = figure.replace("_", " "), "lowest" if figure == "loss" else "highest"
    values = [amount(case["policies"][name][figure]) for name in (names[0], names[-1])]
    if len(names) == 1:
        return f"{names[0]} had a {what} of {values[0]} over {count(case['rounds'], 'round')}"
    if values[0] == values[1]:
        return f"Every policy had a {what} of {values[0]}"
    return f"{names[0]} had the {extreme} {what}, {values[0]}, against {values[1]} for {names[-1]}"
