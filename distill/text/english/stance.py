"""What a sentence does, as far as its grammar shows: lay down a wish, or report a deed.

These only decide what is ranked first, quoted and read closely. No card is made or dropped by them.
"""

import re
from collections.abc import Sequence

ADVICE_PIECES = 3

_RULE = re.compile(
    r"(?:^|[,;:] |\b(?:please|and|but|you should|you must|you to) )"
    r"(?:please )?(?:always|never(?! mind)) (?!\w+(?:ed|ing)\b|(?:been|had|a|an|the)\b)\w"
    r"|\b(?:from now on|going forward|when(?:ever)? I ask|(?:every|any) ?time I ask)\b",
    re.IGNORECASE,
)
_TASTE = re.compile(
    r"\bI(?:['’]d| would| do not| don['’]t| do| \w+ly| also| always| much| tend to)* "
    r"(?:prefer|rather|dislike|hate|avoid|can(?:not|['’]t) stand)\b"
    r"|\bI (?:do not|don['’]t|never) (?:like|enjoy)\b|\bmy preference\b",
    re.IGNORECASE,
)
_DEED = re.compile(
    r"\b(?:I|[Ww]e)(?:['’]ve| have)?(?: \w+ly| just| now| also| already)? "
    r"(?:\w{2,}[^e\W]ed|made|sent|set|put|ran|wrote|written|found|chose|chosen|built|took|kept)\b"
    r"|\b(?:has|have) (?:now )?been \w+ed\b"
)
_QUOTED = re.compile(r'["“][^"”\n]*["”]?')
_SELF = re.compile(r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur)\b|我")


def is_instruction(sentence: str) -> bool:
    """An order that holds beyond this turn: "Always give metric units"."""
    return bool(_RULE.search(sentence))


def is_standing(sentence: str) -> bool:
    """Such an order, or a preference in the first person."""
    return is_instruction(sentence) or bool(_TASTE.search(sentence))


def reports_deed(text: str) -> bool:
    """Whether the speaker says that they did something, or that it has been done."""
    return bool(_DEED.search(_QUOTED.sub("", text)))


def is_advice(pieces: Sequence[str]) -> bool:
    """Whether a reply, given as its passages, is long and reports nothing done.

    Whoever has done something says so first. Further down, "I" is mostly a sample's.
    """
    return len(pieces) >= ADVICE_PIECES and not reports_deed(pieces[0])


def speaks_of_self(text: str) -> bool:
    return bool(_SELF.search(text))
