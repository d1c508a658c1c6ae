"""The real command, serving a workspace of its own on this computer."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
import requests

from tests.generated import random_bars

FIXTURES = Path(__file__).parents[1] / "fixtures"


@dataclass
class Served:
    home: Path
    address: str
    process: subprocess.Popen

    @property
    def origin(self):
        return self.address.partition("/?")[0]

    def stranger(self):
        session = requests.Session()
        session.trust_env = False
        return session

    def client(self):
        """As a browser is, on one of the dashboard's pages."""
        session = self.stranger()
        assert session.get(self.address).ok
        session.headers["Origin"] = self.origin
        return session


@contextmanager
def serving(home, *flags, **environment):
    command = [sys.executable, "-m", "tradebandit", "ui", *flags]
    variables = os.environ | {"TRADEBANDIT_HOME": str(home)} | environment
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Served(home, process.stdout.readline().strip(), process)
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("served").resolve()) as served:
        yield served


@pytest.fixture
def serve():
    return serving


@pytest.fixture
def empty(server, monkeypatch):
    """The server, with nothing in its workspace, which is this process's too."""
    for path in server.home.iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    monkeypatch.setenv("TRADEBANDIT_HOME", str(server.home))
    monkeypatch.chdir(server.home)
    return server


@pytest.fixture
def served(empty):
    """With what the first release stored, a file of prices and a bot."""
    shutil.copytree(FIXTURES / "workspace", empty.home, dirs_exist_ok=True)
    shutil.copy(FIXTURES / "paper/prices.csv", empty.home)
    random_bars(700).to_csv(empty.home / "walk.csv")
    (empty.home / "mine.py").write_text(
        "def mine(bars, window=20):\n    return bars.close > bars.close.rolling(window).mean()\n"
    )
    return empty
