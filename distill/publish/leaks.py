"""The last line of defence against a person's name or address in a shared memory.

Steps keep names out with broad heuristics. This check is separate from them and narrow, because a
finding stops the release: it knows only what the logs themselves state to be a name.
"""

import json
import re
from collections.abc import Sequence

from distill.config import Settings
from distill.memory import Memory
from distill.store.warehouse import Warehouse

_WORD = re.compile(r"\w[\w.@+'-]*\w|\w")
_MAX_WORDS = 4
_STATED_NAME = r"(?i:my (?:full )?name(?: is|'s)) (\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+){1,2})"
_EMAIL = r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
_PERSONAL_TERMS = """
    WITH said AS (SELECT user_id, name, content FROM messages WHERE role = 'user'),
    terms AS (
        SELECT user_id, name AS term FROM said WHERE contains(name, ' ')
        UNION ALL SELECT user_id, unnest(regexp_extract_all(content, ?, 1)) FROM said
        UNION ALL SELECT user_id, unnest(regexp_extract_all(content, ?)) FROM said
            WHERE contains(content, '@')
        UNION ALL SELECT user_id, user_id FROM conversations
            WHERE length(user_id) >= 8 AND regexp_matches(user_id, '[A-Za-z].*[0-9]{3}')
    )
    SELECT term FROM terms GROUP BY term HAVING count(DISTINCT user_id) < ?
"""


def find_leaks(warehouse: Warehouse, shared: Sequence[Memory], settings: Settings) -> list[str]:
    """A term of many users, such as "Project Manager" or a help desk's address, is nobody's."""
    rows = warehouse.rows(_PERSONAL_TERMS, _STATED_NAME, _EMAIL, settings.privacy.min_users)
    personal = {term for (term,) in rows}
    return [
        f"names: the shared memory {memory.id} holds a user's name, address or id"
        for memory in shared
        if not personal.isdisjoint(_phrases(memory))
    ]


def _phrases(memory: Memory) -> set[str]:
    text = f"{memory.text} {json.dumps(memory.data, ensure_ascii=False)}"
    words = [word.removesuffix("'s") for word in _WORD.findall(text)]
    return {
        " ".join(words[start : start + size])
        for start in range(len(words))
        for size in range(1, _MAX_WORDS + 1)
    }
