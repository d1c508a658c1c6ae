"""How figures are spelt, in the terminal and on pages alike."""

UNDEFINED = "n/a"


def percent(value: float | None, signed: bool = True) -> str:
    """
    >>> percent(0.1234), percent(98.76), percent(None)
    ('+12.3%', '+9,876%', 'n/a')
    """
    if value is None:
        return UNDEFINED
    sign = "+" if signed and value else ""
    return f"{value:{sign},.{0 if abs(value) >= 10 else 1}%}"


def number(value: float | None, digits: int = 2) -> str:
    return UNDEFINED if value is None else f"{value:,.{digits}f}"


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"
