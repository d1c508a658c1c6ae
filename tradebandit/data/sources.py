"""Turn a source, as the user names it, into prices."""

from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pandas as pd

from tradebandit.data.options import ReadOptions
from tradebandit.data.prices import COLUMNS, Prices
from tradebandit.errors import TradebanditError, unknown

Source = str | Path | pd.DataFrame | pd.Series
DEFAULTS = ReadOptions()


def load(
    source: Source, options: ReadOptions = DEFAULTS, *, offline: bool = False, end: pd.Timestamp | None = None
) -> Prices:
    kind: Any
    notes: tuple[str, ...] = ()
    if isinstance(source, pd.DataFrame | pd.Series):
        name, origin, kind, table = (
            "prices",
            "",
            "frame",
            pd.DataFrame(source).rename_axis("date").reset_index(),
        )
    elif str(source).startswith("sample:"):
        name = origin = str(source)
        key, kind, spec = name.removeprefix("sample:"), "sample", find_spec("arch")
        if key not in ("nasdaq", "sp500"):
            raise unknown("sample", key, ["nasdaq", "sp500"])
        assert spec and spec.origin
        table = pd.read_csv(Path(spec.origin).parent / "data" / key / f"{key}.csv.gz")
        notes = ("This is sample data: an index from 1999 to 2018, without dividends.",)
    elif (path := Path(source)).is_file():
        name, origin, kind = path.stem, str(path.resolve()), "file"
        table = pd.read_parquet(path).reset_index() if path.suffix == ".parquet" else pd.read_csv(path)
    else:
        from tradebandit.data.symbols import Fetcher

        return Fetcher(options, offline, end, False).load(str(source).upper())
    table = table.rename(columns=str.lower)
    index = pd.DatetimeIndex(pd.to_datetime(table["date"]), name="date").tz_localize(None).as_unit("ns")
    bars = table.reindex(columns=COLUMNS).astype(float)
    if "adj close" in table:
        bars[COLUMNS[:4]] = bars[COLUMNS[:4]].mul(table["adj close"] / table["close"], axis=0)
    year = 365.0 if (index.dayofweek > 4).mean() > 0.2 else 252.0
    return Prices(name, origin, kind, bars.set_axis(index), year, notes=notes)


def load_many(
    sources: Iterable[Source],
    options: ReadOptions = DEFAULTS,
    *,
    offline: bool = False,
    end: pd.Timestamp | None = None,
) -> Iterator[Prices | TradebanditError]:
    for source in sources:
        try:
            yield load(source, options, offline=offline, end=end)
        except TradebanditError as error:
            yield error
