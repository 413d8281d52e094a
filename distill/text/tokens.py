"""How much of a model's window a text takes."""

import re

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_TOKEN = re.compile(rf"[{UNSPACED}]|[A-Za-z]{{1,8}}|\d{{1,3}}|[^\W\d_{UNSPACED}]{{1,3}}|\S")


def count_tokens(text: str) -> int:
    """An estimate of a chat model's token count that needs no tokenizer."""
    return max(len(_TOKEN.findall(text)), len(text) // 5)
