"""Numbers as people write them: in digits or words, with units."""

import math
import re
from typing import NamedTuple

# name: (what it measures, its size in the first unit of that measure, its spellings)
_UNITS = {
    "seconds": ("time", 1, "seconds? secs?"),
    "minutes": ("time", 60, "minutes? mins?"),
    "hours": ("time", 3600, "hours? hrs? h"),
    "days": ("time", 86_400, "days?"),
    "weeks": ("time", 604_800, "weeks? wks?"),
    "fortnights": ("time", 1_209_600, "fortnights?"),
    "months": ("time", 2_629_800, "months?"),
    "years": ("time", 31_557_600, "years? yrs?"),
    "milligrams": ("mass", 0.001, "milligrams? mg"),
    "grams": ("mass", 1, "grams? g"),
    "kilograms": ("mass", 1000, "kilograms? kilos? kgs?"),
    "pounds": ("mass", 453.592, "pounds? lbs?"),
    "centimetres": ("length", 1, "centimet(?:re|er)s? cm"),
    "inches": ("length", 2.54, "inch(?:es)?"),
    "feet": ("length", 30.48, "feet foot ft"),
    "metres": ("length", 100, "met(?:re|er)s?"),
    "kilometres": ("length", 100_000, "kilomet(?:re|er)s? kms?"),
    "miles": ("length", 160_934.4, "miles?"),
    "millilitres": ("volume", 1, "millilit(?:re|er)s? ml"),
    "litres": ("volume", 1000, "lit(?:re|er)s?"),
    "megabytes": ("data", 1, "megabytes? mb"),
    "gigabytes": ("data", 1000, "gigabytes? gb"),
    "dollars": ("dollars", 1, "dollars? bucks usd"),
    "euros": ("euros", 1, "euros? eur"),
    "sterling": ("sterling", 1, "sterling gbp quid"),
    "yen": ("yen", 1, "yen jpy"),
    "rupees": ("rupees", 1, "rupees? inr"),
    "percent": ("share", 1, "percent"),
}
CURRENCIES = {"$": "dollars", "€": "euros", "£": "sterling", "¥": "yen", "₹": "rupees"}
_SIGNS = CURRENCIES | {"%": "percent"}
_EITHER = {"pounds", "sterling"}
"""The word "pounds" may be money. The sign is never a weight."""
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: n for n, word in enumerate(_SMALL.split())}
_WORDS |= {word: 20 + 10 * n for n, word in enumerate(_TENS.split())}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 1_000_000}
_PARTS = {
    "a couple of": 2,
    "a couple": 2,
    "couple of": 2,
    "half": 0.5,
    "a quarter of": 0.25,
    "quarter of": 0.25,
    "three quarters of": 0.75,
}

_UNIT = "|".join(each for *_, spellings in _UNITS.values() for each in spellings.split())
_WORD, _SCALE, _CURRENCY = "|".join(_WORDS), "|".join(_SCALES), "".join(CURRENCIES)
_UNIT_NAME = re.compile(
    "|".join(f"(?P<{name}>{unit[2].replace(' ', '|')})" for name, unit in _UNITS.items()), re.I
)
_QUANTITY = re.compile(
    rf"(?<![\w:/#.-])(?:(?P<part>{'|'.join(_PARTS)})[ -](?:an? )?(?=(?:{_UNIT})\b)"
    rf"|(?P<sign>[{_CURRENCY}] ?)?(?P<digits>-?\d{{1,15}}(?:[.,]\d{{1,15}}){{0,4}})(?![\d:/]|-\d)"
    rf"(?P<scale>k\b| (?:{_SCALE})\b)?"
    rf"|(?P<words>(?:{_WORD}|an?(?= (?:{_SCALE}|{_UNIT})\b))\b"
    rf"(?:[ -](?:(?<=dred |sand )and )?(?:{_WORD}|{_SCALE})\b){{0,8}}))"
    rf"(?P<half> and a half)?(?:[ -]?(?P<unit>(?:{_UNIT})(?![a-z])|[%{_CURRENCY}]))?"
    rf"(?P<later_half> and a half)?(?![a-z])",
    re.I,
)
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?"),
}
_SPACING = re.compile(r"(?<=\d)[\s'’](?=\d{3}\b)")


class Quantity(NamedTuple):
    amount: float
    unit: str | None
    start: int
    end: int

    def converted(self, unit: str | None) -> float | None:
        """The amount in a unit. None if the two do not measure the same thing."""
        if unit not in _UNITS or self.unit in (None, unit) or {self.unit, unit} == _EITHER:
            return self.amount
        (measure, size, _), (wanted, wanted_size, _) = _UNITS[str(self.unit)], _UNITS[str(unit)]
        return round(self.amount * size / wanted_size, 2) if measure == wanted else None


def unit_in(text: str) -> str | None:
    """The first unit that a question or a field's name mentions."""
    spellings = re.findall(rf"[A-Za-z]{{2,}}|[{_CURRENCY}]", text)
    return next(filter(None, map(_unit_spelt, spellings)), None)


def parse_digits(text: str, decimal_mark: str = ".") -> float | None:
    """The number that the whole text spells in digits, with or without thousands marks."""
    text = _SPACING.sub("", text.strip()).replace("−", "-")
    other = "," if decimal_mark == "." else "."
    if other in text and not _GROUPED[decimal_mark].fullmatch(text):
        return None
    try:
        number = float(text.replace(other, "").replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) and "_" not in text else None


def find_quantities(text: str) -> list[Quantity]:
    """Those in a text, with "1 hour and 20 minutes" as one. Times and codes are passed over."""
    found: list[Quantity] = []
    for match in _QUANTITY.finditer(text):
        if (amount := _amount(match)) is None:
            continue
        unit = _unit_spelt((match["sign"] or match["unit"] or "").strip())
        new = Quantity(amount, unit, *match.span())
        if found and (joined := _joined(found[-1], new, text)):
            found[-1] = joined
        else:
            found.append(new)
    return found


def read_number(value: object, unit: str | None = None) -> float | None:
    """A number, or a text that holds exactly one quantity, in the given unit."""
    text = str(value)[:200]
    if (number := parse_digits(text)) is not None:
        return number
    found = find_quantities(_SPACING.sub("", text))
    return found[0].converted(unit) if len(found) == 1 else None


def _unit_spelt(spelling: str) -> str | None:
    named = _UNIT_NAME.fullmatch(spelling)
    return named.lastgroup if named else _SIGNS.get(spelling)


def _amount(match: re.Match[str]) -> float | None:
    if match["part"]:
        return _PARTS[match["part"].casefold()]
    half = 0.5 if match["half"] or match["later_half"] else 0.0
    if match["words"]:
        return _from_words(match["words"].casefold()) + half
    number = parse_digits(match["digits"])
    number = parse_digits(match["digits"], ",") if number is None else number
    scale = _SCALES.get(match["scale"].strip().casefold(), 1000) if match["scale"] else 1
    return None if number is None else number * scale + half


def _from_words(words: str) -> int:
    total = group = 0
    for word in re.split("[ -]", words):
        if word not in _SCALES:
            group += 0 if word == "and" else _WORDS.get(word, 1)
        elif _SCALES[word] < 1000:
            group = max(group, 1) * _SCALES[word]
        else:
            total, group = total + max(group, 1) * _SCALES[word], 0
    return total + group


def _joined(first: Quantity, second: Quantity, text: str) -> Quantity | None:
    if not (first.unit and second.unit) or second.start - first.end > len(", and "):
        return None
    smaller = _UNITS[second.unit][1] < _UNITS[first.unit][1]
    amount = first.converted(second.unit)
    if smaller and amount is not None and text[first.end : second.start].strip(", ") in ("", "and"):
        return Quantity(amount + second.amount, second.unit, first.start, second.end)
    return None
