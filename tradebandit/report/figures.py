"""How figures are spelt, in the terminal and on pages alike."""

from math import isfinite
from typing import Any

UNDEFINED = "n/a"


def percent(value: float | None, signed: bool = True, digits: int = 1) -> str:
    """
    >>> percent(0.1234), percent(98.76), percent(None)
    ('+12.3%', '+9,876%', 'n/a')
    """
    if value is None or not isfinite(value):
        return UNDEFINED
    sign = "+" if signed and round(value, 2 + digits) else ""
    return f"{value:{sign}z,.{0 if abs(value) >= 10 else digits}%}"


def number(value: float | None, digits: int = 2) -> str:
    return UNDEFINED if value is None or not isfinite(value) else f"{value:z,.{digits}f}"


def duration(days: float | None) -> str:
    """
    >>> duration(30.2), duration(0.25), duration(0.01)
    ('30 days', '6.0 hours', '14 minutes')
    """
    if days is None or not isfinite(days):
        return UNDEFINED
    if days >= 1 or days == 0:
        return count(round(days), "day")
    return f"{24 * days:.1f} hours" if 24 * days >= 1 else count(round(1440 * days), "minute")


def shares(amount: float) -> str:
    """
    >>> shares(1234.5678), shares(0.000123456)
    ('1,234.57', '0.0001235')
    >>> shares(12.0)
    '12'
    """
    if amount == round(amount):
        return number(amount, 0)
    return number(amount) if abs(amount) >= 1 else f"{amount:.4g}"


def price(value: float | None) -> str:
    """
    >>> price(1234.5678), price(1.08453), price(0.000123456), price(None)
    ('1,234.57', '1.0845', '0.00012346', 'n/a')
    """
    if value is None or not isfinite(value):
        return UNDEFINED
    return number(value, 2 if abs(value) >= 10 else 4) if abs(value) >= 1 else f"{value:.5g}"


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def share(part: int, whole: int) -> str:
    """A percentage that says 0% or 100% only when that is exact.

    >>> share(10, 1000), share(4, 1000), share(999, 1000), share(1, 40_000)
    ('1%', '0.4%', '99.9%', '0.003%')
    """
    digits = 0
    while 0 < part < whole and not 10**-digits <= 100 * part / whole <= 100 - 10**-digits + 1e-9:
        digits += 1
    return f"{part / whole:.{digits}%}"


def position(value: float) -> str:
    """
    >>> position(1), position(0), position(-1), position(0.4)
    ('long', 'in cash', 'short', '40% long')
    """
    side = "long" if value > 0 else "short"
    return "in cash" if value == 0 else side if abs(value) == 1 else f"{abs(value):.0%} {side}"


def advice(decision: dict[str, Any], bot: str) -> str:
    """What a bot advised in a paper account's decision."""
    said = position(round(decision["bots"][bot]["advice"], 2))
    return f"{said} (vetoed)" if bot in decision.get("vetoed", ()) else said


def spacing(label: int | str) -> str:
    """
    >>> spacing(18), spacing("18bars"), spacing("1bars")
    ('18 days', '18 bars', '1 bar')
    """
    if isinstance(label, int):
        return count(label, "day")
    return count(int(label.removesuffix("bars")), "bar") if label.endswith("bars") else label
