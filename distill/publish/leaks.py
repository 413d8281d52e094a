"""The last line of defence against one person's name, address or words in a shared memory.

Steps keep names out with broad heuristics. This check is separate from them and narrow, because a
finding withholds a memory: it knows only what the logs themselves state to be a name.
"""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from distill.config import Settings
from distill.memory import Memory
from distill.store.results import step_records
from distill.store.warehouse import Warehouse
from distill.text.tool_use.borrowed import borrowed_words, words_of_enough_users

_WORD = re.compile(r"\w[\w.@+'-]*\w|\w")
_MAX_WORDS = 4
_STATED_NAME = r"(?i:my (?:full )?name(?: is|'s)) (\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+){1,2})"
_EMAIL = r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
_PERSONAL_TERMS = """
    WITH said AS (FROM messages WHERE role = 'user'),
    terms AS (
        SELECT user_id, conversation_id, name AS term FROM said WHERE contains(name, ' ')
        UNION ALL SELECT user_id, conversation_id, unnest(regexp_extract_all(content, ?, 1))
            FROM said
        UNION ALL SELECT user_id, conversation_id, unnest(regexp_extract_all(content, ?))
            FROM said WHERE contains(content, '@')
        UNION ALL SELECT user_id, id, user_id FROM conversations
            WHERE length(user_id) >= 8 AND regexp_matches(user_id, '[A-Za-z].*[0-9]{3}')
    )
    SELECT term, min([user_id, conversation_id]) FROM terms
    GROUP BY term HAVING count(DISTINCT user_id) < ?
"""


class Leak(NamedTuple):
    memory: str
    finding: str
    """For the operator alone: it holds the term, and whose it is."""


def find_leaks(warehouse: Warehouse, shared: Sequence[Memory], settings: Settings) -> list[Leak]:
    """What keeps each of these shared memories from being published, if anything does."""
    if not shared:
        return []
    strategies = [each for each in shared if each.kind == "strategy"]
    rare = _rare_words(warehouse, strategies, settings.privacy.min_users) if strategies else []
    return _personal_terms(warehouse, shared, settings) + rare


def _rare_words(warehouse: Warehouse, strategies: Sequence[Memory], min_users: int) -> list[Leak]:
    """A run stands behind no word of an error that its own call put there."""
    runs = [
        (user, run.get("words")) for user, run in step_records(warehouse, "runs") if "tools" in run
    ]
    if any(words is None for _, words in runs):  # an earlier version's, and yet to be read again
        return []
    backed = words_of_enough_users(((user, words or ()) for user, words in runs), min_users)
    return [
        Leak(
            memory.id,
            f"words: the shared strategy {memory.id} holds {word!r}, which fewer than {min_users} "
            "users' runs have outside the arguments of their calls",
        )
        for memory in strategies
        for word in sorted(borrowed_words(memory.data) - backed)[:1]
    ]


def _personal_terms(
    warehouse: Warehouse, shared: Sequence[Memory], settings: Settings
) -> list[Leak]:
    """A term of many users, such as "Project Manager" or a help desk's address, is nobody's."""
    privacy = settings.privacy
    sources = dict(warehouse.rows(_PERSONAL_TERMS, _STATED_NAME, _EMAIL, privacy.min_users))
    personal = sources.keys() - set(privacy.not_personal)
    openings = {term.partition(" ")[0] for term in personal}
    return [
        Leak(
            memory.id,
            f"names: the shared memory {memory.id} holds {term!r}, which is a name, address or id "
            f"of user {user!r} in conversation {conversation!r}. If it is nobody's, add it to "
            "`not_personal` under [privacy]",
        )
        for memory in shared
        for term in sorted(personal & _phrases(memory, openings))[:1]
        for user, conversation in [sources[term]]
    ]


def _phrases(memory: Memory, openings: set[str]) -> set[str]:
    """Those that begin with one of these words."""
    text = f"{memory.text} {json.dumps(memory.data, ensure_ascii=False)}"
    words = [word.removesuffix("'s") for word in _WORD.findall(text)]
    return {
        " ".join(words[start : start + size])
        for start, word in enumerate(words)
        if word in openings
        for size in range(1, _MAX_WORDS + 1)
    }
