import shutil

import numpy as np
import pytest

from tradebandit.errors import TradebanditError
from tradebandit.markets.movies import GENRES, read_movielens

USERS = [(user, 10 + 5 * user, "MF"[user % 2], user % 3) for user in range(1, 11)]
FILMS = {7: ["Action", "Western"], 9: ["Children's"], 11: ["Film-Noir", "Sci-Fi"]}
RATINGS = [(2, 11, 4), (1, 9, 5), (2, 7, 1), (10, 7, 3)]


def flags(names):
    return "|".join(str(int(genre in names)) for genre in GENRES)


FILES = {
    "100K": {
        "u.user": [f"{user}|{age}|{sex}|job{job}|00000" for user, age, sex, job in USERS],
        "u.item": [f"{film}|Café (1990)||||0|{flags(names)}" for film, names in FILMS.items()],
        "u.data": [f"{user}\t{film}\t{stars}\t1" for user, film, stars in RATINGS],
    },
    "1M": {
        "users.dat": [f"{user}::{sex}::{age}::{job}::00000" for user, age, sex, job in USERS],
        "movies.dat": [f"{film}::Café: Two (1990)::{'|'.join(names)}" for film, names in FILMS.items()],
        "ratings.dat": [f"{user}::{film}::{stars}::1" for user, film, stars in RATINGS],
    },
}


def save(parent, files, newline="\n", encoding="latin-1"):
    (folder := parent / "set" / "ml").mkdir(parents=True)
    for name, lines in files.items():
        if lines is not None:
            (folder / name).write_bytes(newline.join(lines).encode(encoding))
    return folder


@pytest.mark.parametrize("edition", FILES)
@pytest.mark.parametrize("form", ["folder", "parent", "file", "zip", "flat zip", "windows"])
def test_both_editions_read_alike_in_every_form(tmp_path, edition, form):
    path = save(tmp_path, FILES[edition], *(("\r\n\r\n", "utf-8-sig") if form == "windows" else ()))
    if "zip" in form:
        shutil.make_archive(tmp_path / "ml", "zip", path if "flat" in form else path.parent)
        path = tmp_path / "ml.zip"
    ratings = read_movielens({"parent": path.parent, "file": path / min(FILES[edition])}.get(form, path))
    assert ratings.name == f"MovieLens {edition}"
    assert ratings.starts.tolist() == [0, 1, *[3] * 8, 4]
    assert ratings.reward.tolist() == [1.0, 0.2, 0.8, 0.6]
    assert [np.array(GENRES)[row].tolist() for row in ratings.genres] == [FILMS[f] for f in (9, 7, 11, 7)]
    assert ratings.age_group.tolist() == [0, 1, 2, 2, 3, 3, 4, 5, 5, 6]
    assert ratings.features[0].tolist() == [0, 1, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0]


@pytest.mark.parametrize(
    ("edition", "name", "line", "message"),
    [
        ("100K", "u.data", "1\t7\t6\t1", "u.data, line 2: a rating must be from 1 to 5"),
        ("100K", "u.data", "1\t7\tnan\t1", "line 2: a rating must be"),
        ("100K", "u.data", "1\t7", "line 2: expected a user, a film and a rating"),
        ("100K", "u.data", "99\t7\t3\t1", "line 2: this user is not in u.user"),
        ("100K", "u.user", "99|old|M|job|0", "u.user, line 2: the age"),
        ("100K", "u.user", "1|20|M|job|0", "line 2: this user is listed twice"),
        ("100K", "u.item", "8|Title|0|1", "u.item, line 2: expected 5 fields"),
        ("1M", "ratings.dat", "1::8::3::1", "ratings.dat, line 2: this film is not in movies.dat"),
        ("1M", "users.dat", "99::25::M::1::0", "users.dat, line 2: the sex"),
        ("1M", "movies.dat", "8::Title::Opera", "movies.dat, line 2: a genre"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(tmp_path, edition, name, line, message):
    first, *rest = FILES[edition][name]
    with pytest.raises(TradebanditError, match=message):
        read_movielens(save(tmp_path, FILES[edition] | {name: [first, line, *rest]}))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (FILES["100K"] | {"u.item": None}, "u.item is missing"),
        (FILES["1M"] | {"ratings.dat": []}, "ratings.dat is empty"),
        ({"ratings.csv": ["userId,movieId,rating"]}, "neither MovieLens 100K"),
    ],
)
def test_an_incomplete_set_is_refused(tmp_path, files, message):
    with pytest.raises(TradebanditError, match=message):
        read_movielens(save(tmp_path, files))


def test_half_a_zip_is_refused(tmp_path):
    shutil.make_archive(tmp_path / "ml", "zip", save(tmp_path, FILES["1M"]))
    (path := tmp_path / "ml.zip").write_bytes(path.read_bytes()[:300])
    with pytest.raises(TradebanditError, match="Download it again"):
        read_movielens(path)


@pytest.mark.parametrize(("folder", "users"), [("ml-100k", 943), ("ml-1m-sample", 6040)])
def test_the_real_sets(real_data, folder, users):
    ratings = read_movielens(real_data / "movielens" / folder)
    assert (ratings.features.shape, len(ratings.reward)) == ((users, 30), 100_000)
    assert GENRES[ratings.genres.sum(axis=0).argmin()] == "Documentary"
