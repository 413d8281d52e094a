import pytest

from tests.integrations.model import Model
from tests.logs.conftest import store
from tests.serve.library import ANA, card, memory, publish

__all__ = ["store"]

MEMORIES = [
    *ANA,
    card("bo", "van", "car", "Ford Transit", "The user's car is a Ford Transit."),
    card("ana@shop", "db", "database", "SQLite", "The user's database is SQLite."),
    memory("preference", "ana", "uv", "The user wants uv, never pip.", polarity="like"),
    memory("preference", "ana", "pray", "The user prays at noon.", sensitivity=["religion"]),
    memory("preference", "ana@shop", "tabs", "The user wants tabs.", polarity="like"),
    memory("strategy", None, "read", "Read a file before editing it.", polarity="do"),
]


@pytest.fixture(scope="package")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace")
    publish(folder / "indexes", MEMORIES, shards=1)
    settings = '[logs]\nowner = "ana"\nprojects = { shop = "/src/shop" }\n'
    (folder / "distill.toml").write_text(settings)
    return folder


@pytest.fixture
def model(monkeypatch, workspace):
    """Every framework's default client leads here, and none traces."""
    monkeypatch.chdir(workspace)
    with Model() as server:
        for name in ("OPENAI_BASE_URL", "OPENAI_API_BASE"):
            monkeypatch.setenv(name, server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "unused")
        monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
        for name in ("LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING_V2"):
            monkeypatch.setenv(name, "false")
        yield server
        server.shutdown()
