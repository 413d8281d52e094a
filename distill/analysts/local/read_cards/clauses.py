"""Cutting a message into clauses that can each be one fact."""

import re
from typing import NamedTuple

from distill.text.english.grammar import (
    AUXILIARIES,
    has_finite_verb,
    has_verb,
    is_adverb,
    is_base_verb,
    is_past_verb,
    lemmas,
)
from distill.text.english.words import stems, words
from distill.text.figures import codes, figures
from distill.text.names import name_stems
from distill.text.quotes import outside_quotations
from distill.text.sentences import sentences

MAX_SENTENCE_CHARACTERS = 500
CONDITION = re.compile(
    r"\b(?:if|unless|whenever|provided|as long as|so long as|^should (?:he|she|it|they|the|my)"
    r"|in case|otherwise|depending|assuming)\b",
    re.I,
)
_ASIDE = re.compile(r"\[(?!card ending)[^\]\n]{0,400}\]")
_LINKS = (
    r"and|but|so|because|cause|since|(?:even )?though|although|plus|yet|now that"
    r"|(?<!long )(?<!well )as"
)
_JOINT = re.compile(
    rf"(?:[,;:]| [-–—]|-{{1,2}}|\.\.\.) (?:(?:{_LINKS}) )?|(?<!\d)[—–]| \((?=(?:i|my)\b)|\)[,.]? "
    rf"| (?:{_LINKS}) | (?=i['’]?m an? )",
    re.I,
)
_SUBJECT = re.compile(r"(?:i|im|ive|we|my|our|he|she|his|her|hes|shes)\b", re.I)
_REMARK = re.compile(
    r"(?:it|its|that|thats|this|they|there|theres|which (?:is|was)|so|such|what a|good|great"
    r"|the \w+(?: \w+)? (?:is|are|was|were|\w+s))\b",
    re.I,
)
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
    r"(?:(?:oh|ah|ok|okay|well|so|and|but|also|plus|anyway|anyways|actually|honestly|btw|fyi|um"
    r"|hmm?"
    r"|huh|hey|hi|hello|yes|yeah|yep|yup|nah|nope|lol|wow|ugh|wait|sorry|thanks|cool|great|sure"
    r"|oops"
    r"|since (?:we|our) last \w+|in the meantime|speaking of which"
    r"|by the way|guess what|just so you know|for context|for the record|to be honest|tbh|wait no"
    r"|ah no|oh no|no(?=,| i\b| my\b| the\b)|right(?=,)|perfect(?=,)|good(?=,))\b[\s,!.:;-]*)+",
    re.I,
)
_CUT_SHORT = re.compile(r"\b(?:my|our|the)(?: \w+){1,3} (?:is|was)$", re.I)
"""What is left of a statement whose secret was masked."""
_IRONY = re.compile(
    r"\b(?:just|exactly) what (?:i|we)\b|^(?:yeah|oh|sure|right),? because\b"
    r"|^oh,? (?:great|wonderful|joy|good"
    r"|lovely)\W+(?:yet )?(?:another|more)",
    re.I,
)
_TRAILER = re.compile(
    r"(?:\b(?:btw|lol|haha|tho|though|fyi|by the way|you know|tbh)|for example|too(?=\W*$)"
    r"|[^\w)\]%\"'”+])$",
    re.I,
)


class Clause(NamedTuple):
    quote: str
    """An exact part of the message."""
    text: str
    """The same, tidied, and with the subject that speech leaves out."""
    sentence: str
    is_question: bool


def own_sentences(message: str) -> list[str]:
    """The sentences, less long quotations and what stands in brackets, such as "[code]"."""
    parts = [part for each in outside_quotations(message) for part in _ASIDE.split(each)]
    return [s for part in parts for s in sentences(part) if len(s) <= MAX_SENTENCE_CHARACTERS]


def clauses(message: str) -> list[Clause]:
    found = []
    for sentence in own_sentences(message):
        pieces = _pieces(sentence)
        for number, piece in enumerate(pieces, 1):
            quote = trimmed(piece)
            if quote and not _IRONY.search(sentence) and not _CUT_SHORT.search(quote):
                asks = number == len(pieces) and sentence.rstrip("!\"' ").endswith("?")
                is_question = asks or (_is_question(quote) and not sentence.endswith("!"))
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


def _is_question(clause: str) -> bool:
    """Not "should it rain, I'll drive", which is a condition."""
    is_condition = CONDITION.match(clause) and re.search(r"\b(?:I|we)\b", clause, re.I)
    return bool(_QUESTION.match(clause)) and not is_condition


def _pieces(sentence: str) -> list[str]:
    pieces, start = [], 0
    for joint in _JOINT.finditer(sentence):
        left, right = trimmed(sentence[start : joint.start()]), trimmed(sentence[joint.end() :])
        right += "?" * (sentence.endswith("?") and not _JOINT.search(right))
        if _parts(left, joint[0].strip().lower(), right):
            pieces.append(sentence[start : joint.start()])
            start = joint.end()
    return [*pieces, sentence[start:]]


def _parts(left: str, joint: str, right: str) -> bool:
    """Whether a new clause starts at the joint."""
    if not left or not right:
        return False
    is_marked = not joint[:1].isalpha()
    if joint.startswith(("(", ")")):
        return joint == "(" or ("(" not in left and bool(_SUBJECT.match(left)))
    if codes(right) == [right]:
        return False
    if _QUESTION.match(right) and joint.split()[-1:] in (["so"], ["but"], ["and"]):
        return right.endswith("?") or bool(re.match(r"wh|how|\w+ (?:i|you|we)\b", right, re.I))
    if _QUESTION.match(right) and is_marked:
        is_relative = re.match(r"(?:which|who|where) (?!(?:one|do|does|should|can)\b)", right)
        return not is_relative or right.endswith("?")
    if CONDITION.search(left) or (CONDITION.match(right) and joint != ":"):
        return _is_question(left) and bool(_SUBJECT.match(right))
    following = re.split(r"[,;:]", right)[0]
    if _SUBJECT.match(right) or (_ADJUNCT.match(right) and re.search(r"\b[Ii]\b", following)):
        is_opening = _ADJUNCT.match(left) and "," not in left
        is_paired = joint == "and" and re.fullmatch(
            r"(?:.*, )?(?:(?i:my|our|some) .{1,25}|\w+)", left
        )
        if is_opening or is_paired or not has_verb(following) or _leans_back(following, left):
            return False
        return is_marked or (
            has_verb(left) and not re.fullmatch(r"(?i:my|our|me)(?: \S+){0,2}", left)
        )
    if _is_remark(left, joint, right) or _is_second_predicate(left, joint, right):
        return True
    if _SUBJECT.match(left):
        if joint.endswith("but") and re.match(r"(?:hate|love|dislike|can't stand|prefer) ", right):
            return not _REFERS_BACK.search(following)
        return is_marked and bool(
            re.match(r"(?:please|put|give|tell|help|make|need|can|so)\b", right)
        )
    if (
        is_marked
        and has_finite_verb(left)
        and re.match(r"\w+ me ", right)
        and not _ADJUNCT.match(left)
    ):
        return True
    return joint == ":" or (is_marked and bool(re.match(r"the \w+(?: \w+)? is ", right)))


def _is_remark(left: str, joint: str, right: str) -> bool:
    """Whether a first-person clause is over, and what follows only comments on it."""
    if not re.search(r"\b(?:i|im|we|my|our)\b", left, re.I) or not has_finite_verb(left):
        return False
    if (
        name_stems(right)
        or figures(right)
        or re.search(r"\b(?:my|our)\b", right)
        or len(stems(left)) < 2
    ):
        return False
    is_consequence = joint.endswith("so") and not re.match(r"much|many|far|that\b", right)
    if is_consequence and words(left)[-1].lower() not in AUXILIARIES:
        return "ADJ" not in lemmas(right.split()[0])
    return bool(_REMARK.match(right)) and joint not in ("as", "since", "because")


def _is_second_predicate(left: str, joint: str, right: str) -> bool:
    """Whether "I live in Cork" is followed by "and want a bike", or by ", worth it?"."""
    if not re.match(r"(?:i|we) ", left, re.I) or len(stems(left)) < 2:
        return False
    if joint == ",":
        return right.endswith("?")
    is_present = is_base_verb(left.split()[1]) and left.split()[1] not in AUXILIARIES
    takes_object = re.match(r"(\w+) (?:to|an?|as|at) ", right)
    return (
        joint == "and"
        and is_present
        and bool(name_stems(left) and takes_object and is_base_verb(takes_object[1]))
    )


def _leans_back(clause: str, before: str) -> bool:
    """Whether a short clause needs the one before it, as "I can't stand it" does."""
    return bool(_REFERS_BACK.search(clause)) and len(clause.split()) <= 7 and has_verb(before)


def _with_subject(text: str, follows: bool) -> str:
    text = re.sub(
        r"^as an? ([\w -]{3,40}?),? (?=i\b|what|how|should)", r"I am a \1 and ", text, flags=re.I
    )
    text = re.sub(r"^([A-Z]\w+), ((?:my|our) [a-z -]{3,20}),", r"\2 \1", text)
    said = [word.lower() for word in words(text)]
    verb = next((word for word in said if not is_adverb(word)), "")
    if len(said) < 2 or not text[0].isalpha() or (said[1] in AUXILIARIES and verb == said[0]):
        return text
    lowered = text[0].lower() + text[1:]
    if not lemmas(said[0]) and text[0].isupper() and said[0] not in ("gonna", "can't"):
        return text  # it opens with a name
    if (
        follows
        and is_base_verb(verb)
        and re.match(r"(?:want|work|need|study|teach) (?:to|an?|as|at) ", text)
    ):
        return f"I {text}"
    if re.match(r"not a (?:\w+ )?fan|gonna ", lowered):
        return f"I'm {lowered}"
    if verb == "been":
        return f"I've {lowered}"
    if verb in ("love", "hate", "dislike", "prefer", "live") or text.lower().startswith(
        ("can't stand", "can't get enough")
    ):
        return f"I {lowered}"
    if (
        is_past_verb(verb)
        and not text.endswith("please")  # "iced tea, please"
        and (verb not in AUXILIARIES or verb == "had")
        and (follows or "NOUN" not in lemmas(verb) or verb != said[0])
    ):
        return f"I {lowered}"
    if re.match(r"\w+ing (?:to|an?|my|for|on|in|Dr) |allergic to ", lowered) and verb != "anything":
        return text if AUXILIARIES.intersection(said) else f"I'm {lowered}"
    if re.match(r"first (?:day|week|month) (?:at|as|in) ", lowered):
        return f"I'm in my {lowered}"
    if (role := re.fullmatch(r"([\w -]{3,30}) here", text)) and not has_finite_verb(role[1]):
        return f"I'm a {lowered[:-5]}" if len(said) <= 4 and "NOUN" in lemmas(said[-2]) else text
    return text
