"""What must stay out of a shared memory: people's names and identifiers."""

import re

from distill.conversation import Conversation

_IDENTIFIER = re.compile(r"[\w.+-]{1,64}@[\w-]+\.[\w.-]+|\b(?=(?:[A-Za-z_-]*\d){4})\w[\w-]{4,}")
_INTRODUCTION = re.compile(r"(?i:my name is|this is|i'm|i am|it's) ((?:[A-Z][a-z]+ ?){1,3})")


def identifiers(text: str) -> list[str]:
    """E-mail addresses, and codes such as booking, account and phone numbers."""
    return _IDENTIFIER.findall(text)


def personal_names(conversation: Conversation) -> set[str]:
    """The words that name people in a conversation. Cheap: it calls no model."""
    names = [m.name for m in conversation.dialogue if m.name and m.role == "user"]
    names += [name for m in conversation.dialogue for name in _INTRODUCTION.findall(m.content)]
    return {word for name in names for word in name.split()}
