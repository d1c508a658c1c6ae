"""Read MovieLens 100K or 1M (Harper and Konstan 2015), from its folder or its zip."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar
from zipfile import BadZipFile, ZipFile, is_zipfile
from zipfile import Path as ZipPath

import numpy as np

from tradebandit.errors import TradebanditError
from tradebandit.markets.movies.ratings import GENRES, Ratings, gather

PUBLISHED_AT = "https://grouplens.org/datasets/movielens/"
LARGEST_FILE = 100_000_000
FEWEST_USERS, MOST_OCCUPATIONS = 10, 100
Row = TypeVar("Row")
Place = Path | ZipPath


@dataclass(frozen=True)
class Edition:
    name: str
    ratings: str
    users: str
    films: str
    separator: str
    rating_separator: str | None
    user_fields: tuple[str, ...]


SMALL = Edition("MovieLens 100K", "u.data", "u.user", "u.item", "|", None, ("id", "age", "sex", "occupation"))
LARGE = Edition(
    "MovieLens 1M", "ratings.dat", "users.dat", "movies.dat", "::", "::", ("id", "sex", "age", "occupation")
)
EDITIONS = {
    name: edition for edition in (SMALL, LARGE) for name in (edition.ratings, edition.users, edition.films)
}


def read_movielens(path: Path) -> Ratings:
    """`path` is the zip, the folder, a folder that holds just that one, or one of the data files."""
    if not path.exists():
        raise TradebanditError(f"{path} does not exist. MovieLens 100K and 1M are at {PUBLISHED_AT}.")
    try:
        if path.suffix.lower() == ".zip" or (path.is_file() and is_zipfile(path)):
            with ZipFile(path) as archive:
                return _read(*_find(ZipPath(archive)))
        return _read(*_find(path.parent if path.name in EDITIONS else path))
    except (OSError, BadZipFile, zlib.error, RuntimeError) as error:
        raise TradebanditError(
            f"Cannot read {path}: {error}. Download it again from {PUBLISHED_AT}."
        ) from error


def _find(top: Place) -> tuple[Place, Edition]:
    inside = [child for child in top.iterdir() if child.is_dir()] if top.is_dir() else []
    for folders in ([top], inside):
        found = {
            str(folder): (folder, edition)
            for folder in folders
            for name, edition in EDITIONS.items()
            if (folder / name).is_file()
        }
        if len(found) > 1:
            raise TradebanditError(f"{top} holds several sets of ratings. Name one, such as {min(found)}.")
        if found:
            return found.popitem()[1]
    raise TradebanditError(
        f"{top} holds neither MovieLens 100K (u.data) nor 1M (ratings.dat). Only those two give each user's "
        f"sex, age and occupation; they are at {PUBLISHED_AT}."
    )


def _read(folder: Place, edition: Edition) -> Ratings:
    users: dict[int, tuple[bool, int, str]] = {}
    films: dict[int, list[bool]] = {}

    def add_user(fields: list[str]) -> None:
        _require(len(fields) >= 4, f"expected {edition.separator.join(edition.user_fields)}")
        user = dict(zip(edition.user_fields, (field.strip().lower() for field in fields), strict=False))
        _require(user["sex"] in ("m", "f"), "the sex must be M or F")
        _require((age := _whole(user["age"], "the age")) < 150, "the age must be under 150")
        _require((key := _whole(user["id"], "the user")) not in users, "this user is listed twice")
        users[key] = (user["sex"] == "f", age, user["occupation"])

    def add_film(fields: list[str]) -> None:
        genres = _flagged_genres(fields) if edition is SMALL else _named_genres(fields)
        _require((key := _whole(fields[0], "the film")) not in films, "this film is listed twice")
        films[key] = genres

    _rows(folder / edition.users, edition.separator, add_user)
    _rows(folder / edition.films, edition.separator, add_film)
    user_rows, film_rows = ({key: row for row, key in enumerate(sorted(keys))} for keys in (users, films))

    def rating(fields: list[str]) -> tuple[int, int, float]:
        try:
            row = user_rows[int(fields[0])], film_rows[int(fields[1])], float(fields[2])
        except KeyError:
            known = int(fields[0]) in users
            what, file = ("film", edition.films) if known else ("user", edition.users)
            raise ValueError(f"this {what} is not in {file}") from None
        except (ValueError, IndexError):
            between = edition.rating_separator or "tabs"
            raise ValueError(f"expected a user, a film and a rating, with {between} between them") from None
        _require(1 <= row[2] <= 5, "a rating must be from 1 to 5")
        return row

    user, film, stars = np.array(_rows(folder / edition.ratings, edition.rating_separator, rating)).T
    # Sorted, so that the order of the lines does not matter. Of two ratings of one film, the later counts.
    _, from_end = np.unique((user * len(films) + film)[::-1], return_index=True)
    user, film, stars = (column[::-1][from_end] for column in (user, film, stars))
    woman, age, occupation = map(np.array, zip(*(users[key] for key in user_rows), strict=True))
    occupations, job = np.unique(occupation, return_inverse=True)
    if len(users) < FEWEST_USERS or len(occupations) > MOST_OCCUPATIONS:
        raise TradebanditError(
            f"{folder / edition.users} must list at least {FEWEST_USERS} users, in at most "
            f"{MOST_OCCUPATIONS} occupations, but lists {len(users)} in {len(occupations)}."
        )
    genres = np.array([films[key] for key in film_rows])[film.astype(int)]
    return gather(edition.name, woman, age, job, user.astype(int), stars, genres)


def _rows(file: Place, separator: str | None, parse: Callable[[list[str]], Row]) -> list[Row]:
    if not file.is_file():
        raise TradebanditError(f"{file} is missing. Unpack the whole data set, from {PUBLISHED_AT}.")
    # Only titles hold anything but ASCII, and they are not used.
    with file.open("r", encoding="utf-8-sig", errors="replace") as stream:
        text = stream.read(LARGEST_FILE + 1)
    if len(text) > LARGEST_FILE:
        raise TradebanditError(f"{file} is over {LARGEST_FILE // 10**6} MB. Use MovieLens 100K or 1M.")
    rows = []
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                rows.append(parse(line.strip().split(separator)))
            except ValueError as error:
                raise TradebanditError(f"{file}, line {number}: {error}. It reads {line[:40]!r}.") from None
    if not rows:
        raise TradebanditError(f"{file} is empty. Download it again from {PUBLISHED_AT}.")
    return rows


def _require(condition: bool, complaint: str) -> None:
    if not condition:
        raise ValueError(complaint)


def _whole(text: str, what: str) -> int:
    _require(text.strip().isdecimal(), f"{what} must be a whole number")
    return int(text)


def _flagged_genres(fields: list[str]) -> list[bool]:
    flags = [field.strip() for field in fields[-len(GENRES) :]]
    _require(len(fields) >= 24 and set(flags) <= {"0", "1"}, "expected 5 fields, then 19 genres as 0 or 1")
    return [flag == "1" for flag in flags]


def _named_genres(fields: list[str]) -> list[bool]:
    _require(len(fields) >= 3, "expected id::title::genres")
    named = {name.strip().lower() for name in fields[-1].split("|")}
    flags = [genre.lower() in named for genre in GENRES]
    _require(sum(flags) == len(named), "a genre is not one of MovieLens's 18")
    return flags
