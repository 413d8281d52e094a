"""The parts of a statement that grammar gives away: its key and value, its scope, and any change."""

import re

from distill.steps.personal.claims import Change
from distill.steps.personal.words import codes, is_content, words

_ATTRIBUTE = re.compile(
    r"\b(?:my|our|your|the|his|her) ((?:[\w'-]+ ){0,5}?[\w'-]+)(?: is| are| was|:) (?:now |called |named )?(.+)",
    re.I,
)
_PREDICATE = re.compile(r"\b(?:i|we)(?:'\w+| am| are)? (.+)", re.I)
_TASTE = re.compile(
    r"\b(?:(?:love|like|prefer|enjoy|adore|hate|dislike|avoid|want|use|detest|loathe)s?|stand|bear"
    r"|fan of|into|stick to|(?:stop|quit) \w+ing|never \w+(?: me)?|anything (?:but|except)) (?!it\b)(.+)",
    re.I,
)
_FRONTED_SCOPE = re.compile(
    r"((?:for|when|whenever|while|on|in|at|during|with|if) .{2,80}?)(?:,| (?=(?:i|we|please|always|never|use|keep|give|go)\b))",
    re.I,
)
_TRAILING_SCOPE = re.compile(
    r"\S (?:only )?((?:for(?! me\b| sure\b| now\b)|when|whenever|while|during|before|after|unless|if|at (?!all\b)|(?:in|on) ) ?[^,;]{2,80})",
    re.I,
)
_CHANGES: tuple[tuple[Change, str], ...] = (
    ("correction", r"misread|mistyped|misspoke|typo|i meant|correction|my mistake|scratch that|wait,? no"
                   r"|(?:that'?s|that is|that was|got it) (?:wrong|incorrect|not right|not true)"),
    ("past", r"back (?:when|in|then)|(?<!am )(?<!'m )(?<!got )(?<!get )used to|when (?:i|we) (?:was|were|lived|worked|had)"
             r"|(?:my|our) (?:old|former|previous|last) (?:\w+ ){1,2}(?:was|had)|previously|formerly|growing up|years ago"),
    ("addition", r"also|as well|too$|second|another|additional|in addition|on the side|other"),
    ("update", r"now|new|no longer|any ?more|these days|instead|switch\w*|chang(?:ed|ing|e (?:it|that|my))|moved"
               r"|relocated|started|joined|promoted|became|quit|stop(?:ped)?|left|sold|traded|replaced|gave up"
               r"|cancell?ed|rescheduled|postponed|pushed|(?:up|down|back) to|raised|lowered|increased|reduced|dropped"
               r"|upgraded|downgraded|updated|again|still (?:have|has)|brings?|bringing|make (?:it|that)|broke up|laid off|(?:from|, not) \S*\d\S*"),
)  # fmt: skip
_CHANGE = [(change, re.compile(rf"\b(?:{cues})(?!\w)", re.I)) for change, cues in _CHANGES]
_PRESENT = re.compile(r"\b(?:but|now|any ?more|these days|no longer)\b", re.I)


def key_and_value(clause: str) -> tuple[str | None, str]:
    """ "My gym is Peak" gives both. "I live in Cork" has a value alone."""
    predicate, attribute = _PREDICATE.search(clause), _ATTRIBUTE.search(clause)
    if attribute and not (predicate and predicate.start() < attribute.start()):
        key = " ".join(
            word for word in attribute[1].split() if word.lower() not in ("new", "current", "own")
        )
        return key or None, attribute[2]
    if identifiers := codes(clause):
        label = [word for word in words(clause.partition(identifiers[0])[0]) if is_content(word)]
        return " ".join(label[-2:]) or None, identifiers[0]
    return None, predicate[1] if predicate else clause


def taste_and_scope(clause: str) -> tuple[str, str | None]:
    """What is liked or disliked, and where that holds."""
    fronted = _FRONTED_SCOPE.match(clause)
    rest = clause[fronted.end() :].strip() if fronted else clause
    taste = match[1] if (match := _TASTE.search(rest)) else rest
    if fronted:
        return taste, fronted[1][0].lower() + fronted[1][1:]
    if trailing := _TRAILING_SCOPE.search(taste):
        return taste[: trailing.start() + 1], trailing[1]
    return taste, None


def change_in(clause: str, sentence: str, message: str) -> Change | None:
    """A correction may be announced anywhere in the message, and an update anywhere in the sentence."""
    where = {"correction": message, "past": clause, "addition": clause, "update": sentence}
    for change, cues in _CHANGE:
        if cues.search(where[change].replace("’", "'")):
            return "update" if change == "past" and _PRESENT.search(clause) else change
    return None
