import pytest

from tests.cli.curl.bots import Bot


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def bot():
    with Bot() as bot:
        yield bot
