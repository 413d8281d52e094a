"""What sort of answer a question wants, as far as its wording shows."""

import re

from distill.snapshot.terms import terms
from distill.text.english.lexicon import is_small_word

_TALKS = r"(?:conversations?|chats?|sessions?|discussions?|talks?|calls?|messages?|threads?)"
_ACCOUNT = re.compile(
    r"\b(?:summar(?:y|i[sz]e)|sum up|recap|overview|rundown|timeline|chronolog\w+|catch me up"
    r"|(?:what|which) (?:order|sequence)|(?:order|sequence) in which"
    r"|how\b.{1,80}\b(?:developed|evolved?|progressed|unfold(?:ed)?)"
    r"|what have (?:we|I) (?:been )?(?:discuss|talk|cover|work)\w*"
    rf"|(?:across|throughout|over) (?:all )?(?:of )?(?:my|our) (?:\w+ )?{_TALKS})\b",
    re.IGNORECASE,
)
_HANDS_OVER_WORK = re.compile(
    r"\b(?:write|draft|create|make|build|add) (?:me )?an? |\bhow (?:do|can|should|to) "
    r"|\bsummari[sz]e (?:this|these|the following)\b",
    re.IGNORECASE,
)
_FRAMING = frozenset(
    terms("""
    summary summarise summarize sum recap overview rundown timeline chronological catch order
    sequence develop evolve progress unfold walk list give tell provide describe explain show
    comprehensive complete detailed brief short full thorough main major key different various
    aspect thing item point topic bring raise mention discuss talk cover include conversation chat
    session discussion message thread time far past throughout
    two three four five six seven eight nine ten
    """)
)
_OF_A_REPLY = re.compile(
    r"\b(?:(?:did|had|have) you|you(?:['’]ve| have| had)? (?:\w+ly |once |just )?"
    r"(?:\w{2,}[^e\W]ed|said|told|gave|given|wrote|made|sent|showed|shown)"
    r"|your (?:\w+ )?(?:advice|answers?|recommendations?|suggestions?|tips?|reply|explanation)"
    r"|(?:did|has) the (?:assistant|agent))\b",
    re.IGNORECASE,
)
_FOR_SUGGESTIONS = re.compile(
    r"\b(?:recommend\w*|suggest\w*|advi[cs]e|ideas?|options?|tips|should (?:I|we)"
    r"|wh(?:at|ich|ere)(?:['’]s| is| are)? (?:some|a good|good|the best))\b",
    re.IGNORECASE,
)
_VERDICT = re.compile(
    r"\b(?:(?:can|could|may|will|would|do|does|am|are) (?:i|we|you|my|our|the|an?|s?he|they)"
    r"|eligib\w+|qualif\w+|allowed|entitled|must|policy|rule)\b",
    re.IGNORECASE,
)
_FIGURE = re.compile(
    r"\b(?:how (?:many|often)|ratio|share|percent\w*|proportion|average|median|usual\w*"
    r"|typical\w*|most|common\w*|tend|statistics?)\b",
    re.IGNORECASE,
)
_WORD = re.compile(r"[\w'’-]+")


def asks_for_account(query: str) -> bool:
    """Whether it wants many conversations gathered: a summary, a timeline or an order."""
    return bool(_ACCOUNT.search(query)) and not _HANDS_OVER_WORK.search(query)


def subject_of_account(query: str) -> str:
    """What such a question is about, without its words for the answer's form. It may be ""."""
    words = _WORD.findall(query)
    return " ".join(w for w in words if not is_small_word(w) and not _FRAMING.issuperset(terms(w)))


def asks_what_was_replied(query: str) -> bool:
    """Whether it is about the assistant's own words: "What did you recommend?"."""
    return bool(_OF_A_REPLY.search(query))


def asks_for_suggestions(query: str) -> bool:
    """Whether the right answer depends on who is asking, though the question may not say "me"."""
    return bool(_FOR_SUGGESTIONS.search(query)) and not asks_what_was_replied(query)


def asks_for_verdict(query: str) -> bool:
    return bool(_VERDICT.search(query))


def asks_for_figure(query: str) -> bool:
    """Whether it wants to know how common something is."""
    return bool(_FIGURE.search(query))
