import inspect
import json
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tradebandit
from tradebandit import TradebanditError
from tradebandit.cli import COMMANDS
from tradebandit.cli.backtest import command
from tradebandit.settings import command_line
from tradebandit.trading.settings import TRADING, Settings, gather

GIVEN = {
    "bots": ["ma-cross:10:50", "my bot.py"],
    "spacing": "10bars",
    "end": "2019",
    "whole_shares": True,
    "look_ahead_check": False,
    "deposit": -250.0,
    "deposit_every": 30,
    "fill": "Close",
    "interest": "^irx",
    "benchmark": "SPY",
    "extra": {"vix": "^VIX", "euro": "EURUSD=X"},
    "extra_lag": 2,
    "accept_jumps": ["2020-03-16", "2020-03-17"],
    "decimal": ",",
}


def test_settings_survive_json_and_the_command_line():
    settings = Settings.of(GIVEN)
    assert (settings.fill, settings.interest, settings.end) == ("close", "^IRX", pd.Timestamp("2019-12-31"))
    assert Settings.of(json.loads(json.dumps(settings.flat()))) == settings
    words = shlex.split(command_line(["backtest", "X"], TRADING, GIVEN))
    parsed = command.make_context("backtest", words[2:]).params
    assert Settings.of({name: parsed[name] for name in Settings.declared()}) == settings


@pytest.mark.parametrize(
    ("wrong", "name"),
    [
        ({"commission": -1}, "commission"),
        ({"leverage": 0}, "leverage"),
        ({"fill": "vwap"}, "fill"),
        ({"deposit": 100}, "deposit_every"),
        ({"deposit_every": 30}, "deposit"),
        ({"deposit": 100, "deposit_every": 0}, "deposit_every"),
        ({"extra": ["^VIX"]}, "extra"),
        ({"extra": ["close=^VIX"]}, "extra"),
        ({"extra": ["a=X", "a=Y"]}, "extra"),
        ({"extra_lag": 3}, "extra"),
        ({"benchmark": 5}, "benchmark"),
        ({"interest": "nowhere.csv"}, "interest"),
        ({"start": "2020", "end": "2019"}, "start"),
        ({"date_order": "ydm"}, "date_order"),
    ],
)
def test_a_mistake_names_its_setting_in_words_and_as_data(wrong, name):
    with pytest.raises(TradebanditError, match=f"--{name.replace('_', '-')}[ :,]") as raised:
        Settings.of(wrong)
    assert raised.value.setting == name


def test_a_step_that_is_no_spacing_does_not_blame_the_spacing(cli):
    error = cli("sweep", "sample:nasdaq", "--walk-forward", "--window", "0").err
    assert "--window must be" in error and "spacing" not in error


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.dates(),
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=2),
        max_leaves=4,
    )
)
def test_any_value_of_any_setting_is_taken_or_refused_plainly(value):
    for name in Settings.declared():
        try:
            Settings.of({name: value})
        except TradebanditError as error:
            assert error.setting in TRADING


def test_it_is_known_whether_the_agent_was_named():
    assert (Settings.of({}).agent, Settings.of({"agent": None}).exp4_given) == (None, False)
    assert Settings.of({"agent": "exp4"}).agent == "exp4"
    assert Settings.of({"exploration": 0.05}).exp4_given


def test_pandas_objects_are_single_values_and_are_stored_by_name():
    positions = pd.Series([0.0, 1.0], name="mine")
    table = positions.to_frame("name")
    settings = Settings.of({"bots": positions, "benchmark": table, "extra": {"x": positions}, "extra_lag": 0})
    assert settings.bots[0] is positions and settings.benchmark is table and settings.extra_lag is None
    assert (settings.flat()["bots"], settings.flat()["extra"]) == (["mine"], {"x": "a Series"})
    assert Settings.of({"bots": table}).flat()["bots"] == ["a DataFrame"]


def test_paths_in_a_strategy_file_are_found_beside_it(tmp_path):
    for name in ("index.csv", "vix.csv", "mine.py"):
        (tmp_path / name).touch()
    for name in ("NVDA", "funds", "rsi"):
        (tmp_path / name).mkdir()
    (tmp_path / "s.toml").write_text(
        'sources = ["NVDA", "funds"]\nbots = "rsi,mine.py:stop=0.1"\nbenchmark = "index.csv"\n'
        '[extra]\nvix = "vix.csv"\nrate = "^IRX"\n'
    )
    assert gather((), tmp_path / "s.toml", {}) == (
        ["NVDA", str(tmp_path / "funds")],
        {
            "bots": ["rsi", f"{tmp_path / 'mine.py'}:stop=0.1"],
            "benchmark": str(tmp_path / "index.csv"),
            "extra": {"vix": str(tmp_path / "vix.csv"), "rate": "^IRX"},
        },
    )


def test_help_loads_nothing_heavy():
    code = (
        f"import sys; from tradebandit.cli import run; [run([name, '--help']) for name in {COMMANDS}]; "
        "sys.exit(' '.join({'numpy', 'pandas', 'numba', 'flask'} & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_reference_and_the_typed_keywords_follow_the_declarations():
    written = runpy.run_path(str(Path(__file__).parents[2] / "docs/generate.py"))["written"]()
    old = [path.name for path, text in written.items() if path.read_text("utf-8") != text]
    assert not old, "Run: python docs/generate.py"


def test_a_notebook_completes_the_keywords():
    parameters = inspect.signature(tradebandit.backtest).parameters
    assert set(parameters) == {"sources", "report", "verify", "save", *TRADING}


def test_a_function_is_not_stored_under_a_built_in_bots_name():
    def rsi(bars):
        return bars.close > 0

    stored = Settings.of({"bots": rsi}).flat()["bots"]
    with pytest.raises(TradebanditError, match="Unknown bot"):
        tradebandit.backtest("sample:nasdaq", bots=stored)
