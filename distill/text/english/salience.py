"""How likely a sentence is to be worth knowing later, judged by its form alone.

What somebody did, has or was promised is worth more than advice, opinion or a question.
"""

import math
import re
from collections.abc import Collection

from distill.text.english import concepts, privacy
from distill.text.english.date_phrases import date_phrases
from distill.text.english.name_phrases import name_spans

FRAGMENT_WORDS = 8

_OF_SELF = re.compile(r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur)\b|我")
_OF_LISTENER = re.compile(r"\byou(?:r|rs|rself)?\b", re.IGNORECASE)
_LEANS_ON_CONTEXT = re.compile(
    r"(?:it|that|this|they|these|those|he|she|but|or|because|yes|yeah|yep|no|here)\b", re.I
)
_PROMPTS = re.compile(r"^(?:Any|Got any|How|What)(?!.*\b(?:I|my)\b)|^(?!.*\b(?:I|my)\b).*\byour?\b")
_REQUESTS = re.compile(
    r"\b(?:I|[Ww]e|and)(?:['’]d like| would like| need| want|(?:['’]m| am) (?:call|look|try)ing)\b"
    r"|\b(?:[Cc]an|[Cc]ould) you help\b"
)
_REPORTS = re.compile(
    r"\b(?:I|we)(?:['’]ve| have| just| recently| finally| also){0,2} (?:\w{2,20}ed|went|got|had|"
    r"bought|took|made|won|lost|met|left|began|ran|found|sent|set)\b|\b(?:decided|agreed)\b",
    re.IGNORECASE,
)
_SETTLES = re.compile(
    r"\b(?:is|are|was|been) (?:now |all |successfully )?(?:confirmed|booked|scheduled|reserved|"
    r"cancell?ed|approved|declined|refunded|submitted|filed|updated|set)\b|"
    r"\b(?:to (?:confirm|summari[sz]e|recap)|in summary|unable to|(?:I|we) (?:cannot|can['’]t))\b",
    re.IGNORECASE,
)
_YOURS_IS = re.compile(r"\b[Yy]our (?:[\w-]+ ){1,3}(?:is|are|was|will)\b")
_SUPPOSES = re.compile(r"\b(?:if|can|could|might|may|usually|typically|hope|let['’]s)\b", re.I)


def is_fragment(sentence: str) -> bool:
    """Whether an answer is too short to be understood without its question."""
    is_short = concepts.count_words(sentence) <= FRAGMENT_WORDS
    return is_short and not _OF_SELF.search(sentence) and not sentence.endswith(("?", "？", "!"))


def is_bare_question(sentence: str) -> bool:
    """Whether it only prompts the listener, as "What are your plans for the summer?" does."""
    is_short = concepts.count_words(sentence) <= 2 * FRAGMENT_WORDS
    return is_short and sentence.endswith("?") and bool(_PROMPTS.search(sentence))


def is_request(sentence: str) -> bool:
    return bool(_REQUESTS.search(sentence))


def salience(said: str, by_assistant: bool, speakers: Collection[str]) -> float:
    """A factor around 1. `speakers` are the concepts by which the speakers address each other."""
    of_self, of_listener = _OF_SELF.search(said), _OF_LISTENER.search(said)
    is_question = said.endswith(("?", "？"))
    names = {concepts.concept_of(said[a:b].split()[0]) for a, b in name_spans(said) if a}
    names = names.difference(speakers)
    is_concrete = bool(names) or any(map(str.isdigit, said))
    signs = (
        (1.35, _REPORTS.search(said)),
        (1.5, _SETTLES.search(said)),
        (1.4, date_phrases(said, None) or "recently" in said),
        (1.3, names),
        (1.6, is_concrete and privacy.identifiers(said)),
        (0.8, _SUPPOSES.search(said)),
        (0.75 if of_self else 0.5, is_question),
        (0.75, _LEANS_ON_CONTEXT.match(said)),
        (0.7, said[:1].islower() or not said.endswith((".", "!", "?", "。", "！", "？"))),
        (0.4, said.startswith(("[", "("))),
    )
    own: tuple[tuple[float, object], ...]
    if by_assistant:
        own = ((0.6, True), (0.4, is_question), (1.6, is_concrete and _YOURS_IS.search(said)))
    else:
        own = ((1.25, of_self), (0.6, of_listener), (0.8, not (of_self or is_concrete)))
    return math.prod(factor for factor, present in (*signs, *own) if present)
