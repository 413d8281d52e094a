"""Secrets that are plain words, which only their place in a sentence gives away."""

import re

ORDINARY = re.compile(
    r"(?i)\b(?:a|an|the|my|your|our|his|her|their|it|its|i|you|we|he|she|this|that|these|what|which"
    r"|why|how|where|when|not|no|nope|yes|yeah|yep|ok|okay|sure|thanks|thank|cheers|please|sorry"
    r"|hello|hi|hey|bye|well|oh|hmm+|too|very|so|on|in|at|of|to|for|with|from|about|up|out|is|was"
    r"|be|do|can|will|one|some|any|none|all|there|here|now|still|also|just|again|never|always|same"
    r"|different|wrong|right|incorrect|fine|good|great|bad|weak|strong|long|short|old|new|safe"
    r"|secure|insecure|valid|invalid|empty|blank|null|true|false|string|str|lost|gone|stolen|broken"
    r"|forgot|forgotten|unknown|unsure|reset|set|sent|hidden|ready|done|due|easy|hard|simple|complex"
    r"|private|optional|mandatory|necessary|important|temporary|case|sensitive|below|above|something"
    r"|nothing|wait|hold|moment|help|cancel|skip|stop|continue|access|login|enter|use|log|sign"
    r"|ah|huh|wow|geez|change"
    r"|maybe|later|soon|today|either|pin|password|(?-i:[a-z]{3,}(?:ed|ing|ly|able|ible))|actually|required)\b"
    r"|^correct$"
)
"""Words that speak about a secret, as in "is wrong" or "has expired"."""

_GOES_ON = r"(?:and|but|if|so|by|btw|please|thanks|maybe|I think)\b"
_WORDS = re.compile(
    rf"[^\W\d_][\w-]{{1,40}}(?: (?!{_GOES_ON})[^\W\d_]{{1,40}}){{0,23}}"
    rf"(?=[.,;!]{{0,3}}(?:\s|$)(?<![^.,;!\n]\s)| +$| {_GOES_ON})"
)
_LEAD_IN = re.compile(
    r"(?i)[\s\"'“]*(?:(?:sure|ok|okay|yes|yeah|yep|u[mh]+|oh|sorry|maybe|i think|i believe|it['’]?s"
    r"|it is|it was|that['’]?s|that is|that would be|it should be|make it|let['’]s use|use|try"
    r"|here it is|here you go)\b[\s,.:!\"'“-]*)*"
)
_NAME = re.compile(r"[A-Z][^\W\d_]+(?:[-'’][A-Z][^\W\d_]+)?(?![\w'’\]])")
_NAMING = re.compile(r"(?i)\b(?:is|was|it['’]?s|named|called|or)(?: maybe)? ")


def plain_words(text: str, at: int) -> re.Match[str] | None:
    """The words from here to the end of the clause, if none of them is ordinary."""
    found = _WORDS.match(text, at)
    return found if found and not ORDINARY.search(found[0]) else None


def plain_answer(text: str, *, is_name: bool) -> list[re.Match[str]]:
    """A reply that is just the secret. A name can also be told by its capital."""
    start = lead.end() if (lead := _LEAD_IN.match(text)) else 0
    words = plain_words(text.rstrip("\"'”"), start)
    if words and (is_name or len(text.rstrip()) - words.end() < 3):
        return [words]
    starts = [start, *(each.end() for each in _NAMING.finditer(text))] if is_name else []
    names = filter(None, (_NAME.match(text, at) for at in starts))
    return [each for each in names if not ORDINARY.search(each[0])]
