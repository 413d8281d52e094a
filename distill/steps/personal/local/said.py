"""Reading what a user says."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

from distill.steps.personal.claims import SELF, UNKNOWN, Claim, Kind, Turn
from distill.steps.personal.grammar import has_verb, is_base_verb, is_noun
from distill.steps.personal.local.answers import bare_answer, label_asked_for
from distill.steps.personal.local.classifier import Odds, classifier, likeliest
from distill.steps.personal.local.clauses import CONDITION, Clause
from distill.steps.personal.local.frames import change_in, key_and_value, taste_and_scope
from distill.steps.personal.local.people import ONESELF, Cast, Person, kind_of
from distill.steps.personal.local.voice import THE_USER, as_sentence, retold
from distill.steps.personal.words import codes, figures, is_content, names, stems, words

MIN_ODDS = 0.5
MIN_ODDS_OF_AN_ANSWER = 0.25
MIN_ODDS_AMONG_FRIENDS = 0.8
"""People talking to each other make far more small talk than people talking to an assistant."""
MAX_ANSWER_WORDS = 16
_REMEMBER = re.compile(
    r"(?:please |can you |could you )?(?:remember|don'?t forget|do not forget|never forget|keep in mind|note|make a note"
    r"|for future reference)(?: this| that)?[,:]? (?!when\b|how\b|to\b|the time\b)",
    re.I,
)
_STANDING = re.compile(
    r"\b(?:never|always|ever|from now on|stop|quit|no more|in future|whenever|by default|anything (?:but|except))\b",
    re.I,
)
_NOT_THEIR_HABIT = re.compile(
    r"\b(?:this once|one[- ](?:time|off)|for a change|gift|present|for (?:him|her|them|a friend))\b",
    re.I,
)
_POINTS_ELSEWHERE = re.compile(
    r"\b(?:it|this|that|these|those|them|they|there|here|you|your|one)\b", re.I
)
_OWNED_THING = re.compile(
    r"\b(?:[Mm]y|[Oo]ur) ((?:[a-z-]+ ){0,2}(?:\d{4} )?[A-Z][\w-]+(?: [A-Z\d][\w-]*){0,3})"
)


@dataclass(frozen=True)
class Scene:
    """What a clause is read against."""

    turn: Turn
    cast: Cast
    question: str | None
    """What the assistant has just asked."""
    listener: str
    among_friends: bool


def read_clause(clause: Clause, odds: Odds, scene: Scene, is_first: bool) -> Iterator[Claim]:
    remember = _REMEMBER.match(clause.text) if not scene.among_friends else None
    text = clause.text[remember.end() :] if remember else clause.text
    person, text = scene.cast.about(text)
    scene.cast.notice(text)
    if remember:
        act = likeliest(classifier("acts")([text])[0])
        claim = _statement(
            clause, text, act if act in ("like", "dislike") else "fact", person or ONESELF, scene
        )
        yield claim.model_copy(update={"lasting": True})
    elif clause.is_question:
        yield from _in_passing(clause, scene)
        if odds["choice"] >= MIN_ODDS and not scene.among_friends:
            yield from _choice(clause, scene)
    elif act := _telling_act(text, odds, person, scene):
        yield _statement(clause, text, act, person or ONESELF, scene)
    elif is_first and person in (None, ONESELF) and (answer := _answer(clause, odds, scene)):
        yield answer
    elif not scene.among_friends:
        if likeliest(odds) == "choice":
            yield from _choice(clause, scene)
        elif odds["suppose"] < MIN_ODDS:
            yield from _in_passing(clause, scene)


def _telling_act(text: str, odds: Odds, person: Person | None, scene: Scene) -> str | None:
    """fact, like or dislike, if the clause is worth keeping as one."""
    act = max(("fact", "like", "dislike"), key=odds.__getitem__)
    telling = odds["fact"] + odds["like"] + odds["dislike"]
    if not stems(text) and not figures(text):
        return None
    if scene.among_friends:
        return act if person and telling >= MIN_ODDS_AMONG_FRIENDS and _stands_alone(text) else None
    if person is None or text.lower().startswith(
        ("never ", "stop ", "always ", "please ", "don't ")
    ):
        is_rule = _STANDING.search(text) or (taste_and_scope(text)[1] and odds[act] >= 0.7)
        if act != "fact":
            return act if is_rule and telling >= MIN_ODDS else None
        is_specific = codes(text) or figures(text) or names(text) or odds[act] >= 0.85
        is_sentence = re.match(
            r"(?:the|their|\w+ number|(?!it\b|that\b|this\b)[\w ]{3,30} (?:is|was|has))\b",
            text,
            re.I,
        )
        return (
            act if is_sentence and is_specific and has_verb(text) and telling >= MIN_ODDS else None
        )
    if codes(text) and odds["suppose"] < MIN_ODDS:
        return "fact"
    if (
        CONDITION.search(text)
        and re.search(r"'ll\b|\bwill\b|going to\b", text)
        and len(stems(text)) >= 4
    ):
        return "fact" if odds["chatter"] + odds["request"] < MIN_ODDS else None
    is_detailed = bool(names(text) or figures(text))
    is_expected = (
        (scene.question or is_detailed) and odds["suppose"] < telling and odds["choice"] < telling
    )
    return act if telling >= (MIN_ODDS_OF_AN_ANSWER if is_expected else MIN_ODDS) else None


def _stands_alone(text: str) -> bool:
    """Whether it names something itself, before any "it" or "that" which points at the talk around it."""
    own_part = _POINTS_ELSEWHERE.split(
        re.sub(r"\bthis (?=week|month|year|morning|summer)", "", text)
    )[0]
    nouns = [word for word in words(own_part)[2:] if is_content(word) and is_noun(word)]
    return bool(nouns) and len(stems(own_part)) >= 2 and not re.search(r"\byour?\b", text, re.I)


def _statement(clause: Clause, text: str, act: str, person: Person, scene: Scene) -> Claim:
    speaker = scene.turn.name or THE_USER
    told = retold(text, speaker, scene.listener)
    is_order = (
        is_base_verb(text.split()[0])
        or _STANDING.match(text)
        or text.lower().startswith(("please", "don't"))
    )
    if act != "fact" and (is_order or told == text) and person == ONESELF:
        told = (
            f"{speaker} asks: {retold(text, speaker, 'you') if 'you' not in text.lower() else told}"
        )
    elif told == text and person == ONESELF:
        told = f"{speaker} says: {text}"
    subject = classifier("subjects").label(text)
    key, value = key_and_value(text)
    scope = scene.question if act == "fact" else None
    if act != "fact":
        value, scope = taste_and_scope(text)
        key, subject = value, "life.taste"
    elif not key and scene.question:
        key = (
            label_asked_for(scene.question)
            if clause.sentence in scene.turn.text[: len(clause.sentence)]
            else None
        )
    return Claim(
        message=scene.turn.number,
        quote=clause.quote,
        kind=cast(Kind, act),
        text=as_sentence(told),
        subject=subject,
        key=key or subject.split(".")[1],
        value=value,
        person=person.name,
        relationship=person.relationship,
        scope=scope,
        change=change_in(text, clause.sentence, scene.turn.text),
        lasting=act == "dislike" and bool(_STANDING.search(text)),
    )


def _answer(clause: Clause, odds: Odds, scene: Scene) -> Claim | None:
    if not scene.question or len(clause.text.split()) > MAX_ANSWER_WORDS:
        return None
    answer, label = bare_answer(clause.quote.replace("’", "'")), label_asked_for(scene.question)
    is_detailed = bool(
        figures(answer) or names(f"it {answer}") and not has_verb(answer.lower()) or names(answer)
    )
    is_personal = re.search(r"\byour?\b", scene.question, re.I)
    is_wanted = (is_detailed and (label or is_personal or figures(answer))) or (
        label and is_personal and stems(answer) and odds["chatter"] < 0.8
    )
    if (
        not is_wanted
        or odds["suppose"] >= MIN_ODDS
        or re.match(r"(?:i|we)\b", answer, re.I)
        and not is_detailed
    ):
        return None
    speaker = scene.turn.name or THE_USER
    person = scene.cast.owner_of(label or "")
    told = retold(answer, speaker, scene.listener)
    if label:
        label = re.sub(
            r"^(?:his|her) ",
            f"{person.name or person.relationship}'s " if person != ONESELF else "",
            label,
        )
        text = f"{speaker}'s {label.replace('your ', 'their ')}: {told}"
    else:
        text = f'asked "{scene.question}?", {speaker} answered: {told}'
    subject = classifier("subjects").label(f"my {label or scene.question}: {answer}")
    return Claim(
        message=scene.turn.number,
        quote=clause.quote,
        kind="fact",
        text=as_sentence(text),
        subject=subject,
        key=label or subject.split(".")[1],
        value=answer,
        person=person.name,
        relationship=person.relationship,
        scope=scene.question,
        change=change_in(answer, clause.sentence, scene.turn.text),
    )


def _choice(clause: Clause, scene: Scene) -> Iterator[Claim]:
    """Evidence of a habit, and a fact too where it names a date, a place or a thing."""
    fact = _statement(clause, clause.text, "fact", ONESELF, scene)
    if not re.match(r"(?:i|we)\b", clause.text, re.I):
        wish = re.sub(
            r"^(?:let's (?:go with|do)|can you|could you|please) ", "", clause.quote, flags=re.I
        )
        speaker = scene.turn.name or THE_USER
        verb = (
            "chose" if wish != clause.quote and clause.text.lower().startswith("let") else "asked"
        )
        fact = fact.model_copy(update={"text": as_sentence(f"{speaker} {verb}: {wish}")})
    for_another = any(
        kind_of(noun) != "thing"
        for noun in re.findall(r"\bfor (?:my|our) ([a-z-]+)", scene.turn.text)
    )
    if not for_another and not _NOT_THEIR_HABIT.search(scene.turn.text):
        yield fact.model_copy(
            update={"kind": "choice", "value": _options(clause.text), "scope": None}
        )
    is_decision = re.match(
        r"let's|(?:i|we)(?:'ll| will)|(?:i|we)(?:'d like| want| need) to", clause.text, re.I
    )
    if (names(clause.text) or is_decision or fact.change == "update") and len(
        stems(clause.text)
    ) >= 2:
        yield fact


def _options(order: str) -> str:
    """What was chosen, less the verb of ordering and the names, which vary or say nothing of taste."""
    order = re.sub(
        r"^(?:(?:can|could) (?:you|i) |(?:i|we)(?:'d like|'ll| want| need)(?: to)? |let's |please )",
        "",
        order,
        flags=re.I,
    )
    first, _, rest = order.partition(" ")
    takes_object = re.match(r"(?:me|us|an?|the|it|my|some|two|with)\b", rest, re.I)
    return rest if is_base_verb(first) and takes_object else order


def _in_passing(clause: Clause, scene: Scene) -> Iterator[Claim]:
    """What a question or a request takes for granted: "oil for my 2014 Outback?"."""
    if scene.among_friends or CONDITION.search(clause.text):
        return
    for owned in _OWNED_THING.finditer(clause.text):
        if stems(owned[1]) & names(f"a {owned[1]}"):
            article = "an" if owned[1][0].lower() in "aeiou" else "a"
            person, _ = scene.cast.about(f"{owned[0]} is here")
            person = person if person and person.relationship != UNKNOWN else ONESELF
            thing = (
                owned[1]
                if person.relationship == SELF
                else f"{person.relationship} named {person.name}"
            )
            yield _statement(clause, f"I have {article} {thing}", "fact", person, scene)
