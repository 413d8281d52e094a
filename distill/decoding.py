"""Text files as people save them: UTF-8, UTF-16, UTF-32 or Windows-1252, with or without a mark."""

import codecs
import re
import unicodedata

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16, whose mark it begins with
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_STRAY_BYTES = re.compile("[\udc80-\udcff]+")
_OR_WINDOWS = "distill-or-windows-1252"


def decode(content: bytes) -> str:
    """The text of a small file, without its byte-order mark. Raises UnicodeError if in doubt."""
    return decoder_for(content).decode(content, final=True)


def decoder_for(start: bytes, encoding: str | None = None) -> codecs.IncrementalDecoder:
    """A decoder for the file that begins so. `encoding` is for one that is not Unicode."""
    if name := _marked_or_wide(start):
        return codecs.getincrementaldecoder(name)("replace")
    text = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode(start)
    strays = _STRAY_BYTES.findall(text)
    if encoding and (strays or start.isascii()):
        return codecs.getincrementaldecoder(encoding)("replace")
    # In Western text accents stand alone; in other alphabets whole words are such bytes.
    in_words = sum(len(run) for run in strays if len(run) > 2)
    if in_words > 5 and in_words * 3 > sum(map(len, strays)):
        raise UnicodeError("it is not in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    return codecs.getincrementaldecoder("utf-8")(_OR_WINDOWS)


def composed(text: str) -> str:
    """With each accent joined to its letter, which some systems save apart."""
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def is_text(start: bytes) -> bool:
    if _marked_or_wide(start):
        return True
    head = start[:512]
    return sum(byte < 9 or 13 < byte < 27 for byte in head) * 50 <= len(head)


def _marked_or_wide(start: bytes) -> str | None:
    for mark, name in _MARKS:
        if start.startswith(mark):
            return name
    even, odd = start[:200:2], start[1:200:2]
    for zeros, others, name in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if zeros.count(0) * 2 > len(zeros) and others.count(0) * 20 < len(others):
            return name
    return None


def _read_as_windows(error: UnicodeError) -> tuple[str, int]:
    """Bytes that are not UTF-8 are Windows-1252, so a file that two programs wrote reads well."""
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_OR_WINDOWS, _read_as_windows)
