"""The files of one part of a snapshot."""

import json
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import faiss
import numpy as np

from distill.files import write_into
from distill.memory import Memory
from distill.models.embedder import Embedder
from distill.models.encoders import Vectors
from distill.models.onnx.cache import converted
from distill.models.onnx.model import GRAPH, LABELS, TOKENIZER
from distill.publish import approximate
from distill.publish.block import build_block
from distill.publish.pooling import search_vectors
from distill.snapshot import layout, packing
from distill.snapshot.card_views import card_view
from distill.snapshot.case_tables import take_tables

VERSION = 7
"""Raise it when `part_files` gives different files, so that old parts are not reused."""
MIN_BYTES_TO_PACK = 32_768
"""Of memories as JSON. Packing a smaller part would save only a few blocks of the disk."""
BYTE_REACH = 6
"""A byte spans so many times the root mean square of a unit vector's numbers, either way."""


@dataclass(frozen=True)
class Order:
    """What one part is to hold."""

    slot: str
    records: list[str]
    """The memories as they are stored: by owner, then by step, in the step's order."""
    digests: dict[str, str]
    """By owner."""
    may_pack: bool


@dataclass(frozen=True)
class Built:
    slot: str
    files: dict[str, bytes]
    counts: dict[str, int]


def build_part(order: Order, embed: Embedder, means: Vectors) -> Built:
    """It needs no warehouse, so it can run anywhere."""
    memories = [Memory.from_dict(json.loads(record)) for record in order.records]
    vectors = search_vectors(memories, embed)
    files = part_files(memories, vectors, means, order.digests, order.may_pack)
    return Built(order.slot, files, dict(Counter(each.kind for each in memories)))


def write_files(folder: Path, memories: Sequence[Memory], vectors: Vectors, means: Vectors) -> None:
    """Write a part that no later snapshot reuses."""
    write_into(folder, part_files(memories, vectors, means, {}, may_pack=False))


def part_files(
    memories: Sequence[Memory],
    vectors: Vectors,
    means: Vectors,
    digests: Mapping[str, str],
    may_pack: bool,
) -> dict[str, bytes]:
    """The same bytes for the same memories. `means` are the encoder's centres."""
    memories, tables = take_tables(memories)
    lines = [json.dumps(each.to_dict()).encode() + b"\n" for each in memories]
    packed = may_pack and sum(map(len, lines)) >= MIN_BYTES_TO_PACK
    index = _index_of(vectors, means[1], packed)
    codes = faiss.vector_to_array(index.codes).reshape(len(memories), -1)
    radii = np.linalg.norm(vectors - means[1], axis=1).tolist()

    owners, cards, texts, blocks, first = {}, {}, bytearray(), bytearray(), 0
    for user, group in groupby(memories, key=lambda each: each.user):
        own = list(group)
        end = first + len(own)
        text, offsets = packing.join_lines(lines[first:end], packed)
        block = build_block(own, offsets, radii[first:end]).to_bytes()
        block = packing.pack(block) if packed else block
        owners[user or ""] = layout.Extent(
            first_row=first,
            end_row=end,
            memories_start=len(texts),
            memories_end=len(texts) + len(text),
            block_start=len(blocks),
            block_end=len(blocks) + len(block),
            crc=zlib.crc32(codes[first:end].data, zlib.crc32(block, zlib.crc32(text))),
            digest=digests.get(user or "", ""),
        )
        texts += text
        blocks += block
        first = end
        if user is not None:
            cards[user] = card_view([each for each in own if each.status == "active"])

    suffix = packing.SUFFIX if packed else ""
    files = {
        layout.MEMORIES + suffix: bytes(texts),
        layout.BLOCKS + suffix: bytes(blocks),
        layout.VECTORS: faiss.serialize_index(index).tobytes(),
        layout.CENTRES: means.astype("<f4").tobytes(),
        layout.OWNERS: json.dumps(owners, separators=(",", ":")).encode(),
        layout.CARDS: json.dumps(cards).encode(),
    }
    if tables:
        files[layout.CASES] = tables
    if len(memories) >= approximate.MIN_ROWS and memories[0].user is None:
        lists = approximate.build_index(vectors - means[1])
        files[layout.APPROXIMATE] = faiss.serialize_index(lists).tobytes()
    return files


def _index_of(vectors: Vectors, centre: Vectors, packed: bool) -> faiss.IndexScalarQuantizer:
    """A byte for each number, unless the encoder gives some that a byte's range would cut off.

    The range is around the encoder's centre, so no user's vectors decide another's codes.
    """
    dimensions = vectors.shape[1]
    reach = BYTE_REACH / dimensions**0.5
    in_bytes = packed and np.abs(vectors - centre).max() <= reach
    kind = faiss.ScalarQuantizer.QT_8bit if in_bytes else faiss.ScalarQuantizer.QT_fp16
    index = faiss.IndexScalarQuantizer(dimensions, kind, faiss.METRIC_INNER_PRODUCT)
    index.train(np.stack([centre - reach, centre + reach]))
    index.add(vectors)
    return index


def model_files(embed: Embedder, search: dict[str, object]) -> dict[str, Path]:
    """The files that go into the "encoder" part, by name, so that a reader needs no network."""
    folders = {}
    if embed.spec.backend == "onnx":
        folders[""] = converted(embed.spec.model, "embedding")
    if search.get("rerank"):
        folders[layout.RERANKER_PREFIX] = converted(str(search["reranker"]), "sequence")
    names = (GRAPH, TOKENIZER, LABELS)
    return {prefix + name: folder / name for prefix, folder in folders.items() for name in names}
