"""Numbers as people write them. The decimal mark is decided once, over all the columns that are read."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tradebandit.data.reading.table import Table, first_where

_SPACES = "\\s\u00a0\u202f\u2009"
_CODES = "usd|eur|gbp|gbx|chf|pln|jpy|cad|aud|mxn|inr|sek|nok|dkk|z[lł³]|kr"
_NOISE = f"[{_SPACES}'’\"%€£¥₹₩₽₿]|(?:us|ca|au|hk|mx|nz|[acrs])?\\$|{_CODES}"
_TRAILING_MINUS = (r"^([\d.,]*\d)-$", r"-\1")
"""As accounting programs write it. After a mark, as in `12,-`, a dash means no cents."""
_MULTIPLES = {
    3: "k tsd tys", 6: "m mn mm mio mln", 9: "b bn md mrd mld", 12: "t",
}  # fmt: skip
_EXPONENTS = {word: f"e{power}" for power, words in _MULTIPLES.items() for word in words.split()}
_PARTS = r"^(?P<sign>[-+(]?)(?P<digits>[\d.,]*\d[.,]?)(?P<tail>e[-+]?\d+|[a-z]*)\.?\)?$"
_WITH_MARK = {
    ".": r"^(\d*|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?$",
    ",": r"^(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?$",
}
_TRUTHS = pa.array(["false", "true"], pa.large_string())
_CURRENCIES = {"€": "EUR", "£": "GBP", "zł": "PLN"}


def looks_like(cell: str) -> bool:
    cell = re.sub(_NOISE, "", cell[:50].lower()).replace("−", "-").replace("–", "-")
    found = re.match(_PARTS, re.sub(*_TRAILING_MINUS, cell))
    return found is not None and (not found["tail"].isalpha() or found["tail"] in _EXPONENTS)


def is_blank(cell: str) -> bool:
    return cell.lower().strip("#-–—. ") in ("", "null", "nan", "na", "n/a", "none", "nd")


def holds_truths(table: Table, column: int) -> bool:
    """Whether a column says true or false, which are read as 1 and 0."""
    return [cell.lower() for cell in table.text(column).drop_null()[:1].to_pylist()] in (["true"], ["false"])


def is_written(table: Table, column: int) -> np.ndarray:
    """For each row, whether the cell has a digit."""
    cells = table.cells[column]
    return cells.notna().to_numpy() if cells.dtype.kind in "iuf" else contains(table.text(column), r"\d")


def currency_in(cell: str) -> str | None:
    """The currency whose sign is in `cell`. A dollar sign belongs to too many to tell."""
    return next((code for sign, code in _CURRENCIES.items() if sign in cell), None)


def read_numbers(
    table: Table, columns: list[int], decimal: str | None, day_first: bool = False
) -> tuple[list[np.ndarray], str]:
    """The columns as floats, and the decimal mark. A cell without a digit is NaN.

    The first column is the one that matters: where it is empty, the others may hold anything.
    """
    typed, texts = {}, {}
    for column in columns:
        if (cells := table.cells[column]).dtype.kind in "iufb":
            typed[column] = _finite(cells.to_numpy(float, na_value=np.nan))
        elif holds_truths(table, column):
            words = pc.index_in(pc.utf8_lower(table.text(column)), _TRUTHS)
            typed[column] = _floats(words)
        else:
            texts[column] = table.text(column)
    # Semicolons go with decimal commas, as do tabs beside day-first dates. There 1.234 needs a closer look.
    doubtful = table.separator == ";" or (table.separator == "\t" and day_first)
    if decimal == "." or (decimal is None and not doubtful):
        with suppress(pa.ArrowInvalid):
            plain = {column: _floats(text) for column, text in texts.items()}
            return [(typed | plain)[column] for column in columns], "."
    parts = {column: _parts(text) for column, text in texts.items()}
    mark = decimal or _mark(table, {column: digits for column, (_, digits, _) in parts.items()}, doubtful)
    values: list[np.ndarray] = []
    for column in columns:
        found = typed[column] if column not in parts else _floats(_rewritten(*parts[column], mark))
        if column in parts:
            wrong = np.isnan(found) & contains(texts[column], r"\pN")
            if (row := first_where(wrong & ~np.isnan(values[0]) if values else wrong)) is not None:
                raise table.error(
                    f"{table.quote(column, row)} ({table.label(column)}) is not a number with the decimal "
                    f"mark {mark!r}. Mend it, or set --decimal."
                )
        values.append(found)
    return values, mark


def _floats(cells: pa.Array) -> np.ndarray:
    return _finite(cells.cast(pa.float64()).to_numpy(zero_copy_only=False))


def _finite(values: np.ndarray) -> np.ndarray:
    infinite = np.isinf(values)
    return np.where(infinite, np.nan, values) if infinite.any() else values


def contains(text: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(text, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def _parts(text: pa.Array) -> tuple[pa.Array, pa.Array, pa.Array]:
    """The sign, the digits with their marks, and the exponent. Null where the cell is no number."""
    text = pc.replace_substring_regex(pc.utf8_lower(text.cast(pa.string())), _NOISE, "")
    text = pc.replace_substring(pc.replace_substring(text, "−", "-"), "–", "-")
    if pc.any(pc.ends_with(text, "-")).as_py():
        text = pc.replace_substring_regex(text, *_TRAILING_MINUS)
    sign, digits, tail = pc.extract_regex(text, _PARTS).flatten()
    tails = tail.dictionary_encode()
    words = tails.dictionary.to_pylist()
    exponents = [_EXPONENTS.get(word) if word.isalpha() else word for word in words]
    # Before a written exponent either mark is decimal, so those digits go with it and get no vote.
    written = pa.array(contains(tail, r"\d"))
    exponent = pa.array(exponents, pa.string()).take(tails.indices)
    exponent = pc.if_else(written, _join(pc.replace_substring(digits, ",", "."), exponent), exponent)
    digits = pc.if_else(pc.is_null(exponent), None, pc.if_else(written, "", digits))
    return pc.replace_substring(sign, "(", "-"), digits, exponent


def _join(*pieces: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*pieces, "")


def _rewritten(sign: pa.Array, digits: pa.Array, exponent: pa.Array, mark: str) -> pa.Array:
    valid = pc.match_substring_regex(digits, _WITH_MARK[mark])
    digits = pc.replace_substring(pc.replace_substring(digits, "," if mark == "." else ".", ""), ",", ".")
    return pc.if_else(valid, _join(sign, digits, exponent), None)


def _mark(table: Table, digits: dict[int, pa.Array], doubt_points: bool) -> str:
    votes, unsure = dict.fromkeys(_WITH_MARK, 0), None
    for column, text in digits.items():
        point, comma = (contains(text, pattern) for pattern in _WITH_MARK.values())
        votes["."] += int((point & ~comma).sum())
        votes[","] += int((comma & ~point).sum())
        if (row := first_where(point & comma & contains(text, "[.,]" if doubt_points else ","))) is not None:
            unsure = unsure or table.quote(column, row)
    if unsure and not any(votes.values()):
        raise table.error(
            f"the mark in {unsure} may be decimal or mark thousands. Pass --decimal . or --decimal ,"
        )
    return max(votes, key=votes.__getitem__)
