"""Which types of entity a question asks for: "Which cities has she seen?" asks for places."""

import re

from distill.snapshot.terms import terms

_CLASSES = {
    "person": """
        actor artist author colleague doctor friend musician people person player relative singer
        teacher writer
    """,
    "animal": "animal cat dog horse pet",
    "place": """
        area beach city continent country destination island location mountain neighborhood
        neighbourhood park place region restaurant state street town venue village
    """,
    "organisation": """
        airline band bank brand business charity club college company employer firm hospital hotel
        insurer organisation organization provider restaurant school shop store team university
    """,
    "thing": """
        album app book car device drug film framework game library medication medicine model movie
        novel platform product series show software song tool
    """,
}
_TERMS = {kind: frozenset(terms(nouns)) for kind, nouns in _CLASSES.items()}
_QUESTION_WORDS = {"where": "place", "who": "person", "whom": "person"}
_OPENS_QUESTION = re.compile(r"(?:^|[.?!] )(?:\w+ )?(where|whom?)\b", re.IGNORECASE)
_ASKS_WHICH = re.compile(
    r"\b(?:which|what|how many|names? of)(?=(?: (?:is|are|was|were))?((?: [\w'’-]+){1,4}))", re.I
)
_STARTS_CLAUSE = re.compile(r" (?:do|does|did|ha[sd]|have|is|are|was|were|at|in|to|for|about)\b.*")


def types_asked_for(question: str) -> set[str]:
    found = {_QUESTION_WORDS[word.casefold()] for word in _OPENS_QUESTION.findall(question)}
    for words in _ASKS_WHICH.findall(question):
        nouns = terms(_STARTS_CLAUSE.sub("", words))
        found |= {kind for kind, own in _TERMS.items() if not own.isdisjoint(nouns)}
    return found
