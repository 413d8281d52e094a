"""Sifting news from the small talk that fills a conversation between people."""

import re

from distill.analysts.local.read_cards.classifier import Odds, classifier
from distill.analysts.local.read_cards.filing import is_of_the_profile
from distill.analysts.local.second_opinion import odds_that
from distill.text.dates import mentions_date
from distill.text.english.grammar import has_finite_verb, is_noun
from distill.text.english.words import is_content, stems, words
from distill.text.names import name_stems

MIN_ODDS = 0.75
MIN_ODDS_WITH_A_NAME = 0.55
MIN_ODDS_OF_NOTE = 0.65
MIN_ODDS_OF_DETAIL = 0.5
CONCRETE = "The speaker names a specific activity, thing or place."
_POINTS_ELSEWHERE = re.compile(r"\b(?:it|that|they|one|he|she|things?|stuff)\b", re.I)
_NEEDS_THE_TALK = re.compile(
    r"\b(?:this(?! (?:week|month|year|morning|summer|past))|these|those|them|there|here|him|her"
    r"|some(?:thing|where|one|body)|each other|stuff|similar|the same)\b"
    r"|^(?:though|although|if|because|(?:at|in|on|during) the \w+,)(?!\w)"
    r"|^(?:i|we) (?:do|did|have|am) ?[-,]",
    re.I,
)
_DURATION = re.compile(r"\bfor (?:\w+ ){1,3}(?:days|weeks|months|years)\b")
_MUSES = re.compile(r"(?:i|we)\S* (?:\w+ ){0,3}(?:remember|wonder|know|feel)(?:ing)?\b", re.I)
_INTENDS = re.compile(r"'ll\b|\b(?:will|gonna|going to|should|have to|need to)\b", re.I)
_OPENS_WITH_SUBJECT = re.compile(
    r"(?:(?:[\w']+,? ){1,5}?)?(?:i|im|ive|we)\b|(?:my|our) "
    r"|(?-i:[A-Z])\w+(?:'s)? (?:is|has|and|\w+s) ",
    re.I,
)


def may_tell(text: str) -> bool:
    """A cheap test that spares the classifier most small talk."""
    is_personal = _OPENS_WITH_SUBJECT.match(text) or re.match(r"(?:he|she|his|her)\b", text, re.I)
    return bool(is_personal) and len(stems(text)) >= 2 and not re.search(r"\byour?\b", text, re.I)


def stands_alone(text: str) -> bool:
    """Whether it names something itself, before any "it" or "that" which points at the talk."""
    own_part = _DURATION.sub("", _POINTS_ELSEWHERE.split(text)[0])
    nouns = [word for word in words(own_part)[2:] if is_content(word) and is_noun(word)]
    is_whole = len(stems(own_part)) >= 2 and has_finite_verb(own_part)
    return bool(nouns) and is_whole and not _NEEDS_THE_TALK.search(text)


def is_news(text: str, odds: Odds) -> bool:
    if _MUSES.match(text) or classifier("news")([text])[0]["notable"] < MIN_ODDS_OF_NOTE:
        return False
    if name_stems(text):
        return odds["fact"] >= MIN_ODDS_WITH_A_NAME
    if odds["fact"] < MIN_ODDS or (_INTENDS.search(text) and not mentions_date(text)):
        return False
    return is_of_the_profile(text) or odds_that(CONCRETE, text) >= MIN_ODDS_OF_DETAIL
