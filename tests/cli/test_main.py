import os
import subprocess
import sys


def test_output_survives_a_code_page_without_greek():
    command = [sys.executable, "-m", "tradebandit", "backtest", "--help"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert done.returncode == 0 and b"--learning-rate" in done.stdout


def test_a_repeated_list_adds_up(cli):
    flags = ["--bots", "long", "--bots", "rsi,short", "--seeds", "2", "--no-report", "--json"]
    assert list(cli("backtest", "sample:nasdaq", *flags).json["bots"]) == ["long", "rsi", "short"]
