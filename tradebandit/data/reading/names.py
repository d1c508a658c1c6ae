"""What columns are called: English, Spanish, German, French and Polish names, the likeliest first."""

import re
import unicodedata
from functools import lru_cache

ROLES = {
    "date": "datetime, date time, timestamp, time stamp, open time, date, dates, trade date, trading date, "
    "exchange date, observation date, dtyyyymmdd, time, local time, gmt time, time utc, unix, unix time, "
    "unix timestamp, epoch, ts, t, day, week, month, period, fecha, fecha y hora, día, datum, zeitpunkt, "
    "zeit, tag, date et heure, séance, jour, data, data i czas, czas, dzień",
    "time": "time, hour, hora, uhrzeit, zeit, heure, godzina, czas",
    "year": "year, yr, año, jahr, année, rok",
    "month": "month, mo, mes, monat, mois, miesiąc",
    "day": "day, día, tag, jour, dzień",
    "hour": "hour, hora, stunde, heure, godzina",
    "minute": "minute, minuto, minuta",
    "ticker": "ticker, symbol, ticker symbol, tic, instrument, pair, code, stock, asset, isin, name, "
    "símbolo, symbole, wertpapier, walor, nazwa",
    "open": "open, open price, opening price, opening, open bid, bid open, px open, first, o, apertura, "
    "abrir, precio de apertura, eröffnung, eröffnungskurs, öffnen, erster, eröffn, ouverture, ouv, premier, "
    "cours d'ouverture, otwarcie, kurs otwarcia",
    "high": "high, high price, highest, high bid, bid high, day high, px high, max, maximum, h, máximo, "
    "máx, alto, precio máximo, hoch, höchst, höchstkurs, tageshoch, plus haut, haut, élevé, massimo, "
    "najwyższy, najwyżej, maksimum, maks, kurs maksymalny, kurs max",
    "low": "low, low price, lowest, low bid, bid low, day low, px low, min, minimum, l, mínimo, mín, bajo, "
    "precio mínimo, tief, tiefst, tiefstkurs, tagestief, plus bas, bas, faible, najniższy, najniżej, "
    "kurs minimalny, kurs min",
    "close": "close, close last, close price, closing price, closing, close bid, bid close, c, cierre, "
    "cerrar, precio de cierre, schluss, schlusskurs, schließen, chiusura, clôture, clot, fermeture, fermer, "
    "cours de clôture, zamknięcie, kurs zamknięcia, last, last price, px last, último, zuletzt, letzter, "
    "dernier, ostatnio, ostatni, settle, price, nav, precio, kurs, preis, cours, prix, cena",
    "adj_close": "adj close, adjusted close, close adj, close adjusted, adj close price, adjusted, "
    "adj last, adjusted last, adj price, adjusted price, adjusted closing price, cierre ajustado, "
    "cierre ajus, cierre aj, bereinigter schlusskurs, schlusskurs bereinigt, bereinigter schluss, "
    "berichtigter kurs, angepasster schlusskurs, adj schluss, ber schluss, clôture ajustée, "
    "cours de clôture ajusté, cours ajusté, clôture aj, skorygowane zamknięcie, zamknięcie skorygowane, "
    "kurs skorygowany",
    "volume": "volume, vol, total volume, shares traded, real volume, px volume, number of shares, "
    "total traded quantity, v, stück, stücke, volumen, wolumen, wolumen obrotu, wol, tick volume, tickvol, "
    "volume from, umsatz, obrót",
    "split": "split, splits, stock split, stock splits, split ratio, split coefficient, split factor",
    "dividend": "dividends, dividend, dividend amount",
    "gain": "capital gains",
    "rate": "rate, yield, interest, interest rate, value, obs value, tipo, tasa, zins, zinssatz, taux, stopa",
    "entry_time": "entry time, entry date, entry timestamp, entry datetime, open time, open date, "
    "time open, opening time, opened, entry, fecha de entrada, hora de entrada, entrada, einstieg, "
    "einstiegszeit, date d'entrée, entrée, czas otwarcia, data otwarcia",
    "exit_time": "exit time, exit date, exit timestamp, exit datetime, close time, close date, time close, "
    "closing time, closed, exit, fecha de salida, hora de salida, salida, ausstieg, ausstiegszeit, "
    "date de sortie, sortie, czas zamknięcia, data zamknięcia",
    "side": "side, direction, long short, buy sell, market pos, market position, trade type, type, "
    "position, action, lado, dirección, tipo, richtung, typ, sens, kierunek, strona",
    "size": "size, quantity, qty, shares, amount",
    "profit": "net profit, net pnl, net p&l, profit, pnl, p&l, realized pnl, realized p&l, realised pnl, "
    "realised p&l, profit loss, profit abs, gain, result, return, beneficio, ganancia, resultado, gewinn, "
    "ergebnis, bénéfice, résultat, zysk, wynik",
}
_PLAIN = str.maketrans({"ł": "l"})
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


@lru_cache(2**14)
def key(name: str) -> str:
    """A name without its case, spacing, punctuation, accented letters and bracketed unit.

    Accented letters are dropped, not simplified, so a name survives being read in the wrong code page.

    >>> key("<Adj. Close*> (USD)"), key("Último")
    ('adjclose', 'ltimo')
    """
    name = re.sub(r"\(adj\w*\.?\)", "adj", name[:80].lower())
    return re.sub(r"(?<=\w)\W*[(\[][^(\[]*[)\]]|[^a-z]", "", name)


def plain(word: str) -> str:
    """`word` in lower case, without accents."""
    return unicodedata.normalize("NFKD", word.lower().translate(_PLAIN)).encode("ascii", "ignore").decode()


def _ranks(names: str) -> dict[str, int]:
    ranks: dict[str, int] = {}
    for rank, name in enumerate(names.split(", ")):
        for spelling in (name, plain(name), name.translate(_UMLAUTS)):
            ranks.setdefault(key(spelling), rank)
    return ranks


_RANKS = {role: _ranks(names) for role, names in ROLES.items()}
_KNOWN = set().union(*_RANKS.values())


def known(names: list[str]) -> int:
    """How many of `names` are those of a column. One letter is too little to go by: it may be a ticker."""
    return sum(len(word) > 1 and word in _KNOWN for word in map(key, names))


def matches(role: str, names: list[str]) -> list[int]:
    """The positions of the columns that may play `role`, the likeliest first."""
    ranks = _RANKS[role]
    found = [(ranks[word], place) for place, word in enumerate(map(key, names)) if word in ranks]
    return [place for _, place in sorted(found)]


def untagged(name: str) -> tuple[str, str]:
    """A name apart from the ticker or currency joined to it.

    >>> untagged("BRK-B.Close"), untagged("Volume BTC"), untagged("Adj Close")
    (('Close', 'BRK-B'), ('Volume', 'BTC'), ('Adj Close', ''))
    """
    tag, word = r"(?P<tag>[A-Z0-9^][A-Z0-9.=&-]*)", r"(?P<word>[A-Za-z][a-z][A-Za-z _]*)"
    if not known([name]):
        for pattern in (f"{tag}[._ :]+{word}", f"{word}[._ :]+{tag}", rf"\('{word}', '{tag}'\)"):
            if (found := re.fullmatch(pattern, name[:80])) and known([found["word"]]):
                return found["word"], found["tag"]
    return name, ""
