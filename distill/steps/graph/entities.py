"""Entities as memories. A relation keeps its whole sentence, so that no condition is lost."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from distill.analysts.jobs.summarise import Line
from distill.analysts.local.summarise import extract
from distill.memory import Memory
from distill.steps.graph.aliases import Entity
from distill.steps.graph.mentions import Sentence
from distill.text.english import lexicon
from distill.text.english.concepts import tidy

MAX_SENTENCES_READ = 60
MAX_RELATED = 25
SENTENCES_A_RELATION = 3
LONGEST_LIST = 8
"""A sentence with more entities than this lists them, and does not relate them."""


def is_worth_keeping(entity: Entity) -> bool:
    """What the user named, and what the assistant did for them. The less sure must come up again.

    Only the user's messages count for that, since an assistant repeats whatever it is told.
    """
    told = [each for each in entity.mentions if each.sentence.is_users]
    recurs = len({id(each.sentence.message) for each in told}) > 1
    if not entity.is_named:
        return recurs or (bool(told) and entity.type in ("person", "animal"))
    if entity.is_speaker or any(each.form == "description" for each in entity.mentions):
        return True
    is_one_word = " " not in entity.name
    if is_one_word and entity.type == "person":  # not the agent who was greeted, and thanked
        return not all(each.is_address for each in told)
    if is_one_word and _may_be_no_name(entity):
        return recurs
    return bool(told) or any(each.is_report for each in entity.sentences)


def _may_be_no_name(entity: Entity) -> bool:
    """An abbreviation, a word made from a name ("Paris-based"), or a word of the dictionary."""
    name = entity.name
    is_known_place = entity.type == "place" and lexicon.is_proper_noun(name)  # "Turkey"
    is_derived = "-" in name and name.rpartition("-")[2].islower()
    return name[:-1].isupper() or is_derived or (lexicon.is_ordinary(name) and not is_known_place)


def entities_by_sentence(entities: Sequence[Entity]) -> dict[Sentence, list[Entity]]:
    found = defaultdict(list)
    for entity in entities:
        for sentence in entity.sentences:
            found[sentence].append(entity)
    return found


def lines_of(sentences: Sequence[Sentence]) -> list[Line]:
    return [
        Line(number, tidy(each.text), each.message.speaker, each.day)
        for number, each in enumerate(sentences, start=1)
    ]


def entity_memories(entities: Sequence[Entity], max_words: int) -> list[Memory]:
    together = entities_by_sentence(entities)
    return [_memory(entity, together, max_words) for entity in entities]


def _memory(entity: Entity, together: dict[Sentence, list[Entity]], max_words: int) -> Memory:
    said, aliases = entity.sentences, _aliases(entity)
    read = said[-MAX_SENTENCES_READ:]
    if entity.is_speaker:  # most of what anybody says begins with "I"
        read = [each for each in said if len(together[each]) > 1][-MAX_SENTENCES_READ:] or read
    summary = extract(lines_of(read), max_words, titled=False)
    relations = _relations(entity, together)
    quoted = {said[0], *(read[n - 1] for n in summary.cites), *(each for _, each in relations)}
    quoted.update(said[-SENTENCES_A_RELATION:])
    also = f"; also {', '.join(aliases)}" if aliases else ""
    return Memory(
        id=entity.id,
        kind="entity",
        user=said[0].conversation.user,
        text=f"{entity.name[0].upper()}{entity.name[1:]} ({entity.type}{also}). {summary.body}",
        valid_from=said[0].conversation.time_of(said[0].message),
        sources=[each.source for each in sorted(quoted, key=lambda each: each.position)],
        data={
            "name": entity.name,
            "type": entity.type,
            "form": _form(entity),
            "aliases": aliases,
            "mentions": len(said),
            "relations": [_relation(*each) for each in relations],
            **summary.marks,
        },
    )


def _form(entity: Entity) -> str:
    return "speaker" if entity.is_speaker else "name" if entity.is_named else "description"


def _aliases(entity: Entity) -> list[str]:
    forms = (
        f"{each.owner}'s {each.text}" if each.form == "description" else each.text
        for each in entity.mentions
    )
    return [form for form in dict.fromkeys(forms) if form and form != entity.name]


def _relations(
    entity: Entity, together: dict[Sentence, list[Entity]]
) -> list[tuple[Entity, Sentence]]:
    """The strongest first, each with its latest sentences."""
    shared = defaultdict(list)
    for sentence in entity.sentences:
        for other in together[sentence] if len(together[sentence]) <= LONGEST_LIST else ():
            if other is not entity:
                shared[other].append(sentence)
    strongest = sorted(shared, key=lambda other: -len(shared[other]))[:MAX_RELATED]
    return [(other, each) for other in strongest for each in shared[other][-SENTENCES_A_RELATION:]]


def _relation(target: Entity, sentence: Sentence) -> dict[str, Any]:
    return {
        "target": target.id,
        "name": target.name,
        "sentence": sentence.text,
        "speaker": sentence.message.speaker,
        "day": sentence.day or None,
        "conversation_id": sentence.conversation.id,
        "message_id": sentence.message.id,
    }
