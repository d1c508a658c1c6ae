"""A fake Yahoo behind the real yfinance, and a clock to go with it.

@pytest.fixture
def yahoo(monkeypatch, tmp_path):
    return FakeYahoo(monkeypatch, tmp_path)

yahoo.serve("NVDA", chart(bars, splits={"2024-06-10": 10}, as_of="2024-06-12"))
yahoo.set_time("2024-06-12 22:00")
"""

import json
from urllib.parse import unquote, urlsplit

import pandas as pd
import requests
import yfinance
from yfinance.data import SingletonMeta, YfData

from tradebandit.data import clock
from tradebandit.data import yahoo as downloads

NEW_YORK = {
    "exchangeName": "NMS",
    "instrumentType": "EQUITY",
    "exchangeTimezoneName": "America/New_York",
    "currency": "USD",
}
CRYPTO = {"exchangeName": "CCC", "instrumentType": "CRYPTOCURRENCY", "exchangeTimezoneName": "UTC"}


def chart(bars, splits=None, dividends=None, as_of=None, gains=None, **meta):
    """The reply that Yahoo would give on the day `as_of`, with that day's bar and events in it.

    `bars` and `dividends` are as traded and paid, in the shares of their own day: a 4:1 split shows in
    `bars` as a fall to a quarter. `splits` and `dividends` map dates to ratios and to amounts. `gains` are
    capital gains, which only an `adj_close` reflects. A column `adj_close` overrides the computed one,
    and `meta` overrides `NEW_YORK`.
    """
    meta = {**NEW_YORK, "dataGranularity": "1d", "validRanges": ["1d", "5d", "max"], **meta}
    bars = bars.loc[:as_of].astype(float)
    last = pd.Timestamp(as_of or bars.index[-1])
    splits, dividends = (
        {pd.Timestamp(day): float(size) for day, size in dict(events).items() if pd.Timestamp(day) <= last}
        for events in ({} if given is None else given for given in (splits, dividends))
    )
    for day, ratio in splits.items():
        bars.loc[bars.index < day, ["open", "high", "low", "close"]] /= ratio
        bars.loc[bars.index < day, "volume"] *= ratio
        dividends = {paid: size / ratio if paid < day else size for paid, size in dividends.items()}
    adjusted = bars["close"].copy()
    for day, amount in dividends.items():
        before = bars["close"][bars.index < day].dropna()
        if len(before):
            adjusted[bars.index < day] *= 1 - amount / before.iloc[-1]

    def epoch(days):
        opening = pd.DatetimeIndex(days) + pd.Timedelta(hours=9.5)
        return opening.tz_localize(meta["exchangeTimezoneName"]).as_unit("s").asi8.tolist()

    def values(column):
        return [None if value != value else value for value in column.tolist()]

    events = {
        "splits": {
            str(date): {"date": date, "numerator": ratio, "denominator": 1, "splitRatio": f"{ratio}:1"}
            for date, ratio in zip(epoch(list(splits)), splits.values(), strict=True)
        },
        "capitalGains": {
            str(date): {"date": date, "amount": amount}
            for date, amount in zip(epoch(list(gains or {})), (gains or {}).values(), strict=True)
        },
        "dividends": {
            str(date): {"date": date, "amount": amount}
            for date, amount in zip(epoch(list(dividends)), dividends.values(), strict=True)
        },
    }
    result = {
        "meta": meta,
        "timestamp": epoch(bars.index),
        "events": {kind: found for kind, found in events.items() if found},
        "indicators": {
            "quote": [{name: values(bars[name]) for name in ("open", "high", "low", "close", "volume")}],
            "adjclose": [{"adjclose": values(bars.get("adj_close", adjusted))}],
        },
    }
    return {"chart": {"result": [result], "error": None}}


class FakeYahoo(requests.adapters.BaseAdapter):
    """Answers all of yfinance's requests, and lifts the offline switch, until the test ends."""

    def __init__(self, monkeypatch, folder):
        super().__init__()
        self.replies = {}
        self.statuses = []
        """Statuses to answer the next chart requests with. yfinance repeats a failed request once itself."""
        self.status = 200
        """The status once `statuses` is used up. An exception is raised; a pair gives a JSON error's text."""
        self.requests = []
        """The symbol of each chart request so far."""
        self._monkeypatch = monkeypatch
        session = requests.Session()
        session.trust_env = False
        session.mount("https://", self)
        session.mount("http://", self)
        # Every Ticker shares one YfData, and so its session.
        monkeypatch.setattr(SingletonMeta, "_instances", {})
        YfData(session=session)
        YfData.cache_get.cache_clear()
        yfinance.set_tz_cache_location(str(folder / "yfinance"))
        for kind in (yfinance.cache._TzCacheManager, yfinance.cache._CookieCacheManager):
            for name in ("_tz_cache", "_Cookie_cache"):
                monkeypatch.setattr(kind, name, None, raising=False)
        monkeypatch.setattr(downloads, "PAUSES", (0, 0))
        monkeypatch.delenv("TRADEBANDIT_OFFLINE", raising=False)

    def serve(self, symbol, reply):
        """`reply` is a `chart`, the path of a recorded one, or a function that returns a chart."""
        self.replies[symbol] = json.loads(reply.read_bytes()) if hasattr(reply, "read_bytes") else reply

    def set_time(self, moment):
        """Stop the product's clock at `moment`, in UTC."""
        self._monkeypatch.setattr(clock, "now", lambda: pd.Timestamp(moment, tz="UTC"))

    def send(self, request, **_):
        status, text = self._answer(urlsplit(request.url).path)
        response = requests.Response()
        response.status_code, response._content, response.encoding = status, text.encode(), "utf-8"
        response.url, response.request = request.url, request
        return response

    def close(self):
        pass

    def _answer(self, path):
        if path.endswith("/getcrumb"):
            return 200, "crumb"
        if path.endswith("/finance/quote"):
            return 200, json.dumps({"quoteResponse": {"result": [], "error": None}})
        if "/finance/chart/" not in path:
            return 200, "<html></html>"
        symbol = unquote(path.rpartition("/")[2])
        self.requests.append(symbol)
        status = self.statuses.pop(0) if self.statuses else self.status
        if isinstance(status, Exception):
            raise status
        if isinstance(status, tuple):
            code, description = status
            return code, json.dumps({"chart": {"result": None, "error": {"description": description}}})
        if status == 200 and symbol in self.replies:
            reply = self.replies[symbol]
            return 200, json.dumps(reply() if callable(reply) else reply)
        if status in (200, 401, 404):
            error = {"code": "Refused", "description": "Nothing here"}
            return 404 if status == 200 else status, json.dumps({"chart": {"result": None, "error": error}})
        return status, "Failed"
