"""How long the dashboard's lists take with 1,000 runs in the workspace: python benchmarks/dashboard.py"""

import shutil
import subprocess
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

from harness import COMMAND, print_table, scratch_workspace

import tradebandit

RUNS, ACCOUNTS = 1000, 5
PAGES = {
    "Runs": "/runs/?",
    "Runs, searched and sorted": "/runs/?q=nasdaq+fee&sort=-sharpe&",
    "Today": "/?",
    "New run": "/new/backtest?",
    "Supervisor": "/supervisor/?",
}


def fill(folder):
    originals = [
        tradebandit.backtest("sample:nasdaq", fee_bps=10, seeds=20, report=False),
        tradebandit.backtest("sample:nasdaq", "sample:sp500", seeds=20, report=False),
        tradebandit.backtest("sample:sp500", bots="ma-cross", report=False),
        tradebandit.sweep("sample:nasdaq", spacing="5:14", seeds=5, report=False),
        tradebandit.supervise.train("sample:nasdaq", "ma-cross", spacing=1, topology=2, report=False),
    ]
    for copy in range(RUNS - len(originals)):
        original, path = originals[copy % len(originals)].run_dir, folder / "backtests" / f"copy-{copy}"
        shutil.copytree(original, path, ignore=shutil.ignore_patterns("*.csv", "*.parquet"))
    for number in range(ACCOUNTS):
        tradebandit.paper.init(f"account-{number}", "sample:nasdaq", start="2015-01-02")
    tradebandit.paper.run()


def seconds(address, page):
    began, connection = time.perf_counter(), HTTPConnection(address.netloc)
    connection.request("GET", page + address.query)
    reply = connection.getresponse()
    reply.read()
    assert reply.status == 200, page
    return time.perf_counter() - began


def rows():
    for label, page in PAGES.items():
        with subprocess.Popen([*COMMAND, "ui"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            try:
                address = urlsplit(server.stdout.readline().decode().strip())
                first, *later = (seconds(address, page) for _ in range(4))
            finally:
                server.terminate()
        yield label, f"{first:.2f}", f"{min(later):.2f}"


if __name__ == "__main__":
    with scratch_workspace() as folder:
        fill(folder)
        print_table(["Page", "Seconds, first after a start", "Seconds, later"], rows())
