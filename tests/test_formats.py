import csv

import numpy as np
import pandas as pd
import pytest

from tradebandit.errors import TradebanditError
from tradebandit.formats import read_csv, write_csv
from tradebandit.runs import SavedRun, save_run


def test_text_cannot_become_a_formula_and_comes_back_as_it_was(tmp_path):
    names = ["=1+1", "@x", "-a,b", "'q", '"\n', "0700"]
    dates = pd.to_datetime(["2020-01-02"] * 5 + [None]).as_unit("ns")
    table = pd.DataFrame({"symbol": names, "=head": [-0.1, np.nan, 1 / 3, 1e-300, 2, 3], "date": dates})
    write_csv(table, tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(newline="") as file:
        rows = list(csv.reader(file))
    assert rows[:2] == [["symbol", "'=head", "date"], ["'=1+1", "-0.1", "2020-01-02"]]
    assert not any(row[0][0] in "=+-@" for row in rows)
    pd.testing.assert_frame_equal(read_csv(tmp_path / "t.csv"), table, check_exact=True)


def test_a_run_from_a_newer_release_is_refused():
    path = save_run("backtest", "../x", {}, {}, {}).path
    assert path.parent.name == "backtests"
    (path / "run.json").write_text('{"format": 99}')
    with pytest.raises(TradebanditError, match="newer"):
        _ = SavedRun(path).kind


def test_presets_are_copied_without_overwriting(cli, tmp_path):
    (tmp_path / "thesis.toml").write_text("mine")
    assert "Kept" in cli("presets", tmp_path).out
    assert (tmp_path / "thesis.toml").read_text() == "mine" and (tmp_path / "breakout.py").is_file()


def test_a_table_that_was_joined_to_an_empty_one_is_written_cleanly(tmp_path):
    table = pd.DataFrame({"side": ["buy", "sell"], "shares": [1.5, 2.5]})
    write_csv(pd.concat([table[:0], table]), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes() == b"side,shares\nbuy,1.5\nsell,2.5\n"
