"""How a question asks about everybody's conversations: the commonest, the growing, the replies."""

import re
from typing import NamedTuple

_MATTERS = r"(?:complaints?|issues|problems|questions|requests|topics|subjects|themes|reasons)"
_USERS = r"(?:users|customers|callers|clients|people)"
_STAFF = r"(?:agents?|staff|support(?: team)?|operators)"
_USUALLY = r"(?:usually|normally|typically|generally|mostly|tend to)"
_COMMONEST = re.compile(
    rf"\b(?:top|main|biggest|commonest|most (?:common|frequent))(?: \w+)? {_MATTERS}\b"
    rf"|\bwhat (?:\w+ ){{1,2}}{_USERS} (?:\w+ ){{0,2}}(?:ask|complain|talk|call|writ|contact)\w* "
    r"(?:us )?(?:most )?about\b",
    re.IGNORECASE,
)
_GROWING = re.compile(
    rf"\b(?:what(?:['’]s| is| are| was)|(?:what|which) {_MATTERS} (?:is|are|were)) "
    r"(?:growing|trending|rising|increasing|on the rise)\b"
    rf"|\b(?:growing|trending|rising|emerging) {_MATTERS}\b",
    re.IGNORECASE,
)
_REPLIES = re.compile(
    r"\b(?:what|how) (?:do|does|did|should) (?:our |the |an? )?(?:human )?"
    rf"(?:{_STAFF}(?: {_USUALLY})?|we {_USUALLY}) "
    r"(?:do|say|tell|reply|respond|answer|handle|deal with)\b"
    r"(?: (?:when|if|about|to|for|with))?(?P<about>[^?]+)"
    r"|\b(?:usual|standard|typical) (?:reply|replies|response|answer)s? (?:when|if|to|for)"
    r"(?P<named>[^?]+)",
    re.IGNORECASE,
)
_OF_ONESELF = re.compile(r"\b(?:I|[Mm]y|we)\b")
_NARROWED = re.compile(r"\s+(?:of|in|with|about|for|on|when|facing)\s+(?P<to>[^?]+)", re.IGNORECASE)
_OF_USERS = re.compile(rf"\b{_USERS}\b", re.IGNORECASE)


class TopicQuestion(NamedTuple):
    about: str = ""
    """Empty if it asks for a list of topics, and not for one."""
    growing: bool = False
    narrowed_to: str = ""
    """What follows "the top issues in", which may be a period or another matter altogether."""


def topic_question(query: str) -> TopicQuestion | None:
    if found := _REPLIES.search(query):
        about = (found["about"] or found["named"]).strip()
        return TopicQuestion(about) if about else None
    growing = _GROWING.search(query)
    if not (found := growing or _COMMONEST.search(query)) or _OF_ONESELF.search(query):
        return None
    narrowed = _NARROWED.match(query, found.end())
    to = narrowed["to"] if narrowed and not _OF_USERS.search(narrowed["to"]) else ""
    return TopicQuestion(growing=bool(growing), narrowed_to=to)
