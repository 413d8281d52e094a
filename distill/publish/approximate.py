"""The approximate index of a large shared part.

Inverted lists are built in seconds and can be filtered. A graph finds a little more for the same
time, but takes minutes to build, and the shared part is built again whenever it changes.
"""

import math

import faiss

from distill.models.encoders import Vectors
from distill.snapshot.faiss_threads import one_thread

MIN_ROWS = 5000
"""Fewer are all scored in about the time that it takes to encode a query."""
SAMPLES_PER_LIST = 40


def build_index(centred: Vectors) -> faiss.Index:
    """`centred` are the vectors less the centre of documents. They are normalised in place."""
    faiss.normalize_L2(centred)
    rows, dimensions = centred.shape
    lists = min(2 * math.isqrt(rows), rows // SAMPLES_PER_LIST)
    index = faiss.index_factory(dimensions, f"IVF{lists},SQ8", faiss.METRIC_INNER_PRODUCT)
    faiss.extract_index_ivf(index).cp.max_points_per_centroid = SAMPLES_PER_LIST
    with one_thread():  # the same bytes, however many cores there are
        index.train(centred)
        index.add(centred)
    return index
