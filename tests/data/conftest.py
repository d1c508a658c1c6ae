import pytest


@pytest.fixture
def yahoo(monkeypatch, tmp_path):
    from tests.fake_yahoo import FakeYahoo

    return FakeYahoo(monkeypatch, tmp_path)


@pytest.fixture
def saved(tmp_path):
    """Write text or bytes to a file, and return its path."""

    def save(content, name="prices.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save
