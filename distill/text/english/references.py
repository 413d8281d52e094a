"""How English ties a name to a description, to the speaker, or to the person addressed."""

import re

from distill.text.english import lexicon
from distill.text.stretch import Span

ONE_OF_MANY = lexicon.word_set("buddy classmate client colleague coworker friend mate pal student")
ONE_AT_A_TIME = lexicon.word_set("boyfriend girlfriend husband partner spouse wife")
SAME_TITLE = {"mrs": "ms", "miss": "ms", "doctor": "dr", "prof": "dr", "professor": "dr"}
NAMELESS_SPEAKERS = ("user", "human", "customer")

_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|me|[Ww]e|[Oo]ur)\b")
_PRONOUN = re.compile(r"^(?:(?:And|But|So) )?(?:she|he|her|his)\b", re.IGNORECASE)
_THEN_NAMED = re.compile(
    r"(?:,| [-–—]| \(|:|,? (?:is |was )?(?:called|named)|['’]s name is| is(?: now)?| was)? ?"
    r"(?:an? (?:\d{4} )?)?"
)
_THEN_DESCRIBED = re.compile(r"(?:,| [-–—]| \(|,? (?:who )?(?:is|was|has been)(?: now| still)?) ?")
_INTRODUCED = re.compile(r"\b([a-z-]{3,20}),? (?:named|called) $")
_ASKS_WHO = re.compile(r"\b(?:who|name)\b[^.?]*\?$", re.IGNORECASE)
_ANSWER = re.compile(r"(?:(?:it|that)(?:['’]s| is) |(?:his|her) name is )?", re.IGNORECASE)
_ADDRESSING = re.compile(r"(?:^|, |\b(?:hi|hey|hello|dear|thanks|thank you|wow|bye|oh) )$", re.I)
_TEMPLATE_FIELD = re.compile(r"\[(?:[A-Z][\w'’]{0,20} ){0,3}[A-Z][\w'’]{0,20}\]")


def template_fields(sentence: str) -> list[Span]:
    """As in "Dear [Hiring Manager]", which names nobody yet."""
    return [Span(*each.span()) for each in _TEMPLATE_FIELD.finditer(sentence)]


def first_person(sentence: str) -> Span | None:
    return Span(*found.span()) if (found := _FIRST_PERSON.search(sentence)) else None


def opening_pronoun(sentence: str) -> Span | None:
    return Span(*found.span()) if (found := _PRONOUN.match(sentence)) else None


def introducing_noun(sentence: str, name: Span) -> Span | None:
    """The "beagle" of "a beagle called Pip"."""
    noun = _INTRODUCED.search(sentence, max(0, name.start - 40), name.start)
    if noun and "NOUN" in lexicon.word_classes(noun[1]) and not lexicon.is_small_word(noun[1]):
        return Span(*noun.span(1))
    return None


def is_address(sentence: str, name: Span) -> bool:
    """As in "Thanks, Ana!", which says nothing of Ana."""
    is_set_off = sentence[name.end : name.end + 1] in ("", ",", "!", "?", ".")
    return is_set_off and bool(_ADDRESSING.search(sentence[max(0, name.start - 12) : name.start]))


def is_apposed(sentence: str, description: Span, name: Span) -> bool:
    """As in "my sister Bea", "my dentist is Dr. Ito" and "Dr. Ito, my dentist"."""
    if sentence.startswith(("'s", "’s"), name.end) and name.start != description.end + 1:
        return False
    if description.end <= name.start:
        return bool(_THEN_NAMED.fullmatch(sentence, description.end, name.start))
    if sentence.startswith(("'s", "’s"), description.end):
        return False
    gap = _THEN_DESCRIBED.fullmatch(sentence, name.end, description.start)
    # After a mere comma it must end there too: not "In Leeds, my sister has a flat".
    is_closed = sentence[description.end : description.end + 1] in ("", ",", ".", "!", ")")
    return bool(gap and (is_closed or gap[0] != ", "))


def answers_who(question: str, answer: str, name: Span) -> bool:
    """As in "Who is your dentist?" "Dr. Ito."."""
    return bool(_ASKS_WHO.search(question) and _ANSWER.fullmatch(answer, 0, name.start))
