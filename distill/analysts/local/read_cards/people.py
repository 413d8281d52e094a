"""Whom a clause is about."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from distill.analysts.jobs.read_cards import SELF, UNKNOWN
from distill.analysts.local.read_cards.classifier import classifier, likeliest
from distill.text.english.grammar import has_verb, is_noun, is_plural, lemmas
from distill.text.english.words import is_content

MIN_ODDS_OF_A_BEING = 0.5
_NAME = r"(?:Dr\.? |Mrs?\.? |Ms\.? )?[A-Z][a-zà-ÿ]+(?: [A-Z][a-zà-ÿ]+){0,2}"
_OWNED = re.compile(r"\b(?i:my|our|your)((?: [\w-]+){1,4})")
_INTRODUCED = re.compile(rf"\b([a-z-]+),? (?:named|called) ({_NAME})")
_NAMED_NEXT = re.compile(rf"(?:,| is called| is named|'s name is| is)? ({_NAME})")
_FIRST_PERSON = re.compile(r"\b(?:i|im|ive|we|my|our|me|mine)\b", re.I)
_THIRD_PERSON = re.compile(r"(he|she|his|her)(?:'?(s|ll))?\b", re.I)


class Person(NamedTuple):
    name: str | None
    relationship: str

    def called(self, speaker: str) -> str:
        if self.relationship == SELF:
            return self.name or speaker
        return f"{speaker}'s {self.relationship} {self.name or ''}".strip()


ONESELF = Person(None, SELF)


class Cast:
    """The people of one conversation, as far as it has been read."""

    def __init__(self, speakers: Collection[str]) -> None:
        self._named = {name: Person(name, SELF) for name in speakers}
        self._latest: Person | None = None

    def notice(self, text: str) -> None:
        """Remember who is mentioned, for the "she" or the bare name that may follow."""
        for owned in _OWNED.finditer(text):
            if person := _being(text, owned):
                self._meet(person)
        for noun, name in _INTRODUCED.findall(text):
            if kind_of(noun) != "thing":
                self._meet(Person(name, noun))

    def change_subject(self) -> None:
        """From here on, "she" is nobody who has been mentioned so far."""
        self._latest = None

    def about(self, clause: str) -> tuple[Person | None, str]:
        """The clause's subject, if it is anybody, and the clause with a leading "she" spelt out."""
        if pronoun := _THIRD_PERSON.match(clause):
            return self._latest, self._spelt_out(clause, pronoun) if self._latest else clause
        first = _FIRST_PERSON.search(clause)
        if first and (owned := _OWNED.match(clause, first.start())):
            person = _being(clause, owned)
            if person and _is_subject(clause, owned, person):
                return person, clause
        opening = re.match(rf"({_NAME})(?:'s)? (\w+)", clause)
        if opening and opening[1] in self._named:
            self._latest = self._named[opening[1]]
            return self._latest, clause
        if opening and not first and _is_bare_name(opening[1]) and "VERB" in lemmas(opening[2]):
            return Person(opening[1], UNKNOWN), clause
        return (ONESELF if first else None), clause

    def owner_of(self, phrase: str) -> Person:
        """Whom a question or a detail concerns: "wife's name", "Ada's dose", "is he insured?"."""
        for word in re.findall(r"[\w-]+(?:'s)?", phrase):
            bare = word.removesuffix("'s")
            if bare in self._named:
                person = self._named[bare]
            elif bare != word and bare.islower() and is_noun(bare) and kind_of(bare) != "thing":
                return Person(None, bare)
            elif word.lower() in ("he", "she", "him", "his", "her") and self._latest:
                person = self._latest
            else:
                continue
            # What a doctor or an agent did or said is news of the user.
            if person.relationship != SELF and kind_of(person.relationship) != "person":
                self._latest = person
                return person
        return ONESELF

    def _meet(self, person: Person) -> None:
        if person.name:
            self._named[person.name] = self._named[person.name.split()[0]] = person
        if is_plural(person.relationship):
            self._latest = None  # "he" is not "my brothers"
        elif person.name or not self._latest or self._latest.relationship != person.relationship:
            self._latest = person

    def _spelt_out(self, clause: str, pronoun: re.Match[str]) -> str:
        assert self._latest
        name, relationship = self._latest
        who = name if relationship == SELF else f"my {relationship} {name or ''}".strip()
        rest = clause[pronoun.end() :]
        if pronoun[1].lower() in ("his", "her"):
            return f"{who}'s{rest}"
        is_perfect = rest.startswith((" been", " got", " had"))
        verb = {"s": " has" if is_perfect else " is", "ll": " will"}.get(pronoun[2] or "", "")
        return f"{who}{verb}{rest}"


@lru_cache(maxsize=10_000)
def kind_of(noun: str) -> str:
    """family, person, pet or thing."""
    odds = classifier("nouns")([f"my {noun}"])[0]
    return likeliest(odds) if 1 - odds["thing"] > MIN_ODDS_OF_A_BEING else "thing"


def _being(text: str, owned: re.Match[str]) -> Person | None:
    """The person or animal in a phrase such as "my best friend Ada"."""
    found, end = None, owned.start(1)
    for word in owned[1].split():
        is_plain = word.islower() or word.isupper()
        if not is_plain or not (is_content(word) or word in ("new", "other", "own")):
            break
        end += len(word) + 1
        if is_noun(word) and kind_of(word.lower()) != "thing":
            found = word.lower(), end
        elif found:
            is_compound = "VERB" not in lemmas(word) and "NOUN" in lemmas(word)  # my dog food
            found = None if is_compound else found
            break
    if not found:
        return None
    name = _NAMED_NEXT.match(text, found[1])
    return Person(name[1] if name and is_content(name[1].split()[0]) else None, found[0])


def _is_subject(clause: str, owned: re.Match[str], person: Person) -> bool:
    """Not in "my dentist is Dr Ito" or "my GP changed my dose", which tell of the speaker."""
    if has_verb(clause[: owned.start()]) or re.search(r"\band I\b", clause[: owned.end() + 12]):
        return False
    if kind_of(person.relationship) != "person":
        return True
    rest = clause[owned.start(1) :]
    return not re.search(
        rf"{re.escape(person.relationship)} (?:for [\w ]{{3,20}} )?is (?:now |called )?(?:[A-Z]"
        rf"|dr\b)|\b(?:my|me)\b",
        rest,
    )


def _is_bare_name(name: str) -> bool:
    return " " not in name and is_content(name) and not lemmas(name)
