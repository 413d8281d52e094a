"""The tables that are written together for a user, and the queries that fill them."""

from collections.abc import Mapping
from typing import NamedTuple

OPENING_CHARACTERS = 240


class Family(NamedTuple):
    name: str
    survey: str
    """Gives each owner with a digest of their rows, and the number of those."""
    tables: Mapping[str, str]
    """For each table, the query of the rows of the owners in `wanted`."""


def _chosen(source: str) -> str:
    return (
        f"(FROM {source} s SEMI JOIN wanted w ON s.user_id IS NOT DISTINCT FROM w.user_id) chosen"
    )


def _in_utc(text: str) -> str:
    return f"make_timestamp(epoch_us({text}::TIMESTAMPTZ))"


def _survey(source: str) -> str:
    return f"SELECT user_id, bit_xor(hash(s)), count(*) FROM {source} s GROUP BY user_id"


_IS_WITHHELD = "(user_id IS NULL AND id IN (FROM withheld))"
_MEMORY = """{"text": "VARCHAR", "status": "VARCHAR", "valid_from": "VARCHAR",
    "valid_to": "VARCHAR", "data": {"title": "VARCHAR", "category": "VARCHAR", "key": "VARCHAR",
    "value": "VARCHAR", "person": "VARCHAR", "polarity": "VARCHAR", "importance": "DOUBLE",
    "correction": {"at": "VARCHAR"}}}"""
_SOURCES = (
    '{"sources": [{"conversation_id": "VARCHAR", "message_id": "VARCHAR", "quote": "VARCHAR"}]}'
)

LOGS = Family(
    "logs",
    "SELECT user_id, bit_xor(digest), sum(size) + count(*) FROM conversations GROUP BY user_id",
    {
        "users": f"""
            SELECT user_id, count(*), sum(size)::INTEGER, min(started_at), max(ended_at)
            FROM {_chosen("conversations")} GROUP BY user_id ORDER BY user_id""",
        "conversations": f"""
            SELECT user_id, id, started_at, ended_at, size, outcome, metadata, created_at, offset_s,
                opening, said
            FROM {_chosen("conversations")} LEFT JOIN (
                SELECT user_id, conversation_id AS id,
                    left(arg_min(content, position), {OPENING_CHARACTERS}) AS opening,
                    string_agg(content, chr(10) ORDER BY position) AS said
                FROM {_chosen("messages")} WHERE role = 'user' GROUP BY ALL
            ) USING (user_id, id) ORDER BY user_id, started_at NULLS FIRST, id""",
        "messages": f"""
            SELECT user_id, conversation_id, position, id, role, name, content, created_at,
                offset_s, extra
            FROM {_chosen("messages")} ORDER BY user_id, conversation_id, position""",
    },
)
MEMORIES = Family(
    "memories",
    f"SELECT user_id, bit_xor(hash(digest, {_IS_WITHHELD})), count(*) FROM memories GROUP BY ALL",
    {
        # A statistic's `column` repeats its cases, packed for the reader.
        "memories": f"""
            SELECT user_id, id, kind, m.text, m.status, {_in_utc("m.valid_from")},
                {_in_utc("m.valid_to")}, m.data.title, m.data.category, m.data.key, m.data.value,
                m.data.person, m.data.polarity, m.data.importance, m.data.correction IS NOT NULL,
                {_IS_WITHHELD}, step,
                (CASE WHEN kind = 'statistic'
                    THEN json_merge_patch(record->'data', '{{"column": null}}')
                    ELSE record->'data' END)::VARCHAR
            FROM (SELECT *, from_json(record, '{_MEMORY}') AS m FROM {_chosen("memories")})
            ORDER BY user_id, step, position""",
        # What shared findings rest on changes every night, and is in `cases` and `topic_members`.
        "sources": f"""
            SELECT user_id, id, source.conversation_id, source.message_id, source.quote
            FROM (
                SELECT user_id, id, unnest(from_json(record, '{_SOURCES}').sources) AS source
                FROM {_chosen("memories")}
                WHERE user_id IS NOT NULL OR kind NOT IN ('statistic', 'rule', 'topic')
            ) ORDER BY 1, 3, 4, 2""",
    },
)
# The rows of these two are made in Python, and offered as `new_` tables.
CASES = Family(
    "cases",
    f"""SELECT user_id, bit_xor(digest), sum(size)
    FROM ({_survey("new_cases")} UNION ALL {_survey("new_case_values")}) t(user_id, digest, size)
    GROUP BY user_id""",
    {name: f"FROM {_chosen(f'new_{name}')} ORDER BY 2, 1, 3" for name in ("cases", "case_values")},
)
TOPICS = Family(
    "topics",
    _survey("new_topic_members"),
    {"topic_members": f"FROM {_chosen('new_topic_members')} ORDER BY 2, 1, 3"},
)
FAMILIES = (LOGS, MEMORIES, CASES, TOPICS)
