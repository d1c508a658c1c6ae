"""Bots: pandas functions from bars to buy and sell conditions, or to a target position."""

from tradebandit.bots.advice import Advice, advise
from tradebandit.bots.builtin import BOTS, DEFAULT_BOTS
from tradebandit.bots.choosing import choose_bots
from tradebandit.bots.protocol import Bot, bot

__all__ = ["BOTS", "DEFAULT_BOTS", "Advice", "Bot", "advise", "bot", "choose_bots"]
