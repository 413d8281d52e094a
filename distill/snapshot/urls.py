"""Reaching snapshots at a URL, without ever showing its password."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from distill.errors import DistillError, SnapshotError


@contextmanager
def connect(url: str) -> Iterator[tuple[Any, str]]:
    """The file system behind a URL and the path in it. Its many errors become one of ours."""
    try:
        import fsspec

        # No option is passed: some file systems hand any that they get to their connection.
        remote, base = fsspec.core.url_to_fs(url)
        remote.invalidate_cache()
        yield remote, base
    except DistillError:
        raise
    except ImportError as error:
        raise SnapshotError(f"{without_password(url)} needs a package: {error}.") from None
    except Exception as error:
        raise SnapshotError(
            f"{without_password(url)} could not be reached ({type(error).__name__}). Check the "
            "URL, the network and the credentials in the environment."
        ) from None


def without_password(url: str) -> str:
    scheme, _, rest = url.partition("://")
    host, slash, path = rest.partition("/")
    return f"{scheme}://{host.rpartition('@')[2]}{slash}{path.partition('?')[0]}"
