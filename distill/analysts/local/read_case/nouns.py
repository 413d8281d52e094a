"""The phrases of a sentence that could name something, found with a dictionary."""

import re
from collections.abc import Iterator

from distill.text.english import lexicon

MAX_WORDS = 4

_WORD = re.compile(r"[^\W_][\w'’&/+-]*")
_BEFORE_A_VERB = lexicon.word_set("""
    i i've i'll i'd we we've we'll you you've you'll they can can't could will won't would should
    must don't didn't please
""")
_VAGUE = lexicon.word_set("thing things stuff place name time way kind sort bit lot reference")
_TIMES = lexicon.word_set("today tomorrow tonight yesterday")
_PADDING = lexicon.word_set("""
    old big large small little huge tiny nice lovely ancient usual last next single whole
""")


def noun_phrases(sentence: str) -> Iterator[str]:
    """Runs of words that could name a thing, each an exact part of the sentence."""
    run: list[re.Match[str]] = []
    before = ""
    for word in _WORD.finditer(sentence):
        gap = sentence[run[-1].end() : word.start()] if run else ""
        ends_name = bool(run) and run[-1].start() > 0 and run[-1][0].istitle() and word[0].islower()
        if run and (gap != " " or ends_name or _ends_run(run[-1][0], word[0])):
            yield from _trimmed(run, sentence)
            run = []
        is_doing = before in _BEFORE_A_VERB and "VERB" in lexicon.word_classes(word[0])
        is_filler = _is_filler(word[0], is_first=word.start() == 0)
        if not (is_filler or (is_doing and word[0].islower())):
            run.append(word)
        before = lexicon.plain(word[0])
    yield from _trimmed(run, sentence)


def _is_filler(word: str, *, is_first: bool) -> bool:
    if word.isupper() and len(word) > 1 and word != "OK" and word.isalpha():
        return False  # "IT", "US"
    lower = lexicon.plain(word)
    is_padding = lower in _PADDING and (word.islower() or is_first)
    is_time = lower in _TIMES
    return (
        is_padding
        or is_time
        or lexicon.is_small_word(word)
        or lower.endswith("'s")
        or lower in _VAGUE
    )


def _ends_run(last: str, word: str) -> bool:
    """A verb after a noun starts something else: "a piano | blocking the hall"."""
    if word[0].isupper():
        return last.islower() or _is_verb(last)
    return _is_verb(word) or (_is_verb(last) and not last.endswith(("ing", "ed")))


def _is_verb(word: str) -> bool:
    classes = lexicon.word_classes(word)
    return "VERB" in classes and ("NOUN" not in classes or word.endswith("ing"))


def _trimmed(run: list[re.Match[str]], sentence: str) -> Iterator[str]:
    while run and lexicon.word_classes(run[-1][0]) == {"ADV"}:
        run = run[:-1]
    if run and not (len(run) == 1 and lexicon.word_classes(run[0][0]) == {"VERB"}):
        yield sentence[run[-MAX_WORDS:][0].start() : run[-1].end()]
