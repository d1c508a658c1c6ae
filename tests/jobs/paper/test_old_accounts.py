"""Accounts that earlier releases wrote, each beside what that release showed of it."""

import json
import shutil
from io import StringIO
from pathlib import Path

import pandas as pd
import pytest

from tests.fake_yahoo import chart
from tests.jobs.paper.helpers import run
from tradebandit.jobs import paper

FIXTURES = Path(__file__).parents[2] / "fixtures" / "paper"
NAMES = ["basket", "fractional", "lone-bot", "short", "supervised", "yahoo"]


@pytest.fixture(params=NAMES)
def then(request, home):
    """Puts the account `a` and its files in the workspace, and returns what its release showed."""
    shown = json.loads((FIXTURES / f"format-1-{request.param}.json").read_text())
    for file in [*FIXTURES.glob("*.csv"), *FIXTURES.glob("*.py")]:
        shutil.copy(file, home)
    (home / "paper" / "a").mkdir(parents=True)
    shutil.copy(FIXTURES / f"format-1-{request.param}.sqlite", home / "paper" / "a" / "journal.sqlite")
    if "events" in shown:
        yahoo = request.getfixturevalue("yahoo")
        traded = pd.read_csv(FIXTURES / "ACME.csv", index_col=0, parse_dates=True)
        yahoo.serve("ACME", chart(traded, **shown["events"]))
        yahoo.set_time(traded.index[-1] + pd.Timedelta(hours=23))
    return shown


def assert_export_begins_with(shown):
    for path in paper.export("a"):
        old, new = pd.read_csv(StringIO("\n".join(shown[path.name]))), pd.read_csv(path)
        if "reward" in old:  # known only at the next decision
            new["reward"] = new["reward"].mask(old["reward"].isna().reindex(new.index, fill_value=False))
        pd.testing.assert_frame_equal(new[: len(old)][old.columns], old, check_dtype=False, rtol=1e-12)


def test_an_old_account_opens_whole_and_runs_on(then):
    status = paper.status("a")
    assert {key: status[key] for key in then["status"]} == then["status"]
    assert_export_begins_with(then["export"])
    assert run()["bars"] > 10
    assert_export_begins_with(then["export"])
