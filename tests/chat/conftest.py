import pytest

from tests.chat.bench import Bench
from tests.chat.desk import Desk
from tests.mock_openai import MockOpenAI


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with MockOpenAI() as mock:
        monkeypatch.setenv("OPENAI_BASE_URL", mock.url)  # no test can reach the real one
        yield mock


@pytest.fixture
def bench(tmp_path, server):
    return Bench(tmp_path, server)


@pytest.fixture
def desk(tmp_path, server):
    return Desk(tmp_path, server)
