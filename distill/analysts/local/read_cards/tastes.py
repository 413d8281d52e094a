"""Telling a taste or a standing instruction from a fact, a request or a passing remark."""

import re
from typing import Literal

from distill.analysts.local.read_cards.classifier import Odds
from distill.analysts.local.read_cards.frames import fronted_scope, taste_and_scope
from distill.analysts.local.second_opinion import odds_that
from distill.text.english.grammar import has_finite_verb, is_imperative
from distill.text.english.words import is_negated, stems

Polarity = Literal["like", "dislike"]
SURE = 0.8
WORTH_ASKING = 0.2
WORTH_ASKING_AMONG_FRIENDS = 0.6
STANDING = re.compile(
    r"\b(?:never|always|ever|from now on|stop|quit|no more|in future|going forward|whenever"
    r"|by default|anything (?:but|except))\b",
    re.I,
)
_FORBIDS = re.compile(
    r"(?:please,? )?(?:never|do not|don'?t|stop|quit|no more|avoid|anything (?:but|except))\b", re.I
)
_LIKES = re.compile(
    r"\b(?:(?:i|we) (?:\w+ly |also |still |do )?(?:love|like|prefer|enjoy|adore)"
    r"|(?:i|we)(?:'d| would) rather|favou?rite|fan of)\b",
    re.I,
)
_DISLIKES = re.compile(
    r"\b(?:hate|dislike|detest|loathe|can'?t (?:stand|bear)(?! for\b| up\b)|cannot (?:stand|bear)"
    r"|(?:don'?t|do not) (?:really )?(?:like|enjoy)|not a (?:\w+ )?fan)\b",
    re.I,
)
_HABITUALLY = re.compile(
    r"\b(?:i|we) (?P<always>always |usually |only )?(?:use|want|go for|go with|stick to|pick"
    r"|choose|think in)\b",
    re.I,
)
_ONE_WISH = re.compile(
    r"(?:'d| would) (?:really )?(?:like|love|prefer)\b|\b(?:hoping|always wanted|allerg\w+)\b", re.I
)
_OF_THE_MOMENT = re.compile(r"(?:it|this|that|these|those|them|how|what|your?|the idea)\b", re.I)


def instruction_in(text: str, odds: Odds) -> Polarity | None:
    """An order that is meant to outlast the conversation."""
    scope, order = fronted_scope(text)
    order = re.sub(r"^(?:from now on|in future|going forward|by default),? ", "", order, flags=re.I)
    if not (is_imperative(order) or _FORBIDS.match(order)) or not stems(order):
        return None
    telling = odds["like"] + odds["dislike"]
    is_general = scope and re.search(r"^when|\w{2}[^s\W]s\b|ing\b", scope)
    if (STANDING.search(text) and odds["chatter"] < 0.5) or (
        (is_general and telling >= WORTH_ASKING) or telling >= SURE
    ):
        return "dislike" if _FORBIDS.match(order) else "like"
    return None


def taste_in(text: str, odds: Odds, among_friends: bool) -> Polarity | None:
    """Whether the clause states a liking or a dislike of something that it names."""
    taste, _ = taste_and_scope(text)
    if _ONE_WISH.search(text) or _OF_THE_MOMENT.match(taste) or not stems(taste):
        return None
    likes, dislikes = _LIKES.search(text), _DISLIKES.search(text)
    telling = odds["like"] + odds["dislike"]
    if among_friends and telling < (WORTH_ASKING * 2 if likes else WORTH_ASKING_AMONG_FRIENDS):
        return None
    if re.search(r"\bused to (?:love|like|enjoy|adore)\b", text):
        return "dislike" if is_negated(text) or dislikes else None
    if likes and not dislikes and not is_negated(text[: likes.end()]) and odds["chatter"] < SURE:
        return "like"
    if dislikes and not is_negated(text[: dislikes.start()]) and odds["chatter"] < SURE:
        return "dislike"
    if not among_friends and _is_usage(text, odds):
        return "like"
    is_verdict = not among_friends and re.fullmatch(
        r"(?:[\w-]+ ){1,3}(?:is|are) \w+(?: \w+)?", text
    )
    if (
        (telling < WORTH_ASKING and not (is_verdict and odds["fact"] < SURE))
        or not has_finite_verb(text)
        or _OF_THE_MOMENT.match(text)
    ):
        return None
    polarities: list[Polarity] = ["like", "dislike"]
    polarities.sort(key=lambda each: -odds[each])
    for polarity in polarities[: 1 if among_friends else 2]:
        if odds_that(f"Someone {polarity}s something.", text) >= SURE:
            return polarity
    abstains = odds["dislike"] >= 0.5 and re.match(r"(?:i|we) (?:don'?t|never|won'?t)", text, re.I)
    return "dislike" if abstains and not among_friends else None


def _is_usage(text: str, odds: Odds) -> bool:
    """Whether it tells a liking by a custom: "in the garden I use metres", "I always pick B"."""
    custom = _HABITUALLY.search(text)
    is_scoped = fronted_scope(text)[0] or (taste_and_scope(text)[1] and odds["like"] >= 0.5)
    return bool(custom and (is_scoped or custom["always"]))
