"""From descriptions of a group's first cases to a study of the whole group."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from distill.analysts.jobs.describe_case import VERDICTS, Description, Detail
from distill.conditions import plain
from distill.config.studies import OUTCOME, Study, StudyField
from distill.conversation import Conversation
from distill.models.similarity import embed
from distill.snapshot.terms import terms
from distill.text.english import lexicon
from distill.text.english.field_names import is_sensitive
from distill.text.english.privacy import scrub
from distill.text.english.requests import subject_words
from distill.text.keys import in_snake_case
from distill.text.names import personal_names
from distill.wording import label, listed

FOUNDERS = 3
"""Only the first cases name a study, so that its name stays as more arrive."""
MAX_FIELDS = 3
MAX_CHARACTERS = 200
MAX_NAME_CHARACTERS = 48
SAME_FIELD = 0.7

Fields = dict[str, StudyField]


class Example(NamedTuple):
    opening: str
    conversation: Conversation
    description: Description


def propose(
    examples: Sequence[Example],
    taken: Collection[str],
    refine: Callable[[Fields, str], Fields] = lambda fields, about: fields,
) -> Study | None:
    """None if the cases have no subject, or nothing in their text to count.

    `taken` names are not given. `refine` has the last word on the fields that the text gives.
    """
    names = {name for each in examples for name in personal_names(each.conversation)}
    subject = _described(examples[:FOUNDERS], names) or _shared_words(examples[:FOUNDERS], names)
    if subject is None:
        return None
    name, about = subject
    asked = refine(_publishable(_common_fields(examples, about, names)), about)
    outcome = _outcome(examples, names)
    # Metadata can be counted without a study. It is worth one only where it may explain something.
    fields = asked | _publishable(_recorded_fields(examples)) if asked or outcome else {}
    if not fields:
        return None
    numbered = (f"{name}_{n}" if n > 1 else name for n in range(1, len(taken) + 2))
    return Study(
        name=next(each for each in numbered if each not in taken),
        about=about,
        fields=dict(list(fields.items())[:MAX_FIELDS]),
        outcome=outcome,
    )


def _publishable(fields: Iterable[tuple[str, StudyField]]) -> Fields:
    return {name: each for name, each in fields if name != OUTCOME and not is_sensitive(name)}


def _described(founders: Sequence[Example], names: Collection[str]) -> tuple[str, str] | None:
    """The name and the sentence of the description that is most like the others."""
    given = [(_as_name(d.name or ""), d.about or "") for *_, d in founders]
    usable = [(n, about) for n, about in given if n and _is_shareable(f"{label(n)} {about}", names)]
    usable = [(name, about) for name, about in usable if about]
    return usable[_most_typical([about for _, about in usable])] if usable else None


def _shared_words(founders: Sequence[Example], names: Collection[str]) -> tuple[str, str] | None:
    values = {
        term for *_, d in founders for e in d.details if not e.asked for term in terms(e.value)
    }
    users, spellings = Counter[str](), dict[str, str]()
    for founder in founders:
        words = subject_words(scrub(founder.opening, names))
        nouns = {"".join(terms(word)): word for word in words}
        users.update(term for term in nouns if term not in values)
        spellings = nouns | spellings
    # A word that the dictionary lacks may be a name, unless every one of them uses it.
    shared = [
        spellings[term]
        for term, n in users.most_common()
        if n == len(founders) or (n > 1 and lexicon.is_ordinary(spellings[term]))
    ][:2]
    shared = [word.lower() if lexicon.is_ordinary(word) else word for word in shared]
    if not (name := _as_name(" ".join(shared))):
        return None
    return name, f"The conversation is about: {listed(shared, 'and')}"


def _common_fields(
    examples: Sequence[Example], about: str, names: Collection[str]
) -> Iterator[tuple[str, StudyField]]:
    """The details that half of the cases have, by any name, or that an agent asked for."""
    alike: dict[int, list[Detail]] = defaultdict(list)
    details = [
        detail
        for each in examples
        for detail in {_as_name(d.name): d for d in each.description.details}.values()
        if _as_name(detail.name) and _is_shareable(f"{label(detail.name)} {detail.question}", names)
    ]
    vectors = embed([f"{label(each.name)}: {each.question}" for each in details])
    for place, detail in enumerate(details):
        firsts = (
            first
            for first in alike
            if details[first].name == detail.name
            or (
                vectors[first] @ vectors[place] >= SAME_FIELD and _may_match(details[first], detail)
            )
        )
        alike[next(firsts, place)].append(detail)
    for group in sorted(alike.values(), key=len, reverse=True):
        first = group[0]
        only_repeats = all(set(terms(each.value)) <= set(terms(about)) for each in group)
        is_common = 2 * len(group) >= len(examples) or any(each.asked for each in group)
        if is_common and not only_repeats and first.question.strip():
            kind: Literal["number"] | None = "number" if first.is_number else None
            yield _as_name(first.name), StudyField(question=first.question, type=kind)


def _may_match(one: Detail, other: Detail) -> bool:
    """Numbers of different names are different things: questions about them all sound alike."""
    return not (one.is_number or other.is_number)


def _recorded_fields(examples: Sequence[Example]) -> Iterator[tuple[str, StudyField]]:
    """Metadata that every case has, in a few recurring values."""
    for key in sorted(examples[0].conversation.metadata):
        values = [each.conversation.metadata.get(key) for each in examples]
        is_plain = all(isinstance(each, str | bool) for each in values) and key == _as_name(key)
        if is_plain and 1 < len(set(map(plain, values))) <= len(values) / 2:
            yield key, StudyField.model_validate({"from": f"metadata.{key}"})


def _outcome(examples: Sequence[Example], names: Collection[str]) -> StudyField | None:
    if len({each.conversation.outcome for each in examples} - {None}) > 1:
        return StudyField.model_validate({"from": OUTCOME})
    decisions = [each.description.decision for each in examples if each.description.decision]
    questions = [each.question for each in decisions if _is_shareable(each.question, names)]
    if not any(questions) or all(each.value != "refused" for each in decisions):
        return None
    return StudyField(question=next(filter(None, questions)), values=VERDICTS)


def _most_typical(texts: Sequence[str]) -> int:
    vectors = embed(texts)
    return int((vectors @ vectors.T).sum(axis=1).round(4).argmax())


def _as_name(words: str) -> str:
    return in_snake_case(words)[:MAX_NAME_CHARACTERS]


def _is_shareable(text: str, names: Collection[str]) -> bool:
    return len(text) <= MAX_CHARACTERS and scrub(text, names) == text
