"""Masking secrets. Masking what is already masked changes nothing."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from distill.config.logs import MaskSettings
from distill.conversation import Conversation, Message
from distill.ingest.masking.cards import card_spans, code_after_card_spans
from distill.ingest.masking.patterns import (
    KEY_SHAPES,
    KNOWLEDGE_QUESTION,
    LOGIN_PAIR,
    LONG_NUMBER,
    OTHER_NUMBER,
    SECRETS,
    TRIGGER,
    US_SSN,
    VERIFYING,
    Span,
)
from distill.ingest.masking.spans import answer_spans, named_spans
from distill.records.fields import Record, unpacked
from distill.text.masks import MASK

QUESTION_CHARS = 400
MAX_ECHOED_SECRETS = 100
_NAME_ENDINGS = ("", " number", " code", " last4", " confirmation")
_PLAIN = re.compile(r"(?:[A-Z]?[a-z]+[ -]?)++|.{0,3}|(?:19|20)\d\d", re.DOTALL)


def mask_conversation(conversation: Conversation, settings: MaskSettings) -> Conversation:
    masks = Masks(settings, [conversation.messages])
    return masks.conversation(conversation)


class Masks:
    """The secrets of one conversation. One that is found is also masked where it is repeated."""

    def __init__(self, settings: MaskSettings, dialogues: Iterable[Sequence[Message]]) -> None:
        self._settings = settings
        self._secrets = [each for each in SECRETS if getattr(settings, each.setting)]
        self._masked: dict[str, str] = {}
        self._found: dict[str, str] = {}
        self._seen: set[tuple[str, str]] = set()
        for messages in dialogues:
            self._search(messages)
        echoed = sorted(self._found, key=lambda each: (-len(each), each))[:MAX_ECHOED_SECRETS]
        either = "|".join(map(re.escape, echoed))
        self._echo = either and re.compile(
            rf"(?<![A-Za-z\d$€£])(?<!\d[-/.,:])(?<!card ending )(?:{either})"
            r"(?![A-Za-z\d]|[-/.,:]\d)"
        )

    def conversation(self, conversation: Conversation) -> Conversation:
        has_more = conversation.metadata or conversation.outcome
        if not (self._masked or has_more or any(each.metadata for each in conversation.messages)):
            return conversation
        return replace(
            conversation,
            messages=self.messages(conversation.messages),
            metadata=self.value(conversation.metadata),
            outcome=self.value(conversation.outcome),
        )

    def messages(self, messages: Sequence[Message]) -> list[Message]:
        return list(map(self._message, messages))

    def value(self, value: Any) -> Any:
        """Metadata, in which a field's name can say that it holds a secret."""
        return self._echoed(self._in_value(value, "")) if value else value

    def _message(self, message: Message) -> Message:
        if not self._masked and not message.metadata:
            return message
        calls = [
            call | {"function": call["function"] | {"arguments": self._text(_arguments(call))}}
            for call in message.tool_calls
        ]
        content, metadata = self._text(message.content), self.value(message.metadata)
        return replace(message, content=content, tool_calls=calls, metadata=metadata)

    def _search(self, messages: Sequence[Message]) -> None:
        question, is_open, is_verifying = "", False, False
        for message in messages:
            text = message.content
            is_suspect = _is_suspect(text)
            if is_suspect or (is_open and message.role == "user"):
                self._note(text, question if message.role == "user" else "")
            if message.role == "assistant" and text:
                question, is_open = text[-QUESTION_CHARS:], is_suspect
                is_verifying = is_verifying or bool(is_suspect and VERIFYING.search(text.lower()))
                if is_verifying and KNOWLEDGE_QUESTION.search(question):
                    question, is_open = "Your security answer?", True
            for call in message.tool_calls:
                self._note(_arguments(call), "")

    def _note(self, text: str, question: str) -> None:
        if (text, question) not in self._seen:
            self._seen.add((text, question))
            if (masked := self._in_text(self._masked.get(text, text), question)) != text:
                self._masked[text] = masked

    def _text(self, text: str) -> str:
        text = self._masked.get(text, text)
        if not self._echo or not self._echo.search(text):
            return text
        if isinstance(value := unpacked(text), dict | list):
            return json.dumps(self._echoed(value), ensure_ascii=False)
        return str(self._echoed(text))

    def _echoed(self, value: Any) -> Any:
        if not self._echo:
            return value
        if isinstance(value, dict):
            return {name: self._echoed(each) for name, each in value.items()}
        if isinstance(value, list):
            return list(map(self._echoed, value))
        if isinstance(value, str):
            return self._echo.sub(lambda found: self._found[found[0]], value)
        return self._found.get(str(value), value) if type(value) is int else value

    def _in_text(self, text: str, question: str) -> str:
        """JSON stays JSON, since tool calls and their results are parsed later."""
        if isinstance(value := unpacked(text), dict | list):
            masked = self._in_value(value, "")
            return text if masked == value else json.dumps(masked, ensure_ascii=False)
        parts, end = [], 0
        spans = self._spans(text.replace("\u00a0", " "), question)
        for span in sorted(spans, key=lambda s: (s.start, -s.end)):
            if span.start >= end and not _touches_a_mask(text, span):
                parts += [
                    text[end : span.start],
                    self._found_as(text[span[0] : span[1]], span.mask),
                ]
                end = span.end
        return "".join(parts) + text[end:]

    def _in_value(self, value: Any, name: str) -> Any:
        if isinstance(value, dict):
            return {key: self._in_value(each, key) for key, each in value.items()}
        if isinstance(value, list):
            return [self._in_value(each, name) for each in value]
        if type(value) not in (str, int) or MASK.fullmatch(text := str(value)):
            return value
        label = _as_words(name)
        for secret in self._secrets if text and _is_suspect(label) else ():
            cue = secret.cue.search(label)
            is_named = cue and label[cue.end() :] in _NAME_ENDINGS
            if is_named and (secret.may_be_words or secret.shape.fullmatch(text)):
                return self._found_as(text, secret.mask)
        if not _is_suspect(text):
            return value
        # The name is read as a label, so that an order number is not taken for a card.
        prefix = f"{label.removesuffix(' id')} id: " if label and text[:1].isdigit() else ""
        masked = self._in_text(prefix.replace("number id", "number") + text, "")
        masked = masked.partition(": ")[2] if prefix else masked
        return value if masked == text else masked

    def _spans(self, text: str, question: str) -> Iterator[Span]:
        settings = self._settings
        if settings.cards:
            yield from card_spans(text, question)
        if settings.security_codes:
            yield from code_after_card_spans(text)
        if settings.api_keys:
            yield from (Span(*each.span(), "[API key]") for each in KEY_SHAPES.finditer(text))
        if settings.passwords:
            yield from (Span(*each.span(1), "[password]") for each in LOGIN_PAIR.finditer(text))
        for found in US_SSN.finditer(text) if settings.national_ids else ():
            before = text[max(0, found.start() - 25) : found.start()]
            if not OTHER_NUMBER.search(before if len(before) > 12 else question + before):
                yield Span(*found.span(), "[national id]")
        for secret in self._secrets:
            named = list(named_spans(text, secret))
            yield from named
            if question and not named and secret.mask not in text:
                yield from answer_spans(text, question, secret)

    def _found_as(self, secret: str, mask: str) -> str:
        """Words, years and three digits turn up by chance, so they are masked only in place."""
        if not _PLAIN.fullmatch(secret):
            self._found.setdefault(secret, mask)
        return mask


def _is_suspect(text: str) -> bool:
    """Word by word, since words repeat: several times faster than searching the whole text."""
    return any(map(_is_trigger, text.split())) or bool(LONG_NUMBER.search(text))


@lru_cache(maxsize=50_000)
def _is_trigger(word: str) -> bool:
    return bool(TRIGGER.search(word.lower()))


def _arguments(call: Record) -> str:
    return str(call["function"]["arguments"])


def _touches_a_mask(text: str, span: Span) -> bool:
    nearby = MASK.finditer(text, max(0, span.start - 20), span.end + 20)
    return any(each.start() < span.end and span.start < each.end() for each in nearby)


@lru_cache(maxsize=4096)
def _as_words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name[:80]).lower().strip()
