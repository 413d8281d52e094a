"""A PostgreSQL server of our own, on loopback and in a temporary folder."""

import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

PASSWORD = "p@ss/w0rd-of-the-tests"
MISSING = (
    "PostgreSQL's server is not installed, and the tests of databases start one. Install it with "
    "`apt-get install postgresql` or `brew install postgresql`, so that `initdb` is on PATH."
)


class Server(NamedTuple):
    port: int

    def url(self, database: str = "postgres") -> str:
        return f"postgresql://app@127.0.0.1:{self.port}/{database}"

    def connect(self, database: str = "postgres"):  # type: ignore[no-untyped-def]
        import psycopg

        return psycopg.connect(self.url(database), password=PASSWORD, autocommit=True)


def programs() -> Path:
    """Debian keeps them off PATH."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=""
    )
    if not found:
        raise RuntimeError(MISSING)
    return Path(found).resolve().parent


@contextmanager
def postgres() -> Iterator[Server]:
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as scratch, socket.socket() as probe:
        folder = Path(scratch)

        def run(program: str, *arguments: str) -> None:
            line = [programs() / program, "-D", folder / "data", *arguments]
            subprocess.run(line, check=True, cwd=folder, user=user, stdout=subprocess.DEVNULL)

        (folder / "password").write_text(PASSWORD)
        for each in (folder, folder / "password") if user else ():
            shutil.chown(each, user)
        run("initdb", "--no-sync", "-EUTF8", "-Uapp", "-Ascram-sha-256", "--pwfile=password")
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        options = f"-p {port} -h 127.0.0.1 -k '' -c fsync=off -c timezone=Asia/Tokyo"
        run("pg_ctl", "start", "--wait", "--log=log", "-o", options)
        try:
            yield Server(port)
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


if __name__ == "__main__":
    try:
        programs()
    except RuntimeError as error:
        raise SystemExit(error) from None
