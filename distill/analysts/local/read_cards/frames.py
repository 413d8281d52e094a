"""What grammar gives away of a statement: its key and value, its scope, and any change."""

import re

from distill.analysts.jobs.read_cards import Change
from distill.text.english.words import is_content, stems, words
from distill.text.figures import codes

_ATTRIBUTE = re.compile(
    r"\b(?:my|our|your|the|his|her) ((?:[\w'-]+ ){0,5}?[\w'-]+)(?: is| are| was|:) (?:now "
    r"|called |named )?(.+)",
    re.I,
)
_PREDICATE = re.compile(r"\b(?:i|we)(?:'\w+| am| are)? (.+)", re.I)
_TASTE = re.compile(
    r"\b(?:(?:love|like|prefer|enjoy|adore|hate|dislike|avoid|want|use|detest|loathe)s?|stand|bear"
    r"|fan of|into|stick to|(?:stop|quit) \w+ing|never \w+(?: me)?|anything (?:but"
    r"|except)) (?!it\b)(.+)",
    re.I,
)
_FRONTED_SCOPE = re.compile(
    r"((?:for|when|whenever|while|on|in|at|during|with|if) .{2,80}?)(?:,| (?=(?:i|we|please"
    r"|always|never|use|keep|give|go|just|be)\b))",
    re.I,
)
_TRAILING_SCOPE = re.compile(
    r"\S (?:only )?((?:for(?! me\b| sure\b| now\b)|when|whenever|while|during|before|after|unless"
    r"|if|at (?!all\b|least\b)|(?:in|on) (?=[^,;]*s\b|the |my )) ?[^,;]{2,80})",
    re.I,
)
_TOPICALISED = re.compile(r"((?:\w+ ){0,2}\w+s),? (?:I|we) (?:want|like|prefer) ", re.I)
_CUES: dict[Change, str] = {
    "correction": (
        r"misread|mistyped|misspoke|typo|i meant|correction|my mistake|scratch that|wait,? no"
        r"|oops|(?:that'?s|that is|that was|got it) (?:wrong|incorrect|not right|not true)"
    ),
    "past": (
        r"back (?:when|in|then)|(?<!am )(?<!'m )(?<!got )(?<!get )used to|when (?:i|we) (?:was"
        r"|were|lived|worked|had)|(?:my|our) (?:old|former|previous|last) (?:\w+ ){1,2}(?:was"
        r"|had)|previously|formerly|growing up|years ago"
    ),
    "addition": (r"also|as well|too$|second|another|additional|in addition|on the side|other"),
    "update": (
        r"now|new|no longer|any ?more|these days|instead|switch\w*|chang(?:ed|ing|e (?:it|that"
        r"|my))|moved|relocated|started|joined|promoted|became|quit|stop(?:ped)?|left|sold|traded"
        r"|replaced|gave up|cancell?ed|rescheduled|postponed|pushed|(?:went|gone|going|goes"
        r"|put)(?: \w+){0,3} up to|(?:down|back) to|bumped|upped|doubled|halved|ditched|revised"
        r"|first (?:day|week) at|(?:am|'m|is|came|come) off|raised|lowered|increased|reduced?"
        r"|dropped|upgraded|downgraded|updated|again|still (?:have|has)|brings?|bringing"
        r"|make (?:it|that)|broke up|laid off|from \S*\d\S* to \S*\d\S*|(?:(?:\w+ed|up|down) from"
        r"|not) \S*\d\S*"
    ),
}
_CHANGES = {change: re.compile(rf"\b(?:{cues})(?!\w)", re.I) for change, cues in _CUES.items()}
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


def fronted_scope(clause: str) -> tuple[str | None, str]:
    """The context that a clause opens with ("for work emails, …"), and the rest."""
    if fronted := _FRONTED_SCOPE.match(clause):
        return fronted[1][0].lower() + fronted[1][1:], clause[fronted.end() :].strip()
    return None, clause


def taste_and_scope(clause: str) -> tuple[str, str | None]:
    """What is liked or disliked, and where that holds."""
    scope, rest = fronted_scope(clause)
    taste = match[1] if (match := _TASTE.search(rest)) and stems(match[1]) else rest
    if not scope and (trailing := _TRAILING_SCOPE.search(taste)):
        return taste[: trailing.start() + 1], trailing[1]
    if not scope and (topic := _TOPICALISED.match(clause)):
        return taste, f"for {topic[1].lower()}"
    return taste, scope


def announces_update(text: str) -> bool:
    return bool(_CHANGES["update"].search(text))


def change_in(clause: str, sentence: str, message: str) -> Change | None:
    """A correction may be announced anywhere in the message, an update anywhere in the sentence."""
    where = {"correction": message, "past": clause, "addition": clause, "update": sentence}
    for change, cues in _CHANGES.items():
        if cues.search(where[change].replace("’", "'")):
            return "update" if change == "past" and _PRESENT.search(clause) else change
    return None
