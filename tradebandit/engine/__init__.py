"""One loop over many lanes, and the protocols of the markets and policies that it joins."""

from tradebandit.engine.arrays import Bools, Floats, Ints, PerLane
from tradebandit.engine.compiled import folder_kernel, kernel, step
from tradebandit.engine.lanes import Lanes
from tradebandit.engine.loop import Watcher, decide, play, settle, start
from tradebandit.engine.protocols import ROUND, Choice, Context, Feedback, Game, Market, Policy

__all__ = [
    "ROUND",
    "Bools",
    "Choice",
    "Context",
    "Feedback",
    "Floats",
    "Game",
    "Ints",
    "Lanes",
    "Market",
    "PerLane",
    "Policy",
    "Watcher",
    "decide",
    "folder_kernel",
    "kernel",
    "play",
    "settle",
    "start",
    "step",
]
