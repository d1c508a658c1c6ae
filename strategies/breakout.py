"""Buy and sell conditions, with the warm-up taken from the indicators.

tradebandit backtest sample:nasdaq --bots long,strategies/breakout.py
"""

from tradebandit import bot, indicators


@bot
def breakout(bars, enter=55, leave=20):
    buy = bars.close > indicators.donchian(bars, enter).upper
    sell = bars.close < indicators.donchian(bars, leave).lower
    return buy, sell
