"""What a user picks when ordering or booking. Repeated, it shows a habit."""

import re

from distill.analysts.local.read_cards.people import kind_of
from distill.text.english.grammar import is_base_verb

_EXCEPTION = re.compile(
    r"\b(?:this (?:once|time)|one[- ](?:time|off)|for a change|gift|present|for (?:him|her"
    r"|them))\b",
    re.I,
)
_ASKING = re.compile(
    r"^(?:(?:can|could) (?:you|u|i) |(?:i|we)(?:'d like|'ll| want| need)(?: to)? |let's |please )",
    re.I,
)
_DESTINATION = re.compile(
    r"(?:(?:^|\b(?:an?|the|book|some) )[\w-]+ )?\b(?:to|in|from|near) (?:[A-Z][\w'-]+ ?)+"
)


def own_options(order: str, message: str) -> str | None:
    """What they chose for themselves, not as an exception, less the errand and its place."""
    if _EXCEPTION.search(message):
        return None
    if _is_for_another(message):
        parts = re.split(r",? and ", order)
        order = ", ".join(p for p in parts if re.search(r"\bme\b", p) and not _is_for_another(p))
    order = _DESTINATION.sub(", ", _ASKING.sub("", order))
    first, _, rest = order.partition(" ")
    takes_object = re.match(r"(?:me|us|an?|the|it|my|some|two|with|for)\b", rest, re.I)
    options = rest if is_base_verb(first) and takes_object else order
    return re.sub(r"\b(?:pls|plz|ideally|tonight|tomorrow)\b", "", options).strip(" ,") or None


def _is_for_another(text: str) -> bool:
    found = re.findall(r"\bfor (?:my|our|the|an?) ([a-z-]+)|^(?i:my|our) ([a-z-]+)", text)
    return any(kind_of(after or before) != "thing" for after, before in found)
