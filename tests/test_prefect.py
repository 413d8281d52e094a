"""A real server, deployment and worker, in a workspace that `distill init` wrote."""

import http.server
import json
import os
import subprocess
import sys
import threading
import urllib.request
from contextlib import suppress
from pathlib import Path

import pytest

from distill import Snapshot, telemetry
from distill.scaffold import deployment_suffix
from distill.workspace import Workspace
from tests.support import chat, distill_command, free_port, running, wait_until, write_log

PREFECT = Path(sys.executable).with_name("prefect")
WORKER = ("worker", "start", "--pool", "distill", "--type", "process", "--install-policy", "never")
MARK = "quokkaberry"
USER = "zelda-the-leaver"


@pytest.fixture
def proxy():
    """Stands where the network would be, and notes each request for another machine."""
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_CONNECT(self):
            requests.append(self.path)
            self.send_error(403)

        do_GET = do_POST = do_HEAD = do_CONNECT

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


def test_a_worker_carries_out_the_deployments_and_nothing_leaves_the_machine(tmp_path, proxy):
    workspace, home, port = tmp_path / "workspace", tmp_path / "prefect", free_port()
    logs = [chat("c1", "ana", f"I grow {MARK} bushes in Ghent.", "How many?", "Three.")]
    old = write_log(tmp_path / "old.jsonl", [chat("c0", "bo", "Hello.", at="2024-05-05T10:00:00Z")])
    write_log(workspace / "logs" / "night.jsonl", logs)
    (workspace / "distill.toml").write_text('sources = ["logs"]')
    assert distill_command(workspace, "init").returncode == 0
    # Models are downloaded on first use, which is asked for. That is done here, outside the watch.
    assert distill_command(tmp_path / "warm", "run", workspace / "logs").returncode == 0

    suffix = deployment_suffix(Workspace(workspace))
    api, (proxy_url, outside_requests) = f"http://127.0.0.1:{port}/api", proxy
    environment = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
    environment |= telemetry.SWITCHES | {"PREFECT_HOME": str(home), "PREFECT_API_URL": api}
    environment |= {"HTTP_PROXY": proxy_url, "HTTPS_PROXY": proxy_url, "NO_PROXY": "127.0.0.1"}
    place = {"env": environment, "cwd": workspace}

    def ask(route, body=None):
        """Asks until it is answered: a server on SQLite gives 503 while its database is busy."""
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(api + route, data, {"Content-Type": "application/json"})

        def answer():
            with suppress(OSError), urllib.request.urlopen(request) as response:
                return [json.load(response)]
            return None

        return wait_until(answer)[0]

    def carry_out(deployment, key="once", **parameters):
        id_ = ask(f"/deployments/name/distill-{deployment}/{deployment}-{suffix}")["id"]
        order = {"parameters": parameters, "idempotency_key": key}
        run = ask(f"/deployments/{id_}/create_flow_run", order)["id"]
        ended = {"COMPLETED", "FAILED", "CRASHED"}
        wait_until(lambda: ask(f"/flow_runs/{run}")["state_type"] in ended, seconds=400)
        return ask(f"/flow_runs/{run}")["state"]

    server = ("server", "start", "--host", "127.0.0.1", "--port", port, "--no-ui")
    with running(PREFECT, *server, **place):
        ask("/health")
        quick = environment | {"PREFECT_WORKER_QUERY_SECONDS": "1"}
        with running(PREFECT, *WORKER, env=quick, cwd=tmp_path):
            ask("/work_pools/distill")
            subprocess.run([PREFECT, "--no-prompt", "deploy", "--all"], check=True, **place)
            nightly = carry_out("nightly")
            paused = carry_out("backfill", paths=[str(old)], end="2024-12-31", max_hours=0)
            (workspace / "distill.toml").write_text(f'sources = ["logs/{USER}.jsonl"]')
            failed = carry_out("nightly", key="again")
        schedules = {each["name"]: each["schedules"] for each in ask("/deployments/filter", {})}
        tasks = {each["name"].rsplit("-", 1)[0] for each in ask("/task_runs/filter", {})}
        summaries = [each["data"] for each in ask("/artifacts/filter", {})]

    snapshot = Snapshot.open(workspace / "indexes")
    assert MARK in snapshot.search("what do I grow", user="ana", kinds=["passage"], k=1)[0].text
    assert nightly["name"] == "Completed" and snapshot.version in nightly["message"]
    assert paused["name"] == "Paused" and "backlog of 1 users" in paused["message"]
    assert schedules[f"nightly-{suffix}"][0]["schedule"]["cron"]
    assert not schedules[f"backfill-{suffix}"]
    assert failed["type"] == "FAILED" and "logs could not be read" in failed["message"]
    assert USER in distill_command(workspace, "status", "--json").stdout
    assert {"ingest", "passages", "summaries", "cards", "publish"} <= tasks
    assert any("| passages | 3 |" in each for each in summaries)
    assert outside_requests == []
    stored = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert b"distill-nightly" in stored and MARK.encode() not in stored
    assert USER.encode() not in stored
