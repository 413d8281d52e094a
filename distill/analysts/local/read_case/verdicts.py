"""Reading the outcome, from what the assistant and its tools said and never from the user."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum
from functools import lru_cache
from itertools import groupby

from distill.analysts.jobs.read_case import Answer, Line, Question
from distill.analysts.local.read_case.choices import read_choice
from distill.analysts.local.read_case.excerpt import likeness
from distill.analysts.local.read_case.phrases import read_phrase
from distill.models.entailment import entailment_odds
from distill.snapshot.terms import terms
from distill.text.english import lexicon
from distill.text.english.refusals import refusal_among

MAX_TURNS = 4
SURE = 2.5
CLEAR = 1.5
CUE = 3.0
"""What a stock phrase of delay adds to the odds that nothing is decided yet."""
MAX_COURTESY_WORDS = 8
MAX_CLOSING_WORDS = 5

_YES_OR_NO = re.compile(r"(?:(was|were|is|are)|did|does|do|has|have|had|will|can) (.+?)\??", re.I)
_COURTESY = re.compile(
    r"\b(?:welcome|pleasure|glad to|happy to help|any ?time|take care|bye|goodbye|i understand"
    r"|have an? (?:good|great|nice|lovely))\b",
    re.IGNORECASE,
)
_REGRET = re.compile(r"\b(?:sorry|afraid|unfortunately|sadly|regret\w*)\b", re.IGNORECASE)
_DENIAL = re.compile(
    r"\b(?:cannot|unable|refus|declin|reject|den[yi]|ineligible|no\b|not\b)|n['’]t\b", re.IGNORECASE
)
_DELAY = re.compile(
    r"\b(?:let me (?:ask|check|find|look|see)|back to you|escalat|(?:for|under|be) review"
    r"|hear (?:from|back)|in touch|let you know|look(?:ing)? into"
    r"|passed (?:this|it|that)|forwarded|awaiting|yet\b)",
    re.IGNORECASE,
)
_THANKS = re.compile(
    r"(?:thanks|thank you|got it|ok|okay|right|great)(?:, \w+)?[.!]", re.IGNORECASE
)
_UNINFLECTED = lexicon.word_set("cut let put set")


class Verdict(Enum):
    YES = "yes"
    NO = "no"
    PENDING = "pending"


def read_outcome(question: Question, lines: Sequence[Line], about: str) -> Answer | None:
    """`lines` are sentences. The last clear verdict holds, as after an appeal."""
    sides = _sides(question, about)
    if sides is None:
        told = [each for each in lines if each.role != "user"]
        if question.values:
            return read_choice(question, told)
        return read_phrase(question, told, about)
    claim = _as_statement(question.text) or question.answered(sides[Verdict.YES])
    faint = None
    for turn in _turns(lines, f"{about} {question.text} {' '.join(question.values)}"):
        verdict, strength = _judge(about, " ".join(each.text for each in turn), claim)
        if verdict and (faint is None or strength > faint[1]):
            faint = verdict, strength, turn
        if verdict and strength > CLEAR:
            break
    if faint is None or faint[0] is Verdict.PENDING:
        return None
    verdict, _, turn = faint
    return question.answer(sides[verdict], turn[int(likeness(turn, claim).argmax())])


def may_refuse(lines: Sequence[Line]) -> bool:
    """A cheap test: a refusal hardly comes without a word of denial or regret."""
    told = " ".join(each.text for each in lines if each.role != "user")
    return bool(_REGRET.search(told) or _DENIAL.search(told))


@lru_cache(maxsize=256)
def _sides(question: Question, about: str) -> dict[Verdict, str] | None:
    """Which value stands for a request that was granted, and which for one that was refused."""
    statement = _as_statement(question.text)
    values = question.values or (("yes", "no") if statement else ())
    if len(values) != 2:
        return None
    refusal = refusal_among(values)
    if statement and (refusal is None or refusal.casefold() in ("no", "false")):
        asked = set(terms(statement))
        no = refusal or min(reversed(values), key=lambda value: len(asked & set(terms(value))))
        claims = ["The request was granted.", "The request was refused."]
        granted, refused = entailment_odds(f"{about}. {statement}", claims)
        if max(granted, refused) < 0:
            return None
        refusal = no if granted > refused else values[1 - values.index(no)]
    if refusal is None:
        return None
    return {Verdict.YES: values[1 - values.index(refusal)], Verdict.NO: refusal}


def _as_statement(question: str) -> str | None:
    """From "Was the fee waived?", "The fee was waived." Roughly: the model forgives grammar."""
    match = _YES_OR_NO.fullmatch(question.strip())
    if match is None or " or " in question:
        return None
    words = match[2].split()
    if match[1] and len(words) > 1:
        verbs = (n for n, word in enumerate(words) if n and _is_participle(words[n - 1], word))
        words.insert(max(verbs, default=len(words) - 1), match[1].lower())
    statement = " ".join(words)
    return f"{statement[0].upper()}{statement[1:]}."


def _is_participle(before: str, word: str) -> bool:
    is_verb = lexicon.word_classes(word) == {"VERB"} or word.endswith("ed") or word in _UNINFLECTED
    return is_verb and not lexicon.is_small_word(before)


def _turns(lines: Sequence[Line], subject: str) -> Iterator[list[Line]]:
    """The turns that may hold the verdict, latest first. Replies to side questions do not."""
    topic = set(terms(subject))
    main: list[list[Line]] = []
    is_aside = is_closing = asked = False
    for _, group in groupby(lines, key=lambda line: line.number):
        turn = list(group)
        text = " ".join(each.text for each in turn)
        on_topic, length = bool(topic & set(terms(text))), len(text.split())
        if turn[0].role == "user":
            is_aside = bool(main) and text.endswith("?") and not on_topic
            is_closing = bool(main) and not asked and length <= MAX_CLOSING_WORDS
            continue
        is_courtesy = _COURTESY.search(text) and length <= MAX_COURTESY_WORDS
        is_courtesy = is_courtesy or (is_closing and length <= MAX_CLOSING_WORDS)
        told = [e for e in turn if not (e.text.endswith("?") or _THANKS.fullmatch(e.text))]
        asked = "?" in text
        only_asks = asked and sum(len(each.text.split()) for each in told) <= 4
        if told and not only_asks and (on_topic or not (is_courtesy or is_aside)):
            main.append(told)
    if len(main) > MAX_TURNS:
        nearest = sorted(main[:-1], key=lambda turn: -likeness(turn, subject).max())
        main = sorted([*nearest[: MAX_TURNS - 1], main[-1]])
    yield from reversed(main)


def _judge(about: str, text: str, claim: str) -> tuple[Verdict | None, float]:
    """Refusals and delays are said outright. A yes is often only implied by what gets arranged."""
    premise = f"{about}. The assistant replies: {text}"
    stated, says_no = entailment_odds(premise, [claim, "The assistant says no."])
    delays = bool(_DELAY.search(text))
    if stated > SURE and says_no < 0 and not delays:
        return Verdict.YES, stated
    arranged, *waiting = entailment_odds(
        premise,
        [
            "It has been arranged.",
            "The decision is still pending.",
            "The assistant will find out and answer later.",
        ],
    )
    pending = max(waiting) + CUE * delays
    if pending > max(0, min(stated, SURE), 0 if delays else says_no - 1):
        return Verdict.PENDING, SURE + pending
    yes, no = max(stated, arranged - 1), says_no + 2 * bool(_REGRET.search(text))
    if no > -2 and no - yes > SURE:
        return Verdict.NO, no
    if delays and stated < SURE + CLEAR:  # a hand-over gets something arranged too
        return None, 0.0
    if yes > -0.5 and yes - no > 1:
        return Verdict.YES, yes
    if " but " in text:  # what follows it is what counts
        return _judge(about, text.rpartition(" but ")[2], claim)
    if max(no, pending) < -SURE <= yes and not _DENIAL.search(text):
        return Verdict.YES, yes
    if _DENIAL.search(text) and max(stated, pending) < -2 * SURE < no:
        return Verdict.NO, no
    return None, 0.0
