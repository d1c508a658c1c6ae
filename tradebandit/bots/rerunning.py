"""Ask a bot about other histories, as if for the first time, and leave no trace of it."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from dataclasses import dataclass

from tradebandit.bots.answers import Answer, answer
from tradebandit.bots.protocol import Bot
from tradebandit.bots.views import View
from tradebandit.usercode.state import Snapshot


@dataclass(frozen=True)
class Rerun:
    bot: Bot
    short: bool
    fresh: Snapshot
    """What the bot's code knew before it saw any prices."""

    def __call__(self, view: View, afresh: bool = True) -> Answer | None:
        """None if the bot fails on `view`, as an honest one may on too few bars."""
        if afresh:
            self.fresh.restore()
        try:
            return answer(self.bot, view, self.short)
        except Exception:
            return None

    @contextmanager
    def unseen(self) -> Iterator[None]:
        """Hide what the bot prints inside the block, and undo what it learns there.

        A bot that is refused forgets its real run too, or the next check would start from what it saw.
        """
        before = self.fresh.again()
        try:
            with warnings.catch_warnings(action="ignore"), redirect_stderr(io.StringIO()):
                yield
        finally:
            self.fresh.restore()
        before.restore()
