"""Every mention of a person, place, organisation or thing in one user's conversations."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from distill.conversation import Conversation, Message
from distill.memory import Source
from distill.text.english import references
from distill.text.english.descriptions import descriptions
from distill.text.english.name_phrases import capitalised_inside
from distill.text.english.salience import salience
from distill.text.names import find_names
from distill.text.quotes import quotations
from distill.text.stretch import Span, blanked
from distill.text.voices import read_message

MAX_SENTENCE_CHARACTERS = 600
MAX_MESSAGE_CHARACTERS = 8000
"""What goes on for longer was pasted, and its names are not of the user's life."""
MAX_REPLY_CHARACTERS = 600
"""An assistant that goes on for longer is explaining or advising. What it did, it says first."""
THE_USER = "the user"


@dataclass(frozen=True, eq=False)
class Sentence:
    position: int
    """Its place among all the user's sentences, in time order."""
    conversation: Conversation
    message: Message
    text: str
    span: Span
    """Where it stands in the stored message."""
    own: str
    """The text less its heading, long quotations and template fields, which mention nothing."""

    @property
    def day(self) -> str:
        when = self.conversation.time_of(self.message)
        return when.date().isoformat() if when else ""

    @property
    def source(self) -> Source:
        return Source(
            self.conversation.id, self.message.id, self.message.content[slice(*self.span)]
        )

    @property
    def is_users(self) -> bool:
        return self.message.role == "user"

    @property
    def is_report(self) -> bool:
        """Whether the assistant tells in it of something done or settled."""
        return not self.is_users and salience(self.text, True, ()) >= 1


@dataclass(eq=False)
class Mention:
    sentence: Sentence
    span: Span
    form: Literal["name", "description", "speaker", "pronoun"]
    """A named speaker is mentioned by saying "I"."""
    text: str
    """The name, or the noun of a description."""
    owner: str = ""
    """Who is meant by the "my" of a description."""
    is_new: bool = False
    named: "Mention | None" = None
    """The name that a description is given on the spot."""

    @property
    def term(self) -> str:
        """What the analyst is asked about."""
        return f"my {self.text}" if self.form == "description" else self.text

    @property
    def is_address(self) -> bool:
        return references.is_address(self.sentence.text, self.span)


def find_mentions(conversations: Sequence[Conversation]) -> list[Mention]:
    """In the order in which they were made."""
    said = list(_sentences(conversations))
    known = {word for each in said for word in capitalised_inside(each.own)}
    known |= {word for each in said for word in (each.message.name or "").split()}
    found: list[Mention] = []
    before: list[Mention] = []
    for sentence in said:
        own = _mentions_in(sentence, known)
        _take_as_answer(before, own)
        found += own
        before = own
    return found


def _sentences(conversations: Sequence[Conversation]) -> Iterator[Sentence]:
    position = 0
    for conversation in conversations:
        for message in conversation.dialogue:
            limit = MAX_MESSAGE_CHARACTERS if message.role == "user" else MAX_REPLY_CHARACTERS
            is_advice = message.role != "user" and len(message.content) > limit
            for text, span, label in read_message(message).sentences:
                if span.start >= limit:
                    break
                position += 1
                if len(text) <= MAX_SENTENCE_CHARACTERS:
                    own = blanked(text, _nameless(text, label))
                    sentence = Sentence(position, conversation, message, text, span, own)
                    if not is_advice or sentence.is_report:
                        yield sentence


def _nameless(text: str, label: int) -> list[Span]:
    return [Span(0, min(label, len(text))), *quotations(text), *references.template_fields(text)]


def _mentions_in(sentence: Sentence, known: Collection[str]) -> list[Mention]:
    text, speaker = sentence.own, _speaker(sentence.message)
    names = [Mention(sentence, each.span, "name", each.text) for each in find_names(text, known)]
    described = list(_descriptions(sentence))
    for mention in described:
        apposed = (name for name in names if references.is_apposed(text, mention.span, name.span))
        mention.named = next(apposed, None)
    for name in names if sentence.is_users else ():
        noun = references.introducing_noun(text, name.span)
        if noun and not any(each.named is name for each in described):
            word, owner = text[noun.start : noun.end], speaker or THE_USER
            described.append(Mention(sentence, noun, "description", word, owner, named=name))
    found = names + described
    if pronoun := references.opening_pronoun(text):
        found.append(Mention(sentence, pronoun, "pronoun", ""))
    if speaker and (first := references.first_person(text)):
        found.append(Mention(sentence, first, "speaker", speaker))
    return sorted(found, key=lambda mention: mention.span)


def _speaker(message: Message) -> str:
    name = " ".join((message.name or "").split()) if message.role == "user" else ""
    return "" if name.casefold() in references.NAMELESS_SPEAKERS else name


def _descriptions(sentence: Sentence) -> Iterator[Mention]:
    """The user's "my" and the assistant's "your". A user's "your" may mean anybody."""
    for each in descriptions(sentence.own):
        if sentence.is_users != (each.possessive == "your"):
            owner = _speaker(sentence.message) or _only_user(sentence.conversation)
            yield Mention(sentence, each.span, "description", each.noun, owner, each.is_new)


def _only_user(conversation: Conversation) -> str:
    first = next((each for each in conversation.messages if each.role == "user"), None)
    return (_speaker(first) if first else "") or THE_USER


def _take_as_answer(question: Sequence[Mention], answer: Sequence[Mention]) -> None:
    asked = [each for each in question if each.form == "description" and not each.named]
    name = next((each for each in answer if each.form == "name"), None)
    if (
        len(asked) != 1
        or not name
        or name.sentence.conversation is not asked[0].sentence.conversation
    ):
        return
    if references.answers_who(asked[0].sentence.text, name.sentence.text, name.span):
        asked[0].named = name
