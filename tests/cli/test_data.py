import io
import json

import pandas as pd
import pytest

from tests.fake_yahoo import FakeYahoo, chart
from tests.generated import random_bars

BARS = random_bars(300, start="2022-01-03")


@pytest.fixture
def yahoo(monkeypatch, tmp_path):
    fake = FakeYahoo(monkeypatch, tmp_path)
    fake.serve("NVDA", chart(BARS, dividends={"2022-06-08": 0.5}))
    fake.set_time(BARS.index[-1] + pd.Timedelta(hours=23))
    return fake


def test_backtest_goes_through_yahoo_and_then_runs_from_the_cache(cli, yahoo):
    command = ["backtest", "NVDA", "--spacing", 18, "--json", "--no-report"]
    online = cli(*command).json
    assert yahoo.requests
    yahoo.requests.clear()
    yahoo.set_time("2024-01-10")
    offline = cli(*command, "--offline").json
    assert not yahoo.requests
    assert online["rounds"] > 10
    assert (offline["agent"], offline["buy_and_hold"]) == (online["agent"], online["buy_and_hold"])


def test_fetch_goes_on_after_a_failure_and_list_shows_the_cache(cli, yahoo, home):
    assert cli("data", "list", "--json").json == {"symbols": []}
    outcome = cli("data", "fetch", "NOPE", "nvda", "--json")
    document = json.loads(outcome.out)
    assert (outcome.code, list(document["errors"]), document["symbols"][0]["bars"]) == (1, ["NOPE"], 300)
    assert "sample:nasdaq" in outcome.err
    (home / "data_cache" / "HALF.parquet").write_bytes(b"PAR1")
    assert cli("data", "list").out.splitlines() == [
        "HALF: The file is damaged, and will be fetched again.",
        "NVDA: 300 bars, 2022-01-03 to 2023-02-24",
    ]


def test_fetch_fails_while_stale_and_force_takes_a_shorter_history(cli, yahoo):
    assert cli("data", "fetch", "NVDA").code == 0
    yahoo.serve("NVDA", chart(random_bars(301, start="2022-01-03")[100:]))
    yahoo.set_time("2023-02-27 23:00")
    refused = cli("data", "fetch", "NVDA")
    assert (refused.code, "--force" in refused.err) == (1, True)
    assert cli("data", "fetch", "NVDA", "--force", "--json").json["symbols"][0]["bars"] == 201


def test_show_says_how_a_file_was_read(cli, tmp_path):
    path = tmp_path / "kurse.csv"
    BARS.rename(columns={"close": "Schluss"}).to_csv(path, sep=";", decimal=",", date_format="%d.%m.%Y")
    about = cli("data", "show", path, "--json").json
    assert (about["columns"]["close"], about["date_order"], about["decimal"]) == ("Schluss", "dmy", ",")
    text = cli("data", "show", path).out
    for fact in ("close = Schluss", "dmy", "1 day", "2022-01-03 to 2023-02-24", "prices are as given"):
        assert fact in text
    printed = pd.read_csv(io.StringIO(cli("data", "show", path, "--csv").out), engine="pyarrow")
    assert printed.columns.tolist() == ["date", "open", "high", "low", "close", "volume"]
    assert printed.iloc[:, 1:].to_numpy().tolist() == BARS.to_numpy().tolist()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["sample:dow"], "sample:nasdaq"), (["sample:nasdaq", "--accept-jumps", "monday"], "--accept-jumps")],
)
def test_mistakes(cli, arguments, cause):
    outcome = cli("data", "show", *arguments)
    assert (outcome.code, outcome.out) == (1, "")
    assert cause in outcome.err


def test_show_takes_every_ticker_of_a_file(cli, tmp_path):
    pd.concat({"A": BARS, "B": BARS[9:]}, names=["Ticker"]).to_csv(path := tmp_path / "many.csv")
    assert [one["bars"] for one in cli("data", "show", path, "--json").json["symbols"]] == [300, 291]
    assert cli("data", "show", path, "--ticker", "b", "--json").json["name"] == "B"
    assert "--ticker" in cli("data", "show", path, "--csv").err
