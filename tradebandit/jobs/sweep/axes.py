"""A grid's axes: which bots take a parameter, and the checked values along each."""

from collections.abc import Iterable, Sequence
from typing import Any

from tradebandit.bots import Bot
from tradebandit.bots.options import OPTIONS
from tradebandit.errors import TradebanditError, about, unknown
from tradebandit.evaluation.metrics import METRICS, SPREAD
from tradebandit.jobs.sweep.ranges import expand, parameter_values
from tradebandit.settings import flag
from tradebandit.trading.agents import NONE
from tradebandit.trading.settings import TRADING

RATES = ("learning_rate", "exploration")
FIXED_COLUMNS = {
    "symbol", "agent", "spacing", *RATES, "bot", "rounds", "runs", "beat_buy_and_hold", "date", "past_sharpe",
    *(f"{metric}_{key}" for metric in METRICS for key in SPREAD),
}  # fmt: skip


def takes(bot: Bot, name: str) -> bool:
    return name in bot.defaults or name in OPTIONS or bot.takes_any


def agent_name(given: Any) -> str:
    name = TRADING["agent"].kind("agent", given)
    return NONE if name.lower() == NONE else name


def column_of(name: str) -> str:
    """A parameter's column. It gives way to the table's own."""
    return f"param_{name}" if name in FIXED_COLUMNS else name


def in_signature_order(params: Iterable[str], bots: Sequence[Bot]) -> list[str]:
    """The bots' own parameters, and then the options."""
    own = list(dict.fromkeys(name for bot in bots for name in bot.defaults))
    for name in params:
        if not any(takes(bot, name) for bot in bots):
            error = unknown("parameter", name, dict.fromkeys([*own, *OPTIONS]))
            cure = f" For the setting, write {flag(name)}." if name in TRADING else ""
            raise TradebanditError(f"{error}{cure}", "params")
    known = [*own, *sorted(set(params) - {*own, *OPTIONS}), *OPTIONS]
    return sorted(params, key=known.index)


def checked_values(name: str, given: Any, bots: Sequence[Bot]) -> list[Any]:
    takers = [bot for bot in bots if takes(bot, name)]
    whole = any(_is_whole(bot, name) for bot in takers)
    fractional = any(isinstance(bot.defaults.get(name), float) for bot in takers)
    values = parameter_values(name, given, whole or (False if fractional else None))
    for bot in takers:
        bot.using(**{name: values[-1]})
    for value in values:
        takers[0].using(**{name: value})
    return values


def _is_whole(bot: Bot, name: str) -> bool:
    default = bot.defaults.get(name, 1 if name in ("every", "max_bars") else None)
    annotation = getattr(bot.function, "__annotations__", {}).get(name)
    return type(default) is int or annotation in (int, int | None, "int", "int | None")


def setting_values(name: str, given: Any, default: list[Any]) -> list[Any]:
    if given is None:
        return default
    with about(name):
        return sorted(
            {TRADING[name].kind(name, one) for one in expand(f"{flag(name)} ", given, name == "spacing")}
        )


def typed_values(bot: Bot) -> dict[str, Any]:
    """The parameters and options that a bot's name shows."""
    spelt = dict(part.split("=", 1) for part in bot.name.split(":") if "=" in part)
    options = {
        name: parameter_values(name, [spelt[name]], None)[0]
        for name in OPTIONS
        if name in bot.typed & spelt.keys()
    }
    return options | {name: value for name, value in bot.parameters.items() if name in bot.typed}
