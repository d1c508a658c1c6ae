"""The one error that users are meant to see."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from importlib import import_module
from types import ModuleType


class TradebanditError(ValueError):
    """A mistake in the input. Its message names the cause and the cure, in a line or two."""

    setting: str | None = None
    """The setting to change, where there is one."""

    def __init__(self, message: str, setting: str | None = None) -> None:
        super().__init__(message)
        self.setting = setting


@contextmanager
def about(setting: str) -> Iterator[None]:
    """Lay a mistake found inside to `setting`, unless it names another."""
    try:
        yield
    except TradebanditError as error:
        error.setting = error.setting or setting
        raise


class LookAheadError(TradebanditError):
    """A bot uses later bars. A sweep goes on past a variant that fails, but not past one that peeks."""


def unknown(kind: str, name: str, known: Iterable[str]) -> TradebanditError:
    """The error for a name that is not among the `known` ones.

    >>> print(unknown("bot", "rsii", ["rsi", "long"]))
    Unknown bot 'rsii'. Did you mean 'rsi'? Choose from: rsi, long.
    """
    names = list(known)
    near = get_close_matches(name.lower(), names, n=1)
    hint = f" Did you mean {near[0]!r}?" if near else ""
    return TradebanditError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(names)}.")


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or name the extra that brings it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise TradebanditError(
            f"This needs {module}, which comes with the extra tradebandit[{extra}]: "
            f'run pip install ".[{extra}]" in your copy of tradebandit.'
        ) from error


def shown(value: object) -> str:
    """A wrong value as a message names it: itself if it is short, and otherwise its type."""
    text = repr(value)
    return (
        text
        if isinstance(value, str) or (len(text) <= 60 and "\n" not in text)
        else f"a {type(value).__name__}"
    )
