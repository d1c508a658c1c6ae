"""Users' bots' answers, with their warm-up found and their honesty checked."""

from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from tradebandit.bots.answers import Answer, answer
from tradebandit.bots.lookahead import refuse_look_ahead
from tradebandit.bots.protocol import Bot
from tradebandit.bots.rerunning import Rerun
from tradebandit.bots.views import View
from tradebandit.bots.warmup import probed_warmup
from tradebandit.usercode.places import Place
from tradebandit.usercode.state import Snapshot


class _Lesson(NamedTuple):
    """What a bot's code kept from a run without the check, which must not get it through a later one."""

    function: Any
    last_bar: pd.Timestamp
    places: list[tuple[Place, Place]]
    """Before and after."""


_UNCHECKED: deque[_Lesson] = deque(maxlen=32)


class Checker:
    """Asks a job's bots, or any variants of them. Make it before they run: it notes what their code knows."""

    def __init__(
        self, bots: Sequence[Bot], short: bool = False, check: bool = True, symbols: int = 1
    ) -> None:
        self._short, self._check, self._symbols = short, check, symbols
        own = [bot for bot in bots if bot.users_code]
        self._variants = Counter(id(bot.function) for bot in own)
        self._asked: set[int] = set()
        self._fresh = Snapshot(
            [code for bot in own for code in bot.users_code], [bot.parameters for bot in own]
        )

    def answer(self, bot: Bot, view: View, since: int = 0) -> Answer:
        """Only what the bot says from bar `since` on is followed, so the check covers only that."""
        if not bot.users_code:
            return answer(bot, view, self._short)
        code, stale, alike = id(bot.function), bool(self._asked), 1
        if code in self._asked:
            alike = self._variants[code] * (1 if bot.is_portfolio else self._symbols)
        elif self._check and since < len(view):
            stale |= self._forget_unchecked_runs(bot, view.index[since])
        said, rerun = answer(bot, view, self._short), Rerun(bot, self._short, self._fresh)
        if not (self._check or code in self._asked) and (changes := self._fresh.changes()):
            _UNCHECKED.append(_Lesson(bot.function, view.index[-1], [(one, one.now()) for one in changes]))
        self._asked.add(code)
        with rerun.unseen():
            # What its code has kept of another symbol, variant or job must not answer for this one.
            if stale and self._fresh.restore():
                said = rerun(view) or said
            if self._check:
                refuse_look_ahead(rerun, view, said, max(since, bot.warmup), alike)
            return replace(said, warmup=probed_warmup(rerun, view, said, since))

    def _forget_unchecked_runs(self, bot: Bot, first_bar: pd.Timestamp) -> bool:
        """Start from before any that saw this job's bars. What the user has changed since stands."""
        lessons = [one for one in _UNCHECKED if one.function is bot.function and one.last_bar > first_bar]
        if lessons:
            now = self._fresh.again()
            self._fresh.restore()
            for before, after in (pair for lesson in reversed(lessons) for pair in lesson.places):
                if not after.has_changed():
                    before.reset()
            self._fresh = self._fresh.again()
            now.restore()
        return bool(lessons)
