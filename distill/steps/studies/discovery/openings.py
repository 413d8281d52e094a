"""The step that notes what each conversation starts with, which is what groups are found by."""

from distill.config import Settings
from distill.conversation import Conversation
from distill.steps.passages import gives_advice
from distill.steps.step import History, StepResult, Tools, UserStep
from distill.text.voices import read_message
from distill.times import to_iso

MIN_WORDS = 8
MAX_CHARACTERS = 300


def is_on(settings: Settings) -> bool:
    mode = settings.discovery.mode
    return mode == "always" or (mode == "auto" and not settings.study)


def distil(history: History, tools: Tools) -> StepResult:
    result = StepResult()
    for each in history.conversations if is_on(tools.settings) else ():
        if _was_handled(each) and (text := _opening(each)):
            at = to_iso(each.started_at)
            result.records.append({"conversation": each.id, "at": at, "text": text})
        else:
            result.dropped["no_request"] += 1
    return result


def _was_handled(conversation: Conversation) -> bool:
    """A case is put to an agent: not a chat among people, a lone note or a call for advice."""
    if conversation.outcome or any(each.role == "tool" for each in conversation.messages):
        return True
    replies = [each for each in conversation.messages if each.role == "assistant"]
    return 2 * sum(map(gives_advice, replies)) < len(replies)


def _opening(conversation: Conversation) -> str:
    """The user's first messages, as far as it takes to get past a greeting."""
    words: list[str] = []
    for message in conversation.dialogue:
        if message.role == "user" and len(words) < MIN_WORDS:
            words += read_message(message).own[:MAX_CHARACTERS].split()
    return " ".join(words)[:MAX_CHARACTERS]


STEP = UserStep(
    name="openings",
    version=3,
    distil=distil,
    guests=True,
    recipe=lambda tools: is_on(tools.settings),
)
