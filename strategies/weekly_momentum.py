"""Plain pandas, so the warm-up is declared. Each week is labelled at its end, when its close is known.

tradebandit backtest sample:nasdaq --bots long,strategies/weekly_momentum.py
"""

from tradebandit import bot


@bot(warmup=140)
def weekly_momentum(bars):
    weekly = bars.close.resample("W-FRI").last()
    change = (weekly / weekly.shift(26) - 1).reindex(bars.index, method="ffill")
    return change > 0, change < 0
