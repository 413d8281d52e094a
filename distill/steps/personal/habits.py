"""Preferences that nobody stated: the same choice, made in separate conversations."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from distill.analysts.jobs.read_cards import SELF
from distill.memory import memory_id
from distill.steps.personal.consolidation import Belief
from distill.steps.personal.observations import THE_USER, Observation
from distill.text.english.words import is_content, stem, stems, words

MAX_PHRASE_WORDS = 4


def habits(
    user: str, found: Sequence[Observation], stated: Sequence[Belief], min_conversations: int
) -> list[Belief]:
    """A belief for each phrase that the values of enough of a person's own choices share."""
    choices = defaultdict[tuple[str, tuple[str, ...]], list[Observation]](list)
    spelling: dict[tuple[str, ...], str] = {}
    for each in found:
        if each.claim.kind == "choice" and each.relationship == SELF:
            for phrase in _phrases(each.claim.value):
                choices[each.person, tuple(map(stem, phrase))].append(each)
                spelling.setdefault(tuple(map(stem, phrase)), " ".join(phrase))
    tastes = defaultdict(list)
    for belief in stated:
        if belief.wording.is_preference and not belief.ended_by:
            for word in stems(belief.wording.claim.value):
                tastes[belief.wording.person, word].append(belief)
    made, used = [], set[tuple[str, str]]()
    for (person, phrase), alike in sorted(choices.items(), key=lambda item: -len(item[0][1])):
        fresh = {each.conversation for each in alike if (each.id, phrase[0]) not in used}
        if len(fresh) < min_conversations:
            continue
        used |= {(each.id, word) for each in alike for word in phrase}
        said = [b for b in tastes[person, phrase[0]] if set(phrase) <= stems(b.wording.claim.value)]
        if not any(belief.wording.claim.kind == "like" for belief in said):
            habit = _habit(user, spelling[phrase], alike)
            if said:  # a stated dislike outranks behaviour
                habit.ended_by, habit.successor = said[-1].evidence[-1], said[-1]
            made.append(habit)
    return made


def _phrases(value: str) -> list[tuple[str, ...]]:
    found: list[tuple[str, ...]] = []
    for part in value.lower().split(","):
        said = words(part)
        for length in range(MAX_PHRASE_WORDS, 0, -1):
            runs = (tuple(said[at : at + length]) for at in range(len(said) - length + 1))
            found += [run for run in runs if all(map(is_content, run))]
    return list(dict.fromkeys(found))


def _habit(user: str, phrase: str, choices: Sequence[Observation]) -> Belief:
    first = choices[0]
    who = "The user" if first.person == THE_USER else first.person
    times = len({each.conversation for each in choices})
    scopes = {each.claim.scope for each in choices}
    scope = scopes.pop() if len(scopes) == 1 else None
    where = f" ({scope})" if scope else ""
    offset = first.claim.value.lower().find(phrase)
    wording = replace(
        first,
        id=memory_id("preference", user, first.id, offset),
        claim=first.claim.model_copy(update={"kind": "like", "value": phrase, "scope": scope}),
        text=f'{who} usually chooses "{phrase}"{where}, as in {times} separate conversations.',
        dates=[],
    )
    return Belief([wording, *choices[1:]], wording)
