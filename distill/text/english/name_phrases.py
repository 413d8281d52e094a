"""Where in an English sentence something is named, as in "Dr. Okafor"."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise

from distill.text.english import lexicon
from distill.text.stretch import Span

MAX_NAME_WORDS = 6

_WORD = re.compile(r"[^\W_](?:\w|[-&](?=\w)|['’](?!s\b)(?=\w)){0,40}|&")
_JOINERS = lexicon.word_set("& da de del der di la of the van von")
_SHORTENED = lexicon.TITLES | {"st", "mt"}
_SHORTHAND = lexicon.word_set("am pm asap id pin tv est pst cst gmt utc faq diy")
_ADDRESSES = lexicon.word_set("sir madam ma'am god")
_QUOTED_TITLE = re.compile(r"(?<= [\"“])[A-Z][^\"“”.,:!?]{1,60}(?=[.,!]?[\"”])")
_NUMBERED = re.compile(r" \d{1,2}[A-Z]?(?![\w%:]|[.,]\d)")


def capitalised_inside(sentence: str) -> Iterator[str]:
    """The words that begin a name, and whose capital is not owed to the start of a sentence."""
    for before, word in pairwise(_WORD.finditer(sentence)):
        if word[0][0].isupper() and not before[0].istitle() and not _opens(sentence, word.start()):
            yield word[0]


def name_spans(sentence: str, known: Collection[str] = ()) -> list[Span]:
    """Runs of capitalised words. `known` words were seen capitalised inside other sentences."""
    found = [Span(*each.span()) for each in _QUOTED_TITLE.finditer(sentence) if _is_title(each[0])]
    runs: list[list[re.Match[str]]] = []
    for word in _WORD.finditer(sentence):
        if word[0] == "s" or any(start <= word.start() < end for start, end in found):
            continue
        if runs and _continues(runs[-1][-1], word):
            runs[-1].append(word)
        elif _can_be_in_name(word[0]) and not _only_opens(word, known):
            runs.append([word])
    for run in runs:
        while run[-1][0] in _JOINERS:
            run.pop()
        is_label = len(run) == 1 and lexicon.is_ordinary(run[0][0])  # as in "Room 12"
        if is_label and _NUMBERED.match(sentence, run[0].end()):
            continue
        if len(run) <= MAX_NAME_WORDS and _is_name(run):
            found.append(Span(run[0].start(), run[-1].end()))
    return sorted(found)


def _is_title(quoted: str) -> bool:
    words = quoted.split()
    is_titled = all(word[0].isupper() or not word.isalpha() or len(word) < 5 for word in words)
    return is_titled and len(words) <= MAX_NAME_WORDS and not words[-1][0].islower()


def _opens(sentence: str, start: int) -> bool:
    before = sentence[max(0, start - 6) : start].rstrip("\"“'‘([*_#> ")
    if before.endswith("."):
        return before[:-1].rpartition(" ")[2].casefold() not in _SHORTENED
    return not before or not (before[-1].isalnum() or before[-1] in ",&")


def _can_be_in_name(word: str) -> bool:
    if word.islower() or word == word.lower() or sum(map(str.isdigit, word)) > 2:
        return False
    if "-" in word and _is_calendar(word.rpartition("-")[2]):
        return False
    return not (word[0].isdigit() or lexicon.is_small_word(word) or _is_calendar(word))


def _is_calendar(word: str) -> bool:
    return lexicon.plain(word) in lexicon.CALENDAR


def _continues(last: re.Match[str], word: re.Match[str]) -> bool:
    gap = word.string[last.end() : word.start()]
    is_shortened = last[0].casefold() in _SHORTENED or len(last[0]) == 1
    if gap in ("'s ", "’s "):  # "Nino's Bakery", but not "Nino's Toyota"
        return word[0].istitle() and "NOUN" in lexicon.word_classes(word[0])
    if gap != " " and not (gap == ". " and is_shortened):
        return False
    if word[0] == "the":
        return last[0] == "of"
    return word[0] in _JOINERS or _can_be_in_name(word[0])


def _only_opens(word: re.Match[str], known: Collection[str]) -> bool:
    """Whether it has a capital for standing first, as "Call" has in "Call Dr. Okafor"."""
    text = word[0]
    if not _opens(word.string, word.start()) or text.casefold() in lexicon.TITLES:
        return False
    following = _WORD.match(word.string, word.end() + 1)
    leads = bool(following and _continues(word, following) and following[0][0].isupper())
    if not lexicon.is_ordinary(text):
        return not (leads or text in known or lexicon.is_proper_noun(text))
    if leads:
        return text not in known and lexicon.word_classes(text) != {"NOUN"}
    return not (text in known and lexicon.is_proper_noun(text))


def _is_name(run: list[re.Match[str]]) -> bool:
    words = [word[0] for word in run]
    if all(word.isupper() and (lexicon.is_ordinary(word) or len(word) > 6) for word in words):
        return False  # shouting
    if len(words) > 1:
        return True
    plain = lexicon.plain(words[0])
    is_code = words[0].isupper() and not words[0].isalpha()
    is_common = any(
        plain in each for each in (lexicon.PEOPLES, lexicon.RELATIVES, _SHORTENED, _SHORTHAND)
    )
    return len(plain) > 1 and not (is_code or is_common or plain in _ADDRESSES)
