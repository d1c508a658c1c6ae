"""A target position: hold less when the market is wild.

tradebandit backtest sample:nasdaq --bots strategies/steady_risk.py
"""

from tradebandit import bot, indicators


@bot
def steady_risk(bars, yearly_risk=0.15, window=60):
    risk = indicators.deviation(bars.close, window) * 252**0.5
    return (yearly_risk / risk).clip(upper=1).round(1)
