"""A window on a large text file, which knows its line number."""

import re
from typing import IO

from distill.decoding import Decoder
from distill.records.rejects import NotALog

CHUNK_BYTES = 1 << 20
_VISIBLE = re.compile(r"[^\s\ufeff\x00\x1a\x1e]")  # marks and padding appear where files are joined


class TextStream:
    def __init__(self, name: str, stream: IO[bytes], encoding: str | None = None) -> None:
        self._stream, self.ended, self.is_cut = stream, False, False
        self.text, self.at, self.line = "", 0, 1
        start = self._read(CHUNK_BYTES)
        self._decoder = Decoder(start, encoding)
        self.text = self._decoder.decode(start, final=self.ended)
        if _is_binary(self.text[:512]):
            raise NotALog(f"{name} is not JSON, CSV or Parquet, plain or in gzip or zip.")
        self._newline = "\r" if "\r" in self.text[:-1] and "\n" not in self.text else "\n"
        self.text = self.text.replace(self._newline, "\n")

    @property
    def assumed_encoding(self) -> str:
        """Blank for as long as all that was read is Unicode."""
        return self._decoder.assumed

    @property
    def held(self) -> int:
        return len(self.text) - self.at

    @property
    def is_unended(self) -> bool:
        """Whether all is read, and the last line had no newline."""
        return self.ended and not self.held and self.text[-1:] != "\n"

    def fill(self) -> bool:
        """Hold more, doubling so that a long record takes linear time. False at the end."""
        if self.ended:
            return False
        more = self._decoder.decode(self._read(max(CHUNK_BYTES, self.held)), final=self.ended)
        self.text, self.at = self.text[self.at :] + more.replace(self._newline, "\n"), 0
        return True

    def advance(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = to

    def peek(self) -> str:
        """Move to the next visible character and return it; "" at the end."""
        return self.text[self.at] if self.seek(_VISIBLE) else ""

    def seek(self, pattern: re.Pattern[str], overlap: int = 0) -> bool:
        """Move to the next match, which is at most `overlap` + 1 long, or else to the end."""
        while not (found := pattern.search(self.text, self.at)):
            self.advance(max(self.at, len(self.text) - overlap))
            if not self.fill():
                self.advance(len(self.text))
                return False
        self.advance(found.start())
        return True

    def read_line(self, limit: int) -> str | None:
        """The next line with its newline; "" at the end; None for a longer one, now passed."""
        too_long = False
        while not (end := self.text.find("\n", self.at) + 1):
            if self.held > limit:
                too_long, self.at = True, len(self.text)
            if not self.fill():
                end = len(self.text)
                break
        line, self.at = self.text[self.at : end], end
        self.line += 1
        return None if too_long or len(line) > limit else line

    def _read(self, size: int) -> bytes:
        """A gzip file that is still being written ends early: what it has so far is kept."""
        read, chunks = getattr(self._stream, "read1", self._stream.read), []
        while size > 0 and not self.ended:
            try:
                chunk = read(size)
            except EOFError:
                chunk, self.is_cut = b"", True
            chunks.append(chunk)
            size, self.ended = size - len(chunk), not chunk
        return b"".join(chunks)


def _is_binary(start: str) -> bool:
    controls = sum(code < 9 or 13 < code < 27 for code in map(ord, start))
    return controls * 50 > len(start)
