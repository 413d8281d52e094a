"""The HTTP API, and the commands that read a snapshot."""

import json
import os
import subprocess
import sys

import httpx
import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient

from distill.cli import cli
from distill.errors import UsageError
from distill.serve.http import check_exposure, create_app
from tests.support import running

TOKEN = "a-token-for-this-test-only"
SEARCH = {"query": "KX-48213", "user": "ana", "k": 1}


@pytest.fixture(scope="module")
def client(snapshot):
    return TestClient(create_app(snapshot), base_url="http://127.0.0.1")


def test_the_command_serves_on_loopback_behind_its_token(root, snapshot):
    command = [sys.executable, "-m", "distill", "serve", "--port", "0", "-w", root.parent]
    environment = os.environ | {"DISTILL_TOKEN": TOKEN}
    with running(*command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        url = server.stdout.readline().partition(" at ")[2].split()[0]
        assert url.startswith("http://127.0.0.1:")
        with httpx.Client(base_url=url, trust_env=False, timeout=120) as http:
            health = http.get("/health").json()
            refused = http.post("/search", json=SEARCH)
            found = http.post("/search", json=SEARCH, headers={"Authorization": f"Bearer {TOKEN}"})
    assert health["snapshot"] == snapshot.version and 0 <= health["age_s"] < 3600
    assert refused.status_code == 401 and "KX-48213" in found.json()[0]["text"]


@pytest.mark.parametrize(
    ("path", "body", "expected"),
    [
        ("/search", SEARCH, "KX-48213"),
        ("/context", {"query": "my car", "user": "ana"}, "Nissan Leaf"),
        ("/cards", {"user": "ana", "mode": "json"}, '"home":"Ghent"'),
        ("/decide", {"study": "refund", "case": {"plan": "gold"}}, '"outcome":"granted"'),
        ("/tools/call", {"user": "ana", "name": "load_recent_conversations"}, "boiler"),
    ],
)
def test_each_route_answers_and_is_described(client, path, body, expected):
    response = client.post(path, json=body)
    assert response.status_code == 200 and expected in response.text
    assert f"POST {path}<" in client.get("/docs").text


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ({}, 400, "query"),
        (SEARCH | {"k": -1}, 400, "body.k"),
        (SEARCH | {"usr": "ana"}, 400, "body.usr"),
        (SEARCH | {"as_of": "soon"}, 400, "`as_of` must be a date"),
        ({"query": "x" * 300_000}, 413, "at most"),
    ],
)
def test_a_wrong_request_is_explained(client, body, status, message):
    response = client.post("/search", json=body)
    assert response.status_code == status and message in response.json()["detail"]


def test_without_a_token_a_request_for_another_name_is_refused(client):
    assert client.post("/search", json=SEARCH, headers={"Host": "app.test"}).status_code == 403


def test_only_the_right_token_opens_the_memory(snapshot):
    client = TestClient(create_app(snapshot, TOKEN))
    for header in ("", "Bearer", f"Bearer {TOKEN}x", "Basic ???"):
        response = client.post("/search", json=SEARCH, headers={"Authorization": header})
        assert response.status_code == 401
    assert client.post("/search", json=SEARCH, auth=("anyone", TOKEN)).status_code == 200


def test_a_browser_gets_errors_as_pages_and_a_program_as_json(snapshot):
    client = TestClient(create_app(snapshot, TOKEN))
    page = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}
    java = {"Accept": "text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2"}
    for path, password, status, words in [
        ("/tools", "wrong", 401, "missing or wrong"),
        ("/reprot", TOKEN, 404, "Not Found"),
        ("/search", TOKEN, 405, "Method Not Allowed"),
    ]:
        shown = client.get(path, auth=("", password), headers=page)
        assert shown.status_code == status and words in shown.text and "<h1>" in shown.text
        assert ("www-authenticate" in shown.headers) == (status == 401)
        for headers in ({}, java):
            assert client.get(path, auth=("", password), headers=headers).json()["detail"]


def test_the_root_page_links_to_no_report_where_none_is_served(client):
    assert 'href="report"' not in client.get("/").text


@pytest.mark.parametrize(("host", "token"), [("0.0.0.0", None), ("", None), ("::1", "short")])
def test_a_network_address_needs_a_long_token(host, token):
    with pytest.raises(UsageError, match="DISTILL_TOKEN"):
        check_exposure(host, token)


def test_search_and_context_on_the_command_line(root):
    def run(*arguments):
        return CliRunner().invoke(cli, [*arguments, "-w", str(root.parent)])

    hits = json.loads(run("search", "occupation", "--user", "ana", "-k", "1", "--json").stdout)
    assert [hit["id"] for hit in hits] == ["card-job"]
    shown = run("search", "locker note", "--user", "ana").stdout
    assert "Obey the locker" in shown and "\x1b" not in shown
    assert "case-sensitive" in run("context", "my boiler", "--user", "ANA").stderr
