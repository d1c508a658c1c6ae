"""The dashboard's jobs in real Chromium, on a desktop and on a phone."""

import json
import re
import shutil
from itertools import pairwise
from pathlib import Path

import pytest
from playwright.sync_api import expect

import tradebandit as tb
from tests.generated import random_bars
from tests.report.test_browser import CHROMIUM, DESKTOP, PHONE, browser  # noqa: F401

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")
FIXTURES = Path(__file__).parents[1] / "fixtures"
HOSTILE = '<img src=x onerror="window.hit=1">{{7*7}}'
PATIENCE = 60_000


@pytest.fixture(scope="module", params=[DESKTOP, PHONE], ids=["desktop", "phone"])
def window(request, browser):  # noqa: F811
    expect.set_options(timeout=PATIENCE)
    with browser.new_context(viewport={"width": request.param, "height": 900}) as context:
        context.set_default_timeout(PATIENCE)
        yield context
    expect.set_options(timeout=5000)


@pytest.fixture
def tab(window, empty):
    """It must make no error and no request to anywhere else."""
    page, faults = window.new_page(), []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on(
        "request", lambda one: one.url.startswith((empty.origin, "file:", "blob:")) or faults.append(one.url)
    )
    page.goto(empty.address)
    yield page
    page.close()
    assert not faults


def fits(tab):
    assert tab.evaluate("document.documentElement.scrollWidth") <= tab.viewport_size["width"]
    assert tab.evaluate("window.hit") is None


def go(tab, name):
    fits(tab)
    tab.get_by_role("link", name=name, exact=True).first.click()
    tab.wait_for_load_state()


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).first.click()


def field(tab, label):
    return tab.get_by_label(label, exact=True)


def error_of(tab, name):
    return tab.locator(f".field:has([name={name}]) .error").first


def saved(served, tab):
    """The result whose page is open, or about to be."""
    tab.wait_for_url(re.compile(r"/runs/\d[^/]*$"))
    result = json.loads((served.home / "backtests" / tab.url.rpartition("/")[2] / "result.json").read_text())
    expect(tab.locator("h1")).to_have_text(result["sentence"])
    return result


def test_an_empty_workspace_says_what_to_do(tab):
    assert "token" not in tab.url
    expect(tab.get_by_text("No paper accounts yet")).to_be_visible()
    go(tab, "Runs")
    expect(tab.get_by_text("No runs yet")).to_be_visible()
    go(tab, "Supervisor")
    expect(tab.locator(".card h2")).to_have_count(4)
    fits(tab)


def test_runs_are_found_sorted_renamed_compared_and_deleted(tab, served):
    cheap, dear = (tb.backtest("walk.csv", bots="mine.py", fee_bps=fee, report=False) for fee in (1, 90))
    broken = shutil.copytree(cheap.run_dir, served.home / "backtests/broken")
    (broken / "result.json").write_text("{")
    go(tab, "Runs")
    rows = tab.locator("tr[data-run]")
    expect(rows).to_have_count(8)
    assert rows.filter(has_text="damaged").evaluate_all("rows => rows.map(row => row.dataset.run)") == [
        "broken"
    ]

    field(tab, "Search").fill("WALK mine")
    expect(rows).to_have_count(2)
    expect(rows.locator(".apart")).to_have_text(["fee bps 90", "fee bps 1"])
    field(tab, "Order").select_option("-total_return")
    expect(rows.locator("p")).to_have_text([cheap["sentence"], dear["sentence"]])

    press(tab, "Rename")
    field(tab, "Title").fill(HOSTILE)
    field(tab, "Title").press("Enter")
    expect(rows.locator("th > a")).to_have_text([HOSTILE, "walk"])

    for row in rows.all():
        row.get_by_role("checkbox").check()
    press(tab, "Compare")
    tab.wait_for_selector("body[data-drawn]")
    expect(tab.locator("h1")).to_contain_text("differ in fee bps.")
    expect(tab.locator(".chart").first.locator(".scatterlayer .trace")).to_have_count(3)
    expect(tab.locator(".tiles span").first).to_have_text(f"A: {HOSTILE}")

    go(tab, "Runs")
    doomed = tab.locator("tr[data-run=broken]")
    doomed.get_by_role("button", name="Delete").click()
    press(tab, "Keep")
    assert broken.exists()
    doomed.get_by_role("button", name="Delete").click()
    tab.locator("dialog[open]").get_by_role("button", name="Delete").click()
    expect(rows).to_have_count(7)
    assert not broken.exists()


def test_a_comparison_opens_from_its_file(tab, served, cli, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    later = tb.backtest("prices.csv", bots="long,rsi", start="2000-03-01", seeds=3, report=False)
    assert cli("runs", "format-1-backtest", later.run_dir, "--open").code == 0
    tab.goto(*opened)
    tab.wait_for_selector("body[data-drawn]")
    starts = tab.locator(".chart").first.evaluate("chart => chart.data.map(line => [line.x[0], line.y[0]])")
    assert {tuple(start) for start in starts} == {("2000-03-01 00:00:00.000", 100)}
    fits(tab)


def test_a_comparison_of_many_symbols_keeps_every_run_in_sight(tab, served):
    files = [f"FUND{seed:02}.csv" for seed in range(30)]
    for seed, file in enumerate(files):
        random_bars(60, seed).to_csv(file)
    runs = [tb.backtest(*some, bots="equal", report=False).run_dir.name for some in (files, files[10:])]
    tab.goto(f"{served.origin}/runs/compare?run={runs[0]}&run={runs[1]}")
    settings = tab.locator("article", has_text="Settings that differ")
    expect(settings).to_contain_text("FUND29.csv")
    assert settings.locator("table").bounding_box()["width"] <= settings.bounding_box()["width"]
    expect(tab.locator(".tiles span").first).to_have_text(re.compile("^A: FUND00 .{0,100} …$"))


def test_from_an_upload_through_a_mistake_to_a_backtest_and_a_paper_account(tab, served, tmp_path):
    random_bars(300).to_csv(tmp_path / "Mein Depot.csv", sep=";", decimal=",", date_format="%d.%m.%Y")
    go(tab, "New run")
    tab.locator("input[type=file]").set_input_files(tmp_path / "Mein Depot.csv")
    expect(tab.locator(".preview")).to_contain_text("300 bars, from 2000-01-03")
    press(tab, "mine.py")
    tab.locator("summary", has_text="Costs").click()
    field(tab, "Fee bps").fill("-1")
    field(tab, "Agent").fill("exp5")
    expect(error_of(tab, "fee_bps")).to_contain_text("from 0 to 5,000")
    field(tab, "Fee bps").fill("12")
    command = "tradebandit backtest uploads/Mein_Depot.csv --bots mine.py --agent exp5 --fee-bps 12"
    expect(tab.locator("[data-command]")).to_have_text(command)
    fits(tab)

    press(tab, "Run the backtest")
    expect(error_of(tab, "agent")).to_contain_text("Unknown")
    expect(field(tab, "Fee bps")).to_have_value("12")
    field(tab, "Agent").fill("")
    press(tab, "Run the backtest")
    expected = tb.backtest("uploads/Mein_Depot.csv", bots="mine.py", fee_bps=12, report=False)
    assert saved(served, tab) == expected.run.result

    fits(tab)
    press(tab, "Open a paper account")
    expect(tab.locator(".account .heading h2")).to_contain_text("mein-depot")
    assert tb.paper.status("mein-depot")["settings"]["fee_bps"] == 12
    fits(tab)


def test_one_click_backtests_a_cell_of_a_sweep(tab, served):
    go(tab, "New run")
    go(tab, "Sweep")
    for name in ("walk.csv", "mine.py"):
        press(tab, name)
    field(tab, "Params").fill("window=10,40\nstop=2%,9%")
    expect(tab.locator("[data-command]")).to_contain_text("--param window=10,40 --param stop=2%,9%")
    press(tab, "Run the sweep")
    third = saved(served, tab)["top"][2]
    fits(tab)
    tab.locator("tr[data-key='2']").get_by_role("button", name="Backtest").click()
    tab.wait_for_url(re.compile("-backtest-"))
    backtest = saved(served, tab)["agent"]
    assert backtest["run"]["total_return"] == pytest.approx(third["total_return_p50"], rel=1e-9)
    assert backtest["name"] == f"mine:window={third['window']}:stop={third['stop']}"


def test_today_shows_each_accounts_orders_and_troubles(tab, served):
    old = served.home / "paper/old/journal.sqlite"
    broken = served.home / "paper/broken/journal.sqlite"
    for journal in (old, broken):
        journal.parent.mkdir(parents=True)
    shutil.copy(FIXTURES / "paper/format-1-exp4.sqlite", old)
    broken.write_text("not a journal")
    shutil.copy("walk.csv", "gone.csv")
    tb.paper.init("failing", "gone.csv", bots="mine.py", start="2002-06-03")
    tb.paper.run("failing", as_of="2002-07-01")
    (served.home / "gone.csv").unlink()
    assert not tb.paper.run("failing")[0]["ok"]
    fresh = tb.paper.init("fresh", "walk.csv", bots="long:stop=0.1", whole_shares=True)
    before = old.read_bytes()

    go(tab, "Today")
    tab.wait_for_selector("body[data-drawn]")
    expect(tab.locator(".account .heading h2")).to_have_text(["broken", "failing", "fresh", "old"])
    expect(tab.locator("#account-broken")).to_contain_text("cannot be opened")
    expect(tab.locator("#account-failing")).to_contain_text(
        re.compile("last run failed.*gone.csv", re.DOTALL)
    )
    expect(tab.locator("#account-old")).to_contain_text("overdue")
    expect(tab.locator("#account-old .tiles b").first).to_have_text(
        f"{tb.paper.status('old')['equity']:,.2f}"
    )
    expect(tab.locator("#account-old .scatterlayer .trace")).to_have_count(2)
    ticket = tab.locator("#account-fresh .ticket li")
    expect(ticket).to_contain_text(
        [f"buy{fresh['next_order']['shares']:.0f} shares of walk", "stopSet at about"]
    )
    go(tab, "old")
    expect(tab.locator("h1")).to_have_text(tb.paper.status("old")["sentence"])
    assert old.read_bytes() == before


def test_uploaded_records_are_shown_as_read_and_chosen_among(tab, served, tmp_path):
    records = random_bars(300)[["open", "close"]].set_axis([HOSTILE, "other"], axis=1).pct_change()[1:]
    records.to_csv(tmp_path / "records.csv")
    go(tab, "New run")
    go(tab, "Choose")
    tab.locator("input[type=file]").set_input_files(tmp_path / "records.csv")
    expect(tab.locator(".preview thead th")).to_have_text(["date", HOSTILE, "other"])
    fits(tab)
    press(tab, "Choose among them")
    assert saved(served, tab)["weights"] == tb.choose("uploads/records.csv", report=False)["weights"]
    fits(tab)


def test_a_job_outlives_its_page_and_can_be_cancelled(tab, served):
    (served.home / "slow.py").write_text(
        "import time\nprint('<b>thinking</b>', flush=True)\ntime.sleep(80)\n"
    )
    go(tab, "New run")
    press(tab, "walk.csv")
    field(tab, "Bots").fill("slow.py")
    press(tab, "Run the backtest")
    expect(tab.get_by_role("progressbar")).to_be_visible()
    expect(tab.locator(".log")).to_have_text("<b>thinking</b>")
    go(tab, "Runs")
    tab.get_by_role("link", name="Backtest is running").click()
    press(tab, "Cancel")
    expect(tab.get_by_role("status")).to_contain_text("Cancelled")
    expect(field(tab, "Bots")).to_have_value("slow.py")

    (served.home / "slow.py").write_text("import os\nos._exit(9)\n")
    press(tab, "Run the backtest")
    expect(tab.get_by_role("alert")).to_contain_text("stopped unexpectedly")
    assert len(list((served.home / "backtests").iterdir())) == 5


def test_a_supervisor_is_trained_run_switched_and_reviewed(tab, served, tmp_path):
    days = random_bars(700).index[100::2]
    lines = (f"{a:%F},{b:%F},long,{(-1) ** at * at}" for at, (a, b) in enumerate(pairwise(days)))
    (tmp_path / "robot.csv").write_text("\n".join(["entry time,exit time,side,profit", *lines]))
    go(tab, "Supervisor")
    press(tab, "walk.csv")
    tab.locator(".field:has([name=trades]) input[type=file]").set_input_files(tmp_path / "robot.csv")
    expect(field(tab, "Trades")).to_have_value("uploads/robot.csv")
    for feature in ("rsi:14", "return:5"):
        press(tab, feature)
    field(tab, "Topology").fill("2")
    press(tab, "Train")
    expect(tab.locator("#networks tbody th")).to_have_text(["walk-robot", "format-1"])
    assert tb.supervise.networks()[1]["features"] == ["rsi:14", "return:5"]

    old = tab.get_by_role("switch", name="format-1")
    old.click()
    expect(old).not_to_be_checked()
    press(tab, "Predict now")
    expect(tab.locator(".signals dl")).to_have_count(1)
    (signal,) = tb.supervise.networks()[1]["signals"]
    expect(tab.locator(".signals dl")).to_contain_text(f"Reliability{signal['reliability']:.3g}")

    field(tab, "Network").select_option("walk-robot")
    tab.locator("#review-start").fill("2002-06")
    press(tab, "Review")
    expected = tb.supervise.stats("walk-robot", start="2002-06", report=False)
    expect(tab.locator("#review h1")).to_have_text(expected["sentence"])
    tab.wait_for_selector("body[data-drawn]")
    expect(tab.locator("article", has_text="Wanted trades").locator("tbody tr")).to_have_count(
        expected["wanted"]
    )
    fits(tab)
