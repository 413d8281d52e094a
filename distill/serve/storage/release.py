"""One version of the snapshot. Each answer comes from a single release, so none is mixed."""

import copy
import errno
import threading
from collections import OrderedDict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from distill.errors import SnapshotError, UsageError
from distill.models.encoders import BACKENDS, Encoder, EncoderSpec
from distill.models.encoders.loading import load_encoder
from distill.serve.options import Options
from distill.serve.storage.collection import Collection
from distill.serve.storage.open_part import OpenPart
from distill.serve.storage.reranker import Reranker
from distill.snapshot.case_tables import CaseTable
from distill.snapshot.contents import damaged, read_owners
from distill.snapshot.layout import VECTORS
from distill.snapshot.manifest import ENCODER, PATCH, Manifest, Part, manifest_path, part_path
from distill.snapshot.seals import altered_files

Model = TypeVar("Model")

PARTS_KEPT_OPEN = 32
"""Each holds a few file descriptors, and its pages count as resident while it is mapped."""


@dataclass
class _Models:
    """Loaded on first use, and shared by the releases that have the same model files."""

    encoder: Encoder | None = None
    reranker: Reranker | None = None
    loading: threading.Lock = field(default_factory=threading.Lock)


class Release:
    def __init__(self, root: Path, manifest: Manifest, previous: "Release | None" = None) -> None:
        self.root, self.manifest = root, manifest
        try:
            self.options = Options.from_json(manifest.search)
            self._spec = EncoderSpec(**manifest.encoder)
        except (KeyError, TypeError, ValueError) as error:
            raise damaged(manifest_path(root, manifest.version)) from error
        if not isinstance(manifest.shards, int) or manifest.shards < 1:
            raise damaged(manifest_path(root, manifest.version))
        if self._spec.backend not in BACKENDS:
            raise SnapshotError(
                f"The snapshot's encoder needs the backend {self._spec.backend!r:.40}, which this "
                "version of distill lacks. Upgrade distill-memory."
            )
        self._lock = threading.Lock()
        self._parts: OrderedDict[str, OpenPart] = OrderedDict()
        self._patched: dict[str, frozenset[str]] = {}
        """The users of each patch, by the name of its part."""
        self._models = _Models()
        if previous is not None:
            self._inherit(previous)

    def tuned(self, overrides: Mapping[str, Any]) -> "Release":
        """The same release, open files and models included, with other search settings."""
        if not overrides:
            return self
        twin = copy.copy(self)
        twin.options = replace(self.options, **overrides)
        return twin

    @property
    def withdrawn(self) -> bool:
        """Whether retention or an erasure has deleted this version."""
        return not manifest_path(self.root, self.manifest.version).exists()

    def collection(self, user: str | None) -> Collection | None:
        """A user's memories, or the shared ones. Raises FileNotFoundError if their part is gone."""
        part = self._part_of(user)
        return part.collection(user) if part else None

    def tables(self, user: str | None) -> dict[str, CaseTable]:
        """By study, the cases that a user may count: their own, or else the shared ones."""
        parts = ((owner, self._part_of(owner)) for owner in dict.fromkeys([None, user]))
        return {s: e for owner, part in parts if part for s, e in part.tables(owner).items()}

    def _part_of(self, user: str | None) -> OpenPart | None:
        with self._lock:
            slots = (slot for slot in self.manifest.slots_of(user) if self._may_hold(slot, user))
            if (slot := next(slots, None)) is None:
                return None
            part = self.manifest.parts[slot]
            if part.name not in self._parts:
                self._check(part, VECTORS)  # whose head no owner's checksum covers
                self._parts[part.name] = OpenPart(part_path(self.root, part), part)
                if len(self._parts) > PARTS_KEPT_OPEN:
                    self._parts.popitem(last=False)  # unmapped when its last reader is done
            self._parts.move_to_end(part.name)
            return self._parts[part.name]

    def _may_hold(self, slot: str, user: str | None) -> bool:
        if not slot.startswith(PATCH):
            return True
        part = self.manifest.parts[slot]
        if part.name not in self._patched:
            self._patched[part.name] = frozenset(read_owners(self.root, part))
        return user in self._patched[part.name]

    @property
    def encoder(self) -> Encoder:
        with self._models.loading:
            if self._models.encoder is None and self._spec.backend == "onnx":
                from distill.models.encoders.onnx import OnnxEncoder

                self._models.encoder = self._from_files(partial(OnnxEncoder, self._spec.model))
            elif self._models.encoder is None:
                self._models.encoder = load_encoder(self._spec)
            return self._models.encoder

    @property
    def reranker(self) -> Reranker:
        if not self.manifest.search["rerank"]:
            raise UsageError(
                "This snapshot was published without a reranker. Set `rerank = true` under "
                "[search] in distill.toml, and run `distill run`."
            )
        with self._models.loading:
            if self._models.reranker is None:
                self._models.reranker = self._from_files(Reranker)
            return self._models.reranker

    def _from_files(self, load: Callable[[Path], Model]) -> Model:
        part = self.manifest.parts.get(ENCODER)
        if part is None:
            raise damaged(manifest_path(self.root, self.manifest.version))
        folder = part_path(self.root, part)
        self._check(part)
        try:
            return load(folder)
        except ImportError as error:
            raise SnapshotError(f"Searching needs the package {error.name}: install it.") from None
        except Exception as error:  # ONNX Runtime and tokenizers have no common error type
            for name in part.files:
                if not (folder / name).exists():
                    raise FileNotFoundError(errno.ENOENT, "", str(folder / name)) from None
            raise damaged(folder) from error

    def _check(self, part: Part, *names: str) -> None:
        for file in altered_files(self.root, self.manifest, part, *names):
            if not file.exists():
                raise FileNotFoundError(errno.ENOENT, "", str(file))
            raise damaged(file)

    def _inherit(self, previous: "Release") -> None:
        """Keep what has not changed, so that taking up a new version costs next to nothing."""
        names = {part.name for part in self.manifest.parts.values()}
        with previous._lock:
            self._parts.update((n, part) for n, part in previous._parts.items() if n in names)
            self._patched |= {n: users for n, users in previous._patched.items() if n in names}
        same_files = previous.manifest.parts.get(ENCODER) == self.manifest.parts.get(ENCODER)
        if same_files and previous._spec == self._spec:
            self._models = previous._models
