"""Content hashes: the keys of work and the ids of memories."""

import hashlib
import json


def fingerprint(*parts: object) -> str:
    """A stable 128-bit hash of JSON-like values. The order of a dict's keys does not count."""
    encoded = json.dumps(parts, sort_keys=True, separators=(",", ":"), default=str)
    return hashlib.blake2b(encoded.encode(), digest_size=16).hexdigest()
