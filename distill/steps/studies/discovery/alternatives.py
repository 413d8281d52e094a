"""Words that take each other's place in a group: alike in meaning, and seldom said together."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from distill.config.studies import StudyField
from distill.conversation import Conversation
from distill.models.similarity import embed
from distill.text.english import lexicon
from distill.text.english.field_names import is_sensitive
from distill.text.english.questions import kind_asked
from distill.text.english.tiers import tiers_of
from distill.text.english.words import is_content, stem, words
from distill.text.keys import in_snake_case
from distill.text.sentences import sentences
from distill.text.voices import read_message
from distill.wording import listed

MAX_WORDS = 200
MAX_VALUES = 12
MIN_LIKENESS = 0.5
MIN_LIKENESS_TO_NAME = 0.4
MAX_OVERLAP = 0.5
"""A word also comes up beside its rivals, as in "not red, but green"."""
MIN_COVERED = 0.8
UNNAMED = "kind"


def with_alternatives(
    fields: dict[str, StudyField], conversations: Sequence[Conversation], about: str, min_users: int
) -> dict[str, StudyField]:
    """They are the values of what an agent asks for, if they fit it, and else a field apart."""
    fields, kinds = dict(fields), _kinds_asked(conversations)
    for values in _alternatives(conversations, {stem(each) for each in words(about)}, min_users):
        near = (embed(kinds) @ embed(values).T).mean(axis=1)
        if kinds and near.max() >= MIN_LIKENESS_TO_NAME:
            kind = kinds.pop(int(near.argmax()))
            if not is_sensitive(kind):
                field = StudyField(question=f"What is the {kind}?", values=values)
                fields[in_snake_case(kind)] = field
        elif not fields:
            fields[UNNAMED] = StudyField(question=f"Which is it: {listed(values)}?", values=values)
    return fields


def _kinds_asked(conversations: Sequence[Conversation]) -> list[str]:
    told = (m for each in conversations for m in each.dialogue if m.role == "assistant")
    asked = {kind_asked(each) for m in told for each in sentences(read_message(m).own)}
    return sorted(filter(None, asked))


def _alternatives(
    conversations: Sequence[Conversation], given: Collection[str], min_users: int
) -> Iterator[tuple[str, ...]]:
    """Sets that nearly every conversation has one word of. Only common words can be among them."""
    places: dict[str, set[int]] = defaultdict(set)
    for place, conversation in enumerate(conversations):
        said = " ".join(read_message(m).own for m in conversation.dialogue if m.role == "user")
        for word in {each for each in words(said) if each.islower() and is_content(each)}:
            if stem(word) not in given and lexicon.word_classes(word) & {"NOUN", "ADJ"}:
                places[word].add(place)
    common = [w for w in places if len({conversations[n].user for n in places[w]}) >= min_users]
    left = sorted(common, key=lambda word: (-len(places[word]), word))[:MAX_WORDS]
    vectors = dict(zip(left, embed(left), strict=True))
    while left:
        first, *left = left
        chosen, covered = [first], set(places[first])
        for word in left:
            is_apart = len(places[word] & covered) <= MAX_OVERLAP * len(places[word])
            is_alike = vectors[word] @ vectors[first] >= MIN_LIKENESS and stem(word) != stem(first)
            if is_apart and is_alike and len(chosen) < MAX_VALUES:
                chosen.append(word)
                covered |= places[word]
        is_harmless = not any(map(tiers_of, chosen))
        if len(chosen) > 1 and is_harmless and len(covered) >= MIN_COVERED * len(conversations):
            left = [word for word in left if word not in chosen]
            yield tuple(sorted(chosen))
