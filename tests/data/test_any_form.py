"""Random bars, written in a random mix of forms, come back the same or are refused."""

import csv
import io
import random

import pandas as pd

from tests.generated import random_bars
from tradebandit.data import load
from tradebandit.errors import TradebanditError

HEADERS = [
    "Date Open High Low Close Volume Time",
    "Fecha Apertura Máximo Mínimo Último Vol. Hora",
    "Datum Eröffnung Hoch Tief Schlusskurs Volumen Uhrzeit",
    "Date Ouverture Haut Bas Clôture Volume Heure",
    "Data Otwarcie Najwyższy Najniższy Zamknięcie Wolumen Czas",
]
DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m/%d/%y", "%y-%m-%d", "%Y%m%d", "%Y.%m.%d"]
DATES += ["%d-%b-%y", "%B %d, %Y"]
EPOCHS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}


def written(rng):
    """Bars, and the bytes of a file that holds them."""
    freq = rng.choice(["B", "B", "D", "W-MON", "MS", "h", "5min"])
    start = pd.Timestamp("1996-01-01") + pd.Timedelta(days=rng.randrange(9000))
    bars = random_bars(rng.choice([3, 8, 40, 90]), rng.randrange(10**6), start=start, freq=freq)
    places = rng.choice([2, 3, 4])
    bars = (bars * ([rng.choice([0.1, 1, 150])] * 4 + [rng.choice([1, 1000])])).round(places)
    decimal, thousands = rng.choice([(".", ""), (".", ","), (",", ""), (",", "."), (",", " "), (".", "'")])
    sign = rng.choice(["{}", "{}", "${}", "{} €"])

    def number(value, digits):
        return f"{value:,.{digits}f}".translate({ord(","): thousands, ord("."): decimal})

    names = rng.choice([str, str.upper, str.lower])(rng.choice(HEADERS)).split()
    intraday, style = freq in ("h", "5min"), rng.choice([*DATES, *EPOCHS, "zoned"])
    if style in EPOCHS:
        columns = {names[0]: bars.index.asi8 // EPOCHS[style]}
    elif style == "zoned":
        columns = {names[0]: bars.index.tz_localize("+09:00" if intraday else "Europe/Madrid").astype(str)}
    elif intraday and rng.random() < 0.5:
        columns = {names[0]: bars.index.strftime(style), names[6]: bars.index.strftime("%H:%M")}
    else:
        clock = rng.choice([" %H:%M:%S", " %I:%M %p"]) if intraday else rng.choice(["", " 16:00:00"])
        columns = {names[0]: bars.index.strftime(style + clock)}
    for name, role in zip(names[1:5], bars, strict=False):
        columns[name] = [sign.format(number(value, places)) for value in bars[role]]
    short = rng.random() < 0.3
    columns[names[5]] = [
        number(size / 1000, 3) + "K" if short else number(size, 0) for size in bars["volume"]
    ]
    order, has_header = list(columns), rng.random() < 0.8
    if has_header:
        columns["Change %"] = ["-1.5%"] * len(bars)
        order = rng.sample(list(columns), len(columns))
    rows = [list(row) for row in zip(*(columns[name] for name in order), strict=True)][:: rng.choice([1, -1])]
    for extra in rng.sample([[], [""] * len(order), rows[1]], rng.randrange(3)):
        rows.insert(2, extra)
    title, footer = (rng.choice([[], [[words], []]]) for words in ("Prices, as of 2024", "Source: a broker"))
    text = io.StringIO()
    ending, quoting = rng.choice(["\n", "\r\n"]), rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(text, delimiter=rng.choice(",;\t|"), lineterminator=ending, quoting=quoting)
    writer.writerows([*title, *[order] * has_header, *rows, *footer])
    windows = "cp1250" if names[0].lower() == "data" else "cp1252"
    return bars, text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", windows]))


def test_the_same_bars_or_a_refusal(saved):
    cases, refusals = 300, []
    for seed in range(cases):
        bars, content = written(random.Random(seed))
        try:
            prices = load(saved(content))
        except TradebanditError as error:
            refusals.append(f"{seed}: {error}")
        else:
            pd.testing.assert_frame_equal(prices.bars, bars, check_freq=False, rtol=1e-12, obj=f"Seed {seed}")
    assert [cause for cause in refusals if "--date-order" not in cause and "--decimal" not in cause] == []
    assert len(refusals) < cases / 4
