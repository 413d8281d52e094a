"""Arrays that are worked out from the package's own examples, once on a machine."""

import io
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from distill.files import write_atomically
from distill.models.encoders import Vectors
from distill.models.onnx.cache import cache_folder


def kept_array(name: str, make: Callable[[], Vectors]) -> Vectors:
    """`name` has to cover all that decides the array. Erasure never looks here: no user's text."""
    path = cache_folder() / "classifiers" / f"{name}.npy"
    try:
        array: Vectors = np.load(path)
    except (OSError, ValueError, EOFError):
        array = make()
        np.save(buffer := io.BytesIO(), array)
        with suppress(OSError):  # a read-only cache costs only time
            write_atomically(path, buffer.getvalue())
    return array
