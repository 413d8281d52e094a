"""The files of a part, as writer and reader both know them. indexes/README.md has the format."""

import json
import zlib
from dataclasses import dataclass
from enum import IntFlag
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from distill.memory import Memory

MEMORIES = "memories.jsonl"
VECTORS = "vectors.faiss"
APPROXIMATE = "approximate.faiss"
CENTRES = "centres.bin"
BLOCKS = "search.bin"
OWNERS = "owners.json"
CARDS = "cards.json"
CASES = "cases.json"
RERANKER_PREFIX = "reranker."
"""Sets the reranker's files apart from the encoder's in the "encoder" part."""

SHORT_REPLY_CHARACTERS = 60
SUMMARIES = ("conversation", "topic", "entity", "community")

ROW = np.dtype(
    [
        ("start", "<f8"),
        ("end", "<f8"),
        ("offset", "<u8"),
        ("importance", "<f4"),
        ("radius", "<f4"),
        ("conversation", "<i4"),
        ("speaker", "<i4"),
        ("words", "<u4"),
        ("name", "<u4"),
        ("tiers", "<u4"),
        ("kind", "<u2"),
        ("flags", "<u2"),
    ]
)
"""What filtering and ranking need of a memory, so that only the hits are ever parsed."""

Numbers = NDArray[np.uint32]


class Flag(IntFlag):
    ACTIVE = 1
    RESIDENT = 2
    BOUNDARY = 4
    OPEN = 8
    DATED = 16
    QUESTION = 32
    TELLS_TIME = 64
    # The rest are of passages. A snapshot from before they were added has none of them set.
    CONTINUES = 128
    """It is of the same message as the row before."""
    ASSISTANT = 256
    ADVICE = 512
    """Part of a long reply of the assistant's that does not open by reporting something done."""
    PASTED = 1024
    """Code or quoted text."""
    STANDING = 2048
    """The user gives an instruction or a preference in it."""
    OF_SELF = 4096


class Extent(NamedTuple):
    """Where one owner's share of each file lies."""

    first_row: int
    end_row: int
    memories_start: int
    memories_end: int
    block_start: int
    block_end: int
    crc: int
    digest: str = ""
    """Of what it was built from, by which a later snapshot knows that it is still current."""


@dataclass(frozen=True)
class Block:
    """One owner's search index. Rows count from that owner's first memory."""

    rows: NDArray[Any]
    postings: Numbers
    """Three columns, sorted: the hash of a term, a row that holds it, and how many times."""
    citations: Numbers
    """Two columns: the row of a distilled memory, and the row of a passage that it cites."""
    speakers: list[str]
    tiers: list[str]

    def to_bytes(self) -> bytes:
        sizes = [len(self.rows), self.postings.shape[1], self.citations.shape[1]]
        head = json.dumps({"sizes": sizes, "speakers": self.speakers, "tiers": self.tiers}).encode()
        arrays = (self.rows, self.postings.astype("<u4"), self.citations.astype("<u4"))
        body = b"".join(each.tobytes() for each in arrays)
        return len(_aligned(head)).to_bytes(8, "little") + _aligned(head) + _aligned(body)

    @classmethod
    def view(cls, content: memoryview) -> "Block":
        """The block in these bytes, without copying them."""
        start = 8 + int.from_bytes(content[:8], "little")
        head = json.loads(bytes(content[8:start]))
        count, postings, citations = head["sizes"]
        rows = np.frombuffer(content, ROW, count, start)
        numbers = np.frombuffer(content, "<u4", 3 * postings + 2 * citations, start + rows.nbytes)
        return cls(
            rows,
            numbers[: 3 * postings].reshape(3, postings),
            numbers[3 * postings :].reshape(2, citations),
            head["speakers"],
            head["tiers"],
        )


def is_extract(memory: Memory) -> bool:
    """Whether it is a title over quotations from the messages that it cites."""
    return memory.kind in SUMMARIES and bool(memory.data.get("extract"))


def encodable(memory: Memory) -> str:
    """What is encoded of a memory: of advice its opening, and of an extract its title."""
    if memory.kind == "passage" and (opening := memory.data.get("opening")):
        return f"{memory.data.get('speaker', 'user')}: {opening}"
    if is_extract(memory):
        return str(memory.data.get("title") or memory.data.get("name", ""))
    return as_said(memory)


def as_said(memory: Memory) -> str:
    """A memory as a model should read it.

    Of a passage's prefix it takes who spoke and, for a short reply, what was asked. The date and
    the subject are left to the word index: in the vector they blur it, and cost recall.
    """
    if memory.kind != "passage":
        return memory.text
    said = f"{memory.data.get('speaker', 'user')}: {memory.text}"
    asked = memory.data.get("question") if len(memory.text) < SHORT_REPLY_CHARACTERS else None
    return f"{asked}\n{said}" if asked else said


def short_hash(text: str) -> int:
    """Stands for a term or a memory's id. Within one owner, 32 bits are plenty."""
    return zlib.crc32(text.encode(errors="replace"))


def _aligned(content: bytes) -> bytes:
    return content + b" " * (-len(content) % 8)
