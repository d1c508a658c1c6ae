"""Write JSON and CSV that other programs can trust."""

import csv
import io
import json
import math
import re
from datetime import date
from itertools import groupby
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

NAME_COLUMNS = ("symbol", "bot", "agent", "policy")
"""Text, even where it looks like a number, as Hong Kong's 0700 does."""
RUN_BY_SPREADSHEETS = tuple("'=+-@\t\r")


def stamp(moment: Any) -> str:
    """A bar's time as text: the date alone at midnight."""
    return pd.Timestamp(moment).isoformat(sep=" ").removesuffix(" 00:00:00")


def plain(value: Any) -> Any:
    """`value` in JSON's own types, with `None` for an undefined figure."""
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [plain(item) for item in value]
    if isinstance(value, date | np.datetime64):
        return None if pd.isna(value) else stamp(value)
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, Path) else value


def to_json(value: Any) -> str:
    return json.dumps(plain(value), indent=2, allow_nan=False)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    with path.open("wb") as file:
        _write_csv(table, file)


def to_csv(table: pd.DataFrame) -> str:
    _write_csv(table, text := io.BytesIO())
    return text.getvalue().decode()


def _write_csv(table: pd.DataFrame, file: BinaryIO) -> None:
    """Write the columns of `table`. Text that a spreadsheet would run gets a leading apostrophe."""
    columns, quoted = [], False
    for _, column in table.items():
        if column.dtype.kind == "M":
            times = column.to_numpy()
            known = times[~np.isnat(times)]
            unit = next(unit for unit in ("D", "s", "ns") if (known == known.astype(f"M8[{unit}]")).all())
            columns.append(pa.array(times.astype(f"M8[{unit}]"), from_pandas=True))
        elif column.dtype.kind in "biuf":
            columns.append(pa.array(column.values, from_pandas=True))
        else:
            places, distinct = column.astype("string").factorize()
            texts = list(map(_defuse, distinct.tolist()))
            quoted |= bool(re.search('[",\r\n]', "".join(texts)))
            columns.append(pa.array(texts, pa.large_string()).take(pa.array(places, mask=places < 0)))
    if not quoted:
        columns = [one for _, same in groupby(columns) for one in _spelt_once(list(same))]
    names, header = [_defuse(str(name)) for name in table.columns], io.StringIO()
    csv.writer(header).writerow(names)
    # Arrow writes numbers many times faster than pandas, but would quote every name.
    file.write(header.getvalue().removesuffix("\r\n").encode() + b"\n")
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="needed" if quoted else "none")
    # In one chunk, because Arrow writes rubbish for a text column whose first chunk is empty.
    pyarrow.csv.write_csv(pa.table(columns, names=names).combine_chunks(), file, options)


def _spelt_once(same: list[Any]) -> list[Any]:
    """Equal columns side by side, such as the percentiles of single runs, share their text."""
    if len(same) > 1 and pa.types.is_floating(same[0].type):
        return [same[0].cast(pa.string())] * len(same)
    return same


def write_parquet(table: pd.DataFrame, path: Path) -> None:
    """Write the columns of `table`. Only text repeats enough to pay for a dictionary."""
    columns = pa.table([pa.array(column) for _, column in table.items()], names=[*map(str, table.columns)])
    texts = [field.name for field in columns.schema if not pa.types.is_primitive(field.type)]
    pyarrow.parquet.write_table(columns, path, use_dictionary=texts, write_statistics=False)


def read_csv(path: Path) -> pd.DataFrame:
    """A table as `write_csv` was given it."""
    options = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(NAME_COLUMNS, pa.string()))
    parsing = pyarrow.csv.ParseOptions(newlines_in_values=True)
    table = pyarrow.csv.read_csv(path, parse_options=parsing, convert_options=options)
    columns = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        if pa.types.is_temporal(column.type):
            column = column.cast(pa.timestamp("ns"))
        elif pa.types.is_null(column.type):
            column = column.cast(pa.timestamp("ns") if name == "date" else pa.float64())
        values = column.to_pandas()
        columns[name.removeprefix("'")] = (
            values.str.removeprefix("'") if column.type == pa.string() else values
        )
    return pd.DataFrame(columns)


def _defuse(text: str) -> str:
    return f"'{text}" if text.startswith(RUN_BY_SPREADSHEETS) else text
