"""The luck tests, in plain words."""

from typing import Any

from tradebandit.report.figures import number
from tradebandit.report.html.page import Row, Table
from tradebandit.report.metrics import LEVEL, unsigned


def blocks(summary: dict[str, Any]) -> list[Table]:
    verdict, verdicts = summary["verdict"], summary["verdicts"]
    if not verdict or verdict["p_value"] is None:
        return []
    caption = "Try enough settings and one will look good. An edge needs a yes to both of the first two."
    if verdict["edge"] is None:
        caption = "These tests cannot tell skill from a leak of later prices, and a leak is more likely here."
    made = [Table(f"The tests on {verdict['symbol']}", caption, (), _answers(verdict))]
    if len(verdicts) > 1:
        rows = [
            Row([
                one["symbol"],
                _word(one),
                *(number(one[key], 3) for key in ("p_holding", "p_timing", "deflated_sharpe")),
                unsigned(one["pbo"]),
            ])
            for one in sorted(verdicts.values(), key=lambda one: one["p_value"] or 2)
        ]  # fmt: skip
        head = ["Symbol", "Verdict", "p, against holding", "p, of timing", "Deflated Sharpe", "Overfitting"]
        made.append(Table("Each symbol", "The p-values allow for the number of symbols tried.", head, rows))
    return made


def _word(verdict: dict[str, Any]) -> str:
    if verdict["edge"] is None:
        return "too little to tell" if verdict["p_value"] is None else "a likely leak"
    return "an edge" if verdict["edge"] else "no edge"


def _answers(verdict: dict[str, Any]) -> list[Row]:
    def test(key: str, claim: str) -> str:
        p = verdict[key]
        return (
            f"{'Yes' if p < LEVEL else 'No'}. If no cell truly {claim}, the best would still look this good "
            f"up to {unsigned(p)} of the time (p = {number(p, 3)})."
        )

    deflated, overfitting = verdict["deflated_sharpe"], verdict["pbo"]
    risk = " at equal risk" if verdict.get("at_equal_risk") else ""
    answers = {
        f"Did the best cell beat buy-and-hold{risk} by more than luck?": test(
            "p_holding", f"earned more than holding{risk}"
        ),
        "Was its timing better than luck?": test("p_timing", "did better than its own average position"),
        "Does its Sharpe ratio survive the search?": "The returns do not vary enough to say."
        if deflated is None
        else f"{'Yes' if deflated > 1 - LEVEL else 'No'}. Allowing for the cells tried, the deflated Sharpe "
        f"ratio is {number(deflated, 3)}; the usual bar is {1 - LEVEL:g}.",
        "Would the same cell win at other times?": "That takes two cells or more."
        if overfitting is None
        else f"The best cell on one half of the history fell into the worse half of the cells on the other "
        f"{unsigned(overfitting)} of the time. Choosing at random would give 50%.",
    }
    return [Row(pair) for pair in answers.items()]
