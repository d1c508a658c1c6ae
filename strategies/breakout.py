"""Buy and sell conditions, with the warm-up taken from the indicators. Any option can follow the name.

tradebandit backtest sample:nasdaq --bots strategies/breakout.py:stop=2atr:risk=0.02
"""

from tradebandit import bot, indicators


@bot
def breakout(bars, enter=55, leave=20):
    buy = bars.close > indicators.donchian(bars, enter).upper
    sell = bars.close < indicators.donchian(bars, leave).lower
    return buy, sell
