"""Remembered text goes into a prompt as data: one line each, inside tags that it cannot close."""

import re
from collections.abc import Sequence

from distill.text.enclosures import NOTICE
from distill.text.tokens import count_tokens
from distill.wording import printable

_PLACEHOLDER = re.compile(r"<([a-z_]+)>")  # as in a strategy's masked error
_TAG_START = re.compile(r"[<＜﹤](?! ?[=\d$€£])")  # "age < 65" is not a tag


def as_data(text: str) -> str:
    """The text on one line, with nothing that reads as a tag or a chat template's marker."""
    line = printable(" ".join(text.split()))
    return _TAG_START.sub("‹", _PLACEHOLDER.sub(r"‹\1›", line))


def fenced(tag: str, lines: Sequence[str]) -> str:
    """Lines that have been through `as_data`, in a block. No lines make no block."""
    return "\n".join([f"<{tag}>", *lines, f"</{tag}>"]) if lines else ""


def with_notice(*blocks: str) -> str:
    return "\n".join([NOTICE, *filter(None, blocks)]) if any(blocks) else ""


def cost(text: str) -> int:
    """Tokens that a piece adds. The costs of pieces add up to no less than the whole's count."""
    return max(count_tokens(text), len(text) // 5 + 1)


def fence_cost(tag: str) -> int:
    return cost(f"<{tag}>") + cost(f"</{tag}>")
