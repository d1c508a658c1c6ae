import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import tradebandit as tb
from tests.generated import random_bars


def equity_shown(session, served):
    reply = session.get(served.origin, timeout=60)
    return re.search(r"As of ([\d-]+).*?Equity</span><b>([\d,.]+)<", reply.text, re.DOTALL).groups()


def test_a_page_neither_waits_for_a_run_nor_shows_its_unfinished_work(served):
    tb.paper.init("live", "walk.csv", bots="mine.py", start="2002-01-02")
    session = served.client()
    before = equity_shown(session, served)
    with closing(sqlite3.connect(served.home / "paper/live/journal.sqlite")) as run:
        run.execute("BEGIN IMMEDIATE")
        for (table,) in run.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            run.execute(f"DELETE FROM {table}")
        assert equity_shown(session, served) == before


def test_pages_that_load_while_an_account_runs_show_only_whole_runs(served):
    def standing():
        status = tb.paper.status("live")
        return status["as_of"], f"{status['equity']:,.2f}"

    def keep_loading():
        while running:
            shown.add(equity_shown(session, served))

    tb.paper.init("live", "walk.csv", bots="long", start="2002-01-02")
    session, running, shown, whole = served.client(), True, set(), {standing()}
    with ThreadPoolExecutor(1) as pool:
        loading = pool.submit(keep_loading)
        try:
            for month in range(2, 8):
                assert tb.paper.run("live", as_of=f"2002-{month:02}-15")[0]["ok"]
                whole.add(standing())
        finally:
            running = False
        loading.result()
    assert shown and shown <= whole


def test_an_account_with_no_order_says_what_its_status_says(served):
    random_bars(700, seed=1).to_csv(served.home / "other.csv")
    (served.home / "pair.py").write_text(
        "import tradebandit\n\n@tradebandit.portfolio(every='month-end')\n"
        "def pair(prices):\n    return {'walk': 0.5, 'other': -0.5}\n"
    )
    tb.paper.init("pair", "walk.csv", "other.csv", bots="pair.py", short=True, start="2002-01-02")
    for name in ("paused", "closed"):
        tb.paper.init(name, "walk.csv", bots="long", start="2002-01-02")
    tb.paper.run(as_of="2002-01-03")
    tb.paper.pause("paused")
    tb.paper.close("closed")
    tickets = re.findall(r'class="ticket">(.*?)</ul>', served.client().get(served.origin).text, re.DOTALL)
    assert [re.sub("<.*?>", "", ticket).strip() for ticket in tickets] == [
        "No order: keep every position.next decision 2002-01-31",
        "The account is paused; tradebandit paper resume starts it again.",
        "The account is closed.",
    ]
