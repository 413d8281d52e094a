"""Every mention of a person, place, organisation or thing in one user's conversations."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from distill.conversation import Conversation, Message
from distill.memory import Source
from distill.text import names
from distill.text.english import lexicon
from distill.text.names import Span
from distill.text.sentences import sentences

MAX_SENTENCE_CHARACTERS = 600
MAX_MESSAGE_CHARACTERS = 8000
"""What goes on for longer was pasted, and its names are not of the user's life."""
THE_USER = "the user"

_CODE_BLOCK = re.compile(r"```.*?(?:```|$)", re.DOTALL)
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|me|[Ww]e|[Oo]ur)\b")
_PRONOUN = re.compile(r"(?:(?:And|But|So) )?(?:she|he|her|his)\b", re.IGNORECASE)
_THEN_NAMED = re.compile(
    r"(?:,| [-–—]| \(|:|,? (?:is |was )?(?:called|named)|['’]s name is| is(?: now)?| was)? ?"
    r"(?:an? (?:\d{4} )?)?"
)
_THEN_DESCRIBED = re.compile(r"(?:,| [-–—]| \(|,? (?:who )?(?:is|was|has been)(?: now| still)?) ?")
_INTRODUCED = re.compile(r"\b([a-z-]{3,20}),? (?:named|called) $")
_ASKS_WHO = re.compile(r"\b(?:who|name)\b[^.?]*\?$", re.IGNORECASE)
_ANSWER = re.compile(r"(?:(?:it|that)(?:['’]s| is) |(?:his|her) name is )?", re.IGNORECASE)
_ADDRESSING = re.compile(r"(?:^|, |\b(?:hi|hey|hello|dear|thanks|thank you|wow|bye|oh) )$", re.I)


@dataclass(frozen=True, eq=False)
class Sentence:
    position: int
    """Its place among all the user's sentences, in time order."""
    conversation: Conversation
    message: Message
    text: str

    @property
    def day(self) -> str:
        when = self.conversation.time_of(self.message)
        return when.date().isoformat() if when else ""

    @property
    def source(self) -> Source:
        return Source(self.conversation.id, self.message.id, self.text)

    @property
    def is_users(self) -> bool:
        return self.message.role == "user"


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
        """As in "Thanks, Ana!", which says nothing of Ana."""
        text, (start, end) = self.sentence.text, self.span
        is_set_off = text[end : end + 1] in ("", ",", "!", "?", ".")
        return is_set_off and bool(_ADDRESSING.search(text[max(0, start - 12) : start]))


def find_mentions(conversations: Sequence[Conversation]) -> list[Mention]:
    """In the order in which they were made."""
    said = list(_sentences(conversations))
    known = {word for each in said for word in names.capitalised_inside(each.text)}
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
            prose = _CODE_BLOCK.sub("\n", message.content[:MAX_MESSAGE_CHARACTERS])
            for text in sentences(prose):
                if len(text) <= MAX_SENTENCE_CHARACTERS:
                    position += 1
                    yield Sentence(position, conversation, message, text)


def _mentions_in(sentence: Sentence, known: Collection[str]) -> list[Mention]:
    text, speaker = sentence.text, _speaker(sentence.message)
    named = [
        Mention(sentence, span, "name", text[span.start : span.end])
        for span in names.names(text, known)
    ]
    described = list(_descriptions(sentence))
    for mention in described:
        mention.named = next((name for name in named if _is_apposed(mention, name)), None)
    for name in named:
        start = max(0, name.span.start - 40)
        noun = _INTRODUCED.search(text, start, name.span.start)
        is_taken = any(each.named is name for each in described)
        if noun and sentence.is_users and not is_taken and _is_noun(noun[1]):
            span, owner = Span(*noun.span(1)), speaker or THE_USER
            described.append(Mention(sentence, span, "description", noun[1], owner, named=name))
    found = named + described
    if pronoun := _PRONOUN.match(text):
        found.append(Mention(sentence, Span(*pronoun.span()), "pronoun", ""))
    if speaker and (first := _FIRST_PERSON.search(text)):
        found.append(Mention(sentence, Span(*first.span()), "speaker", speaker))
    return sorted(found, key=lambda mention: mention.span)


def _speaker(message: Message) -> str:
    name = " ".join((message.name or "").split()) if message.role == "user" else ""
    return "" if name.casefold() in ("user", "human", "customer") else name


def _descriptions(sentence: Sentence) -> Iterator[Mention]:
    """The user's "my" and the assistant's "your". A user's "your" may mean anybody."""
    for each in names.descriptions(sentence.text):
        if sentence.is_users != (each.possessive == "your"):
            owner = _speaker(sentence.message) or _only_user(sentence.conversation)
            yield Mention(sentence, each.span, "description", each.noun, owner, each.is_new)


def _only_user(conversation: Conversation) -> str:
    first = next((each for each in conversation.messages if each.role == "user"), None)
    return (_speaker(first) if first else "") or THE_USER


def _is_noun(word: str) -> bool:
    return "NOUN" in lexicon.word_classes(word) and not lexicon.is_small_word(word)


def _is_apposed(description: Mention, name: Mention) -> bool:
    """As in "my sister Bea", "my dentist is Dr. Ito" and "Dr. Ito, my dentist"."""
    text = name.sentence.text
    is_beside = name.span.start == description.span.end + 1
    if text[name.span.end : name.span.end + 2] in ("'s", "’s") and not is_beside:
        return False
    if description.span.end <= name.span.start:
        return bool(_THEN_NAMED.fullmatch(text, description.span.end, name.span.start))
    if text[description.span.end : description.span.end + 2] in ("'s", "’s"):
        return False
    gap = _THEN_DESCRIBED.fullmatch(text, name.span.end, description.span.start)
    # After a mere comma it must end there too: not "In Leeds, my sister has a flat".
    is_closed = text[description.span.end : description.span.end + 1] in ("", ",", ".", "!", ")")
    return bool(gap and (is_closed or gap[0] != ", "))


def _take_as_answer(question: Sequence[Mention], answer: Sequence[Mention]) -> None:
    """As in "Who is your dentist?" "Dr. Ito."."""
    asked = [each for each in question if each.form == "description" and not each.named]
    name = next((each for each in answer if each.form == "name"), None)
    if len(asked) != 1 or not name or not _ASKS_WHO.search(asked[0].sentence.text):
        return
    is_next = name.sentence.conversation is asked[0].sentence.conversation
    if is_next and _ANSWER.fullmatch(name.sentence.text, 0, name.span.start):
        asked[0].named = name
