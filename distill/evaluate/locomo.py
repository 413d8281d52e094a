"""LoCoMo's own format (snap-research/locomo): pairs of friends, their sessions, and questions."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from distill.conversation import Conversation, Message
from distill.errors import UsageError
from distill.evaluate.cases import Case, Suite
from distill.evaluate.details import holds

CATEGORIES = {1: "multi_hop", 2: "temporal", 3: "open_domain", 4: "single_hop", 5: "adversarial"}
NOT_KNOWN = "Says that this was not mentioned, or corrects what the question assumes."

_SESSION = re.compile(r"session_\d+")
_TURN = re.compile(r"D:?(\d+):(\d+)")
"""Some labels join several turns in one string, or have a stray colon or zero."""


def recognises(content: Any) -> bool:
    first = content[0] if isinstance(content, list) and content else content
    return isinstance(first, dict) and {"qa", "conversation"} <= first.keys()


def read_suite(content: Any, path: Path) -> Suite:
    conversations: list[Conversation] = []
    cases: list[Case] = []
    for number, sample in enumerate(content if isinstance(content, list) else [content], 1):
        try:
            user = str(sample.get("sample_id", f"sample-{number}"))
            sessions = list(_sessions(user, sample["conversation"]))
            cases += _cases(user, sample["qa"], sessions)
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
            raise UsageError(
                f"{path}: sample {number} is not in LoCoMo's format: {cause}."
            ) from None
        conversations += sessions
    if not cases:
        raise UsageError(f"{path} has no question with an answer or evidence.")
    if len({case.id for case in cases}) < len(cases):
        raise UsageError(f"{path}: two samples have the same `sample_id`.")
    return Suite(tuple(cases), conversations=tuple(conversations), studies=())


def _sessions(user: str, conversation: dict[str, Any]) -> Iterator[Conversation]:
    for name in filter(_SESSION.fullmatch, conversation):
        messages = [
            Message(turn["dia_id"], "user", _content(turn), turn["speaker"])
            for turn in conversation[name]
        ]
        yield Conversation(name, user, messages, _time(conversation.get(f"{name}_date_time")))


def _content(turn: dict[str, Any]) -> str:
    text: str = turn["text"].strip()
    return f"{text} [shares {turn['blip_caption']}]" if turn.get("blip_caption") else text


def _time(text: str | None) -> datetime | None:
    if not text:
        return None
    return datetime.strptime(text.strip(), "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)


def _cases(
    user: str, questions: list[dict[str, Any]], sessions: list[Conversation]
) -> Iterator[Case]:
    said = {message.id: message.content for each in sessions for message in each.messages}
    for number, item in enumerate(questions, 1):
        labels = _TURN.findall(str(item.get("evidence", "")))
        turns = dict.fromkeys(f"D{int(session)}:{int(turn)}" for session, turn in labels)
        evidence = [turn for turn in turns if turn in said]
        answer = "" if item.get("answer") is None else str(item["answer"]).strip()
        tag = CATEGORIES.get(int(item.get("category", 0)))
        case = {"id": f"{user}-{number}", "user": user, "question": item["question"], "tag": tag}
        if tag == "adversarial" and not answer:
            lure = item.get("adversarial_answer")
            pitfalls = [f"Answers: {lure}"] if lure else []
            yield Case.model_validate(case | {"essential": NOT_KNOWN, "pitfalls": pitfalls})
        elif answer or evidence:
            # Most answers are worded by the labeller, and no context could hold those.
            literal = answer and any(holds(said[turn], answer) for turn in evidence)
            spread = len({turn.split(":")[0] for turn in evidence}) > 1
            known = {
                "evidence": evidence,
                "answer": answer or None,
                "needed": [answer] * bool(literal),
            }
            yield Case.model_validate(case | known | {"level": "across" if spread else "recall"})
