"""The pages in real Chromium, with the network blocked."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tradebandit.report.html import page_of

FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
PHONE, DESKTOP = 390, 1280
PAGES = ["sweep", "paper", "training", "groups", "portfolio", "movies", "traffic"]
"""With those that have a test of their own below, every kind of page."""

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


@contextmanager
def opened(browser, result, width=DESKTOP):
    """A drawn page, which must have made no error and no request by the end of the block."""
    tab = browser.new_page(viewport={"width": width, "height": 900}, timezone_id="America/Los_Angeles")
    faults = []

    def only_itself(route):
        if route.request.url == result.report.as_uri():
            return route.continue_()
        faults.append(route.request.url)
        return route.abort()

    tab.route("**/*", only_itself)
    tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
    tab.on("pageerror", lambda error: faults.append(error.stack))
    tab.goto(result.report.as_uri())
    tab.wait_for_selector("body[data-drawn]", timeout=90_000)
    for chart in tab.locator(".chart").all():
        assert chart.locator(".trace, .hm image").count()
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    yield tab
    tab.close()
    assert not faults


def card(tab, title):
    found = tab.locator("article").filter(has=tab.get_by_role("heading", name=title, exact=True))
    found.scroll_into_view_if_needed()
    return found


def drag_across(tab, chart):
    box = chart.locator(".nsewdrag").first.bounding_box()
    middle = box["y"] + box["height"] / 2
    tab.mouse.move(box["x"] + box["width"] * 0.3, middle)
    tab.mouse.down()
    tab.mouse.move(box["x"] + box["width"] * 0.5, middle, steps=3)
    tab.mouse.up()


@pytest.mark.parametrize("name", PAGES)
def test_each_kind_of_page_draws_on_a_phone(browser, result_of, name):
    result = result_of(name)
    page = page_of(result.run)
    with opened(browser, result, PHONE) as tab:
        assert tab.locator("h1").inner_text() == page.verdict
        assert tab.locator(".js-plotly-plot").count() == sum(block.kind == "chart" for block in page.blocks())


def test_a_backtests_legend_zoom_and_tabs_work(browser, result_of):
    result = result_of("backtest")
    with opened(browser, result) as tab:
        equity = card(tab, "Equity").locator(".chart")
        drawn = equity.evaluate("chart => chart.data.find(trace => trace.name == 'seed 0').x[0]")
        assert drawn == f"{result['data'][0]['start']} 00:00:00.000"

        lines = equity.locator(".scatterlayer .trace")
        before = lines.count()
        equity.locator(".legend .traces", has_text="exp4, median").locator(".legendtoggle").click()
        expect(lines).to_have_count(before - 2)  # its band goes with it

        candles = card(tab, "Prices and fills").locator(".chart")
        ranges = "chart => [chart.layout.xaxis.range, chart.layout.yaxis.range]"
        (first, last), (low, high) = candles.evaluate(ranges)
        drag_across(tab, candles)
        tab.wait_for_function(
            "([chart, low]) => chart.layout.yaxis.range[0] > low", arg=[candles.element_handle(), low]
        )
        dates, prices = candles.evaluate(ranges)
        assert first < dates[0] < dates[1] < last
        assert prices[1] - prices[0] < (high - low) / 2

        rolling = card(tab, "Rolling Sharpe and risk")
        rolling.get_by_role("button", name="Volatility").click()
        expect(rolling.locator(".ytitle")).to_have_text("Volatility, yearly")


def test_the_three_animations_play(browser, result_of):
    with opened(browser, result_of("testbed")) as tab:
        for title in ("Confidence bands", "Posteriors", "Probabilities"):
            chart = card(tab, title).locator(".chart")
            label, picture = chart.locator(".slider-group > .slider-label"), chart.locator(".cartesianlayer")
            expect(label).to_have_text("Round 200")
            at_the_end = picture.inner_html()
            chart.locator(".updatemenu-button", has_text="Play").click()
            expect(label).not_to_have_text("Round 200")
            expect(label).not_to_have_text(label.text_content())
            chart.locator(".updatemenu-button", has_text="Pause").click()
            assert picture.inner_html() != at_the_end


def test_names_stay_text_in_a_supervised_backtest(browser, result_of):
    result = result_of("hostile")
    with opened(browser, result, PHONE) as tab:
        assert card(tab, "Predictions against results").locator(".point").count()
        assert tab.title().startswith("a&lt;b ")
        assert tab.evaluate("window.hit") is None
        assert tab.locator("img, main b").count() == 0
        assert set(result["bots"]) <= set(tab.locator("tbody th").all_text_contents())
        legend = card(tab, "Weights").locator(".legendtext").all_text_contents()
        assert legend[0].startswith("<img src=x")
        assert legend[1:] == list(result["bots"])[1:]
