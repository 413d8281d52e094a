"""Where a speaker stops speaking and hands over a text: "Please translate this: …"."""

import re

LEAD_IN_CHARACTERS = 160

_TEXT = (
    r"(?:abstract|article|bio|chapter|contract|cv|document|draft|e-?mail|essay|excerpt|letter|logs?"
    r"|lyrics|memo|message|paragraph|passage|poem|post|resume|review|script|sentence|speech|story"
    r"|text|thread|transcript|tweet)s?"
)
_WORK_ON_TEXT = (
    r"(?:translate|proofread|summari[sz]e|re(?:write|word|phrase)|paraphrase|edit|shorten|polish"
    r"|critique|(?:reply|respond) to)"
)
_POINTER = r"(?:this|these|following|below|attached|here(?:['’]s| is| are))"
_ASKED = r"(?:^|[,;] |\b(?:you|please|pls|(?<=\w )to|me|and|now|also|just) )"
_BEFORE_A_COLON = re.compile(
    rf"{_ASKED}{_WORK_ON_TEXT}\b"
    rf"|\b{_POINTER} (?:(?!(?:in|into|to|for|on|with|about) )[\w'’-]+ ){{0,3}}{_TEXT}"
    rf"(?: (?:from|by|to|that|I|we|my|he|she)\b.*)?$"
    r"|\b(?:wrote|writes|sent|says|reads|texted|e-?mailed|messaged|posted|replied)"
    r"(?: (?:me|us|this|back|the following|\w+day))*$",
    re.IGNORECASE,
)
_BEFORE_A_GAP = re.compile(
    rf"{_ASKED}{_WORK_ON_TEXT} (?:.* )?(?:following|below|this {_TEXT})\b",
    re.IGNORECASE,
)
_COLON = re.compile(r"[:：](?=\s|$)")
_FORWARDED = re.compile(
    r"-{2,} ?(?:forwarded|original) message|begin forwarded message|from: .*@", re.IGNORECASE
)


def handed_over_at(line: str) -> int | None:
    """Where in a line the speaker's own words end, if what follows is such a text."""
    if _FORWARDED.match(line[:LEAD_IN_CHARACTERS]):
        return 0
    for colon in _COLON.finditer(line):
        if _BEFORE_A_COLON.search(_lead_in(line, colon.start())):
            return colon.end()
    return len(line) if _BEFORE_A_GAP.search(_lead_in(line, len(line))) else None


def _lead_in(line: str, end: int) -> str:
    """The last sentence or label before a position."""
    return re.split(r"[.!?:] ", line[max(0, end - LEAD_IN_CHARACTERS) : end])[-1]
