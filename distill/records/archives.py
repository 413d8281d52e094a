"""Unpacking gzip and zip, known by their first bytes, within a limit on how far they expand."""

import gzip
import io
import posixpath
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import IO, Any, cast

from distill.errors import DistillError
from distill.records.rejects import NotALog

FREE_EXPANSION_BYTES = 32 << 20
MAX_NESTED_ARCHIVES = 3
MAX_COMPANION_BYTES = 64 << 20
DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError)
_UNBOUNDED_METHODS = (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)  # zipfile expands these all at once
_EXPORTED = re.compile(r"(?:^|/)conversations(?:-\d+)?\.json$")
_EXPORT_SIGNS = {"user.json", "users.json", "chat.html"}


@dataclass(frozen=True)
class Member:
    """A plain file: on its own, or from inside an archive."""

    name: str
    stream: IO[bytes]
    beside: Callable[[str], bytes | None] = lambda name: None
    """The content of a small file in the same folder, such as an export's user.json."""
    in_zip: bool = False


class Allowance:
    """How many more bytes may come out of one file's archives."""

    def __init__(self, name: str, size: int, max_expansion: int) -> None:
        self._name, self._times = name, max_expansion
        self._left = max(FREE_EXPANSION_BYTES, size * max_expansion)

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise DistillError(
                f"{self._name} expands to more than {self._times} times its size. If it is "
                "really a log, unpack it or raise `max_expansion` in [logs]."
            )


def unpack(member: Member, allowance: Allowance, depth: int = 0) -> Iterator[Member]:
    """The plain files in a file. Each stream is open until the next is asked for."""
    start = first_bytes(member.stream)
    if not start.startswith((b"\x1f\x8b", b"PK\x03\x04", b"PK\x05\x06")):
        yield member
    elif depth == MAX_NESTED_ARCHIVES:
        raise DistillError(f"{member.name} nests more than {depth} archives. Unpack it first.")
    elif start.startswith(b"PK"):
        with seekable(member.stream) as stream, _opened_zip(member.name, stream) as archive:
            yield from _zip_members(member.name, archive, allowance, depth)
    else:
        stream = io.BufferedReader(_Gunzipped(member.stream, allowance))
        inner = Member(member.name, stream, member.beside, member.in_zip)
        yield from unpack(inner, allowance, depth + 1)


def logs_of_export(names: Sequence[str]) -> set[str]:
    """The logs, if this is a data export: the rest is settings, pages and uploaded files."""
    if top := _top_of_slack_export(names):
        return {n for n in names if not (posixpath.dirname(n) in top and n.endswith(".json"))}
    is_export = any(posixpath.basename(name) in _EXPORT_SIGNS for name in names)
    return {name for name in names if is_export and _EXPORTED.search(name)}


def _top_of_slack_export(names: Sequence[str]) -> set[str]:
    users, channels = (
        {posixpath.dirname(name) for name in names if posixpath.basename(name) == sign}
        for sign in ("users.json", "channels.json")
    )
    return users & channels


def first_bytes(stream: IO[bytes]) -> bytes:
    if isinstance(stream, io.BufferedReader | zipfile.ZipExtFile):
        return stream.peek(4)[:4]
    start = stream.read(4)
    stream.seek(0)
    return start


@contextmanager
def seekable(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """The same content where it can be read in any order, as zip and Parquet need."""
    if stream.seekable() and not isinstance(stream, zipfile.ZipExtFile):
        yield stream
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        yield copy


def _opened_zip(name: str, stream: IO[bytes]) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(stream)
    except (ValueError, NotImplementedError) as error:
        raise zipfile.BadZipFile from error
    if {"[Content_Types].xml", "META-INF/manifest.xml"} & set(archive.namelist()):
        raise NotALog(f"{name} is a spreadsheet or an office document. Save it as CSV.")
    return archive


def _zip_members(
    name: str, archive: zipfile.ZipFile, allowance: Allowance, depth: int
) -> Iterator[Member]:
    entries = sorted(
        (each for each in archive.infolist() if each.filename and not _is_clutter(each.filename)),
        key=lambda each: each.filename,
    )
    if exported := logs_of_export([each.filename for each in entries]):
        entries = [each for each in entries if each.filename in exported]
    allowance.spend(sum(each.file_size for each in entries))  # zipfile reads no more than that
    for entry in entries:
        beside = partial(_read_beside, name, archive, posixpath.dirname(entry.filename))
        with _open_entry(name, archive, entry) as stream:
            member = Member(f"{name}!{entry.filename}", stream, beside, in_zip=True)
            yield from unpack(member, allowance, depth + 1)


def _open_entry(name: str, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    if entry.header_offset < 0:
        raise zipfile.BadZipFile
    if entry.compress_type in _UNBOUNDED_METHODS:
        raise DistillError(f"{name} is packed by an unusual method. Unpack it first.")
    try:
        return archive.open(entry)
    except RuntimeError:
        raise DistillError(
            f"{name} is encrypted or packed by an unusual method. Unpack it first."
        ) from None
    except (ValueError, OverflowError) as error:
        raise zipfile.BadZipFile from error


def _is_clutter(path: str) -> bool:
    return path.endswith("/") or "__MACOSX/" in path or posixpath.basename(path).startswith(".")


def _read_beside(name: str, archive: zipfile.ZipFile, folder: str, other: str) -> bytes | None:
    path = posixpath.normpath(posixpath.join(folder, other))
    if (entry := archive.NameToInfo.get(path)) is None:
        return None
    with _open_entry(name, archive, entry) as stream:
        return stream.read(MAX_COMPANION_BYTES)


class _Gunzipped(io.RawIOBase):
    def __init__(self, packed: IO[bytes], allowance: Allowance) -> None:
        self._file, self._allowance = gzip.GzipFile(fileobj=cast(Any, packed)), allowance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._file.read1(len(buffer))
        self._allowance.spend(len(data))
        buffer[: len(data)] = data
        return len(data)
