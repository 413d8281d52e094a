"""Whether a noun names a relative, another person, a pet or a thing, by its nearest examples."""

from functools import lru_cache
from pathlib import Path

from distill.analysts.local.likeness import likeness_to_examples

EXAMPLES = Path(__file__).with_name("beings.txt")


@lru_cache(maxsize=10_000)
def kind_of(noun: str) -> str:
    """family, person, pet or thing."""
    likeness = likeness_to_examples([f"my {noun}"], EXAMPLES, "my {}")
    return max(likeness, key=lambda kind: likeness[kind][0])
