"""Users' bots' answers, with their warm-up found and their honesty checked."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from tradebandit.bots.answers import Answer, answer
from tradebandit.bots.lookahead import refuse_look_ahead
from tradebandit.bots.protocol import Bot
from tradebandit.bots.rerunning import Rerun
from tradebandit.bots.views import View
from tradebandit.bots.warmup import probed_warmup
from tradebandit.usercode.state import Snapshot


class Checker:
    """Asks a job's bots, or any variants of them. Make it before they run: it notes what their code knows."""

    def __init__(
        self, bots: Sequence[Bot], short: bool = False, check: bool = True, symbols: int = 1
    ) -> None:
        self._short, self._check, self._symbols = short, check, symbols
        self._asked: set[int] = set()
        own = [bot for bot in bots if bot.users_code]
        self._variants = Counter(id(bot.function) for bot in own)
        self._fresh = Snapshot(*(part for bot in own for part in (*bot.users_code, *bot.parameters.values())))

    def answer(self, bot: Bot, view: View, since: int = 0) -> Answer:
        """Only what the bot says from bar `since` on is followed, so the check covers only that."""
        if not bot.users_code:
            return answer(bot, view, self._short)
        said, rerun = answer(bot, view, self._short), Rerun(bot, self._short, self._fresh)
        code, used = id(bot.function), bool(self._asked)
        alike = (
            self._variants[code] * (1 if bot.is_portfolio else self._symbols) if code in self._asked else 1
        )
        self._asked.add(code)
        with rerun.unseen():
            # What its code has kept of another symbol or variant must not answer for this one.
            if used and self._fresh.restore():
                said = rerun(view) or said
            if self._check:
                refuse_look_ahead(rerun, view, said, max(since, bot.warmup), alike)
            return replace(said, warmup=probed_warmup(rerun, view, said, since))
