"""A tear sheet's tables of figures."""

from tradebandit.report.html.backtest.saved import Saved
from tradebandit.report.html.page import Row, Table
from tradebandit.report.metrics import LATEST, MAIN, MONEY, PERIODS, RISK, Forms


def blocks(saved: Saved) -> list[Table]:
    own, held = saved.subject["run"], saved.summary["buy_and_hold"]

    def table(title: str, caption: str, forms: Forms) -> Table:
        rows = [Row([label, form(own[key]), form(held[key])]) for key, (label, form) in forms.items()]
        return Table(title, caption, ["", saved.chosen, saved.benchmark], rows, False)

    longer = " Here a day stands for a bar." if saved.summary["bars_per_year"] < 200 else ""
    return [
        _metrics(saved),
        table(
            "Risk", f"From daily closes. Value at risk is the loss that 5% of days exceeded.{longer}", RISK
        ),
        table("Best and worst", f"Periods spent in cash count as neither gains nor losses.{longer}", PERIODS),
        table("Latest returns", "Up to the last bar, and not made yearly.", LATEST),
    ]


def _metrics(saved: Saved) -> Table:
    seeds, own, held = saved.subject["seeds"], saved.subject["run"], saved.summary["buy_and_hold"]
    left_out = {"ruined"}
    if not saved.settings.get("deposit"):
        left_out |= {"paid_in", "money_weighted_return"}
    if not saved.has_agent:
        left_out.add("regret")
    if saved.summary["policy"] != "exp4":
        left_out.add("mean_reward")
    points = {"p5": "5%", "p50": "Median", "p95": "95%"} if saved.many else {}
    rows = [
        Row(
            [
                label,
                *(form(seeds[key][at]) if key in seeds else "" for at in points),
                form(own[key]),
                form(held[key]),
            ]
        )
        for key, (label, form) in (MAIN | MONEY).items()
        if key in own and key not in left_out
    ]
    caption = "Exposure is the mean of the value held over the equity."
    if saved.has_agent:
        caption += " Regret is the yearly log growth given up against the best bot in hindsight."
    return Table("Metrics", caption, ["", *points.values(), saved.chosen, saved.benchmark], rows, False)
