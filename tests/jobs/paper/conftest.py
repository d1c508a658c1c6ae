import pytest


@pytest.fixture
def yahoo(monkeypatch, tmp_path):
    from tests.fake_yahoo import FakeYahoo

    return FakeYahoo(monkeypatch, tmp_path)


@pytest.fixture
def publish(tmp_path):
    """Write bars to a price file, as a vendor does each day, and return its path."""

    def write(bars, name="prices"):
        path = tmp_path / f"{name}.csv"
        bars.to_csv(path)
        return path

    return write


@pytest.fixture(autouse=True)
def no_pages(request, monkeypatch):
    """Drawing the page is half of a run's time, so only the tests that ask for `pages` do."""
    if "pages" not in request.fixturenames:
        monkeypatch.setattr("tradebandit.jobs.paper.publishing.redraw", lambda *_, **__: None)


@pytest.fixture
def pages():
    pass
