"""Compression that leaves one memory, or one owner's index, readable without the rest.

A packed file is a row of gzip members, so any gzip tool reads it whole.
"""

import gzip
import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

SUFFIX = ".gz"
MEMBER_BYTES = 1 << 14
"""The most that a member of several lines holds. Larger ones pack little better."""
MEMBERS_KEPT = 8


def pack(content: bytes) -> bytes:
    return gzip.compress(content, compresslevel=5, mtime=0)


def join_lines(lines: Sequence[bytes], packed: bool) -> tuple[bytes, list[int]]:
    """The lines as they are stored, and the offset by which `Lines` finds each."""
    if not packed:
        return b"".join(lines), list(accumulate(map(len, lines), initial=0))[:-1]
    stored, member, offsets = bytearray(), bytearray(), []
    for line in lines:
        if member and len(member) + len(line) > MEMBER_BYTES:
            stored += pack(bytes(member))
            member.clear()
        offsets.append(len(stored) * MEMBER_BYTES + len(member))
        member += line
    return bytes(stored + pack(bytes(member))), offsets


class Lines:
    """One owner's lines, as `join_lines` stored them."""

    def __init__(self, stored: memoryview, packed: bool) -> None:
        self._stored, self._packed = stored, packed
        # Neighbours are often read together. The cache refers to the bytes, and not to `self`.
        self._member = lru_cache(MEMBERS_KEPT)(lambda start: _member_at(stored, start))

    def read(self, offset: int, next_offset: int | None) -> bytes:
        if not self._packed:
            return bytes(self._stored[offset:next_offset])
        start, within = divmod(offset, MEMBER_BYTES)
        member = self._member(start)
        return member[within : member.index(b"\n", within)]


def _member_at(stored: memoryview, start: int) -> bytes:
    """Fed in slices, because zlib copies whatever follows the member."""
    inflater, pieces = zlib.decompressobj(wbits=31), []
    for at in range(start, len(stored), MEMBER_BYTES):
        pieces.append(inflater.decompress(stored[at : at + MEMBER_BYTES]))
        if inflater.eof:
            break
    return b"".join(pieces)
