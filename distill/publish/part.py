"""The files of one part of a snapshot."""

import json
import zlib
from collections.abc import Sequence
from itertools import accumulate, groupby
from pathlib import Path

import faiss
import numpy as np

from distill.memory import Memory
from distill.models.embedder import Embedder
from distill.models.encoders import Vectors
from distill.models.onnx.cache import converted
from distill.models.onnx.model import GRAPH, LABELS, TOKENIZER
from distill.publish import approximate
from distill.publish.block import build_block
from distill.publish.centres import centres
from distill.snapshot import layout
from distill.snapshot.card_views import card_view
from distill.snapshot.case_tables import take_tables

VERSION = 5
"""Raise it when `write_part` writes different files, so that old parts are not reused."""


def write_part(folder: Path, memories: Sequence[Memory], embed: Embedder) -> None:
    """Write a part's files, the same bytes for the same memories.

    The memories are the shared ones, or one shard's: by user, then by step, in the step's order.
    """
    vectors = embed([layout.encodable(each) for each in memories], [each.user for each in memories])
    write_files(folder, memories, vectors, centres(embed))


def write_files(folder: Path, memories: Sequence[Memory], vectors: Vectors, means: Vectors) -> None:
    """The same, for memories that are encoded already. `means` are the encoder's centres."""
    memories, tables = take_tables(memories)
    if tables:
        (folder / layout.CASES).write_bytes(tables)
    index = faiss.IndexScalarQuantizer(
        vectors.shape[1], faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT
    )
    index.add(vectors)
    # Written by Python, so that a full disk is an OSError.
    (folder / layout.VECTORS).write_bytes(faiss.serialize_index(index).data)
    if len(memories) >= approximate.MIN_ROWS and memories[0].user is None:
        lists = approximate.build_index(vectors - means[1])
        (folder / layout.APPROXIMATE).write_bytes(faiss.serialize_index(lists).data)
    (folder / layout.CENTRES).write_bytes(means.astype("<f4").tobytes())
    codes = faiss.vector_to_array(index.codes).reshape(len(memories), -1)
    radii = np.linalg.norm(vectors - means[1], axis=1).tolist()

    owners, cards, row = {}, {}, 0
    with (folder / layout.MEMORIES).open("wb") as lines, (folder / layout.BLOCKS).open("wb") as out:
        for user, group in groupby(memories, key=lambda each: each.user):
            own = list(group)
            records = [json.dumps(each.to_dict()).encode() + b"\n" for each in own]
            offsets = list(accumulate(map(len, records), initial=0))
            text = b"".join(records)
            block = build_block(own, offsets, radii[row : row + len(own)]).to_bytes()
            owners[user or ""] = layout.Extent(
                first_row=row,
                end_row=row + len(own),
                memories_start=lines.tell(),
                memories_end=lines.tell() + len(text),
                block_start=out.tell(),
                block_end=out.tell() + len(block),
                crc=zlib.crc32(
                    codes[row : row + len(own)].data, zlib.crc32(block, zlib.crc32(text))
                ),
            )
            lines.write(text)
            out.write(block)
            row += len(own)
            if user is not None:
                cards[user] = card_view([each for each in own if each.status == "active"])
    (folder / layout.OWNERS).write_bytes(json.dumps(owners, separators=(",", ":")).encode())
    (folder / layout.CARDS).write_bytes(json.dumps(cards).encode())


def model_files(embed: Embedder, search: dict[str, object]) -> dict[str, Path]:
    """The files that go into the "encoder" part, by name, so that a reader needs no network."""
    folders = {}
    if embed.spec.backend == "onnx":
        folders[""] = converted(embed.spec.model, "embedding")
    if search.get("rerank"):
        folders[layout.RERANKER_PREFIX] = converted(str(search["reranker"]), "sequence")
    names = (GRAPH, TOKENIZER, LABELS)
    return {prefix + name: folder / name for prefix, folder in folders.items() for name in names}
