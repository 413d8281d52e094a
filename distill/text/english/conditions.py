"""A condition without the word that opens it."""

_OPENERS = ("when", "whenever", "if")


def bare_condition(clause: str) -> str:
    """From "When a refill names no branch:", "a refill names no branch"."""
    first, *rest = clause.split() or [""]
    return " ".join(rest if rest and first.casefold() in _OPENERS else [first, *rest]).rstrip(".:")
