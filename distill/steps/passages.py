"""Passages: the dialogue in searchable pieces, each with the context that it lacks alone."""

from distill.memory import Memory, Source, memory_id
from distill.steps.step import History, StepResult, Tools, UserStep


def distil(history: History, tools: Tools) -> StepResult:
    result = StepResult()
    for conversation in history.conversations:
        for message in conversation.dialogue:
            when = conversation.time_of(message)
            result.memories.append(
                Memory(
                    id=memory_id("passage", history.user, conversation.id, message.id),
                    kind="passage",
                    user=history.user,
                    text=message.content,
                    valid_from=when,
                    sources=[Source(conversation.id, message.id, message.content)],
                    data={"prefix": f"{message.speaker}, {when.date() if when else 'undated'}"},
                )
            )
    return result


STEPS = (UserStep(name="passages", distil=distil),)
