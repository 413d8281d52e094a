"""Reading what a user says."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from distill.analysts.jobs.read_cards import SELF, UNKNOWN, Claim, Kind, Turn
from distill.analysts.jobs.subjects import SUBJECTS
from distill.analysts.local.read_cards.answers import bare_answer, label_asked_for
from distill.analysts.local.read_cards.choices import own_options
from distill.analysts.local.read_cards.classifier import Odds, classifier, likeliest
from distill.analysts.local.read_cards.clauses import CONDITION, Clause
from distill.analysts.local.read_cards.filing import has_a_subject, subject_for
from distill.analysts.local.read_cards.frames import change_in, key_and_value, taste_and_scope
from distill.analysts.local.read_cards.people import ONESELF, Cast, Person
from distill.analysts.local.read_cards.small_talk import is_news, stands_alone
from distill.analysts.local.read_cards.tastes import STANDING, instruction_in, taste_in
from distill.analysts.local.read_cards.third_person import (
    THE_USER,
    as_sentence,
    is_safe_to_retell,
    retold,
)
from distill.text.dates import mentions_date
from distill.text.english.grammar import has_finite_verb, is_imperative, lemmas
from distill.text.english.words import stems, words
from distill.text.figures import codes, figures
from distill.text.names import name_stems

SURE = 0.8
MIN_ODDS = 0.5
MIN_ODDS_WITH_DETAILS = 0.2
MIN_ODDS_OF_A_CHOICE = 0.25
"""Low, because a choice comes to nothing unless it recurs."""
MAX_ANSWER_WORDS = 16
_REMEMBER = re.compile(
    r"(?:please |can you |could you )?(?:remember|don'?t forget|do not forget|never forget"
    r"|keep in mind|note|make a note|for future reference)(?: this| that)?[,:]? "
    r"(?!when\b|how\b|to\b|the time\b)",
    re.I,
)
_OWNED_THING = re.compile(
    r"\b(?:[Mm]y|[Oo]ur) ((?:[a-z-]+ ){0,2}(?:\d{4} )?[A-Z][\w-]+(?: [A-Z\d][\w-]*){0,3})"
)
_HAS_SUBJECT = re.compile(r"\b(?:i|im|ive|we)\b|^(?:my|our) ", re.I)
_POINTS_BACK = re.compile(r"(?:it|its|that|thats|this|they|he|she|there|those|these)\b", re.I)
_DANGLES = re.compile(
    r"^(?:\S+ ){1,4}(?:it|that|them|those|this|anything)\b(?! (?:week|month|year))", re.I
)
_DECIDES = re.compile(r"let's|(?:i|we)(?:'ll| will)|(?:i|we)(?:'d like| want| need) to", re.I)


@dataclass(frozen=True)
class Scene:
    """What a clause is read against."""

    turn: Turn
    cast: Cast
    question: str | None
    """What the assistant has just asked."""
    topic: str | None
    """The last thing that the user called "my …", which an "it" in the question may mean."""
    listener: str
    is_service: bool = False
    """A call to a firm is full of remarks that hold only for the call."""

    @property
    def speaker(self) -> str:
        return self.turn.name or THE_USER


def read_among_friends(clause: Clause, odds: Odds, scene: Scene) -> Iterator[Claim]:
    """People talking to each other give no orders, and make far more small talk."""
    person, text = scene.cast.about(clause.text)
    scene.cast.notice(text)
    if not person or not stands_alone(text):
        return
    if polarity := taste_in(text, odds, among_friends=True):
        yield statement(clause, text, polarity, person, scene)
    elif is_news(text, odds):
        yield statement(clause, text, "fact", person, scene)


def read_clause(clause: Clause, odds: Odds, scene: Scene, is_first: bool) -> Iterator[Claim]:
    remember = _REMEMBER.match(clause.text)
    person, text = scene.cast.about(clause.text[remember.end() if remember else 0 :])
    scene.cast.notice(text)
    if remember:
        odds = classifier("acts")([text])[0]
        kind: Kind = instruction_in(text, odds) or taste_in(text, odds, False) or "fact"
        claim = statement(clause, text, kind, person or ONESELF, scene)
        yield claim.model_copy(update={"lasting": True})
    elif clause.is_question:
        yield from _in_passing(clause, scene)
        if odds["choice"] >= MIN_ODDS:
            yield from _choice(clause, scene)
    elif polarity := instruction_in(text, odds):
        yield _instruction(clause, text, polarity, scene)
    elif not codes(text) and (polarity := taste_in(text, odds, among_friends=False)):
        if person or not _POINTS_BACK.match(text):
            yield statement(clause, text, polarity, person or ONESELF, scene)
    elif _is_bare(text, person) and is_first and (answer := _answer(clause, odds, scene)):
        yield answer
    elif _is_fact(text, odds, person, scene):
        is_stranger = person and person.relationship == UNKNOWN
        is_kept_anyway = codes(text) or mentions_date(text) or scene.question
        about = ONESELF if not person or (is_stranger and is_kept_anyway) else person
        yield statement(clause, text, "fact", about, scene)
        if odds["choice"] >= MIN_ODDS_OF_A_CHOICE:
            yield from (each for each in _choice(clause, scene) if each.kind == "choice")
    elif is_first and (answer := _answer(clause, odds, scene)):
        yield answer
    elif likeliest(odds) == "choice" or _may_be_an_order(text, odds, person):
        yield from _choice(clause, scene)
    elif odds["suppose"] < MIN_ODDS:
        yield from _in_passing(clause, scene)


def _is_bare(text: str, person: Person | None) -> bool:
    """Whether it does not say whom it is about."""
    return (not person or person.relationship == UNKNOWN) and not _HAS_SUBJECT.search(text)


def _may_be_an_order(text: str, odds: Odds, person: Person | None) -> bool:
    if re.match(r"\w+ me an? ", text) or (text.endswith("please") and not has_finite_verb(text)):
        return odds["request"] < MIN_ODDS
    return not person and odds["choice"] >= MIN_ODDS_OF_A_CHOICE


def _is_fact(text: str, odds: Odds, person: Person | None, scene: Scene) -> bool:
    if odds["suppose"] >= MIN_ODDS and not CONDITION.search(text):
        return False
    if codes(text):
        return True
    if is_imperative(text) or not (stems(text) or figures(text)):
        return False
    telling = odds["fact"] + (odds["like"] + odds["dislike"]) / 2
    is_detailed = bool(name_stems(text) or figures(text) or mentions_date(text))
    if CONDITION.search(text) and re.search(r"'ll\b|\bwill\b|going to\b|'m \w+ing\b", text):
        return len(stems(text)) >= 4 and odds["chatter"] + odds["request"] < MIN_ODDS
    if not person:
        is_sentence = has_finite_verb(text) and not _POINTS_BACK.match(text)
        if mentions_date(text) and len(stems(text)) >= 2 and not _POINTS_BACK.match(text):
            return telling >= MIN_ODDS
        return is_sentence and telling >= (MIN_ODDS if is_detailed else 0.9) and has_a_subject(text)
    if not (_HAS_SUBJECT.search(text) or has_finite_verb(text) or is_detailed):
        return False
    if not is_detailed and _DANGLES.search(text):
        return False
    if not is_detailed and (scene.is_service or telling < SURE) and not has_a_subject(text):
        return False
    is_expected = (scene.question or is_detailed) and max(odds["suppose"], odds["choice"]) < telling
    return telling >= (MIN_ODDS_WITH_DETAILS if is_expected else MIN_ODDS)


def statement(clause: Clause, text: str, kind: Kind, person: Person, scene: Scene) -> Claim:
    told = retold(text, scene.speaker, scene.listener)
    # To an assistant, "you" is as often anybody, or the reader of a draft.
    says_you = not (scene.turn.name or scene.is_service) and "you" in words(text.lower())
    if says_you or not is_safe_to_retell(text):
        told = f'{scene.speaker} said: "{text}"'
    elif told == text and person == ONESELF:
        told = f"{scene.speaker} says: {text}"
    key, value = key_and_value(text)
    subject, scope = "life.taste", scene.question
    if kind == "fact":
        subject = subject_for(text)
        if not key and scene.question and scene.turn.text.startswith(clause.sentence):
            key = label_asked_for(scene.question)
    else:
        value, scope = taste_and_scope(text)
        key = value
    return Claim(
        message=scene.turn.number,
        quote=clause.quote,
        kind=kind,
        text=as_sentence(told),
        subject=subject,
        key=key or subject.split(".")[1],
        value=value,
        person=person.name,
        relationship=person.relationship,
        scope=scope,
        change=change_in(text, clause.sentence, scene.turn.text),
        lasting=kind == "dislike" and bool(STANDING.search(text)),
    )


def _instruction(clause: Clause, text: str, polarity: Kind, scene: Scene) -> Claim:
    """An order is given in the user's own words: retold, it would lose its addressee."""
    claim = statement(clause, text, polarity, ONESELF, scene)
    return claim.model_copy(update={"text": as_sentence(f'{scene.speaker} asks: "{text}"')})


def _answer(clause: Clause, odds: Odds, scene: Scene) -> Claim | None:
    question = scene.question
    if not question or len(clause.text.split()) > MAX_ANSWER_WORDS or odds["suppose"] >= MIN_ODDS:
        return None
    answer = bare_answer(clause.quote.replace("’", "'"))
    label = label_asked_for(question) or (scene.topic if re.search(r"\bit$", question) else None)
    person = scene.cast.owner_of(f"{question} {answer}")
    is_personal = person != ONESELF or re.search(r"\b(?:your?|any)\b", question, re.I)
    is_name = answer.istitle() and stems(answer) and (label or not lemmas(answer))
    if figures(answer) or name_stems(answer) or is_name:
        is_wanted = bool(label or is_personal or figures(answer) or (is_name and scene.is_service))
    else:
        says_something = stems(answer) and not re.match(r"(?:i|we|no|not|none)\b", answer, re.I)
        is_wanted = bool(is_personal and says_something) and odds["chatter"] < (
            0.7 if label else 0.2
        )
    repeats_question = stems(answer) and stems(answer) <= stems(label or "") and not figures(answer)
    is_order = likeliest(odds) == "choice" and not label and not codes(answer)
    if not is_wanted or repeats_question or is_order:
        return None
    told = retold(answer, scene.speaker, scene.listener)
    if label:
        owners = r"his|her|their" if person == ONESELF else r"his|her|their|[\w-]+'s"
        label = re.sub(rf"^(?:(?:{owners}) )+", "", label).replace("your ", "their ")
        text = f"{person.called(scene.speaker)}'s {label}: {told}"
    else:
        text = f'asked "{question}?", {scene.speaker} answered: {told}'
    subject = subject_for(f"my {label}: {answer}" if label else f"{question}? {answer}")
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
        scope=question,
        change=change_in(answer, clause.sentence, scene.turn.text),
    )


def _choice(clause: Clause, scene: Scene) -> Iterator[Claim]:
    """Evidence of a habit, and a fact too where it names a date, a place or a thing."""
    fact = statement(clause, clause.text, "fact", ONESELF, scene)
    if _is_report(clause):
        if name_stems(clause.text) and not _POINTS_BACK.match(clause.text):
            yield fact
        return
    if SUBJECTS[fact.subject].profile:  # ordering dog food does not say who somebody is
        fact = fact.model_copy(update={"subject": "plans.order"})
    if not re.match(r"(?:i|we)\b", clause.text, re.I):
        wish = re.sub(r"^(?:can you|could you|please) ", "", clause.text, flags=re.I)
        picked = re.match(r"let's (?:go with|do) (.+)", wish, re.I)
        told = f"chose {picked[1]}" if picked else f'asked: "{wish}"'
        fact = fact.model_copy(update={"text": as_sentence(f"{scene.speaker} {told}")})
    if options := own_options(clause.text, scene.turn.text):
        yield fact.model_copy(update={"kind": "choice", "value": options, "scope": None})
    is_decision = _DECIDES.match(clause.text) or fact.change == "update"
    is_kept = name_stems(clause.text) or (is_decision and not _DANGLES.search(clause.text))
    if is_kept and len(stems(clause.text)) >= 2:
        yield fact


def _is_report(clause: Clause) -> bool:
    """Whether it tells what somebody else did or wants, which is no choice of the speaker's."""
    is_wish = clause.is_question or re.search(
        r"^(?:i|we|let)\b|\b(?:would be|is fine|works)\b", clause.text, re.I
    )
    return (
        not is_wish
        and not is_imperative(clause.text)
        and has_finite_verb(clause.text.split(",")[0])
    )


def _in_passing(clause: Clause, scene: Scene) -> Iterator[Claim]:
    """What a question or a request takes for granted: "oil for my 2014 Outback?"."""
    if CONDITION.search(clause.text):
        return
    for owned in _OWNED_THING.finditer(clause.text):
        if re.search(r"\b(?:in|to|at|for|from|on|with|of) [A-Z\d]", owned[1]):
            continue  # "my address in Austria" names a place, not the thing
        if stems(owned[1]) & name_stems(f"a {owned[1]}"):
            person, _ = scene.cast.about(f"{owned[0]} is here")
            person = person if person and person.relationship != UNKNOWN else ONESELF
            is_own = person.relationship == SELF
            thing = owned[1] if is_own else f"{person.relationship} named {person.name}"
            article = "an" if thing[0].lower() in "aeiou" else "a"
            yield statement(clause, f"I have {article} {thing}", "fact", person, scene)
