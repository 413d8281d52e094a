"""From a question to passages by way of the graph.

"Which countries has she visited?" shares no word with "I was in Italy". The graph knows that
Italy is a place, and where it was mentioned.
"""

from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from distill.serve.storage.collection import Collection, Mask
from distill.serve.storage.vectors import Scores
from distill.text.english.answer_types import types_asked_for

_types: WeakKeyDictionary[Collection, NDArray[np.str_]] = WeakKeyDictionary()


def naming_what_is_asked(collection: Collection, question: str, visible: Mask) -> Scores:
    """1 for the passages that name an entity of a type that the question asks for."""
    scores = np.zeros(len(collection), dtype=np.float32)
    if collection.user is not None and (wanted := types_asked_for(question)):
        citing, cited = collection.block.citations
        answers = np.isin(_types_of_names(collection), list(wanted)) & visible
        scores[cited[answers[citing]]] = 1
    return scores


def _types_of_names(collection: Collection) -> NDArray[np.str_]:
    """For each row its type, or "" unless it is an entity that somebody spoke of by name."""
    if collection not in _types:
        types = [""] * len(collection)
        for row in np.flatnonzero(collection.of_kind("entity")).tolist():
            data = collection.memory(row).data
            types[row] = data["type"] if data.get("form") == "name" else ""
        _types[collection] = np.array(types)
    return _types[collection]
