"""Vectors for extracts, made of those of the passages that they quote."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from distill.memory import Memory
from distill.models.embedder import Embedder
from distill.models.encoders import Vectors
from distill.publish.block import citations
from distill.snapshot.layout import encodable, is_extract

TITLE_SHARE = 0.2


def search_vectors(memories: Sequence[Memory], embed: Embedder) -> Vectors:
    """A unit vector for each. An owner's memories must stand together.

    An extract's words have been encoded once already, and it is found better by what its passages
    mean than by the few sentences that it took from them.
    """
    vectors = embed([encodable(each) for each in memories], [each.user for each in memories])
    first = 0
    for user, group in groupby(memories, key=lambda each: each.user):
        own = list(group)
        _pool(own, vectors[first : first + len(own)], embed, user)
        first += len(own)
    return vectors


def _pool(memories: Sequence[Memory], vectors: Vectors, embed: Embedder, user: str | None) -> None:
    if not (extracts := [row for row, each in enumerate(memories) if is_extract(each)]):
        return
    cited: dict[int, dict[str, int]] = {row: {} for row in extracts}
    for row, passage in citations(memories).T.tolist():
        if row in cited:  # by text, so that the pieces of advice count as the one vector they share
            cited[row][encodable(memories[passage])] = passage
    for row, passages in cited.items():
        if passages:
            mean = vectors[list(passages.values())].mean(axis=0)
            mixed = TITLE_SHARE * vectors[row] + (1 - TITLE_SHARE) * mean
            vectors[row] = mixed / np.linalg.norm(mixed)
    if alone := [row for row in extracts if not cited[row]]:  # `passages` is switched off
        vectors[alone] = embed([memories[row].text for row in alone], user)
