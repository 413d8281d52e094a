"""What a conversation is about, in a word or three, from that conversation alone."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from distill.snapshot.terms import STOP_WORDS
from distill.text.english.lexicon import SMALL_TALK

SUBJECT_WORDS = 3

_SUBJECT_WORD = re.compile(r"\b[^\W\d_]{4,20}\b")
_LABEL = re.compile(r"[A-Z][\w&'.,-]{0,30}(?: [\w&'.,-]{1,30}){0,4}")


def subject_of(messages: Iterable[str], speakers: Collection[str], labels: Iterable[object]) -> str:
    """The first label that the messages bear out, such as a firm, or their recurring words."""
    ignored = STOP_WORDS | SMALL_TALK | {word for each in speakers for word in each.lower().split()}
    counts = Counter(
        word
        for message in messages
        for word in dict.fromkeys(_SUBJECT_WORD.findall(message.lower()))
        if word not in ignored
    )
    for label in labels:
        if (
            isinstance(label, str)
            and _LABEL.fullmatch(label)
            and counts.keys() & label.lower().split()
        ):
            return label
    return " ".join(word for word, count in counts.most_common(SUBJECT_WORDS) if count > 1)
