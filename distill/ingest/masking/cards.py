"""Payment-card numbers. Many other numbers pass their checksum, so the words around them decide."""

import re
from collections.abc import Iterator

from distill.ingest.masking.patterns import OTHER_NUMBER, Span, whole_words

NEARBY_CHARS = 60
_NUMBER = re.compile(
    r"(?<![A-Za-z\d+])(?<!\d[ .-])(?:(?<![a-z]-)\d{13,19}"
    r"|\d{4}([ .\u00a0-]| - )(?:\d{4}\1\d{4}\1\d{4}"
    r"(?:\1\d{3}(?=\D{0,9}$))??|\d{6}\1\d{4,5}))(?![A-Za-z\d]|[.-]\d)"
)
_ISSUED = re.compile(r"(?:4\d|5[1-5]|2[2-7]|6[0245]|35)\d{14}|3[47]\d{13}|3[068]\d{12}|62\d{15,17}")
_CARD = whole_words(
    "card|cc|pan|visa|master ?card|amex|american express|discover|maestro|diners|jcb|unionpay"
    "|debit|tarjeta|carte|cartão|(?:kredit)?karte(?:nnummer)?|карт[аыу]|[信银][用行]卡|卡号|カード"
)
_NOT_PAYMENT = whole_words(
    r"(?:gift|loyalty|member|membership|rewards?|points|club|library|sim|id|identity|insurance"
    r"|health|medicare|transit|travel|bus|metro|rail|student|resident|residence|green|key|access"
    r"|flyer|miles|bonus|gym)[ _]?card|visa (?:application|case|reference)|会员卡号?"
)
_LABELLED = re.compile(r"(?i)\w (?:number|no\.?|id|code|#)(?: is|:)? ?#?$")
_DETAILS = re.compile(
    r"(?i)\W{1,4}(?:(?:and |with |it )?(?:exp|cv[vc]|valid)|[01]\d ?/ ?\d\d\b(?!/))"
)
_EXPIRY_AND_CODE = re.compile(
    r"(?i)\W{1,4}(?:exp\w*\W{1,3})?[01]\d/(?:20)?\d\d[\s,;|]{1,3}(\d{3,4})(?= *(?:[,;\n]|\.?$|\. ))"
)


def card_spans(text: str, question: str) -> Iterator[Span]:
    for found in _NUMBER.finditer(text):
        digits = re.sub(r"\D", "", found[0])
        before = text[max(0, found.start() - NEARBY_CHARS) : found.start()]
        is_valid = _passes_luhn(digits)
        is_issued = bool(_ISSUED.fullmatch(digits))
        named = _names_a_card(before)
        if _DETAILS.match(text, found.end()) and (named is None or (is_valid and is_issued)):
            named = True
        if named is None and not _LABELLED.search(before):
            named = _asks_for_a_card(question, is_valid and is_issued)
            named = (is_valid and is_issued) if named is None else named
        # People mistype, so a number that is called a card need not pass the checksum.
        if named and (is_valid or is_issued or len(digits) == 16):
            yield Span(*found.span(), f"[card ending {digits[-4:]}]")


def code_after_card_spans(text: str) -> Iterator[Span]:
    """People list a card's number, expiry and security code without naming the last."""
    for card in _NUMBER.finditer(text):
        if code := _EXPIRY_AND_CODE.match(text, card.end()):
            yield Span(*code.span(1), "[security code]")


def _names_a_card(before: str) -> bool | None:
    """By the last label before the number; None if there is none."""
    clause = re.split(r"[.!?]\s(?=[A-Z])(?!It|The number|Number)", before)[-1]
    clause = _NOT_PAYMENT.sub("member", clause)
    # In "the card on my account is", the account only says which card.
    clause = re.sub(
        r"(?i)(card(?: number)?) (?:on|for|of|linked to) (?:\w+ ){1,3}(?=is)", r"\1 ", clause
    )
    card, other = (
        max((each.end() for each in pattern.finditer(clause)), default=0)
        for pattern in (_CARD, OTHER_NUMBER)
    )
    return card > other if card or other else None


def _asks_for_a_card(question: str, looks_like_one: bool) -> bool | None:
    question = _NOT_PAYMENT.sub("member", question)
    card, other = _CARD.search(question), OTHER_NUMBER.search(question)
    if card and other:
        return looks_like_one
    return bool(card) if card or other else None


def _passes_luhn(digits: str) -> bool:
    values = (int(digit) * (1 + n % 2) for n, digit in enumerate(reversed(digits)))
    return sum(value - 9 * (value > 9) for value in values) % 10 == 0
