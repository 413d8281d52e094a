"""Finding the secrets in one text: after their name, before it, or as the answer to a question."""

import re
from collections.abc import Iterator

from distill.logs.masking.patterns import OTHER_NUMBER, Secret, Span

MAX_ANSWER_CHARS = 300
NEARBY_CHARS = 90

_NOUN = r"(?:[ _-]?(?:number|num|no\b\.?|code|value|digits|answer|#|\([^()\n]{1,30}\)))*"
_WHICH = (
    r"(?: (?:for|on|of|to|at|in|from|that|which|i|you|we|they|de|del|für)"
    r"(?: (?!(?:and|but|so|because|is|was)\b)[\w'’@.-]*\w){1,6}?)??"
)
_IS = (
    r"(?:['’]s| (?:is|was|are|reads|says|(?:should|would|will|might|must|to) be|ist|lautet|es|est|é"
    r"|(?:is|was|has been) (?:re)?(?:set|changed|updated) to|to|as|from))"
    r"(?: (?:now|still|just|actually|currently|probably|simply))?[:,]?\s{1,3}"
    r"|[\"'*]{0,2} ?(?:[:=：]|=>|->| [-–—] |[是为は]|改[成为])[*\s]{0,4}"
    r"|(?:[ ,][\w' ,]{0,30})?[.,?!;]? (?:it['’]?s|it is|it was|that['’]?s|the (?:new|old) one is) "
)
_QUOTES = "\"'`“”‘’«»*"
_LINK = re.compile(rf"{_NOUN}{_WHICH}(?:{_IS})$", re.IGNORECASE)
_NEXT_TO = re.compile(rf"{_NOUN}[ ?,]{{0,2}}$", re.IGNORECASE)
_ANOTHER = re.compile(
    r",? (?:to|or|not|(?:and |but )?(?:the |my )?new one (?:is|should be|will be)) ", re.IGNORECASE
)
_IS_MY = re.compile(r" (?:is|was|as) (?:my|the|our|your) (?:\w+ ){0,2}$", re.IGNORECASE)
_START = re.compile(r"(?<![A-Za-z\d])[^\s\"'`“”‘’«»(:=：是为は]")
_QUOTED = re.compile(r"(?<=[\"'`“‘«])[^\s\"`“”«»\[$<{][^\"`“”«»\n]{1,80}?(?=[\"'`”’»](?!\w))")
_WORDS = re.compile(
    r"[^\W\d_][\w-]+(?: (?!(?:and|but|if|so|by|btw|please|thanks)\b)[^\W\d_]+){0,23}"
    r"(?=[.,;!]?(?:\n|$)|[.,;!] | (?:and|but|if|so|by|btw|please|thanks)\b)"
)
_OWNED = re.compile(r"(?i)(?:\b(?:my|our|your|his|her|their|the) (?:[\w'’-]+ ){0,3}|(?:^|\n|, ))$")
_ORDINARY = re.compile(
    r"(?i)\b(?:a|an|the|my|your|our|his|her|their|it|its|i|you|we|this|that|these|what|which|why|how"
    r"|where|when|not|no|nope|yes|yeah|yep|ok|okay|sure|thanks|thank|please|sorry|hello|hi|hey|too"
    r"|very|so|on|in|at|of|to|for|with|from|about|up|out|is|was|be|do|can|will|one|some|any|none"
    r"|all|there|here|now|still|also|just|again|never|always|same|different|wrong|right|incorrect"
    r"|fine|good|great|bad|weak|strong|long|short|old|new|safe|secure|insecure|valid|invalid|empty"
    r"|blank|null|true|false|string|str|lost|gone|stolen|broken|forgot|forgotten|unknown|reset|set"
    r"|sent|hidden|ready|done|due|easy|hard|simple|complex|private|optional|mandatory|necessary"
    r"|important|temporary|case|sensitive|below|above|something|nothing|wait|hold|moment|help|cancel"
    r"|skip|stop|continue|access|login|enter|use|log|sign|change|\w{3,}(?:ed|ing|ly|able|ible))\b"
    r"|^correct$"
)
_ASKING = re.compile(
    r"(?i)[?？]|:\s*$|\b(?:enter|provide|confirm|tell|give|type|share|read|send|need|verify|say"
    r"|choose|pick|repeat|reply)\b|请"
)
_LEAD_IN = re.compile(
    r"(?i)(?:(?:sure|ok|okay|yes|yeah|yep|um|uh|oh|sorry|i think|it['’]?s|it is|it was|that['’]?s"
    r"|that would be|it should be|make it|let['’]s use|use|try|here it is|here you go)\b"
    r"[\s,.:!-]*)*"
)
_POSTAL = re.compile(r"(?i)address|deliver|ship|street|road|nagar|postal|area|city|india")


def named_spans(text: str, secret: Secret) -> Iterator[Span]:
    """Secrets that the text itself names: "my PIN is 4821", or "4821 is my PIN"."""
    for cue in secret.cue.finditer(text):
        before = text[max(0, cue.start() - NEARBY_CHARS) : cue.start()]
        if found := _after(text, cue, secret, is_owned=bool(_OWNED.search(before))):
            if _is_postal_code(cue[0], found[0], text):
                continue
            yield Span(*found.span(), secret.mask)
            link = _ANOTHER.match(text, found.end())
            if link and (second := secret.shape.match(text, link.end())):
                yield Span(*second.span(), secret.mask)
        elif link := _IS_MY.search(before):
            end = cue.start() - len(link[0])
            for start in _START.finditer(text, max(0, end - 40), end):
                if secret.shape.fullmatch(text, start.start(), end):
                    yield Span(start.start(), end, secret.mask)
                    break


def answer_spans(text: str, question: str, secret: Secret) -> Iterator[Span]:
    """Secrets in a short reply to a message that asks for them."""
    if len(text) > MAX_ANSWER_CHARS or not (asking := _sentences_that_ask(question, secret)):
        return
    found = _unlabelled(text, secret)
    cue = secret.cue.search(asking)
    others = [each for each in OTHER_NUMBER.finditer(asking) if cue and _is_listed(each, cue)]
    if cue and others and len(found) > 1:  # "Your account number and PIN?" is answered in order
        found = found[-1:] if others[0].start() < cue.start() else found[:1]
    elif others and secret.may_be_words:
        found = [each for each in found if "@" not in each[0] or "." not in each[0]]
    if not found and secret.may_be_words and not others:
        start = lead.end() if (lead := _LEAD_IN.match(text)) else 0
        words = _words(text, start) or _QUOTED.match(text, start + 1)
        found = [words] if words and len(text) - words.end() < 3 else []
    for each in found:
        if not (cue and _is_postal_code(cue[0], each[0], question)):
            yield Span(*each.span(), secret.mask)


def _after(
    text: str, cue: re.Match[str], secret: Secret, *, is_owned: bool
) -> re.Match[str] | None:
    for start in _START.finditer(text, cue.end(), cue.end() + NEARBY_CHARS):
        at = start.start()
        gap = text[cue.end() : at]
        bare = gap[:-1] if gap[-1:] in _QUOTES and gap[-2:-1] != "*" else gap
        if _LINK.match(bare):
            if secret.may_be_words and bare != gap and (quoted := _QUOTED.match(text, at)):
                return quoted
            is_stated = is_owned and not bare.rstrip().endswith(("to", "as", "from"))
            words = _words(text, at) if secret.may_be_words and is_stated else None
            if found := secret.shape.match(text, at) or words:
                return found
        elif _NEXT_TO.match(bare) and (found := secret.shape.match(text, at)):
            # With no verb between them, only a digit tells a password from the next word.
            is_odd = gap and re.search(r"\d", found[0])
            if is_odd or not secret.may_be_words:
                return found
    return None


def _words(text: str, at: int) -> re.Match[str] | None:
    """Plain words that end a clause, unless they describe the secret: "is wrong", "has expired"."""
    found = _WORDS.match(text, at)
    return found if found and not _ORDINARY.search(found[0]) else None


def _sentences_that_ask(question: str, secret: Secret) -> str:
    """The sentence that names the secret, if it or the next one asks for something."""
    if not secret.cue.search(question):
        return ""
    sentences = re.split(r"(?<=[.!?。？])\s+", question)
    for sentence, following in zip(sentences, [*sentences[1:], ""], strict=True):
        if secret.cue.search(sentence) and (
            _ASKING.search(sentence)
            or (_ASKING.search(following) and not OTHER_NUMBER.search(following))
        ):
            is_other = re.search(
                rf"(?i)\b(?:reset|change|recover|forgot\w*|never|not)\b(?: \w+){{0,4}} "
                rf"(?:{secret.cue.pattern})",
                sentence,
            )
            if not (is_other and (OTHER_NUMBER.search(sentence) or secret.may_be_words)):
                return sentence
            if len(secret.cue.findall(sentence)) > 1 or re.search(r"\bto\?", sentence):
                return sentence
    return ""


def _unlabelled(text: str, secret: Secret) -> list[re.Match[str]]:
    """What has the secret's shape, and is not called something else."""
    found: list[re.Match[str]] = []
    for start in _START.finditer(text):
        at = start.start()
        if (found and at < found[-1].end()) or re.search(r"[\d$€£#][-/:.,]?$", text[:at]):
            continue
        label = " ".join(re.split(r"[,.;]| and ", text[:at])[-1].split()[-3:])
        is_inside = secret.may_be_words and at and text[at - 1] in "@.-_/'’["
        if not is_inside and not OTHER_NUMBER.search(label):
            found += filter(None, [secret.shape.match(text, at)])
    return found


def _is_listed(other: re.Match[str], cue: re.Match[str]) -> bool:
    """Whether both are asked for, unlike in "the PIN for your account"."""
    between = other.string[min(other.end(), cue.end()) : max(other.start(), cue.start())]
    return bool(re.search(r"\b(?:and|or|plus|with|then)\b|^[\w ]{0,8},", between))


def _is_postal_code(cue: str, value: str, context: str) -> bool:
    """In India a PIN code is a postal code."""
    is_code = cue.lower().startswith("pin") and len(value.replace(" ", "")) == 6
    return is_code and bool(_POSTAL.search(context))
