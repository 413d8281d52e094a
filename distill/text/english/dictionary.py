"""Which English dictionary is installed."""

from functools import cache
from importlib.metadata import version


@cache
def dictionary_version() -> str:
    """Word classes and inflections come from lemminflect, whose data changes with its version."""
    return version("lemminflect")
