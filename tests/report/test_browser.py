"""The pages in real Chromium, with the network blocked."""

import shutil
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from tradebandit.report.html import page_of

FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
PHONE, DESKTOP = 390, 1280
PAGES = ["rotation", "sweep", "paper", "training", "groups", "portfolio", "movies", "traffic"]
"""With those that have a test of their own below, every kind of page."""

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


@contextmanager
def opened(browser, result, width=DESKTOP):
    """A drawn page, which must have made no error and no request by the end of the block."""
    tab = browser.new_page(
        viewport={"width": width, "height": 900}, timezone_id="America/Los_Angeles", has_touch=width == PHONE
    )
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


def test_a_backtests_legend_and_tabs_work(browser, result_of):
    result = result_of("backtest")
    with opened(browser, result) as tab:
        equity = card(tab, "Equity").locator(".chart")
        drawn = equity.evaluate("chart => chart.data.find(trace => trace.name == 'seed 0').x[0]")
        assert drawn == f"{result['data'][0]['start']} 00:00:00.000"

        lines = equity.locator(".scatterlayer .trace")
        before = lines.count()
        equity.locator(".legend .traces", has_text="exp4, median").locator(".legendtoggle").click()
        expect(lines).to_have_count(before - 2)  # its band goes with it

        rolling = card(tab, "Rolling Sharpe and risk")
        rolling.get_by_role("button", name="Volatility").click()
        expect(rolling.locator(".ytitle")).to_have_text("Volatility, yearly")


def view(chart):
    """The dates and the heights in view."""
    dates, heights = chart.evaluate("chart => [chart.layout.xaxis.range, chart.layout.yaxis.range]")
    return [pd.Timestamp(date) for date in dates], heights


def all_show(tab, chart):
    """Wait until every chart over time shows the dates of `chart`."""
    tab.wait_for_function(
        """own => {
            const start = ({layout}) => new Date(layout.xaxis.range[0]);
            const charts = [...document.querySelectorAll(".chart")].filter((chart) => chart.span);
            return charts.length > 4 && charts.every((chart) => Math.abs(start(chart) - start(own)) < 2);
        }""",
        arg=chart.element_handle(),
    )


def test_a_zoom_moves_every_chart_and_a_double_click_always_shows_the_whole(browser, result_of):
    result = result_of("backtest")
    with opened(browser, result) as tab:
        equity = card(tab, "Equity").locator(".chart")
        _, (low, high) = view(equity)
        drag_across(tab, equity)
        all_show(tab, equity)
        (start, end), heights = view(equity)
        assert result.equity.index[100] < start < end < result.equity.index[-100]
        assert heights[1] - heights[0] < 0.8 * (high - low)

        candles = card(tab, "Prices and fills").locator(".chart")
        bars = result.run.table("bars.parquet").set_index("date")
        bottom, top = 10 ** np.array(view(candles)[1])
        assert 0.94 < bottom / bars["low"][start:end].min() < 1 < top / bars["high"][start:end].max() < 1.06
        for _ in range(2):
            candles.locator(".nsewdrag").first.dblclick(force=True, delay=20)
            expect(card(tab, "Prices and fills").get_by_role("button", name="All")).to_have_attribute(
                "aria-pressed", "true"
            )
            tab.wait_for_timeout(400)  # or the next two clicks would be the third and the fourth
            start, end = view(candles)[0]
            assert start <= bars.index[0] < bars.index[-1] <= end

        card(tab, "Prices and fills").get_by_role("button", name="Log").click()
        expect(candles.locator(".ytitle")).not_to_contain_text("log scale")
        assert view(candles)[1][1] > bars["high"].max()


def test_on_a_phone_buttons_pick_a_year_and_the_months_keep_their_headings(browser, result_of):
    result = result_of("long")
    with opened(browser, result, PHONE) as tab:
        equity = card(tab, "Equity")
        equity.get_by_role("button", name="1Y").tap()
        equity.get_by_role("button", name="Earlier").tap()
        all_show(tab, equity.locator(".chart"))
        last, year = result.equity.index[-1], pd.Timedelta(days=365)
        assert view(equity.locator(".chart"))[0] == [last - 2 * year, last - year]

        months = card(tab, "Monthly returns")
        months.locator("tbody td").last.scroll_into_view_if_needed()
        for heading in (months.locator("thead th").last, months.locator("tbody th").last):
            assert heading.evaluate("""cell => {
                const box = cell.getBoundingClientRect();
                return document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2) === cell;
            }""")


def test_a_fill_shows_its_own_date_and_tables_sort(browser, result_of):
    result = result_of("basket")
    with opened(browser, result) as tab:
        candles = card(tab, "Prices and fills")
        symbol = candles.locator(".tabs [aria-pressed=true]").inner_text()
        fill = result.trades[(result.trades["symbol"] == symbol) & (result.trades["side"] == "sell")].iloc[-1]
        candles.locator(".scatterlayer .trace:has(.point)").last.locator(".point").last.hover(force=True)
        expect(candles.locator(".hovertext")).to_contain_text(f"{fill['date']:%Y-%m-%d}sell")

        fills = card(tab, "Fills")
        fills.get_by_role("button", name="Price").click()
        column = fills.locator("thead th").all_inner_texts().index("Price") + 1
        prices = [float(text) for text in fills.locator(f"tbody td:nth-child({column})").all_inner_texts()]
        assert prices == sorted(prices, reverse=True)


def test_the_three_animations_play_from_the_keyboard(browser, result_of):
    with opened(browser, result_of("testbed")) as tab:
        for title in ("Confidence bands", "Posteriors", "Probabilities"):
            article = card(tab, title)
            label, picture = article.locator("output"), article.locator(".cartesianlayer")
            expect(label).to_have_text("Round 200")
            at_the_end = picture.inner_html()
            article.get_by_role("button", name="Play").press("Enter")
            expect(label).not_to_have_text("Round 200")
            expect(label).not_to_have_text(label.text_content())
            tab.keyboard.press("Space")
            expect(article.get_by_role("button", name="Play")).to_be_focused()
            assert picture.inner_html() != at_the_end
            article.get_by_role("slider").press("End")
            expect(label).to_have_text("Round 200")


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
