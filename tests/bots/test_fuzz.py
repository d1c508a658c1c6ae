"""Whatever is typed for a bot, or written in a strategy file, ends in a result or in our own error.

`TRADEBANDIT_FUZZ=20000` makes it a long run.
"""

import os
import random
from contextlib import suppress

import pytest

from tests.generated import random_bars
from tradebandit import TradebanditError, backtest
from tradebandit.bots.choosing import BUILT_IN, GROUPS
from tradebandit.bots.options import OPTIONS
from tradebandit.policies import POLICIES
from tradebandit.trading.settings import TRADING

CASES = int(os.environ.get("TRADEBANDIT_FUZZ", 250))
PRICES = {name: random_bars(90, seed) for seed, name in enumerate("AB")}
NUMBERS = [
    "0",
    "1",
    "2",
    "5",
    "20",
    "-1",
    "0.05",
    "0.5",
    "1.5",
    "5%",
    "2atr",
    "1e-320",
    "1e14",
    "9" * 20,
    "1e999",
]
WORDS = [
    "nan",
    "inf",
    "none",
    "true",
    "A",
    "b",
    "month-end",
    "3bars",
    "4h",
    "atr",
    "%",
    "",
    " ",
    "٣",
    "²",
    "1_0",
]
MARKS = [":", "=", "/", ",", ".py", "\0", "\n", "\udcff", "~", "x" * 300, "sample:", "[", '"', "\\"]
VALUES = [
    *(
        "true",
        "0",
        "1",
        "3",
        "-1",
        "0.5",
        "1e-320",
        "1e300",
        "nan",
        "-inf",
        "9" * 30,
        "[]",
        "[[1]]",
        "{}",
        "{a = 1}",
    ),
    *("2000-02-01", "0001-01-01", "2000-03-01T10:00:00Z", "10:00:00", '[1, "a"]', '"\\u0000"', '"~nobody/x"'),
    *(f'"{word}"' for word in [*NUMBERS, *WORDS, "x" * 300, "rsi", "equal", "mine.py", "close"]),
]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(
        "def mine(bars, lag=2, *, column='close', **more):\n    return bars[column].diff(lag) > 0\n"
    )


def mangled(text, rng):
    place = rng.randrange(len(text) + 1)
    return (
        text[:place] + rng.choice(MARKS) + text[place + rng.randrange(3) :] if rng.random() < 0.15 else text
    )


def typed(name, keys, rng):
    def value():
        return "/".join(
            rng.choice(rng.choice([NUMBERS, NUMBERS, WORDS])) for _ in range(rng.choice([1, 1, 1, 2]))
        )

    parts = [rng.choice(["", *(f"{key}=" for key in keys)]) + value() for _ in range(rng.randrange(4))]
    return mangled(":".join([name, *parts]), rng)


def runs(case, **flags):
    with suppress(TradebanditError):
        try:
            return bool(backtest(PRICES, save=False, **flags))
        except Exception as error:
            error.add_note(ascii(case))
            raise
    return False


def test_bots():
    rng, ran = random.Random(CASES + 0), 0
    for _ in range(CASES):
        name = rng.choice([*BUILT_IN, *GROUPS, "mine.py", "mine.py"])
        own = BUILT_IN[name].defaults if name in BUILT_IN else ["lag", "column", "bars", "self"]
        text = typed(name, [*own, *own, *OPTIONS, "A", "prices"], rng)
        ran += runs(text, bots=text, seeds=2, short=rng.random() < 0.3)
    assert CASES / 10 < ran < CASES * 0.9


def test_agents():
    rng = random.Random(CASES + 1)
    keys = ["learning_rate", "exploration", "c", "tau", "experts", "policy", "share", "confidence", "self"]
    texts = [
        typed(rng.choice([*POLICIES, "recommended", "none", "mine.py"]), keys, rng) for _ in range(CASES // 5)
    ]
    assert 0 < sum(runs(text, agent=text, bots="long,rsi", seeds=2) for text in texts) < len(texts)


def test_strategy_files(tmp_path):
    rng, ran = random.Random(CASES + 2), 0
    for _ in range(CASES):
        keys = rng.sample([*TRADING, "sources", "strategy", "report", "save"], rng.choice([1, 1, 2, 3]))
        text = mangled("".join(f"{key} = {rng.choice(VALUES)}\n" for key in keys), rng)
        (tmp_path / "odd.toml").write_bytes(text.encode(errors="surrogateescape"))
        ran += runs(text, strategy="odd.toml", seeds=2)
    assert 0 < ran < CASES * 0.9
