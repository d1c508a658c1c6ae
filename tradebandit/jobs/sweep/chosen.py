"""A sweep's bots as the user gave them, so that another process can have them too."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import CodeType
from typing import Any

from tradebandit.bots import Bot, choose_bots
from tradebandit.settings.naming import split_file
from tradebandit.trading.usersfiles import digests
from tradebandit.usercode.state import Snapshot


class Chosen:
    """Another process loads the files for itself, and has no bots if an object could not be sent to it."""

    def __init__(self, choices: Sequence[Any]) -> None:
        self.choices = choices

    @property
    def bots(self) -> list[Bot]:
        return self._loaded[0]

    @property
    def fresh(self) -> Snapshot:
        """What their code knew before it ran."""
        return self._loaded[1]

    @cached_property
    def _loaded(self) -> tuple[list[Bot], Snapshot]:
        bots = choose_bots(self.choices) if self.choices else []
        return bots, Snapshot([part for bot in bots for part in bot.users_code])

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle

        with suppress(Exception):  # such as a bot that holds a lock or a connection
            return _received, (cloudpickle.dumps(self.choices),)
        return Chosen, ((),)

    @property
    def is_text(self) -> bool:
        return all(isinstance(choice, str | Path) for choice in self.choices)

    @property
    def has_users_code(self) -> bool:
        return not (self.is_text and all(bot.built_in for bot in self.bots))

    @property
    def has_variants(self) -> bool:
        """Whether any are written with slashes."""
        texts = (str(choice) for choice in self.choices if isinstance(choice, str | Path))
        return any("/" in (split_file(text) or (text, text))[1] for text in texts)

    def digest(self) -> list[Any]:
        """Changes when their code does, whether it is in a file or was typed into a notebook."""
        files = digests([str(choice) for choice in self.choices if isinstance(choice, str | Path)], self.bots)
        codes = dict.fromkeys(getattr(bot.function, "__code__", None) for bot in self.bots if bot.file)
        return [sorted(files.values()), [_spelt(code) for code in codes]]

    def origins(self) -> dict[str, str | None]:
        """For each bot's plain name, what to type for just that bot; None where nothing would do."""
        typed = (split_file(str(choice)) for choice in self.choices if isinstance(choice, str | Path))
        files = {Path(file[0]).name: file[0] for file in typed if file}
        named = {bot.name.partition(":")[0]: bot for bot in self.bots}
        homes = Counter(bot.file for bot in named.values())

        def origin(name: str, bot: Bot) -> str | None:
            if any(bot is choice for choice in self.choices):
                return None
            if bot.file and homes[bot.file] == 1:
                return files.get(bot.file.name)
            return name if bot.built_in and self.is_text else None

        return {name: origin(name, bot) for name, bot in named.items()}


def _received(sent: bytes) -> Chosen:
    """`sent` comes from this sweep's own main process."""
    import cloudpickle

    with suppress(Exception):  # such as a function of a module that this process cannot import
        return Chosen(cloudpickle.loads(sent))
    return Chosen(())


def _spelt(code: Any) -> str:
    if not isinstance(code, CodeType):
        return repr(sorted(map(repr, code)) if isinstance(code, frozenset) else code)
    return repr([code.co_code, code.co_names, *map(_spelt, code.co_consts)])
