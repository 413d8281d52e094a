"""Errors and requests without what is particular to one run or one person."""

import re
from collections.abc import Collection, Iterable, Sequence

from distill.text.tool_use.echoes import find_echoes, words_in

MAX_TEMPLATE_WORDS = 30
MAX_ECHOES = 200

PLACEHOLDER = re.compile(r"<[\w -]{1,64}>")
MASKS = frozenset({"url", "email", "path", "date", "n", "id", "name", "value"})
"""The placeholders that are not named after an argument."""
_ESCAPE = re.compile(r"\\[nrt]|%20")
_LABEL = re.compile(r"^\W{0,3}(?:tool[ _](?:use_)?)?(?:error|err|fatal)\s*[:\]>-]+\s*", re.I)
_MODULE = re.compile(r"^\(?(?:[a-z_]\w*\.)+([A-Z]\w+)[):]")
_TAG = re.compile(r"</?[\w-]{1,64}>")
_HTTP_STATUS = re.compile(r"((?:^|(?i:http|status|code|error)\W{1,3})[45]\d\d\b(?!\S*\d))")
_PATH = r"(?<![\w/.~-])(?:[A-Za-z]:|[A-Za-z][\w.-]*[/\\][\w.-]+|[.~]*)[/\\][\w./\\-]*\w"
_PARTICULARS = (
    (re.compile(r"\b[a-z]{2,10}://\S+"), "<url>"),
    (re.compile(r"(?<![\w.+-])[\w.+-]+@[\w.-]*\w"), "<email>"),
    (re.compile(_PATH), "<path>"),
    (re.compile(r"\b\d{4}-\d\d-\d\d(?:[T ]\d\d:[\d:.]*\d(?:Z|[+-][\d:]+)?)?"), "<date>"),
    (re.compile(r"(?<![\w#-])[$€£¥-]?\d(?:[\d.,:/]*\d)?(?![\w-])"), "<n>"),
    (re.compile(r"(?<![\w#<-])#?(?=[\w-]*\d)\w(?:[\w-]*\w)?"), "<id>"),
)
_QUOTED = re.compile(r"""(?<!\w)(["'`“‘])([^"'`“”‘’]{1,200})["'`”’](?!\w)""")
_WORD = re.compile(r"[^\W\d_]+")
_FILLER = frozenset({"a", "an", "the", "is", "was", "are", "be", "been", "has", "have", "error"})


def mask(text: str, names: Collection[str] = ()) -> str:
    """The text with placeholders for these names, and for addresses, dates, numbers and ids."""
    for pattern, placeholder in _PARTICULARS:
        text = pattern.sub(placeholder, text)
    return _outside_placeholders(text, names) if names else text


def error_template(
    error: str, arguments: Iterable[tuple[str, str]], names: Collection[str] = ()
) -> str:
    """An error as it would read for anybody. A value that it echoes takes its argument's name."""
    error = _LABEL.sub("", _TAG.sub("", _LABEL.sub("", error)))
    error = _MODULE.sub(r"\1:", error)
    # A tool's own brackets must not pass for a placeholder, whose words no check reads.
    error, arguments = PLACEHOLDER.sub(lambda found: found[0][1:-1], error), list(arguments)
    echoed = {value: name for name, value in arguments if _is_echo(value, error)}
    if echoed:
        longest_first = sorted(echoed, key=lambda value: (-len(value), value))[:MAX_ECHOES]
        pattern = rf"(?<![\w<])(?:{'|'.join(map(re.escape, longest_first))})(?![\w>])"
        error = re.sub(pattern, lambda found: f"<{echoed[found[0]]}>", error)
    error = _without_reworded_echoes(error, arguments)
    error = _QUOTED.sub(lambda found: _quoted(found[2], found[0]), error)
    # Status codes say what went wrong, unlike other numbers; they are the odd pieces here.
    pieces = _HTTP_STATUS.split(error)
    error = "".join(each if n % 2 else mask(each, names) for n, each in enumerate(pieces))
    error = re.sub(r"(<[\w -]+>)(?:[, ]+\1)+", r"\1", error)
    return " ".join(error.split()[:MAX_TEMPLATE_WORDS]).strip(" .:").replace('"', "'")


def error_words(template: str) -> tuple[str, ...]:
    """What two wordings of one error have in common."""
    words = re.findall(r"\w+", PLACEHOLDER.sub(" ", template).casefold())
    return tuple(word for word in words if word not in _FILLER)


def with_only(template: str, words: Collection[str]) -> str:
    """The template with a placeholder for every other word."""

    def kept(found: re.Match[str]) -> str:
        own = set(words_in(found[0]))
        if all(word in words or (word in MASKS and found[0][0] == "<") for word in own):
            return found[0]
        return "" if own <= _FILLER else "<value>"

    blanked = re.sub(rf"{PLACEHOLDER.pattern}|\w+", kept, template)
    return " ".join(re.sub(r"<value>(?:\W*<value>)+", "<value>", blanked).split())


def without_placeholders(template: str) -> str:
    *before, last = PLACEHOLDER.split(template)
    return "".join([*map(str.rstrip, before), last])


def _without_reworded_echoes(error: str, arguments: Sequence[tuple[str, str]]) -> str:
    """Tools change the case, spacing and length of what they repeat."""
    for name, value in sorted(arguments, key=lambda each: -len(each[1]))[:MAX_ECHOES]:
        pieces = re.split(f"({PLACEHOLDER.pattern})", error)
        for n, piece in list(enumerate(pieces))[::2]:
            plain = _ESCAPE.sub(lambda found: " " * len(found[0]), piece)
            for start, end in reversed(list(find_echoes(plain, value))):
                pieces[n] = f"{pieces[n][:start]}<{name}>{pieces[n][end:]}"
        error = "".join(pieces)
    return error


def _is_echo(value: str, error: str) -> bool:
    """Short numbers turn up by chance, and are masked as numbers anyway."""
    is_short_number = len(value) <= 5 and value.replace(".", "0").isdecimal()
    return len(value) >= 3 and value in error and not is_short_number


def _quoted(inner: str, whole: str) -> str:
    """Quotes around a field's or a module's name stay; those around a value go with it."""
    if PLACEHOLDER.fullmatch(inner):
        return inner
    return whole if re.fullmatch(r"[a-z][A-Za-z_.]*", inner) else "<value>"


def _outside_placeholders(text: str, names: Collection[str]) -> str:
    def hide(word: re.Match[str]) -> str:
        inside = text[word.start() - 1 : word.start()] in ("<", "_")
        return "<name>" if word[0] in names and not inside else word[0]

    return _WORD.sub(hide, text)
