"""Preferences that nobody stated: the same choice, made in separate conversations."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from distill.analysts.jobs.read_cards import SELF, Claim
from distill.memory import memory_id
from distill.steps.personal.checking import THE_USER, CheckedClaim
from distill.steps.personal.consolidation import Card
from distill.text.english.grammar import is_imperative
from distill.text.english.words import is_content, stem, stems, words
from distill.text.figures import codes
from distill.text.values import with_values

MAX_PHRASE_WORDS = 4


def habits(
    user: str, found: Sequence[CheckedClaim], stated: Sequence[Card], min_conversations: int
) -> list[Card]:
    """A card for each phrase that the values of enough of a person's own choices share."""
    choices = defaultdict[tuple[str, tuple[str, ...]], list[CheckedClaim]](list)
    spelling: dict[tuple[str, ...], str] = {}
    for each in found:
        if each.claim.kind == "choice" and each.relationship == SELF and _is_an_option(each.claim):
            for phrase in _phrases(each.claim.value):
                choices[each.person, tuple(map(stem, phrase))].append(each)
                spelling.setdefault(tuple(map(stem, phrase)), " ".join(phrase))
    tastes = defaultdict(list)
    for card in stated:
        if card.wording.is_preference and not card.ended_by:
            for word in stems(card.wording.claim.value):
                tastes[card.wording.person, word].append(card)
    made, used = [], set[tuple[str, str]]()
    for (person, phrase), alike in sorted(choices.items(), key=lambda item: -len(item[0][1])):
        fresh = {each.conversation for each in alike if (each.id, phrase[0]) not in used}
        if len(fresh) < min_conversations:
            continue
        used |= {(each.id, word) for each in alike for word in phrase}
        said = [b for b in tastes[person, phrase[0]] if set(phrase) <= stems(b.wording.claim.value)]
        if not any(card.wording.claim.kind == "like" for card in said):
            habit = _habit(user, spelling[phrase], alike)
            if said:  # a stated dislike outranks behaviour
                habit.ended_by, habit.successor = said[-1].evidence[-1], said[-1]
            made.append(habit)
    return made


def _is_an_option(choice: Claim) -> bool:
    """Something that could be chosen again: no record with a code, and no whole sentence."""
    said = choice.value.lower().replace("’", "'").removeprefix("please ")
    is_a_sentence = is_imperative(said) or said.startswith(("i ", "i'", "we ", "we'"))
    return not codes(choice.value) and not (is_a_sentence and choice.value == choice.quote)


def _phrases(value: str) -> list[tuple[str, ...]]:
    found: list[tuple[str, ...]] = []
    for part in value.lower().split(","):
        said = words(part)
        for length in range(MAX_PHRASE_WORDS, 0, -1):
            runs = (tuple(said[at : at + length]) for at in range(len(said) - length + 1))
            found += [run for run in runs if all(map(is_content, run))]
    return list(dict.fromkeys(found))


def _habit(user: str, phrase: str, choices: Sequence[CheckedClaim]) -> Card:
    first = choices[0]
    who = "The user" if first.person == THE_USER else first.person
    times = len({each.conversation for each in choices})
    scopes = {each.claim.scope for each in choices}
    scope = scopes.pop() if len(scopes) == 1 else None
    where = f" ({scope})" if scope else ""
    offset = first.claim.value.lower().find(phrase)
    text, values = with_values(
        f'{who} usually chooses "{phrase}"{where}, as in {times} separate conversations.', []
    )
    wording = replace(
        first,
        id=memory_id("preference", user, first.id, offset),
        claim=first.claim.model_copy(update={"kind": "like", "value": phrase, "scope": scope}),
        text=text,
        values=values,
    )
    return Card([wording, *choices[1:]], wording)
