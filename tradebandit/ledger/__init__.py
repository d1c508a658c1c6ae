"""The one ledger. Every account, in a backtest, a sweep or on paper, moves by its walks.

`walk` runs bots as they are written, in accounts that are free of scale. `copy` runs a real account, with its
whole shares, fixed fees and deposits, on the fills that those made. One symbol is a portfolio of one.
"""

from tradebandit.ledger.book import Book, Rules
from tradebandit.ledger.copying import copy
from tradebandit.ledger.panel import Panel
from tradebandit.ledger.results import Walked
from tradebandit.ledger.stakes import Tape
from tradebandit.ledger.statements import Statement
from tradebandit.ledger.targets import Targets
from tradebandit.ledger.trips import round_trips
from tradebandit.ledger.walking import walk

__all__ = ["Book", "Panel", "Rules", "Statement", "Tape", "Targets", "Walked", "copy", "round_trips", "walk"]
