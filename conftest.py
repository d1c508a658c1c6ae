"""Fixtures for every test and doctest: a fresh workspace, and no way out to the network."""

import ipaddress
import json
import os
import socket
from dataclasses import dataclass
from pathlib import Path

import curl_cffi.requests
import pytest
from hypothesis import HealthCheck, settings

from tradebandit.cli import run

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=25,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
os.environ["TRADEBANDIT_OFFLINE"] = "1"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    path = tmp_path / "home"
    path.mkdir()
    monkeypatch.setenv("TRADEBANDIT_HOME", str(path))
    return path


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    look_up, connect = socket.getaddrinfo, socket.socket.connect

    def require_local(host):
        if host in (None, "", "localhost", socket.gethostname()):
            return
        try:
            address = ipaddress.ip_address(host)
        except ValueError:
            address = None
        if address is None or not (address.is_loopback or address.is_unspecified):
            raise OSError(f"tests may not reach {host}")

    def local_look_up(host, *args, **kwargs):
        require_local(host)
        return look_up(host, *args, **kwargs)

    def local_connect(self, address):
        if self.family in (socket.AF_INET, socket.AF_INET6):
            require_local(address[0])
        return connect(self, address)

    def refuse(*args, **kwargs):
        raise OSError("tests may not use libcurl")

    monkeypatch.setattr(socket, "getaddrinfo", local_look_up)
    monkeypatch.setattr(socket.socket, "connect", local_connect)
    # yfinance's own transport goes round Python's sockets.
    monkeypatch.setattr(curl_cffi.requests.Session, "request", refuse)


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("TRADEBANDIT_TEST_DATA")
    if not folder:
        pytest.skip("set TRADEBANDIT_TEST_DATA to a folder of real data")
    return Path(folder).resolve()


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out, parse_constant=lambda word: pytest.fail(f"{word} is not JSON"))


@pytest.fixture
def cli(capsys):
    """Run the command line in this process."""

    def invoke(*arguments):
        capsys.readouterr()
        code = run([str(argument) for argument in arguments])
        return Outcome(code, *capsys.readouterr())

    return invoke
