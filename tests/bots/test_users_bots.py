import pandas as pd
import pytest

from tests.generated import random_bars
from tests.trading import answer_of, setup_of
from tradebandit import backtest, presets
from tradebandit.bots import choose_bots

BARS = random_bars(1500)


@pytest.mark.parametrize(
    ("code", "parameters"),
    [
        ("from neighbour_of_mine import rising\ndef mine(bars):\n    return rising(bars)\n", ""),
        ("def other(s, n=2):\n    return s\ndef mine(bars):\n    return bars.close.diff() > 0\n", ""),
        ("def any_name(bars, column, n):\n    return bars[column].diff(n) > 0\n", ":close:1"),
        ("def mine(bars):\n    return bars[['close']].diff() > 0\n", ""),
        ("def mine(bars):\n    return [bars.close.diff() > 0, ~(bars.close.diff() > 0)]\n", ""),
    ],
)
def test_the_usual_ways_to_write_a_bot(tmp_path, code, parameters):
    (tmp_path / "neighbour_of_mine.py").write_text("def rising(bars):\n    return bars.close.diff() > 0\n")
    (tmp_path / "mine.py").write_text(code)
    track = setup_of(BARS, bots=f"{tmp_path / 'mine.py'}{parameters}").tracks(learner=False)[0]
    assert track.positions[0].tolist() == (BARS.close.diff() > 0)[track.first :].tolist()


@pytest.mark.parametrize(
    ("name", "warmup"), [("breakout", 55), ("steady_risk", 60), ("weekly_momentum", 140)]
)
def test_the_worked_examples_pass_and_know_their_warm_up(name, warmup):
    advice = answer_of(presets.FOLDER / f"{name}.py", BARS)
    assert advice.warmup == warmup and advice.table().std() > 0


def test_a_bot_in_a_file_equals_the_built_in_one(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from tradebandit import indicators as ind\n"
        "def gap(bars, fast, slow):\n"
        "    return ind.sma(bars.close, fast) - ind.sma(bars.close, slow)\n"
        "def advice(bars):\n"
        "    print('chatter')\n"
        "    bars['gap'] = gap(bars, 5, 20)\n"
        "    return bars.gap > 0, bars.gap < 0\n"
    )
    bots = f"ma-cross,{tmp_path / 'mine.py'}"
    found = cli("backtest", "sample:nasdaq", "--bots", bots, "--spacing", 1, "--json", "--no-report").json[
        "bots"
    ]
    assert found["mine"] == found["ma-cross"] | {"mean_reward": None}


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("def mine(bars):\n    x = 1\n    return bars['Closing'] > x\n", "mine.py, line 3: KeyError"),
        ("\ndef mine(bars)\n    pass\n", "mine.py, line 2: SyntaxError"),
        ("import no_such_module\n", "mine.py, line 1: ModuleNotFoundError"),
        ("def mine(bars):\n    bars.close > 1\n", "must return"),
        ("def mine(bars):\n    return bars.close, bars.open\n", "true or false"),
        ("def mine(bars):\n    return bars.close[9:].reset_index(drop=True) > 1\n", "other dates"),
        ("x = 1\n", "no function"),
        ("def mine(bars):\n    return bars.Close > 1\n", "in lower case"),
        ("def mine(bars, fast):\n    return 1\n", "needs a value for fast"),
        ("import sys\nsys.exit(0)\n", "line 2: SystemExit"),
    ],
)
def test_a_broken_bot_is_named_with_its_line(cli, tmp_path, code, cause):
    (tmp_path / "mine.py").write_text(code)
    outcome = cli("backtest", "sample:nasdaq", "--bots", tmp_path / "mine.py")
    assert outcome.code == 1 and cause in outcome.err and "mine.py" in outcome.err


def test_a_fractional_target_is_held_as_such_and_shorts_need_the_flag():
    def half_short(bars):
        return pd.Series(-0.5, bars.index)

    flags = {"bots": [half_short], "agent": "adahedge", "report": False}
    assert backtest(BARS[:200], **flags)["bots"]["half_short"]["exposure"] == 0
    assert backtest(BARS[:200], short=True, **flags).rounds.target.eq(-0.5).all()


def test_each_file_gets_its_own_neighbours(tmp_path):
    for name, position in (("one", 0.25), ("two", 0.75)):
        (folder := tmp_path / name).mkdir()
        (folder / "sizing.py").write_text(f"SIZE = {position}\n")
        (folder / f"{name}.py").write_text(f"from sizing import SIZE\ndef {name}(bars):\n    return SIZE\n")
    bots = choose_bots([tmp_path / "one/one.py", tmp_path / "two/two.py"])
    assert [answer_of(one, BARS).weights[-1, 0] for one in bots] == [0.25, 0.75]
