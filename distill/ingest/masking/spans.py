"""Finding the secrets in one text: after their name, before it, or as the answer to a question."""

import re
from collections.abc import Iterator

from distill.ingest.masking.patterns import OTHER_NUMBER, Secret, Span
from distill.ingest.masking.words import ORDINARY, plain_answer, plain_words

MAX_ANSWER_CHARS = 300
MAX_GUESSES = 5
NEARBY_CHARS = 100

_NOUN = r"(?: ?[_-]?(?:number|num|no\b\.?|code|value|digits|answer|#|\([^()\n]{1,30}\))){0,3}"
_WHICH = (
    r"(?: (?:for|on|of|to|at|in|from|that|which|i|you|we|they|de|del|für)"
    r"(?: (?!(?:and|but|so|because|is|was)\b)[\w'’@.-]{0,60}\w){1,6}?)??"
)
_IS = (
    r"(?:['’]s| (?:is|was|are|reads|says|(?:\w{1,3}ould|will|might|must|to) be|ist|lautet"
    r"|es|est|[éè]|(?:is|was|has been) (?:re)?(?:set|changed|updated) to|to|as|from))"
    r"(?: (?:now|still|just|actually|currently|probably|simply|either))?[:,]?\s{1,3}"
    r"|[\"'*]{0,2} ?(?:[:=：]|=>|->| [-–—] |[是为は]|改[成为])[*\s]{0,4}"
    r"|(?:[ ,][\w' ,]{0,30})?[.,?!;]? (?:it['’]?s|it is|it was|that['’]?s|the (?:new|old) one is) "
)
_QUOTES = "\"'`“”‘’«»*"
_LINK = re.compile(rf"{_NOUN}{_WHICH}(?:{_IS})$", re.IGNORECASE)
_NEXT_TO = re.compile(rf"{_NOUN}[ ?,]{{0,2}}$", re.IGNORECASE)
# People ramble, so a number further on counts too, if nothing else is named on the way.
_LOOSE_LINK = re.compile(r"(?i)\b(?:it['’]?s|is|was|be|either|or|try|maybe|using|says)[\s:,]+$")
_NEW_SUBJECT = re.compile(
    r"(?i)\b(?:my|the|your|our|his|her|their|a|an) (?!(?:new |old |right |correct )?one\b)"
    r"(?:[\w'’-]+ ){1,4}(?:is|was)\W+$"
)
_ANOTHER = re.compile(
    r"(?i),? (?:to|not|(?:or|maybe)(?: [a-z]+){0,3}"
    r"|(?:and |but )?(?:the |my )?new one (?:is|should be|will be)) +"
)
_IS_MY = re.compile(r" (?:is|was|as|for) (?:my|the|our|your) (?:\w+ ){0,2}$", re.IGNORECASE)
_START = re.compile(r"(?<![A-Za-z\d])[^\s\"'`“”‘’«»(:=：是为は]")
_QUOTED = re.compile(r"(?<=[\"'`“‘«])[^\s\"`“”«»\[$<{][^\"`“”«»\n]{1,80}?(?=[\"'`”’»](?!\w))")
_OWNED = re.compile(r"(?i)(?:\b(?:my|our|your|his|her|their|the) (?:[\w'’-]+ ){0,3}|^|\n|[,.] )$")
_ASKING = re.compile(
    r"(?i)[?？]|:\s*$|\b(?:enter|provide|confirm|tell|give|type|share|read|send|need|verify|say"
    r"|choose|pick|repeat|reply|please)\b|请"
)
_REFERS_BACK = re.compile(r"(?i)\b(?:it|that|them|those|code|answer|digits|one)\b")
_NOT_WANTED = re.compile(
    r"(?i)(?:\b(?:(?:reset|chang|recover|forgot)\w*|never|not)\b|^(?:did|does|has|was))"
    r"(?: \w+){0,4} $"
)
_ONLY_ABOUT = re.compile(
    r"(?i) (?:hint|link|reset|change|manager|e-?mail|policy|pad|field|problem|issue|error|work\w*"
    r"|wage|tax|benefit|income|statement)s?\b"
)
_POSTAL = re.compile(r"(?i)address|deliver|ship|street|road|nagar|postal|area|city|india")
_LAST_DIGITS = re.compile(r"(?i)last (?:four|4)|end(?:s|ing)\b")


def named_spans(text: str, secret: Secret) -> Iterator[Span]:
    """Secrets that the text itself names: "my PIN is 4821", or "4821 is my PIN"."""
    for cue in secret.cue.finditer(text):
        before = text[max(0, cue.start() - NEARBY_CHARS) : cue.start()]
        around = before + text[cue.start() : cue.end() + NEARBY_CHARS]
        found = _after(text, cue, secret, is_owned=bool(_OWNED.search(before)))
        found = found or _before(text, cue, secret)
        for _ in range(MAX_GUESSES):
            if not found or not _is_plausible(secret, found[0], around):
                break
            yield Span(*found.span(), secret.mask)
            link = _ANOTHER.match(text, found.end())
            found = secret.shape.match(text, link.end()) if link else None


def answer_spans(text: str, question: str, secret: Secret) -> Iterator[Span]:
    """Secrets in a short reply to a message that asks for them."""
    if len(text) > MAX_ANSWER_CHARS or not (cue := _asked_for(question, secret)):
        return
    found = _unlabelled(text, secret)
    others = [each for each in OTHER_NUMBER.finditer(cue.string) if _is_listed(each, cue)]
    if others and len(found) > 1:  # "Your account number and PIN?" is answered in order
        found = found[-1:] if others[0].start() < cue.start() else found[:1]
    elif others and secret.setting == "pins":
        found = [each for each in found if len(each[0]) <= 6]
    elif others and secret.may_be_words:
        found = [each for each in found if "@" not in each[0] or "." not in each[0]]
    if not found and secret.may_be_words and not others:
        found = plain_answer(text, is_name=secret.setting != "passwords")
    for each in found:
        if _is_plausible(secret, each[0], f"{cue.string} {text}"):
            yield Span(*each.span(), secret.mask)


def _after(
    text: str, cue: re.Match[str], secret: Secret, *, is_owned: bool
) -> re.Match[str] | None:
    for start in _START.finditer(text, cue.end(), cue.end() + NEARBY_CHARS):
        at = start.start()
        gap = text[cue.end() : at]
        bare = gap[:-1] if gap[-1:] in _QUOTES and gap[-2:-1] != "*" else gap
        found = secret.shape.match(text, at)
        if not secret.may_be_words:
            is_loose = found and _LOOSE_LINK.search(bare) and not _names_another(bare)
            if found and (is_loose or _LINK.match(bare) or _NEXT_TO.match(bare)):
                return found
        elif _LINK.match(bare):
            is_stated = is_owned and not bare.rstrip().endswith((" to", " as", " from"))
            quoted = _QUOTED.match(text, at) if bare != gap else None
            if found := quoted or found or (plain_words(text, at) if is_stated else None):
                return None if found[0].isalpha() and ORDINARY.fullmatch(found[0]) else found
        # With no verb between them, only a digit tells a password from the next word.
        elif found and gap and _NEXT_TO.match(bare) and re.search(r"\d", found[0]):
            return found
    return None


def _names_another(gap: str) -> bool:
    return bool(OTHER_NUMBER.search(gap) or _NEW_SUBJECT.search(gap))


def _before(text: str, cue: re.Match[str], secret: Secret) -> re.Match[str] | None:
    if not (link := _IS_MY.search(text, max(0, cue.start() - 40), cue.start())):
        return None
    starts = _START.finditer(text, max(0, link.start() - 40), link.start())
    found = (secret.shape.fullmatch(text, each.start(), link.start()) for each in starts)
    return next(filter(None, found), None)


def _asked_for(question: str, secret: Secret) -> re.Match[str] | None:
    """The secret's name, in a sentence that asks for it or that the next one asks about."""
    if not secret.cue.search(question):
        return None
    sentences = re.split(r"(?<=[.!?。？])\s+", question)
    for sentence, following in zip(sentences, [*sentences[1:], ""], strict=True):
        goes_on = _ASKING.search(following) and _REFERS_BACK.search(following)
        if _ASKING.search(sentence) or (goes_on and not OTHER_NUMBER.search(following)):
            for cue in secret.cue.finditer(sentence):
                # "To reset your password, what is your username?" asks for something else.
                is_topic = _NOT_WANTED.search(sentence[: cue.start()])
                is_topic = is_topic or _ONLY_ABOUT.match(sentence, cue.end())
                if not is_topic or re.search(r"\bto\?", sentence):
                    return cue
    return None


def _unlabelled(text: str, secret: Secret) -> list[re.Match[str]]:
    """What has the secret's shape, and is not called something else."""
    found: list[re.Match[str]] = []
    for at in (each.start() for each in _START.finditer(text)):
        if (found and at < found[-1].end()) or not (match := secret.shape.match(text, at)):
            continue
        label = " ".join(re.split(r"[,.;]| and ", text[:at])[-1].split()[-3:])
        is_inside = re.search(r"[\d$€£][-/:.,]?$|\w[@._/'’]$|\[$", text[:at])
        takes_a_name = secret.setting == "security_codes" and secret.may_be_words
        if not (is_inside or OTHER_NUMBER.search(label) or (takes_a_name and text[at].isdigit())):
            found.append(match)
    return found


def _is_listed(other: re.Match[str], cue: re.Match[str]) -> bool:
    """Whether both are asked for, unlike in "the PIN for your account"."""
    between = other.string[min(other.end(), cue.end()) : max(other.start(), cue.start())]
    return bool(re.search(r"\b(?:and|or|plus|with|then)\b|^[\w ]{0,8},", between))


def _is_plausible(secret: Secret, value: str, context: str) -> bool:
    if secret.setting == "national_ids":
        return len(value) >= 8 or (len(value) == 4 and bool(_LAST_DIGITS.search(context)))
    if secret.setting == "pins" and len(value.replace(" ", "")) == 6:  # India's postal codes
        return not (re.search("(?i)pin ?code", context) and _POSTAL.search(context))
    return True
