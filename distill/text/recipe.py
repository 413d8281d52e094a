"""What the reading of any text depends on, for the fingerprints of all steps and local answers."""

from functools import cache
from importlib.metadata import version

VERSION = 1
"""Raise it when code in this package reads a text differently."""


@cache
def text_recipe() -> list[object]:
    """The Markdown parser, the dictionary and the stemmer change with their versions."""
    return [VERSION, *map(version, ("markdown-it-py", "lemminflect", "pystemmer"))]
