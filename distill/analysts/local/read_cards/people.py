"""Whom a claim is about. The model tells whether it is the speaker; this remembers the others."""

import re
from collections.abc import Collection
from typing import NamedTuple

from distill.analysts.jobs.read_cards import SELF, UNKNOWN
from distill.analysts.local.beings import kind_of
from distill.analysts.local.read_cards.marking import Mark, Marked, Part
from distill.text.english.grammar import is_noun, is_plural, lemmas
from distill.text.english.words import is_content

_INTRODUCED = re.compile(
    r"\b(?i:my|our|your|an?) (?:[a-z-]+ ){0,2}?([a-z-]+)(?:'s name is|,| is| is called| named"
    r"| called)? ([A-Z][a-zà-ÿ]+)"
)
_ASKED_AFTER = re.compile(r"\b(?i:your|my) ([a-z-]+)")
_THIRD_PERSON = re.compile(r"(he|she|his|her)(?:'?(s|ll))?\b", re.I)


class Person(NamedTuple):
    name: str | None
    relationship: str

    def called(self, speaker: str) -> str:
        if self.relationship in (SELF, UNKNOWN):
            return self.name or speaker
        return f"{speaker}'s {self.relationship} {self.name or ''}".strip()

    def is_named_in(self, text: str) -> bool:
        return any(each and each.lower() in text.lower() for each in self)


ONESELF = Person(None, SELF)


class Cast:
    """The people of one conversation, as far as it has been read."""

    def __init__(self, speakers: Collection[str]) -> None:
        self._named = {name.lower(): Person(name, SELF) for name in speakers}
        self._latest: Person | None = None

    def notice(self, text: str) -> None:
        """Remember who is introduced, for the "she" or the bare name that may follow."""
        for noun, name in _INTRODUCED.findall(text):
            if is_content(noun) and is_noun(noun) and is_content(name) and kind_of(noun) != "thing":
                self._meet(Person(name, noun))

    def notice_question(self, asked: str) -> None:
        """ "And your wife?" or "When is my son's visit?" tells whom the answer is about."""
        for noun in _ASKED_AFTER.findall(asked):
            if is_content(noun) and is_noun(noun) and kind_of(noun) == "family":
                self._meet(self._completed(Person(None, noun)))

    def about(self, mark: Mark, message: Marked) -> Person | None:
        """None where it is somebody else, and nothing tells who."""
        if mark.label("person") == SELF:
            return ONESELF
        people = [each for each in message.parts if each.label in ("relationship", "name")]
        within = [each for each in people if mark.span.start <= each.span.start < mark.span.end]
        earlier = [each for each in people if each.span.start < mark.span.start]
        if _THIRD_PERSON.match(mark.quote) and earlier:
            within = []
        if told := _one_person(within) or _one_person(earlier[::-1]):
            self._meet(self._completed(told, mark.label("context") == "leans"))
        return self._latest

    def _completed(self, person: Person, is_answer: bool = False) -> Person:
        if person.relationship == UNKNOWN:
            if is_answer and self._latest and not self._latest.name:
                person = person._replace(relationship=self._latest.relationship)
            return self._named.get((person.name or "").lower(), person)
        is_latest = self._latest and self._latest.relationship == person.relationship
        return self._latest if self._latest and is_latest and not person.name else person

    def _meet(self, person: Person) -> None:
        if person.name and person.relationship != UNKNOWN:
            self._named.setdefault(person.name.lower(), person)
        self._latest = person


def _one_person(parts: list[Part]) -> Person | None:
    """The first part, and the next if it is the other half of "my son Teo"."""
    if not parts:
        return None
    told = {each.label: each.text for each in reversed(parts[:2])}
    word = told.get("relationship", "")
    if word.isascii() and word.isalpha() and not lemmas(word) and kind_of(word) == "thing":
        return Person(told.get("name", word.title()), UNKNOWN)  # a name in lower case
    return Person(told.get("name"), told.get("relationship", UNKNOWN).lower())


def with_pronoun_spelt_out(clause: str, person: Person) -> str:
    """ "She's nine" as "my daughter Ada is nine"."""
    if not (pronoun := _THIRD_PERSON.match(clause)) or is_plural(person.relationship):
        return clause
    who, rest = person.called("my").replace("my's", "my"), clause[pronoun.end() :]
    if pronoun[1].lower() in ("his", "her"):
        return f"{who}'s{rest}"
    is_perfect = rest.startswith((" been", " got", " had"))
    verb = {"s": " has" if is_perfect else " is", "ll": " will"}.get(pronoun[2] or "", "")
    return f"{who}{verb}{rest}"
