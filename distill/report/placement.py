"""Where the discs of a map or a graph go, and which of them have room for a label."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from distill.models.encoders import Vectors

Points = NDArray[np.float64]

WIDTH, HEIGHT = 720, 440
"""A phone swaps the two. style.css has this ratio too."""
MARGIN, GAP = 14, 1.5
MIN_TSNE_POINTS = 20
"""With fewer, t-SNE has no neighbourhoods to keep."""
LABEL_CHARACTERS = {1: 24, 3: 12}
"""In each line, by the number of lines."""
WIDE_FONT, UPRIGHT_FONT = 12, 16
"""As in style.css. A phone shrinks the canvas, so its labels are set larger."""
CHARACTER_EMS, LINE_EMS = 0.53, 1.2


@dataclass(frozen=True)
class Label:
    disc: int
    lines: list[str]
    x: float
    y: float

    def overlaps(self, other: "Label", font: int) -> bool:
        width = font * (_ems(self.lines) + _ems(other.lines))
        height = font * LINE_EMS * (len(self.lines) + len(other.lines))
        return abs(self.x - other.x) < width / 2 and abs(self.y - other.y) < height / 2


def project(vectors: Vectors) -> Points:
    """Two dimensions in which similar vectors lie close. The same vectors give the same map."""
    # From vectors that are all alike, t-SNE would start with points that are not numbers.
    if len(vectors) < MIN_TSNE_POINTS or np.allclose(vectors, vectors[0]):
        axes, lengths, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
        return np.pad(axes * lengths, ((0, 0), (0, 2)))[:, :2].astype(np.float64)
    # Not UMAP, which compiles for minutes on its first use.
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    perplexity = min(15, len(vectors) / 4)
    reducer = TSNE(perplexity=perplexity, metric="cosine", max_iter=500, random_state=0)
    with threadpool_limits(1):  # threads would sum in any order
        return np.array(reducer.fit_transform(vectors), dtype=np.float64)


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


def labels(
    texts: Sequence[str], points: Points, most: int, lines: int = 1, *, upright: bool = False
) -> list[Label]:
    """The first texts that do not run into an earlier one, each centred on its point.

    If `upright`, the points are on the canvas as a phone shows it.
    """
    font, width, height = (UPRIGHT_FONT, HEIGHT, WIDTH) if upright else (WIDE_FONT, WIDTH, HEIGHT)
    found: list[Label] = []
    for disc, (text, point) in enumerate(zip(texts, points, strict=True)):
        wrapped = _wrapped(text, lines)
        half = font * np.array([_ems(wrapped), LINE_EMS * len(wrapped)]) / 2
        label = Label(disc, wrapped, *np.clip(point, half, (width, height) - half).round(1))
        if not any(label.overlaps(other, font) for other in found):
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


def _ems(lines: list[str]) -> float:
    """The width of the longest line. East Asian characters are twice as wide as others."""
    longest = max(sum(1 if ord(each) < 0x2E80 else 2 for each in line) for line in lines)
    return CHARACTER_EMS * (1 + longest)
