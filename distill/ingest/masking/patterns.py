"""The words that announce each class of secret, and the shapes that it takes."""

import re
from typing import NamedTuple


class Span(NamedTuple):
    start: int
    end: int
    mask: str


class Secret(NamedTuple):
    setting: str
    """Its switch in [logs.mask]."""
    mask: str
    cue: re.Pattern[str]
    shape: re.Pattern[str]
    may_be_words: bool = False


def whole_words(alternatives: str) -> re.Pattern[str]:
    """An underscore parts words, as in DB_PASSWORD, and Chinese needs no space."""
    return re.compile(rf"(?<![a-z\[])(?:{alternatives})(?![a-z\]])", re.IGNORECASE)


def _shape(alternatives: str) -> re.Pattern[str]:
    units = r" ?(?:%|(?:digit|character|time|minute|second|hour|day|euro|dollar|pound)s?\b)"
    return re.compile(rf"(?:{alternatives})(?![A-Za-z\d]|[-/:.,]\d|{units})")


_SPOKEN = "(?i:zero|oh|one|two|three|four|five|six|seven|eight|nine)"
_DIGITS = (
    r"\d{3,4}[ -]\d{3,4}|\d(?:[ -]\d){2,7}|\d\d(?: \d\d){1,3}"
    rf"|{_SPOKEN}(?:[ ,-]{{1,2}}{_SPOKEN}){{2,7}}"
)
_CODE = r"(?=[A-Z-]{0,9}\d)(?:[A-Z]-)?[A-Z\d]{3,5}-?[A-Z\d]{1,5}"
# Anything without spaces that is not a plain word: it has a digit, a symbol or an inner capital.
_ODD_TOKEN = (
    r"(?!https?://|//|www\.|[$<{%*\[]|[\w.]+[(\[]|\d+(?:-\d+|\+)? ?-?(?:char|digit|letter))"
    r"(?=[^\s,;]{0,99}?(?:[\d@#$%^&*_+=~]|[a-z][A-Z]|!\w))"
    r"[^\s\"'`“”‘’，。、]{3,99}[^\s\"'`“”‘’，。、.,;:?)}\]]"
)

SECRETS = (
    Secret(
        "passwords",
        "[password]",
        whole_words(
            "(?:pg|db|my|user|admin|root|new|old)?pass[ _-]?(?:word|phrase)|passwd|pwd?"
            "|passwort|kennwort|contraseña|mot de passe|senha"
            "|wachtwoord|hasło|пароль|密码|密碼|パスワード|비밀번호|(?:seed|recovery) phrase"
            r"|(?:(?<=[,/] )|(?<=and )|(?<=db_)|(?<=smtp_)|(?<=\n))pass"
        ),
        re.compile(_ODD_TOKEN),
        may_be_words=True,
    ),
    Secret(
        "pins",
        "[PIN]",
        whole_words(
            "[mt]?pin(?:[ _-]?code)?|pass[ _-]?code|puk|geheimzahl|暗証番号"
            "|(?:door|gate|alarm|safe|lockbox|unlock|keypad|garage|entry|access)[ _]code"
        ),
        _shape(rf"{_DIGITS}|\d{{4,12}}#?|{_CODE}"),
    ),
    Secret(
        "security_codes",
        "[security code]",
        whole_words(
            "cv[vc]2?|csc|t?otp|[2m]fa(?:[ _]code)?|(?:three|3)[ -]digits? (?:\\w+ )?on the back"
            "|(?:security|verification|authentication|authenticator|auth|sms|login|sign-in|backup"
            "|recovery|reset|one[ _-]time|two[ _-]factor|(?:three|six|[36])[ -]digit)[ _]code"
            "|code (?:that )?(?:we|i|you) (?:have |just )?"
            "(?:sent|texted|e-?mailed|received|got)(?: me| you)?"
            "|(?:text|texted|sms)(?: message)?,? (?:and )?(?:the |my )?code"
            "|code on the back|sicherheitscode|código de (?:seguridad|verificación)|验证码|安全码"
        ),
        _shape(rf"{_DIGITS}|\d{{3,10}}|{_CODE}"),
    ),
    Secret(
        "security_codes",
        "[security code]",
        whole_words(
            "(?:security|secret)[ _](?:answer|word)|memorable (?:word|answer)"
            "|(?:security|secret) question|mother['’]?s[ _]maiden(?:[ _]name)?"
        ),
        re.compile(_ODD_TOKEN),
        may_be_words=True,
    ),
    Secret(
        "api_keys",
        "[API key]",
        whole_words(
            "(?:api|secret|access|private|auth|signing|encryption)[ _-]?key"
            "|(?:access|auth|api|refresh|session|client)?(?<!page[_ ])(?:token|secret)|bearer"
            "|authorization: basic"
        ),
        re.compile(
            r"(?=[\w+/=.~-]{0,200}?\d)(?=[\d_/-]{0,200}[A-Za-z])[A-Za-z\d][\w+/=.~-]{9,}[\w=]"
        ),
    ),
    Secret(
        "national_ids",
        "[national id]",
        whole_words(
            r"ssn|ss#|soc\.? sec|social[ _](?:security|insurance)|social(?= is )"
            "|(?:my|by) social(?! ?(?:media|life|network))|national[ _](?:insurance|id"
            "|identity|identification)|nino|ni number|(?-i:SIN|NIE|PPS)|ppsn"
            "|aadhaa?r|bsn|pesel|cpf|dni|curp|nric|personnummer|personal identity number"
            "|codice fiscale|sozialversicherungsnummer"
            "|sécurité sociale|segur(?:o|idad) social|身份证号?码?|マイナンバー|주민등록번호"
        ),
        _shape(
            r"(?i:[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D])|(?=[A-Z]{0,6}\d)[A-Z\d]{8,18}(?![ .-]\d)"
            r"|\d(?:[ .-]?\d){3,17}(?:-?[A-Z])?"
        ),
    ),
)

KEY_SHAPES = re.compile(
    r"(?<![A-Za-z\d])(?:sk-(?=[\w-]{0,200}\d)[\w-]{16,}|[sr]k_(?:live|test)_\w{10,}|whsec_\w{16,}"
    r"|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|xox[abeprs]-[\w-]{10,}"
    r"|A[KS]IA[A-Z\d]{16}\b|AIza[\w-]{30,}|ya29\.[\w-]{20,}|(?:hf|npm|gsk|shpat)_[A-Za-z\d]{30,}"
    r"|pypi-[\w-]{50,}|SG\.[\w-]{16,99}\.[\w-]{16,}|eyJ[\w-]{8,999}\.[\w-]{8,}\.[\w-]*)"
    r"|-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,9}-----[^-]*(?:-(?!----)[^-]*)*"
    r"(?:-----END [A-Z ]*-----)?"
)
LOGIN_PAIR = re.compile(
    r"(?:://|\bcurl [^\n]{0,99}?(?:-u|--user) [\"']?(?=\S{1,99}:))[^\s/:@]{0,99}:"
    r"([^\s/@\[$\"']{1,99}(?=@)|(?!\d+\b)[^\s/@\[$\"']{1,99}(?=[\s\"']|$))"
)
US_SSN = re.compile(r"(?<![\w-])(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}(?![\w-])")

VERIFYING = re.compile(r"security question|curl|verif|authenticat|maiden name|\bpin\b|identity")
KNOWLEDGE_QUESTION = re.compile(
    r"(?i)\b(?:first|childhood) (?:pet|car|school|teacher|best friend|nickname)|pet you had"
    r"|(?:city|town) (?:were you|you were) born|street (?:did )?you gr[eo]w up|elementary school"
)
"""Small talk, except while somebody's identity is being checked."""

OTHER_NUMBER = whole_words(
    "account|acct|booking|reservation|confirmation|order|invoice|ticket|case|claim|policy|ref"
    "|reference|tracking|parcel|package|shipment|phone|mobile|tel|fax|passport|licen[cs]e|permit"
    "|vat|ein|tax|member|membership|loyalty|flyer|customer|employee|student|serial|imei|iccid|iban"
    "|routing|meter|barcode|isbn|sku|part|voucher|zip|postcode|postal|transaction|receipt|ending"
    "|ends in|extension|room|flight|user ?name|birth|dob|born|year|balance"
    "|e-?mail|订单号?|账号|电话"
)
"""What agents need, and what therefore stays."""

# Every cue and shape holds one of these two, so that most messages need no closer look.
TRIGGER = re.compile(
    r"pass|pw|pin(?![a-bd-z])|puk|code|cv[vc]|csc|otp|[2m]fa|digit|secur|secret|memorable|maiden"
    r"|key|token|bearer|basic|phrase|ss[n#]|soc|national|\bni(?:no|e)?\b|\bsin\b|pps|aadha|bsn"
    r"|pesel|cpf|dni|curp|nric|nummer|identity|fiscale|kennwort|contraseña|senha|wachtwoord|hasło"
    r"|geheimzahl|código|пароль|[密暗验安身パマ비주]|://|verif|authenticat|sk-|_|glpat"
    r"|xox|a[ks]ia|aiza|ya29|pypi-|sg\.|eyj"
)
LONG_NUMBER = re.compile(r"\d(?:[ .\u00a0-]{0,3}\d){8}")
