import os
import subprocess
import sys

from tradebandit.bots.choosing import BUILT_IN
from tradebandit.bots.options import OPTIONS


def test_output_survives_a_code_page_without_greek():
    command = [sys.executable, "-m", "tradebandit", "backtest", "--help"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert done.returncode == 0 and b"--learning-rate" in done.stdout


def test_a_repeated_list_adds_up(cli):
    flags = ["--bots", "long", "--bots", "rsi,short", "--seeds", "2", "--no-report", "--json"]
    assert list(cli("backtest", "sample:nasdaq", *flags).json["bots"]) == ["long", "rsi", "short"]


def test_the_list_has_every_bot_portfolio_and_option(cli):
    listing = cli("list", "--json").json
    assert {*listing["bots"], *listing["portfolios"]} == {*BUILT_IN, "portfolios"}
    assert tuple(listing["options"]) == OPTIONS
    assert "top=3" in cli("list", "portfolios").out
