"""Who gets in, and what they may name. Every request goes to the tests' own server."""

import socket
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest

from tradebandit.ui.access import Gate
from tradebandit.ui.app import make_app
from tradebandit.ui.files import MOST_UPLOAD_BYTES
from tradebandit.ui.tasks import Tasks

RUN = "format-1-backtest"


def test_it_listens_on_the_loopback_address_only(served):
    sockets = psutil.Process(served.process.pid).net_connections()
    assert {one.laddr.ip for one in sockets if one.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_every_address_needs_the_token(served):

    for rule in make_app(Gate(1), Tasks()).url_map.iter_rules():
        path = rule.build(dict.fromkeys(rule.arguments, 1))[1]
        method = "POST" if "POST" in rule.methods else "GET"
        for query in ("", "?token=wrong", "?token=é"):
            reply = served.stranger().request(
                method, served.origin + path + query, headers={"Origin": served.origin}
            )
            assert reply.status_code == 403 and str(served.home) not in reply.text, rule


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.test"},
        {"Host": "127.0.0.1:1"},
        {"Origin": "http://elsewhere.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Origin": None},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_origin_or_host_deletes_nothing_even_with_the_cookie(served, headers):
    session, wanted = served.client(), {"run": RUN, "confirmed": "yes"}
    headers = headers | {"Cookie": "; ".join(f"{name}={value}" for name, value in session.cookies.items())}
    assert session.post(f"{served.origin}/runs/delete", wanted, headers=headers).status_code == 403
    assert (served.home / "backtests" / RUN).is_dir()
    assert session.post(f"{served.origin}/runs/delete", wanted).ok
    assert not (served.home / "backtests" / RUN).exists()


def test_deleting_needs_a_yes_and_reaches_only_runs(served):
    account = served.home / "paper/mine"
    account.mkdir(parents=True)
    (account / "run.json").write_text("{}")
    (served.home / "backtests/link").symlink_to(account)
    session, address = served.client(), f"{served.origin}/runs/delete"
    assert session.post(address, {"run": RUN}).status_code == 400
    for name in ("../paper/mine", str(account), "..", ".", "", f"{RUN}/.."):
        assert session.post(address, {"run": name, "confirmed": "yes"}).status_code == 404
    assert session.post(address, {"run": "link", "confirmed": "yes"}).ok
    assert (account / "run.json").exists() and (served.home / "backtests" / RUN).is_dir()


def test_only_data_is_uploaded_and_only_into_its_folder(served):
    session = served.client()

    def upload(name, content=b"date,close\n"):
        return session.post(f"{served.origin}/new/upload", files={"file": (name, content)})

    for name in ("bot.py", "bot.PY", "plan.toml", "prices.csv.py", "noending"):
        assert "Only data" in upload(name).json()["error"]
    assert upload("../../mine.py.csv").json() == {"path": "uploads/mine.py.csv"}
    paths = [upload("a b.csv.gz", content).json()["path"] for content in (b"1", b"2", b"1")]
    assert paths == ["uploads/a_b.csv.gz", "uploads/a_b-2.csv.gz", "uploads/a_b.csv.gz"]
    refused = upload("large.csv", bytes(MOST_UPLOAD_BYTES + 200_000))
    assert refused.status_code == 413 and "100 MB" in refused.text
    assert len(list((served.home / "uploads").iterdir())) == 3


def test_python_from_outside_is_not_run(served, tmp_path):
    (tmp_path / "far.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\n")
    typed = {"sources": "walk.csv", "bots": tmp_path / "far.py"}
    reply = served.client().post(f"{served.origin}/new/backtest", typed)
    assert "is not among the workspace" in reply.text and not (tmp_path / "ran").exists()


def test_a_browser_is_opened_with_a_token_that_works_once_and_stopping_ends_the_jobs(serve, home, tmp_path):
    def wait_for(path):
        for _ in range(600):
            if path.exists() and (text := path.read_text()):
                return text
            time.sleep(0.1)
        raise TimeoutError(path)

    (tmp_path / "browser.py").write_text(
        f"import sys; open({str(tmp_path / 'url')!r}, 'w').write(sys.argv[1])"
    )
    (home / "slow.py").write_text(
        "import os, pathlib, time\npathlib.Path('pid').write_text(str(os.getpid()))\ntime.sleep(60)\n"
    )
    with serve(home, "--open", BROWSER=f"{sys.executable} {tmp_path / 'browser.py'} %s") as served:
        opened = wait_for(tmp_path / "url")
        assert [served.stranger().get(opened).status_code for _ in range(2)] == [200, 403]
        served.client().post(f"{served.origin}/new/backtest", {"sources": "sample:nasdaq", "bots": "slow.py"})
        job = psutil.Process(int(wait_for(Path(home, "pid"))))
    assert served.process.returncode == 0
    assert not job.is_running() or job.status() == psutil.STATUS_ZOMBIE
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", urlsplit(opened).port))


def test_a_port_in_use_is_named(served, cli):
    assert "Cannot listen on port" in cli("ui", "--port", urlsplit(served.address).port).err
