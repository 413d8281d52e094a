"""Cutting a message into clauses that can each be one fact."""

import re
from typing import NamedTuple

from distill.steps.personal.grammar import AUXILIARIES, has_verb, is_adverb, is_past_verb, lemmas
from distill.steps.personal.words import words
from distill.text import sentences

MAX_SENTENCE_CHARACTERS = 500
CONDITION = re.compile(
    r"\b(?:if|unless|whenever|provided|as long as|in case|otherwise|depending|assuming)\b", re.I
)
_NOT_THEIR_WORDS = re.compile(
    r"```.{0,6000}?(?:```|\Z)|^>.*?$|\[[^\]\n]{0,400}\]|\"(?:[^\" ]{1,40} ){5,300}[^\"]{0,40}\""
    r"|“(?:[^” ]{1,40} ){5,300}[^”]{0,40}”",
    re.DOTALL | re.MULTILINE,
)
_HANDS_OVER = re.compile(
    r"\b(?:translate|proofread|summari[sz]e|rewrite|edit|wrote|sent|says|reads|following|below)\b"
    r"[^:.\n]{0,80}:\s+(?![\"“])",
    re.I,
)
_LINKS = r"and|but|so|because|cause|since|though|although|plus|yet|now that|as"
_JOINT = re.compile(
    rf"(?:[,;:]| [-–—]|-{{1,2}}|\.\.\.) (?:(?:{_LINKS}) )?|[—–]| (?:{_LINKS}) | (?=i['’]?m an? )",
    re.I,
)
_SUBJECT = re.compile(r"(?:i|im|ive|we|my|our|he|she|his|her|hes|shes)\b", re.I)
_REFERS_BACK = re.compile(r"\b(?:it|them)\b(?! (?:when|if)\b)", re.I)
_QUESTION = re.compile(
    r"(?:what|whats|which|who|whos|why|how|hows|where|any|anything (?:i|else|to|good))\b"
    r"|when (?:is|are|do|does|did|should|can|will|would)\b"
    r"|(?:is|are|am|was|were|does|did|can|could|should|would|will|shall|has|isn't) "
    r"(?:i|you|u|we|it|that|this|there|they|he|she|my|the|an?|these|those|any\w*)\b"
    r"|(?:do|have) (?:i|you|u|we|they)\b|(?:is|are|does) ",
    re.I,
)
_ADJUNCT = re.compile(
    r"(?:for|when|whenever|while|on|in|at|during|with|as|after|before|since|back|last|next|this"
    r"|yesterday|today|tomorrow|every|from|once|until|a few|a couple|two|three)\b",
    re.I,
)
_FILLER = re.compile(
    r"(?:(?:oh|ah|ok|okay|well|so|and|but|also|plus|anyway|anyways|actually|honestly|btw|fyi|um|hmm?"
    r"|huh|hey|hi|hello|yes|yeah|yep|yup|nah|nope|lol|wow|ugh|wait|sorry|thanks|cool|great|sure|oops"
    r"|by the way|guess what|just so you know|for context|for the record|to be honest|tbh|wait no"
    r"|ah no|oh no|no(?=,| i\b| my\b| the\b)|right(?=,)|perfect(?=,)|good(?=,))\b[\s,!.:;-]*)+",
    re.I,
)
_TRAILER = re.compile(
    r"(?:\b(?:btw|lol|haha|tho|though|fyi|by the way|you know|tbh)|[^\w)%\"'”+])$", re.I
)


class Clause(NamedTuple):
    quote: str
    """An exact part of the message."""
    text: str
    """The same, tidied, and with the subject that speech leaves out."""
    sentence: str
    is_question: bool


def own_sentences(message: str) -> list[str]:
    """The sentences, less code, quotations, attachments and text handed over to be worked on."""
    if handover := _HANDS_OVER.search(message):
        message = message[: handover.end()]
    parts = _NOT_THEIR_WORDS.split(message)
    return [s for part in parts for s in sentences(part) if len(s) <= MAX_SENTENCE_CHARACTERS]


def clauses(message: str) -> list[Clause]:
    found = []
    for sentence in own_sentences(message):
        pieces = _pieces(sentence)
        for number, piece in enumerate(pieces, 1):
            if quote := trimmed(piece):
                asks = number == len(pieces) and sentence.rstrip("!\"' ").endswith("?")
                is_question = asks or (bool(_QUESTION.match(quote)) and not sentence.endswith("!"))
                text = _with_subject(quote.replace("’", "'"), follows=number > 1)
                found.append(Clause(quote, text, sentence, is_question))
    return found


def trimmed(piece: str) -> str:
    """Without the interjections and punctuation at either end."""
    piece = piece.lstrip(" ,;:-–—*•.(")
    if filler := _FILLER.match(piece):
        piece = piece[filler.end() :]
    while trailer := _TRAILER.search(piece, max(0, len(piece) - 12)):
        piece = piece[: trailer.start()]
    return piece


def _pieces(sentence: str) -> list[str]:
    pieces, start = [], 0
    for joint in _JOINT.finditer(sentence):
        left, right = trimmed(sentence[start : joint.start()]), trimmed(sentence[joint.end() :])
        if _parts(left, joint[0].strip().lower(), right):
            pieces.append(sentence[start : joint.start()])
            start = joint.end()
    return [*pieces, sentence[start:]]


def _parts(left: str, joint: str, right: str) -> bool:
    """Whether a new clause starts at the joint."""
    if not left or not right:
        return False
    is_marked = not joint[:1].isalpha()
    if _QUESTION.match(right) and (is_marked or joint in ("so", "but", "and")):
        is_relative = re.match(r"(?:which|who|where) (?!(?:one|do|does|should|can)\b)", right)
        return not is_relative or right.endswith("?")
    if CONDITION.search(left) or (CONDITION.match(right) and joint != ":"):
        return bool(_QUESTION.match(left)) and bool(_SUBJECT.match(right))
    following = re.split(r"[,;:]", right)[0]
    if _SUBJECT.match(right) or (_ADJUNCT.match(right) and re.search(r"\b[Ii]\b", following)):
        is_opening = _ADJUNCT.match(left) and "," not in left
        if is_opening or not has_verb(following) or _leans_back(following, left):
            return False
        return is_marked or (
            has_verb(left) and not re.fullmatch(r"(?i:my|our|me)(?: \S+){0,2}", left)
        )
    if _SUBJECT.match(left):
        if joint.endswith("but") and re.match(r"(?:hate|love|dislike|can't stand|prefer) ", right):
            return not _REFERS_BACK.search(following)
        return is_marked and bool(
            re.match(r"(?:please|put|give|tell|help|make|need|can|so)\b", right)
        )
    return joint == ":" or (is_marked and bool(re.match(r"the \w+(?: \w+)? is ", right)))


def _leans_back(clause: str, before: str) -> bool:
    """Whether a short clause needs the one before it, as "I can't stand it" does."""
    return bool(_REFERS_BACK.search(clause)) and len(clause.split()) <= 7 and has_verb(before)


def _with_subject(text: str, follows: bool) -> str:
    text = re.sub(
        r"^as an? ([\w -]{3,40}?),? (?=i\b|what|how|should)", r"I am a \1 and ", text, flags=re.I
    )
    said = [word.lower() for word in words(text)]
    verb = next((word for word in said if not is_adverb(word)), "")
    if len(said) < 2 or not text[0].isalpha() or (said[1] in AUXILIARIES and verb == said[0]):
        return text
    lowered = text[0].lower() + text[1:]
    if verb == "been":
        return f"I've {lowered}"
    if verb in ("love", "hate", "dislike", "prefer", "live") or text.lower().startswith(
        "can't stand"
    ):
        return f"I {lowered}"
    if (
        is_past_verb(verb)
        and verb not in AUXILIARIES
        and (follows or "NOUN" not in lemmas(verb) or verb != said[0])
    ):
        return f"I {lowered}"
    if re.match(r"\w+ing (?:to|an?|my|for|on|in) |allergic to ", lowered) and verb != "anything":
        return text if AUXILIARIES.intersection(said) else f"I'm {lowered}"
    if role := re.fullmatch(r"([\w -]{3,30}) here", lowered):
        return f"I'm a {role[1]}" if len(said) <= 4 and "NOUN" in lemmas(said[-2]) else text
    return text
