"""A tear sheet's tables: the metrics, and the statistics of the equity curves."""

from tradebandit.evaluation.statistics import curve_statistics
from tradebandit.report.html.backtest.saved import Saved
from tradebandit.report.html.equity import HOLDING
from tradebandit.report.html.page import Row, Table
from tradebandit.report.metrics import LATEST, MAIN, PERIODS, RISK

GROUPS = (
    ("Best and worst", "Periods spent in cash count as neither gains nor losses.", PERIODS),
    ("Risk", "From daily closes. Value at risk is the loss that 5% of days exceeded.", RISK),
    ("Latest returns", "Up to the last bar, and not made yearly.", LATEST),
)


def blocks(saved: Saved) -> list[Table]:
    agent, held, account = saved.agent, saved.summary["buy_and_hold"], saved.account
    spread = {"p5": "5%", "p50": "Median", "p95": "95%"} if saved.many else {}
    rows = [
        Row([label, *map(form, [*(agent["seeds"][key][at] for at in spread), agent["run"][key], held[key]])])
        for key, (label, form) in MAIN.items()
        if key != "ruined" and key in held
    ]
    caption = "Regret is the yearly log growth given up against the best bot in hindsight."
    head = ["", saved.chosen, HOLDING]
    tables = [Table("Metrics", caption, ["", *spread.values(), *head[1:]], rows, False)]
    pair = [curve_statistics(account.times, equity, account.holding) for _, equity, _ in account.pair]
    for title, note, forms in GROUPS:
        rows = [Row([label, *(form(one[key]) for one in pair)]) for key, (label, form) in forms.items()]
        tables.append(Table(title, note, head, rows, False))
    return tables
