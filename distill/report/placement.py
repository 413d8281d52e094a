"""Where the discs of a map or a graph go, and which of them have room for a label."""

import textwrap
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from distill.models.encoders import Vectors

Points = NDArray[np.float64]

WIDTH, HEIGHT = 720, 440
MARGIN, GAP = 14, 1.5
MIN_UMAP_POINTS = 20
"""With fewer, UMAP has no neighbourhoods to keep, and is not worth the seconds it takes to load."""
LABEL_CHARACTERS = {1: 24, 3: 12}
"""In each line, by the number of lines."""
CHARACTER_WIDTH, LINE_HEIGHT = 5.8, 13


@dataclass(frozen=True)
class Label:
    disc: int
    lines: list[str]
    x: float
    y: float

    def overlaps(self, other: "Label") -> bool:
        width = max(map(_width, self.lines)) + max(map(_width, other.lines))
        height = LINE_HEIGHT * (len(self.lines) + len(other.lines))
        return abs(self.x - other.x) < width / 2 and abs(self.y - other.y) < height / 2


def project(vectors: Vectors) -> Points:
    """Two dimensions in which similar vectors lie close. The same vectors give the same map."""
    if len(vectors) < MIN_UMAP_POINTS:
        axes, lengths, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
        return np.pad(axes * lengths, ((0, 0), (0, 2)))[:, :2].astype(np.float64)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about its optional extras, and that a seed means one job
        from umap import UMAP

        reducer = UMAP(
            n_neighbors=min(15, len(vectors) // 2),
            min_dist=0.6,
            metric="cosine",
            random_state=0,
            compatibility_layout=True,
        )
        return np.array(np.nan_to_num(reducer.fit_transform(vectors)), dtype=np.float64)


def radii(sizes: Sequence[float], cover: float, largest: float) -> Points:
    """Areas follow sizes, and together cover at most this share of the canvas."""
    roots = np.sqrt(np.maximum(sizes, 1.0))
    scale = min(np.sqrt(cover * WIDTH * HEIGHT / np.pi / (roots**2).sum()), largest / roots.max())
    found: Points = np.maximum(roots * scale, 2.5)
    return found


def spread(points: Points, room: Points, rounds: int = 150) -> Points:
    """Fit the points to the canvas, and push them apart until each has a disc of `room`."""
    from scipy.spatial import KDTree

    canvas, edge = np.array([WIDTH, HEIGHT]), (room + MARGIN)[:, None]
    span = np.ptp(points, axis=0)
    shares = np.where(span > 1e-6, (points - points.min(axis=0)) / np.maximum(span, 1e-6), 0.5)
    # Points that coincide would have no direction to part in.
    jitter = np.random.default_rng(0).normal(scale=0.1, size=points.shape)
    placed: Points = (0.1 + 0.8 * shares) * canvas + jitter
    for _ in range(rounds):
        placed = np.clip(placed, edge, canvas - edge)
        one, other = KDTree(placed).query_pairs(2 * room.max() + GAP, output_type="ndarray").T
        apart = placed[one] - placed[other]
        distance = np.maximum(np.linalg.norm(apart, axis=1), 1e-6)
        overlap = np.maximum(room[one] + room[other] + GAP - distance, 0)
        if not (overlap > 0.2).any():
            break
        push = apart * (overlap / distance / 2)[:, None]
        np.add.at(placed, one, push)
        np.add.at(placed, other, -push)
    return np.clip(placed, edge, canvas - edge).round(1)


def labels(texts: Sequence[str], points: Points, most: int, lines: int = 1) -> list[Label]:
    """The first texts that do not run into an earlier one, each centred on its point."""
    found: list[Label] = []
    for disc, (text, (x, y)) in enumerate(zip(texts, points.tolist(), strict=True)):
        wrapped = _wrapped(text, lines)
        half = max(map(_width, wrapped)) / 2
        label = Label(disc, wrapped, round(min(max(x, half), WIDTH - half), 1), y)
        if not any(map(label.overlaps, found)):
            found.append(label)
        if len(found) == most:
            break
    return found


def shortened(text: str, characters: int) -> str:
    return text if len(text) <= characters else f"{text[: characters - 1].rstrip(' ,')}…"


def _wrapped(text: str, lines: int) -> list[str]:
    width = LABEL_CHARACTERS[lines]
    found = textwrap.wrap(text[:200], width) or [""]
    last = min(lines, len(found)) - 1
    return [*found[:last], shortened(" ".join(found[last:]), width)]


def _width(text: str) -> float:
    return CHARACTER_WIDTH * (1 + sum(1 if ord(each) < 0x2E80 else 2 for each in text))
