"""A bot or a policy as users type it: `NAME:a:b=c`, where the name may be the path of a `.py` file."""

import re
from collections import Counter

from tradebandit.errors import TradebanditError

_FILE = re.compile(r"((?:(?!:[\w -]+=).)+?\.py)(:.*)?", re.IGNORECASE)
_COLON = re.compile(r"(?<!\bsample):")
"""Between parameters. A sample's name has one of its own."""
_ENDS_IN_NUMBERS = re.compile(r"=[-+\d\s.eE%/]*$")


def split_file(text: str) -> tuple[str, str] | None:
    """The path and the rest of `FILE.py:a:b`; None if `text` names no file.

    >>> split_file("C:/runs/n=3/mine.py:n=2"), split_file("exp4:experts=mine.py")
    (('C:/runs/n=3/mine.py', ':n=2'), None)
    """
    match = _FILE.fullmatch(text)
    return (match[1], match[2] or "") if match else None


def split_name(text: str) -> tuple[str, list[tuple[str, str]]]:
    """The name, and each parameter's key and value. One that is given by its place has an empty key.

    >>> split_name("fixed:10: sample:nasdaq = 0.5")
    ('fixed', [('', '10'), ('sample:nasdaq', '0.5')])
    """
    text = text.strip()
    name = file[0] if (file := split_file(text)) else text.partition(":")[0]
    parts = _COLON.split(rest) if (rest := text[len(name) + 1 :]) else []
    parameters = [split_parameter(part) for part in parts]
    if twice := [key for key, times in Counter(key for key, _ in parameters).items() if key and times > 1]:
        raise TradebanditError(f"In {text}, {twice[0]} is given twice.")
    return name.strip(), parameters


def split_parameter(text: str) -> tuple[str, str]:
    """A symbol may hold a sign of its own, on either side, as Yahoo's futures and currencies do.

    >>> split_parameter("GC=F=0.1"), split_parameter("safe=GC=F"), split_parameter("policy=ucb1")
    (('GC=F', '0.1'), ('safe', 'GC=F'), ('policy', 'ucb1'))
    """
    key, sign, value = text.rpartition("=") if _ENDS_IN_NUMBERS.search(text) else text.partition("=")
    return (key.strip(), value.strip()) if sign else ("", text.strip())
