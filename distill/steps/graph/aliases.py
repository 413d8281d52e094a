"""Which mentions mean the same entity. Where that is in doubt, they are kept apart."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from distill.analysts.jobs.identify_entities import Type
from distill.memory import memory_id
from distill.steps.graph.identifying import Identified
from distill.steps.graph.mentions import Mention, Sentence
from distill.text.english import lexicon
from distill.text.english.references import ONE_AT_A_TIME, ONE_OF_MANY, SAME_TITLE
from distill.text.english.words import stem


@dataclass(eq=False)
class Entity:
    name: str
    type: Type
    is_named: bool = True
    is_speaker: bool = False
    mentions: list[Mention] = field(default_factory=list)

    @cached_property
    def id(self) -> str:
        first = self.mentions[0]
        said = first.sentence
        anchor = said.conversation.id, said.message.id, said.text, first.span.start, first.form
        return memory_id("entity", said.conversation.user, *anchor)

    @cached_property
    def sentences(self) -> list[Sentence]:
        return list(dict.fromkeys(mention.sentence for mention in self.mentions))


def resolve(mentions: Sequence[Mention], identified: Identified) -> list[Entity]:
    """The entities, each with its mentions, in the order in which they first came up."""
    meant = _resolve_names(mentions, identified)
    meant |= _resolve_descriptions(mentions, meant, identified.types)
    meant |= _resolve_pronouns(mentions, meant)
    entities: dict[Entity, None] = {}
    for mention in mentions:
        entity = meant.get(mention)
        if entity and not (entity.is_speaker and mention.form == "name" and mention.is_address):
            entity.mentions.append(mention)
            entities[entity] = None
    return list(entities)


def _resolve_names(mentions: Sequence[Mention], identified: Identified) -> dict[Mention, Entity]:
    speakers = {each.text for each in mentions if each.form == "speaker"}
    types: dict[str, Type] = {**identified.types, **dict.fromkeys(speakers, "person")}
    named = [each for each in mentions if each.form in ("name", "speaker") and each.text in types]
    fuller = _fuller_names(list(dict.fromkeys(each.text for each in named)), types, speakers)
    for name, other in identified.synonyms.items():
        is_name = not other.startswith("my ") and other not in identified.synonyms
        if is_name and name in fuller and not fuller[name] and types[name] == types.get(other):
            fuller[name] = fuller.get(other) or [other]
    entities: dict[str, Entity] = {}
    meant = {}
    for _, group in groupby(named, key=lambda each: each.sentence.conversation.id):
        here: list[str] = []
        for mention in group:
            name = _full_name(mention.text, fuller[mention.text], here, types)
            here.append(name)
            meant[mention] = entities.setdefault(name, Entity(name, types[name]))
            meant[mention].is_speaker |= mention.form == "speaker"
    return meant


def _full_name(name: str, options: list[str], here: list[str], types: dict[str, Type]) -> str:
    """`here` are the full names that have come up in this conversation so far."""
    met = (each for each in here if each in options)
    if _title(name) and len(_words(name)) == 1:
        # Families share a surname, and the one who is addressed by it was introduced first.
        alike = [each for each in options if _title(each) == _title(name)]
        return next(met, alike[0] if len(alike) == 1 else name)
    if len(options) > 1:  # of two Sarahs, the one who last came up
        return [name, *(each for each in met if types[each] == "person")][-1]
    return options[0] if options else name


def _fuller_names(
    names: Sequence[str], types: dict[str, Type], speakers: set[str]
) -> dict[str, list[str]]:
    """For each name, the fullest names that it could be short for."""
    holding = defaultdict(list)
    for name in names:
        for key in {*_words(name), *_initials(name)}:
            holding[key].append(name)

    def could_stand_for(name: str) -> list[str]:
        if name in speakers:
            return []
        others = holding[_words(name)[-1]]
        fuller = [other for other in others if _is_short_for(name, other, types)]
        return fuller or [each for each in sorted(speakers) if _is_nickname(name, each)]

    fuller = {name: could_stand_for(name) for name in names}

    def fullest(name: str) -> list[str]:
        return [end for each in fuller[name] for end in fullest(each) or [each]]

    return {name: list(dict.fromkeys(fullest(name))) for name in names}


def _words(name: str) -> list[str]:
    words = [word.rstrip(".") for word in lexicon.plain(name).split()]
    return [word for word in words if word not in lexicon.TITLES and word != "the"] or words


def _initials(name: str) -> set[str]:
    """With and without those of small words, as in "BoE" and "WHO"."""
    letters = [word[0] for word in name.split()]
    return {"".join(each).casefold() for each in (letters, filter(str.isupper, letters))}


def _title(name: str) -> str:
    first = name.split()[0].rstrip(".").casefold()
    return SAME_TITLE.get(first, first) if first in lexicon.TITLES else ""


def _is_short_for(name: str, other: str, types: dict[str, Type]) -> bool:
    own, its = _words(name), _words(other)
    if (len(own), len(name), name) >= (len(its), len(other), other):
        return False
    if len({_title(name), _title(other)} - {""}) > 1:
        return False
    if own == its:
        return True
    if name.isupper() and len(name) > 2 and name.casefold() in _initials(other):
        return True
    if types[other] == "person":
        # A surname alone can look like anything, but "Jordan" the place is not Jordan Lee.
        is_personal = types[name] != "place" and (not _title(name) or own[-1] == its[-1])
        return is_personal and set(own) <= set(its) and bool({own[0], own[-1]} & {its[0], its[-1]})
    if types[other] == "thing" and its[-len(own) :] == own:
        # "Civic" for "Honda Civic", but neither "Flask" for "Setup Flask" nor "API" for "REST API"
        has_maker = len(its) == 2 and not lexicon.is_ordinary(its[0])
        return has_maker and types[name] != "place" and not name.isupper()
    is_distinct = len(own) > 1 or not lexicon.is_ordinary(name)
    return is_distinct and types[name] == types[other] == "organisation" and its[: len(own)] == own


def _is_nickname(name: str, speaker: str) -> bool:
    return 1 < len(name) < len(speaker.split()[0]) and speaker.startswith(name)


def _resolve_descriptions(
    mentions: Sequence[Mention], meant: dict[Mention, Entity], types: dict[str, Type]
) -> dict[Mention, Entity]:
    by_role: defaultdict[tuple[str, str], list[Mention]] = defaultdict(list)
    for mention in mentions:
        if mention.form == "description" and mention.term in types:
            # "My paintings" take in "my painting", but "my friends" are not "my friend".
            is_thing = types[mention.term] == "thing"
            by_role[mention.owner, stem(mention.text) if is_thing else mention.text].append(mention)
    found: dict[Mention, Entity] = {}
    votes: defaultdict[Entity, Counter[Type]] = defaultdict(Counter)
    for (owner, _), uses in by_role.items():
        kind = types[uses[0].term]
        bound = {e: meant[e.named] for e in uses if e.named and _fits(meant.get(e.named), e, kind)}
        unnamed = Entity(f"{owner}'s {uses[0].text}", kind, is_named=False)
        changes = [each.sentence.position for each in uses if each.is_new and bound]
        for use in uses:
            found[use] = bound.get(use) or _holder(use, changes, bound) or unnamed
        for entity in bound.values():
            votes[entity][kind] += 1
    for entity, kinds in votes.items():  # "my cat Oliver" says more than the name does
        entity.type = kinds.most_common(1)[0][0]
    return found


def _fits(entity: Entity | None, description: Mention, kind: Type) -> bool:
    """Not in "Thanks Ana, my car is fine" or "I sold my car, Ana"."""
    assert description.named
    if entity is None or entity.name == description.owner:
        return False
    if entity.is_speaker:
        return kind == "person" and not description.named.is_address
    is_being = kind in ("person", "animal")
    if description.text.endswith("s") and not description.text.endswith("ss") and is_being:
        return False  # "my friends Ana and Bo" makes neither of them "my friends"
    is_beside = description.named.span.start == description.span.end + 1
    return (is_being and is_beside) or kind == "animal" or is_being == (entity.type == "person")


def _holder(use: Mention, changes: Sequence[int], bound: dict[Mention, Entity]) -> Entity | None:
    """Whom "my dentist" means where no name is given: whoever was the dentist at that time.

    `changes` are the positions of the sentences that speak of "my new dentist".
    """
    at, noun = use.sentence.position, use.text.split()[-1]
    since = max((each for each in changes if each <= at), default=0)
    earlier = [each for each in bound if each.sentence.position <= at]
    if earlier and earlier[-1].sentence.position < since and not earlier[-1].is_new:
        earlier = []  # a new one has come, who has not been named yet
    later = [each for each in bound if each.sentence.position > at]
    if later and not since and any(at < each <= later[0].sentence.position for each in changes):
        later = []  # the one who is named later is new by then
    nearest = earlier[-1:] or later[:1]
    if not nearest:
        return None
    if nearest[0].sentence.conversation is use.sentence.conversation:
        return bound[nearest[0]]
    entity = bound[nearest[0]]
    is_kin = noun in lexicon.RELATIVES - ONE_AT_A_TIME
    has_several = len(set(bound.values())) > 1 and (is_kin or entity.type != "person")
    return None if noun in ONE_OF_MANY or has_several else entity


def _resolve_pronouns(
    mentions: Sequence[Mention], meant: dict[Mention, Entity]
) -> dict[Mention, Entity]:
    """A sentence that opens with "She" goes on about the one being of the sentence before."""
    beings: defaultdict[tuple[int, int], set[Entity]] = defaultdict(set)
    found: dict[Mention, Entity] = {}
    for mention in mentions:
        message, at = id(mention.sentence.message), mention.sentence.position
        if mention.form == "pronoun" and len(before := beings[message, at - 1]) == 1:
            (found[mention],) = before
        entity = found.get(mention) or meant.get(mention)
        if entity and entity.type in ("person", "animal") and not entity.is_speaker:
            beings[message, at].add(entity)
    return found
