"""Finding the files that paths, folders, globs and URLs stand for."""

import glob
import io
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from distill.errors import DistillError, UsageError
from distill.files import checksum
from distill.hashing import fingerprint
from distill.records.archives import MAX_COMPANION_BYTES, logs_of_export

REMOTE_BUFFER_BYTES = 1 << 20
_VERSION_KEYS = ("ETag", "etag", "generation", "LastModified", "last_modified", "mtime", "updated")


@dataclass(frozen=True)
class LogFile:
    address: str
    """An absolute path, or a URL."""
    size: int
    version: str | None
    """Changes whenever the content does; None where the store cannot tell."""
    named: bool = True
    """Whether it was asked for by name, not found in a folder or by a glob."""
    _streams: list[IO[bytes]] = field(default_factory=list, compare=False)

    @cached_property
    def name(self) -> str:
        """The address as it may be shown and stored: without credentials or a signature."""
        return _shown(self.address)

    @cached_property
    def key(self) -> str:
        return fingerprint(self.name)

    @cached_property
    def content_version(self) -> str | None:
        """Dearer than `version`, and the same for a file that was only touched or copied again."""
        if is_url(self.address):
            return self.version
        with _reaching(self.address):
            return checksum(Path(self.address))

    @property
    def position(self) -> int:
        """How far it has been read, while it is open."""
        return self._streams[-1].tell() if self._streams else 0

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with _reaching(self.address):
            stream = _open(self.address)
        self._streams.append(stream)
        try:
            yield stream
        finally:
            self._streams.pop().close()

    def beside(self, name: str) -> bytes | None:
        """The content of a small file in the same folder."""
        try:
            with _open(f"{self.address.rpartition('/')[0]}/{name}") as stream:
                return stream.read(MAX_COMPANION_BYTES)
        except (OSError, DistillError):
            return None


def _open(address: str) -> IO[bytes]:
    if not is_url(address):
        return Path(address).open("rb")
    store, path = _store_of(address)
    return io.BufferedReader(_Remote(address, store.open(path, "rb")), REMOTE_BUFFER_BYTES)


class _Remote(io.RawIOBase):
    """A connection that breaks halfway must not pass for a damaged file."""

    def __init__(self, url: str, file: Any) -> None:
        self._url, self._file = url, file

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return bool(self._file.seekable() and getattr(self._file, "size", 1) is not None)

    def seek(self, offset: int, whence: int = 0) -> int:
        return int(self._file.seek(offset, whence))

    def tell(self) -> int:
        return int(self._file.tell())

    def readinto(self, buffer: Any) -> int:
        with _reaching(self._url):
            data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        self._file.close()
        super().close()


def is_url(source: str) -> bool:
    return "://" in source


def find_files(sources: Iterable[str], ignored: Sequence[Path] = ()) -> list[LogFile]:
    """Each file once, by name. Folders and globs leave out hidden files and what is `ignored`."""
    found: dict[str, LogFile] = {}
    for source in sources:
        for file in _remote_files(source) if is_url(source) else _local_files(source, ignored):
            if file.named or file.address not in found:
                found[file.address] = file
    return [found[address] for address in sorted(found)]


def _local_files(source: str, ignored: Sequence[Path]) -> list[LogFile]:
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path's own raises for "~name")
    if path.is_file():
        return [_local_file(path, named=True)]
    if path.exists() and not path.is_dir():
        raise UsageError(f"{source} is not a regular file. Save the log to a file first.")
    matches = [str(path)] if path.is_dir() else glob.glob(str(path), recursive=True)  # noqa: PTH207
    if not source or not matches:
        raise UsageError(f"There is no file at {source}. Give a log file, folder, glob or URL.")
    own = [each.resolve() for each in ignored]
    files = [_local_file(file, named=False) for each in matches for file in _walk(Path(each), own)]
    return [file for file in files if not _is_within(Path(file.address), own)]


def _walk(path: Path, ignored: Sequence[Path]) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir() and not _is_within(path.resolve(), ignored):
        names = [child.name for child in path.iterdir()]
        for child in map(path.joinpath, logs_of_export(names) or names):
            if not child.name.startswith((".", "~$")) and not (
                child.is_symlink() and child.is_dir()
            ):
                yield from _walk(child, ignored)


def _is_within(path: Path, roots: Sequence[Path]) -> bool:
    return any(path.is_relative_to(root) for root in roots)


def _local_file(path: Path, *, named: bool) -> LogFile:
    status = path.stat()
    version = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
    return LogFile(str(path.resolve()), status.st_size, version, named)


def _remote_files(url: str) -> list[LogFile]:
    with _reaching(url):
        store, path = _store_of(url)
        store.invalidate_cache()
        if store.isfile(path):
            return [_remote_file(url, store.info(path), named=True)]
        if glob.has_magic(path):
            entries = store.glob(path, detail=True)
        else:
            entries = store.find(path, detail=True)
    files = [
        _remote_file(store.unstrip_protocol(name), entry, named=False)
        for name, entry in entries.items()
        if entry["type"] == "file" and not name.rpartition("/")[2].startswith(".")
    ]
    if not files:
        raise UsageError(f"There is no file at {_shown(url)}. Check the URL and your credentials.")
    return files


def _remote_file(url: str, entry: dict[str, Any], *, named: bool) -> LogFile:
    size = entry.get("size") or 0
    mark = next((entry[key] for key in _VERSION_KEYS if entry.get(key)), None)
    return LogFile(url, size, f"{size}:{mark}" if mark else None, named)


def _store_of(url: str) -> tuple[Any, str]:
    from fsspec.core import url_to_fs

    try:
        store, path = url_to_fs(url)
    except (ImportError, ValueError):
        scheme = url.partition("://")[0]
        package = {"s3": "s3fs", "gs": "gcsfs", "az": "adlfs"}.get(scheme, "its fsspec package")
        raise UsageError(f"{scheme}:// URLs cannot be read here. Install {package}.") from None
    return store, path


@contextmanager
def _reaching(url: str) -> Iterator[None]:
    """Each store's client has errors of its own, and their text may hold a signed address."""
    try:
        yield
    except DistillError:
        raise
    except FileNotFoundError:
        raise UsageError(f"There is no file at {_shown(url)}. Check the URL.") from None
    except Exception as error:
        what = "the URL, the connection and your credentials" if is_url(url) else "its permissions"
        raise DistillError(
            f"{_shown(url)} cannot be read ({type(error).__name__}). Check {what}."
        ) from None


def _shown(address: str) -> str:
    address = address.encode(errors="replace").decode()
    if not is_url(address):
        return address
    scheme, _, rest = address.partition("://")
    host, slash, path = rest.partition("/")
    path = path.partition("?")[0] if scheme.startswith("http") else path
    return f"{scheme}://{host.rpartition('@')[2]}{slash}{path}"
