"""One owner's range of a part's FAISS index."""

from dataclasses import dataclass
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

from distill.errors import SnapshotError
from distill.snapshot.faiss_threads import one_thread

Rows = NDArray[np.int64]
Scores = NDArray[np.float32]

_faiss: Any = faiss  # its stubs lack the arguments that its Python layer adds

ROWS_AT_ONCE = 2048
"""FAISS sorts what it returns, which is wasted here and dearer the more there is."""
PROBED_SHARE = 0.125
MIN_PROBED_ROWS = 4000
"""An approximate search reads this share of the lists, or enough to meet this many rows."""


@dataclass(frozen=True)
class VectorRange:
    index: faiss.Index
    first_row: int
    count: int
    means: NDArray[np.float32]
    """The encoder's centres: of queries, and of documents."""
    approximate: faiss.Index | None = None
    """The same rows in inverted lists, if they are a large shared part."""

    def products(self, query: Scores) -> Scores:
        """The inner product of each row with the query, both taken from their centres."""
        return self.products_with(self._direction(query))

    def products_with(self, direction: Scores) -> Scores:
        products = np.zeros(self.count, dtype=np.float32)
        for start in range(0, self.count, ROWS_AT_ONCE):
            first, count = self.first_row + start, min(ROWS_AT_ONCE, self.count - start)
            only = _faiss.SearchParameters(sel=faiss.IDSelectorRange(first, first + count))
            with one_thread():
                found, rows = self.index.search(direction[None], count, params=only)
            products[rows[rows >= 0] - self.first_row] = found[rows >= 0]
        return products - np.float32(self.means[1] @ direction)

    def products_of(self, query: Scores, rows: Rows) -> Scores:
        # Not BLAS, whose threads would fight those of the serving app.
        products: Scores = np.einsum("ij,j->i", self.centred(rows), self._direction(query))
        return products

    def centred(self, rows: Rows) -> Scores:
        """The vectors of some rows, taken from the centre of documents."""
        with one_thread():
            vectors: Scores = self.index.reconstruct_batch(self.first_row + rows) - self.means[1]
        return vectors

    def nearest(self, query: Scores, allowed: NDArray[np.bool_], k: int) -> Rows:
        """About the `k` allowed rows that are nearest. The fewer allowed, the wider it looks."""
        assert self.approximate is not None
        share = max(PROBED_SHARE, MIN_PROBED_ROWS / np.count_nonzero(allowed))
        bits = np.packbits(allowed, bitorder="little")
        options = _faiss.SearchParametersIVF(
            sel=_faiss.IDSelectorBitmap(bits),
            nprobe=max(1, round(min(share, 1) * _faiss.extract_index_ivf(self.approximate).nlist)),
        )
        with one_thread():
            rows: Rows = self.approximate.search(self._direction(query)[None], k, params=options)[1]
        return rows[rows >= 0]

    def _direction(self, query: Scores) -> Scores:
        if len(query) != self.index.d:
            raise SnapshotError(
                f"The snapshot was made with another encoder: its vectors have {self.index.d} "
                f"dimensions, and the query's has {len(query)}. Run `distill run` to publish again."
            )
        direction: Scores = query - self.means[0]
        direction /= max(float(np.linalg.norm(direction)), 1e-6)
        return direction
