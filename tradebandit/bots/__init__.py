"""Bots: functions from prices to buy and sell conditions, a target position, or a portfolio's weights."""

from tradebandit.bots.answers import Answer
from tradebandit.bots.builtin import BOTS, DEFAULT_BOTS
from tradebandit.bots.choosing import choose_bots
from tradebandit.bots.protocol import Bot, bot, portfolio
from tradebandit.bots.views import View

__all__ = ["BOTS", "DEFAULT_BOTS", "Answer", "Bot", "View", "bot", "choose_bots", "portfolio"]
