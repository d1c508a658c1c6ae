"""What sources do between two runs."""

import numpy as np
import pandas as pd
import pytest

from tests.fake_yahoo import chart
from tests.generated import random_bars
from tests.jobs.paper.helpers import (
    HOLD,
    assert_equals_backtest,
    assert_past_stands,
    dump,
    flat,
    run,
    scaled,
    tables,
)
from tradebandit.jobs import paper

BARS = random_bars(300, seed=11)


def opened(yahoo, bars, **flags):
    """An account that has decided on the first of `bars`."""
    before = flat([bars["open"].iloc[0]] * 5, bars.index[0] - pd.offsets.BDay(5))

    def evening(day, shown=bars, hour="22:00", **events):
        yahoo.serve("ACME", chart(pd.concat([before, shown]), as_of=day, **events))
        yahoo.set_time(f"{day} {hour}")

    evening(str(bars.index[0].date()))
    paper.init("a", "ACME", **HOLD | flags)
    return evening


def test_a_null_last_day_is_booked_once_it_arrives(yahoo):
    evening = opened(yahoo, flat([100, 101, 102]))
    evening("2024-06-05", flat([100, 101, np.nan]))
    (late,) = paper.run("a")
    assert (late["ok"], late["as_of"], late["equity"]) == (False, "2024-06-04", pytest.approx(1010))
    assert "stale" in late["error"]
    assert "stale" in paper.status("a")["stale"]
    evening("2024-06-05")
    assert [run()["bars"], run()["bars"]] == [1, 0]
    assert list(tables()["equity"]["equity"]) == pytest.approx([1000, 1010, 1020])
    assert paper.status("a")["stale"] is None


def test_a_null_last_row_of_a_file(publish):
    paper.init("a", publish(flat([100, 101, np.nan])), start="2024-06-03", **HOLD)
    assert run()["as_of"] == "2024-06-04"
    publish(flat([100, 101, 102]))
    assert (run()["bars"], run()["equity"]) == (1, pytest.approx(1020))


def test_a_negative_adjusted_price_is_refused(publish):
    bars = flat([5, 5, 5]).assign(**{"Adj Close": [5, 5, -0.7]})
    paper.init("a", publish(bars[:2], "ACME"), **HOLD)
    publish(bars, "ACME")
    before, (outcome,) = dump(), paper.run("a")
    assert "ACME" in outcome["error"]
    assert "2024-06-05" in outcome["error"]
    assert dump() == before


@pytest.mark.parametrize(
    ("first", "day", "hour", "newest"),
    [
        ("2024-11-26", "2024-11-29", "17:00", "2024-11-27"),
        ("2024-11-26", "2024-11-29", "19:30", "2024-11-29"),
        ("2024-03-06", "2024-03-08", "20:45", "2024-03-07"),
        ("2024-03-06", "2024-03-11", "20:45", "2024-03-11"),
    ],
)
def test_an_unfinished_bar_is_not_traded(yahoo, first, day, hour, newest):
    evening = opened(
        yahoo, flat([100, 101, 102, 103], first).drop(pd.Timestamp("2024-11-28"), errors="ignore")
    )
    evening(day, hour=hour)
    assert run()["as_of"] == newest


@pytest.mark.parametrize(
    ("price", "ratio", "close", "flags", "shares", "equity"),
    [
        (400, 4, 101, {"cash": 4000}, 40, 4040),
        (1, 0.01, 100, {"cash": 9, "bots": "short", "short": True, "borrow_bps": 0}, -0.09, 9),
    ],
)
def test_a_split_multiplies_the_shares(yahoo, price, ratio, close, flags, shares, equity):
    evening = opened(yahoo, flat([price, price, close], opens=[price, price, price / ratio]), **flags)
    evening("2024-06-04")
    assert run()["shares"] == pytest.approx(shares / ratio)
    evening("2024-06-05", splits={"2024-06-05": ratio})
    outcome = run()
    assert (outcome["shares"], outcome["equity"]) == pytest.approx((shares, equity))
    (action,) = outcome["actions"]
    assert (action["date"], action["kind"], action["value"]) == ("2024-06-05", "split", ratio)
    assert list(tables()["trades"]["price"]) == [price]


@pytest.mark.parametrize("bot", ["long", "short"])
def test_a_dividend_leaves_equity_as_it_was(yahoo, bot):
    evening = opened(yahoo, flat([100, 100, 99], opens=[100, 100, 99]), bots=bot, short=True, borrow_bps=0)
    evening("2024-06-04")
    run()
    evening("2024-06-05", dividends={"2024-06-05": 1})
    outcome = run()
    assert (abs(outcome["shares"]), outcome["equity"]) == pytest.approx((10 / 0.99, 1000))


def test_a_dividend_that_is_published_late_is_still_paid(yahoo):
    evening = opened(yahoo, flat([100, 100, 99, 99], opens=[100, 100, 99, 99]))
    evening("2024-06-05")
    assert run()["equity"] == pytest.approx(990)
    evening("2024-06-06", dividends={"2024-06-05": 1})
    outcome = run()
    assert (outcome["equity"], outcome["buy_and_hold_equity"]) == pytest.approx((1000, 1000))
    assert "late" in outcome["notes"][0]


def test_a_late_dividend_is_not_paid_on_shares_bought_on_its_day(yahoo):
    evening = opened(yahoo, flat([100, 99, 99], opens=[100, 99, 99]))
    evening("2024-06-04")
    run()
    evening("2024-06-05", dividends={"2024-06-04": 1})
    assert run()["equity"] == pytest.approx(1000)


def test_nothing_is_traded_while_the_vendor_has_lost_a_split(yahoo, cli):
    evening = opened(yahoo, flat([100, 100, 101, 102]))
    evening("2024-06-05")
    run()
    before = dump()
    evening("2024-06-06", flat([400, 400, 101, 102], opens=[400, 400, 100, 101]))
    outcome = cli("paper", "run")
    assert (outcome.code, dump()) == (1, before)
    assert "stale" in outcome.err
    evening("2024-06-06")
    assert run()["equity"] == pytest.approx(1020)


def test_half_a_cache_file_is_fetched_again(yahoo, home):
    evening = opened(yahoo, flat([100, 101]))
    cached = home / "data_cache" / "ACME.parquet"
    cached.write_bytes(cached.read_bytes()[: cached.stat().st_size // 2])
    evening("2024-06-04")
    assert run()["equity"] == pytest.approx(1010)


def test_as_of_before_a_split_counts_the_shares_of_that_day(yahoo):
    evening = opened(yahoo, flat([400, 400, 101], opens=[400, 400, 100]), cash=4000)
    evening("2024-06-05", splits={"2024-06-05": 4})
    assert [run(as_of="2024-06-04")["shares"], run()["shares"]] == pytest.approx([10, 40])


def test_an_offline_init_does_not_keep_the_account_offline(yahoo):
    evening = opened(yahoo, flat([100, 101]))
    paper.init("b", "ACME", offline=True, **HOLD)
    evening("2024-06-04")
    assert not paper.run("b", offline=True)[0]["ok"]
    assert run("b")["as_of"] == "2024-06-04"


REVISIONS = {
    "the last bar": lambda bars: scaled(bars, 1.02, [-1]),
    "the last few bars": lambda bars: scaled(bars, 0.97, slice(-4, None)),
    "a long stretch": lambda bars: scaled(bars, 1.03, slice(-60, -3)),
    "the last bar dropped": lambda bars: bars[:-1],
    "old bars dropped": lambda bars: bars.drop(bars.index[[40, 41, 150, 197]]),
}


@pytest.mark.parametrize("split", [1, 4])
@pytest.mark.parametrize("revise", REVISIONS.values(), ids=REVISIONS)
def test_a_revision_between_two_fills_changes_neither_the_past_nor_the_shares(publish, revise, split):
    paper.init("a", publish(BARS[:200]), start=BARS.index[40], **HOLD | {"bots": "long", "spacing": 7})
    shares, before = run()["shares"], tables()
    publish(scaled(pd.concat([revise(BARS[:200]), BARS[200:210]]), 1 / split))
    outcome = run()
    assert (outcome["shares"], outcome["equity"]) == pytest.approx(
        (shares * split, shares * BARS["close"].iloc[209])
    )
    assert [action["kind"] for action in outcome["actions"]] == ([] if split == 1 else ["rescale"])
    assert_past_stands(before)


def test_a_split_in_a_file_of_rounded_prices(publish):
    paper.init("a", publish(BARS[:200].round(2)), start=BARS.index[190], **HOLD)
    shares = run()["shares"]
    publish(scaled(BARS[:201], 1 / 7).round(2))
    outcome = run()
    assert (outcome["shares"], outcome["notes"]) == (pytest.approx(7 * shares, rel=2e-4), [])


@pytest.mark.parametrize("spacing", [18, 100, "7bars"])
def test_a_file_that_keeps_only_a_window(publish, spacing):
    flags = {
        "bots": "ma-cross,switching,long",
        "agent": "adahedge",
        "spacing": spacing,
        "start": BARS.index[40],
    }
    paper.init("a", publish(BARS[:45]), **flags)
    for last in range(60, 301, 20):
        publish(scaled(BARS[last - 25 : last], 1 - last / 1000))
        run()
    assert_equals_backtest("a", publish(BARS), **flags)


@pytest.mark.parametrize("spacing", [18, "7bars"])
def test_older_bars_added_later_do_not_move_the_grid(publish, spacing):
    flags = {"bots": "ma-cross,switching", "spacing": spacing}
    paper.init("a", publish(BARS[50:100]), start="1999", **flags)
    run()
    path = publish(BARS)
    run()
    assert_equals_backtest("a", path, start=BARS.index[69], **flags)


@pytest.mark.parametrize(
    ("bars", "words"),
    [
        (BARS[:150], "Restore the newer bars"),
        (BARS[210:], "none of the bars"),
        (scaled(random_bars(300, seed=12), 3), "--accept-changes"),
    ],
)
def test_prices_that_do_not_continue_the_account_are_refused(publish, bars, words):
    paper.init("a", publish(BARS[:200]))
    before = dump()
    publish(bars)
    assert words in paper.run("a")[0]["error"]
    assert dump() == before


def test_another_history_is_joined_on_without_a_jump(publish):
    paper.init("a", publish(BARS[:200]), start=BARS.index[100], **HOLD)
    equity, other = run()["equity"], scaled(random_bars(201, seed=12), 3)
    publish(other)
    assert run(accept_changes=True)["equity"] == pytest.approx(
        equity * other["close"].iloc[-1] / other["close"].iloc[-2]
    )


def test_a_real_crash_is_accepted_once_and_remembered(publish, cli):
    bars = flat([100, 101, 49, 51], opens=[99, 100, 50, 50])
    paper.init("a", publish(bars[:2]), start="2024-06-03", **HOLD)
    publish(bars[:3])
    assert "--accept-jumps 2024-06-05" in cli("paper", "run").err
    assert cli("paper", "run", "--accept-jumps", "2024-06-05").code == 0
    publish(bars)
    assert run()["equity"] == pytest.approx(510)
