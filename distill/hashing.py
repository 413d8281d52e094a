"""Content hashes: the keys of work and the ids of memories."""

import hashlib
import json
from pathlib import Path


def fingerprint(*parts: object) -> str:
    """A stable 128-bit hash of JSON-like values. The order of a dict's keys does not count."""
    encoded = json.dumps(parts, sort_keys=True, separators=(",", ":"), default=str)
    return hashlib.blake2b(encoded.encode(), digest_size=16).hexdigest()


def fingerprint_files(*paths: Path) -> str:
    """Of text files that ship with the package. Where they are installed does not count."""
    return fingerprint({path.name: path.read_text(encoding="utf-8") for path in paths})
