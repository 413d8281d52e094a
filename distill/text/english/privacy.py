"""What must stay out of a shared memory: people's names and identifiers.

Everything here is a pattern or a dictionary look-up, cheap enough for every conversation.
"""

import re
from collections.abc import Collection, Iterator
from itertools import takewhile

from distill.conversation import Message
from distill.text.english import lexicon

GAP = "…"
"""What `scrub` leaves in place of a name or an identifier."""
SHORT_NAME_LETTERS = 6
"""A speaker whose name is an ordinary word is a person if it is this short, and else a role."""

_EMAIL = r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}"
_LINK = r"\bhttps?://[^\s<>\"')\]]{1,2000}"
_HANDLE = r"(?<![\w@])@[A-Za-z]\w{2,30}"
_SPACED_NUMBER = (
    r"(?<![\w.,-])\+?(?:\(\d{1,4}\)|\d{1,4})(?:[ .-](?:\(\d{2,4}\)|\d{2,6})){2,7}(?![\w-])"
)
_CODE = r"(?<![A-Za-z\d_])(?<!\d[.,])[A-Za-z\d][A-Za-z\d_-]{3,}[A-Za-z\d]"
_CANDIDATE = re.compile(
    rf"(?P<certain>{_EMAIL}|{_LINK}|{_HANDLE})|(?P<spaced>{_SPACED_NUMBER})|{_CODE}"
)
_DATE_OR_RANGE = re.compile(
    r"\d{4}-\d\d-\d\d(?:T\d\d)?|\d\d?[.-]\d\d?[.-]\d{4}|\d{1,4}-\d{1,4}|\d{4}s"
    r"|(?:(?:19|20)\d\d ?)+|\d{1,3}(?:[. ]000)+|[1-9]\d{1,2}0{3,}"
)
_MEASURE = re.compile(r"\d{1,4}(?:-\d{1,4})?-?(?:[A-Za-z]{1,2}|[A-Z]?[a-z-]+)")

_WORD = r"[^\W\d_]{1,30}(?:['’]t\b|['’-][^\W\d_]{2,30})?"
_WORDS = rf"({_WORD}(?: (?:[A-Z]\.? )?{_WORD}){{0,3}})"
_KIN = "|".join(sorted(lexicon.RELATIVES | lexicon.ACQUAINTANCES))


def _cue(before: str, after: str = "") -> re.Pattern[str]:
    # The name is only looked ahead at, so that the next cue may start inside those words.
    return re.compile(rf"(?i:{before})(?={_WORDS}{after})")


_STATED = _cue(
    r"\b(?:my|his|her|their|\w{1,20}['’]s) (?:full |first |last |legal |maiden |middle ){0,2}"
    r"(?:sur)?name(?: is:?|['’]s|:) "
    r"|(?:^|[\n,.] ?)(?:full |first |last )?name: ?|\bme llamo |\bje m['’]appelle |\bich hei[sß]+e "
)
_TITLED = _cue(rf"\b(?:{'|'.join(sorted(lexicon.TITLES - {'miss', 'doctor'}))})\.? ")
_RELATED = _cue(rf"\b(?:my|our|your|his|her) (?:\w{{1,12}} )?(?:{_KIN})(?:,| is| named| called)? ")
_INTRODUCED = _cue(
    r"\b(?:i['’]m|i am|call me|speaking (?:with|to)) |(?:^|[.!,] )this is "
    r"|\b(?:regards|sincerely|cheers),\s{1,3}"
)
_ADDRESSED = _cue(
    r"\b(?:hi|hello|hey|dear|thanks|thank you|bye|morning|afternoon|evening|sorry|welcome),? ",
    r"(?:[,.!?:]|$)",
)
_ASKS_FOR_NAME = re.compile(
    r"\b(?:your|the|full|first|last|legal) (?:\w{1,12} )?name\b|\bwho am I (?:speak|talk)", re.I
)
_ANSWER = _cue(r"^(?:(?:sure|yes|yeah|ok|okay|of course)[,.!]? )?(?:it['’]?s |it is )?")
_NAME_FIELD = re.compile(
    r"""(?:first|last|full|given|family|customer|user)_?name["']: ?["']([^"'\n]{1,60})""", re.I
)
_CHINESE = re.compile(r"(?:我叫|我的名字[是叫])([\u4e00-\u9fff]{2,3})(?![\u4e00-\u9fff])")
ROLES = lexicon.word_set("""
    admin agent ai anonymous assistant bot caller client customer everyone folks guest human madam
    ma'am nurse operator sir speaker support system team user visitor
""")
_FIRM_ENDINGS = lexicon.word_set("""
    air airlines airways bank care center centre clinic company corp group hospital hotel inc
    insurance llc ltd mobile service services support university
""")


def identifiers(text: str) -> list[str]:
    """E-mail addresses, links, handles, and codes such as booking, account and phone numbers."""
    return [match[0] for match in _CANDIDATE.finditer(text) if _identifies(match)]


def scrub(text: str, names: Collection[str]) -> str:
    """The text with a gap for each identifier and each of these names."""

    def unless_named(match: re.Match[str]) -> str:
        word = match[0]
        named = word in names or (word.capitalize() in names and not lexicon.is_ordinary(word))
        return GAP if named else word

    text = _CANDIDATE.sub(lambda match: GAP if _identifies(match) else match[0], text)
    text = _CHINESE.sub(GAP, text)
    return re.sub(_WORD, unless_named, text) if names else text


def _identifies(match: re.Match[str]) -> bool:
    found = match[0]
    if match["certain"]:
        return True
    digits = sum(map(str.isdigit, found))
    if not digits or _DATE_OR_RANGE.fullmatch(found) or _MEASURE.fullmatch(found):
        return False
    if match["spaced"]:
        return digits >= 7
    # Booking references can be all letters but one, as in "ZFA04Y".
    return digits >= 4 or (len(found) >= 6 and found.isalnum() and found.isupper())


def names_of_speaker(message: Message) -> list[str]:
    words = re.findall(_WORD, message.name or "")
    if message.role == "assistant":
        return [word for word in words if lexicon.is_proper_noun(word)]
    if len(message.name or "") > SHORT_NAME_LETTERS and not any(map(_is_name_like, words)):
        return []
    return [word for word in words if lexicon.plain(word) not in lexicon.TITLES]


def names_in_speech(text: str) -> list[str]:
    names = _CHINESE.findall(text)
    for words in _after(_STATED, text):
        names += _capitalised(words) or takewhile(_is_name_like, words)
    for cue in (_TITLED, _RELATED):
        for words in _after(cue, text):
            names += _capitalised(words)
    for cue in (_INTRODUCED, _ADDRESSED):
        for words in _after(cue, text):
            names += _if_a_person(_capitalised(words))
    return names


def names_in_answer(question: str, answer: str) -> list[str]:
    if not _ASKS_FOR_NAME.search(question):
        return []
    words = next(_after(_ANSWER, answer), [])
    return _if_a_person(_capitalised(words) or list(takewhile(lexicon.is_proper_noun, words)))


def names_in_records(text: str) -> list[str]:
    values = _NAME_FIELD.findall(text) if "ame" in text else []
    return [word for value in values for word in re.findall(_WORD, value)]


def _after(cue: re.Pattern[str], text: str) -> Iterator[list[str]]:
    for match in cue.finditer(text):
        words = [word for word in match[1].split() if len(word.rstrip(".")) > 1 or word == "I"]
        yield [word for word in words if lexicon.plain(word) not in lexicon.TITLES]


def _capitalised(words: list[str]) -> list[str]:
    def is_part(word: str) -> bool:
        is_small = lexicon.is_small_word(word) and word not in ("Will", "May")
        return word[0].isupper() and not word.isupper() and not is_small

    return list(takewhile(is_part, words))


def _if_a_person(words: list[str]) -> list[str]:
    """After a weak cue: not "I'm Canadian", "I am Gold" or "this is Delta Airlines"."""
    is_firm = any(word.casefold() in _FIRM_ENDINGS for word in words)
    telling = [word for word in words if "ADJ" not in lexicon.word_classes(word)]
    return words if any(map(_is_name_like, telling)) and not is_firm else []


def _is_name_like(word: str) -> bool:
    if lexicon.is_capitalised_by_rule(word) or lexicon.is_small_word(word):
        return False
    return lexicon.is_proper_noun(word) or not lexicon.is_ordinary(word)
