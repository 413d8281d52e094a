"""Bytes as text: Unicode in any form, with or without a mark, or else a named encoding."""

import codecs
import json
import re
import unicodedata

DEFAULT_ENCODING = "Windows-1252"
_NOT_UTF8 = re.compile("[\udc80-\udcff]+")  # as "surrogateescape" leaves such bytes


class Decoder:
    """Decodes the file that begins with `start`, a part at a time.

    `encoding` is for a file that is not Unicode. Without it, only the bytes that are not UTF-8 are
    taken as Windows-1252, so that a file which two programs wrote reads well.
    """

    def __init__(self, start: bytes, encoding: str | None = None) -> None:
        self.assumed = ""
        """The encoding taken, once something has been read that is not Unicode."""
        form = json.detect_encoding(start)
        self._named = encoding if encoding and form == "utf-8" and not _shows_utf8(start) else ""
        errors = "surrogateescape" if form == "utf-8" and not self._named else "replace"
        self._decoder = codecs.getincrementaldecoder(self._named or form)(errors)

    def decode(self, content: bytes, *, final: bool) -> str:
        text = self._decoder.decode(content, final)
        if text.isascii():
            return text
        text, strays = _NOT_UTF8.subn(_as_default, text)
        if self._named or strays:
            self.assumed = self._named or DEFAULT_ENCODING
        return text


def decode(content: bytes) -> str:
    """The text of a small file, without its byte-order mark."""
    return Decoder(content).decode(content, final=True)


def composed(text: str) -> str:
    """With each accent joined to its letter, which some systems save apart."""
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def _shows_utf8(start: bytes) -> bool:
    text = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode(start)
    return not start.isascii() and not _NOT_UTF8.search(text)


def _as_default(strays: re.Match[str]) -> str:
    return strays[0].encode("ascii", "surrogateescape").decode(DEFAULT_ENCODING, "replace")
