"""One question to the chat model outside a run: no job, no ledger and no caps."""

from distill.analysts.chat.dialects import Dialects, rejected_feature
from distill.analysts.chat.probe import post
from distill.analysts.chat.replies import Completion, without_thinking
from distill.analysts.chat.requests import (
    as_messages,
    chat_endpoint,
    room_to_reason,
    sampling_options,
)
from distill.config.chat import ChatSettings
from distill.errors import DistillError
from distill.models.remote.troubles import Trouble

RETRIES = 2
"""Somebody is waiting."""


def complete(chat: ChatSettings, instructions: str, text: str) -> str:
    """The model's reply as plain text. Raises DistillError if there is no whole one."""
    endpoint = chat_endpoint(chat)
    dialects, features = Dialects(endpoint.url), list[str]()

    def attempt() -> Completion:
        system = "system" not in dialects.quirks(chat.model)
        reply = min(chat.max_reply_tokens, chat.context_tokens // 4)
        limit = min(reply + room_to_reason(chat, dialects, chat.model), chat.max_output_tokens)
        options = sampling_options(chat, dialects, chat.model, limit)
        features[:] = [*options, *["system"] * system]
        messages = as_messages(instructions, text.encode(errors="replace").decode(), system=system)
        return post(
            endpoint, {"model": chat.model, "messages": messages, **options, **chat.extra_body}
        )

    while True:  # each round leaves out one more feature
        try:
            completion = endpoint.retrying(attempt, min(RETRIES, chat.retries))
            break
        except Trouble as trouble:
            if (feature := rejected_feature(trouble, features)) is None:
                raise endpoint.error(trouble, chat.model) from None
            dialects.learn(chat.model, [feature])
    reply = without_thinking(completion.text).strip()
    if completion.cut_off or completion.refused or not reply:
        flaw = "cut off" if completion.cut_off else "refused" if completion.refused else "empty"
        raise DistillError(f"The model {chat.model!r} gave no answer: its reply was {flaw}.")
    return reply
