"""The answer in words."""

from typing import Any

from tradebandit.evaluation.luck import LEAST_BARS
from tradebandit.evaluation.skill import LEVEL
from tradebandit.report.figures import count, number, percent
from tradebandit.report.records import listed


def following_sentence(result: dict[str, Any]) -> str:
    agent, equal = result["agent"], result["equal"]
    own, p_value = agent["run"], agent["p_value"]
    said = (
        f"Following {agent['name']} made {percent(own['cagr'])} a year at a Sharpe ratio of "
        f"{number(own['sharpe'])}, against {percent(equal['cagr'])} and {number(equal['sharpe'])} "
        "for equal weights"
    )
    if result["rounds"] < LEAST_BARS:
        return f"{said}. With fewer than {LEAST_BARS} returns there is no verdict."
    if not round(own["sharpe"], 2) > round(equal["sharpe"], 2):
        return f"{said}: it did no better."
    return (
        f"{said}: a lead that {'is more than' if p_value < LEVEL else 'could be'} luck (p = {p_value:.3f})."
    )


def skill_sentence(result: dict[str, Any]) -> str:
    found = result["strategies"]
    tested = [name for name, one in found.items() if one["may_be_best"] is not None]
    if not tested:
        return f"No record was tested for skill, which takes {LEAST_BARS} returns that vary."
    hurdle = f"{result['benchmark']} at equal risk" if result["benchmark"] else "cash"
    skilled = sorted(
        (name for name in tested if found[name]["skill"]), key=lambda name: -found[name]["sharpe"]
    )
    who = f"{listed(skilled)} beat" if skilled else "no record beat"
    if len(tested) == 1:
        return f"{tested[0]} {'beat' if skilled else 'did not beat'} {hurdle} by more than luck."
    best, *rivals = sorted(
        (name for name in tested if found[name]["may_be_best"]), key=lambda name: -found[name]["sharpe"]
    )
    told = f"{listed(rivals)} cannot be told from it" if rivals else "no other comes close"
    return (
        f"Allowing for all {count(len(tested), 'record')}, {who} {hurdle} by more than luck. "
        f"{best} has the best Sharpe ratio, and {told}."
    )
