import os
import shutil
import threading
from contextlib import contextmanager, nullcontext
from unittest.mock import patch

import httpx2
import pytest
import uvicorn
from playwright.sync_api import expect

from distill.console.app import create_app
from distill.journal import Entry
from distill.serve.http import listen
from distill.store.journal import post
from distill.workspace import Workspace
from tests.console.logs import LOGS, SETTINGS
from tests.report.conftest import PATIENCE_S, browser, visit  # noqa: F401
from tests.support import distil

expect.set_options(timeout=PATIENCE_S * 1000)


@pytest.fixture(scope="package")
def distilled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("console")
    post(Workspace(folder), [Entry("block_rule", None, {"study": "repairs"})])
    distil(folder, LOGS, SETTINGS)
    return folder


@contextmanager
def serving(folder, token=None, warm_up=False):
    """In this process, where the models are loaded already."""
    with nullcontext() if warm_up else patch("distill.console.app._warm_up"):
        app = create_app(Workspace(folder), token)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def client_of(url):
    return httpx2.Client(base_url=url, trust_env=False, timeout=PATIENCE_S)


@pytest.fixture(scope="package")
def console(distilled):
    with serving(distilled, warm_up=True) as url:
        yield url


def _copy(source, target):
    """The encoder is large, and nothing writes to it."""
    (os.link if source.endswith(".onnx") else shutil.copy2)(source, target)


@pytest.fixture
def changing(distilled, tmp_path):
    """A copy of the workspace, and its console."""
    folder = shutil.copytree(distilled, tmp_path / "workspace", copy_function=_copy)
    with serving(folder) as url:
        yield folder, url
