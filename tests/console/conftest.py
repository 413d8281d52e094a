import shutil
import threading
from contextlib import contextmanager

import pytest
import uvicorn

from distill.console.app import create_app
from distill.serve.http import listen
from distill.workspace import Workspace
from tests.console.logs import LOGS, SETTINGS
from tests.report.conftest import browser, visit  # noqa: F401
from tests.support import distil


@pytest.fixture(scope="package")
def distilled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("console")
    distil(folder, LOGS, SETTINGS)
    return folder


@contextmanager
def serving(folder, token=None):
    """In this process, where the models are loaded already."""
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


@pytest.fixture(scope="package")
def console(distilled):
    with serving(distilled) as url:
        yield url


@pytest.fixture
def changing(distilled, tmp_path):
    """A copy of the workspace, and its console."""
    folder = shutil.copytree(distilled, tmp_path / "workspace")
    with serving(folder) as url:
        yield folder, url
