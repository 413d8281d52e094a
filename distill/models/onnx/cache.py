"""The folder of converted models, which all workspaces of a machine share."""

import os
import re
import shutil
import sys
import threading
from functools import cache
from pathlib import Path
from typing import Literal

from distill.errors import DistillError
from distill.model_names import with_revision
from distill.models.onnx.converter import Converter
from distill.models.onnx.gpu import GpuModel, gpu_device
from distill.models.onnx.model import OnnxModel

Head = Literal["embedding", "sequence", "tokens", "span"]
CONVERSION = 1
"""Raise it when convert.py makes different files."""

_loading = threading.Lock()


def cache_folder() -> Path:
    if chosen := os.environ.get("DISTILL_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "distill"


def model_recipe(name: str) -> str:
    """All that decides what a converted model answers."""
    return f"{with_revision(name)}-{CONVERSION}"


def load_model(name: str, head: Head, max_tokens: int = 512) -> OnnxModel:
    """A Hugging Face model, downloaded and converted on its first use on this machine."""
    with _loading:  # or jobs that run side by side would each load a copy
        return _loaded(name, head, max_tokens)


@cache
def _loaded(name: str, head: Head, max_tokens: int) -> OnnxModel:
    folder = converted(name, head)
    if device := gpu_device():
        return GpuModel(folder, max_tokens, name, head, device)
    return OnnxModel(folder, max_tokens)


def converted(name: str, head: Head) -> Path:
    plain = re.sub(r"[^\w.-]+", "--", with_revision(name))
    folder = cache_folder() / "models" / f"{plain}-{head}-{CONVERSION}"
    if not folder.exists():
        from filelock import FileLock

        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                _convert(name, head, folder)
    return folder


@cache
def _converter() -> Converter:
    return Converter()


def _convert(name: str, head: Head, folder: Path) -> None:
    print(f"Downloading and converting {name} (once on this machine)…", file=sys.stderr)
    draft = Path(f"{folder}.draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    if cause := _converter().convert(name, head, draft):
        shutil.rmtree(draft)
        raise DistillError(
            f"The model {with_revision(name)} could not be downloaded or converted ({cause}). "
            f"Check its name and that huggingface.co can be reached, or copy {folder.parent} from "
            "a machine that can and that runs this version of distill-memory."
        )
    draft.rename(folder)
