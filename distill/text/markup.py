"""Markdown and HTML as plain lines, each of which knows where it stands in the stored message."""

import re
from collections import Counter
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from distill.text.stretch import Anchor, Span, Stretch, Voice

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

TAG = re.compile(r"<(/?)([A-Za-z][\w:.-]{0,60})(?:\s[^<>]{0,2000})?/?>")
_VOID_TAGS = frozenset(["br", "hr", "img", "meta"])
_BLOCK_TAGS = frozenset(
    "blockquote body br div h1 h2 h3 h4 h5 h6 hr html li ol p table tbody thead tr ul".split()  # noqa: SIM905
)
LAYOUT_TAGS = (
    _VOID_TAGS
    | _BLOCK_TAGS
    | frozenset("a b code em font i mark small span strong sub sup td th u".split())  # noqa: SIM905
)
"""HTML that only lays out prose. Any other element is pasted source, or a harness's."""
LONGEST_MARKUP = 2200
"""How far past the last text the next is looked for. It keeps a miss from scanning the rest."""

_LINE_END = re.compile(r"\r\n?|\n")
_QUOTES_A_LINE = re.compile(r"[^>\w]{0,12}>(?!=? ?[$€£]?\d)")  # not "> 5 years"
_NUMBERING = re.compile(r"\d{1,3}(?:\.\d{1,2})*[.)] +(?=\S)")
_UNPAIRED_MARKS = re.compile(r"(?<![\w*])\*\*(?=\w)|(?<=[\w:.!?])\*\*(?![\w*])|^#{2,6}|`{3,}")


def plain_lines(source: str, span: Span) -> list[Stretch]:
    """The lines of a part of a message, without their markup."""
    return _Reader(source, span).read()


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # People indent prose and write "[Ana]: hello". HTML is read tag by tag, inside paragraphs.
    unwanted = ["code", "reference", "html_block", "text_join"]
    parser = MarkdownIt("commonmark").enable("table").disable(unwanted)
    parser.normalizeLink = lambda url: url  # type: ignore[method-assign]
    return parser


class _Reader:
    """The parser tells each block's lines but no offsets, so each text is looked up in order."""

    def __init__(self, source: str, span: Span) -> None:
        self.source, self.span, self.cursor = source, span, span.start
        self.line_starts = [span.start, *(m.end() for m in _LINE_END.finditer(source, *span))]
        self.line_starts.append(span.end)
        closed = {m[2].lower() for m in TAG.finditer(source, *span) if m[1]} & LAYOUT_TAGS
        self.layout = closed | (_VOID_TAGS if closed else {"br"})
        """The tags that are markup here. One that stands alone in prose is spoken of."""
        self.inside = Counter[str]()
        """The open blocks and elements, by the parser's name or the tag's."""
        self.lines: list[Stretch] = []
        self.line = Stretch(Voice.OWN)
        self.parts: list[str] = []
        self.size = 0

    def read(self) -> list[Stretch]:
        tokens = _parser().parse(self.source[self.span.start : self.span.end])
        numbered = sum(token.type == "list_item_open" and bool(token.info) for token in tokens)
        for token in tokens:
            self.inside[token.type.rpartition("_")[0]] += token.nesting
            if token.map and not (self.inside["table"] and token.type != "tr_open"):
                self.cursor = max(self.cursor, self.line_starts[token.map[0]])
            if token.type == "list_item_open" and token.info:
                self._number(token.info + token.markup, is_list=numbered > 1)
            elif token.type == "fence" and token.map:
                lines = Span(self.line_starts[token.map[0] + 1], self.line_starts[token.map[1]])
                self.lines.append(Stretch.verbatim(Voice.CODE, self.source, lines))
            elif token.type == "inline":
                self._inline(token.children or [])
            elif token.type in ("td_open", "th_open"):
                self._next_cell()
            elif token.type in ("paragraph_close", "list_item_close", "tr_close", "heading_close"):
                self._end_line(is_heading=token.type == "heading_close")
        return [line for line in self.lines if line.text]

    def _number(self, marker: str, is_list: bool) -> None:
        if is_list or marker[:-1] == "1":
            self.line.marker = f"{marker} "
            self._find(marker)
        else:  # an answer such as "42. I think"
            self._write(marker)
            self._write(" ", stands_for="")

    def _inline(self, tokens: list["Token"]) -> None:
        links, in_word = [], False
        self._note_quoting()
        for token in tokens:
            if token.type == "text":
                for part in _UNPAIRED_MARKS.split(token.content):
                    self._write(part)
            elif token.type == "text_special":
                self._write(token.content, stands_for=token.markup)
            elif token.type == "code_inline":
                self._write(token.content)
            elif token.type in ("softbreak", "hardbreak"):
                self._end_line()
                self._find("\n")
                self._note_quoting()
            elif token.type == "html_inline":
                self._tag(token.content)
            elif token.type == "image":
                self._write(f"[image: {token.content}]" if token.content else "", token.content)
            elif token.type == "link_open":
                links.append("" if token.markup == "autolink" else str(token.attrs["href"]))
            elif token.type == "link_close" and (target := links.pop()):
                self._write(f" ({target})", stands_for=f"]({target})")
            elif token.tag == "em":  # "2*3*4" is a product
                in_word = self._last().isalnum() if token.nesting > 0 else in_word
                self._write(token.markup if in_word else "")
            elif token.tag == "strong":
                self._bold(token.nesting)

    def _tag(self, html: str) -> None:
        tag = TAG.fullmatch(html)
        name = tag[2].lower() if tag else ""
        if not html.startswith("<!") and name not in self.layout:
            self._write(html)  # as in "List<String>"
            return
        self._find(html)
        nesting = -1 if tag and tag[1] else 1
        if name in _BLOCK_TAGS:
            self._end_line(is_heading=name[1:].isdigit() and nesting < 0)
        if name == "blockquote":
            self.inside["<blockquote>"] += nesting
        elif name in ("b", "strong"):
            self._bold(nesting)
        elif name in ("td", "th") and nesting > 0:
            self._next_cell()

    def _bold(self, nesting: int) -> None:
        """Bold that opens a line is a label if a colon or the line's end follows."""
        if nesting > 0:
            self.inside["lead-in"] = not self.size
        elif self.inside["lead-in"]:
            after = self.source[self.cursor : min(self.cursor + 3, self.span.end)].lstrip("*_")
            if self._last() == ":" or after[:1] in (":", "", "\r", "\n"):
                self.line.label = self.size

    def _next_cell(self) -> None:
        self._write("; " if self.size else "", stands_for="")

    def _note_quoting(self) -> None:
        """In a chat, a line with no ">" is the answer to a quotation and not more of it."""
        if self.inside["blockquote"] and _QUOTES_A_LINE.match(self.source, self.cursor):
            self.line.voice = Voice.QUOTED

    def _last(self) -> str:
        return self.parts[-1][-1] if self.parts else ""

    def _find(self, text: str) -> Span:
        limit = min(self.cursor + len(text) + LONGEST_MARKUP, self.span.end)
        if (at := self.source.find(text, self.cursor, limit)) < 0:
            return Span(self.cursor, self.cursor)
        self.cursor = at + len(text)
        return Span(at, self.cursor)

    def _write(self, text: str, stands_for: str | None = None) -> None:
        if text:
            found = self._find(text if stands_for is None else stands_for)
            self.line.anchors.append(Anchor(self.size, found))
            self.parts.append(text)
            self.size += len(text)

    def _end_line(self, is_heading: bool = False) -> None:
        line, line.text = self.line, "".join(self.parts)
        if is_heading:
            line.label = self.size
        if self.inside["<blockquote>"] > 0:
            line.voice = Voice.QUOTED
        line = line.stripped()
        if line.label and (number := _NUMBERING.match(line.text)):
            line = replace(line.part(number.end(), len(line.text)), marker=line.marker + number[0])
        self.lines.append(line)
        self.line, self.parts, self.size = Stretch(Voice.OWN), [], 0
