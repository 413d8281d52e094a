"""A conversation, with the words marked that led to it, and what was read from it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from distill.console.addresses import NotFound
from distill.console.views.memories import Quotes, find_memory, quotes_of
from distill.console.visit import PAGE_ROWS, Form, Page, Visit, rows_of
from distill.conversation import Conversation
from distill.errors import UsageError
from distill.memory import CORRECTABLE
from distill.pipeline.decisions import case_entries
from distill.store.conversations import load_conversations
from distill.tables.reader import Tables
from distill.tables.studies import Choice, Record, find_study, list_cases, stored_studies
from distill.wording import spell_number


def conversation(
    visit: Visit,
    user: str,
    id: str,
    memory: str | None = None,
    study: str | None = None,
    words: Sequence[str] = (),
    page: int | None = None,
) -> Page:
    """`memory`, `study` and `words` say what to mark. It opens at the first mark."""
    found, tables = find_conversation(visit.tables, user, id), visit.tables
    studies = [
        each
        for each in stored_studies(tables)
        if not each.definition.table and each.owner in (None, user)
    ]
    chosen = next((each for each in studies if each.name == study), None)
    case = next(iter(list_cases(tables, chosen, Choice(user, id))), None) if chosen else None
    quotes = quotes_of(find_memory(visit, user, memory))[id] if memory else quotes_in(case)
    for message in found.messages if words else ():
        if all(word in message.content.lower() for word in words):
            quotes[message.id] = list(words)
    if page is None:
        page = next((n for n, e in enumerate(found.messages) if e.id in quotes), 0) // PAGE_ROWS
    in_studies = tables.rows(
        "SELECT study FROM cases WHERE user_id = ? AND conversation_id = ?", user, id
    )
    context = {
        "conversation": found,
        "messages": found.messages[rows_of(page)],
        "page": page,
        "quotes": quotes,
        "memories": _drawn_from(tables, user, id),
        "studies": {each.name: (each.name,) in in_studies for each in studies},
        "study": chosen,
        "case": case,
        "values": spelled_values(case),
        "waiting": visit.waiting_for(user, conversation_id=id)
        + [each for each in visit.waiting_for(user, conversation=id) if each.action == "erase"],
    }
    return Page("conversation.html", "studies" if chosen else "users", context)


def correct_case(visit: Visit, form: Form, study: str, user: str, id: str) -> None:
    """Only what differs from the stored case is a correction."""
    found = find_study(stored_studies(visit.tables), study, user)
    find_conversation(visit.tables, user, id)
    case = next(iter(list_cases(visit.tables, found, Choice(user, id))), None)
    is_case, stored = "is_case" in form, spelled_values(case)
    undone = {
        str(e.target.get("field")) for e in visit.waiting_for(user, study=study, conversation_id=id)
    }
    changes = {
        name: value
        for name, value in values_in(form, list(found.definition.columns)).items()
        if is_case and (value != (stored.get(name) or "") or name in undone)
    }
    if not changes and not undone and is_case == bool(case):
        raise UsageError("The form says what is stored already.")
    visit.post(case_entries(found, user, id, changes, is_case))


def values_in(form: Form, fields: Sequence[str]) -> dict[str, str]:
    return {name: form[f"field:{name}"].strip() for name in fields if f"field:{name}" in form}


def spelled_values(case: Record | None) -> dict[str, str | None]:
    values = case["values"].items() if case else ()
    return {name: spell_number(v) if isinstance(v, float) else v for name, v in values}


def quotes_in(case: Record | None) -> Quotes:
    quotes: Quotes = defaultdict(list)
    for each in case["quotes"].values() if case else ():
        quotes[each["message_id"]].append(each["quote"])
    return dict(quotes)


def find_conversation(tables: Tables, user: str, id_: str) -> Conversation:
    if found := load_conversations(tables, [(user, id_)]):
        return found[0]
    raise NotFound("No such conversation is stored. It may have been erased.")


def with_openings(tables: Tables, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each row has `user_id` and `id`, and gains the first thing that the user said."""
    if not rows:
        return []
    # Listed one by one, the users let DuckDB pass over most of each file.
    users = sorted({each["user_id"] for each in rows})
    found = tables.rows(
        "SELECT user_id, conversation_id, left(arg_min(content, position), 400) FROM messages "
        f"WHERE user_id IN ({', '.join('?' * len(users))}) AND role = 'user' "
        "AND list_contains(?::VARCHAR[], conversation_id) GROUP BY ALL",
        *users,
        [each["id"] for each in rows],
    )
    openings = {(user, id_): text for user, id_, text in found}
    return [each | {"opening": openings.get((each["user_id"], each["id"]), "")} for each in rows]


def _drawn_from(tables: Tables, user: str, id_: str) -> list[dict[str, Any]]:
    return tables.records(
        "SELECT id, text, status, is_corrected FROM memories WHERE user_id = $1 "
        "AND list_contains($3::VARCHAR[], kind) AND id IN "
        "(SELECT memory_id FROM sources WHERE user_id = $1 AND conversation_id = $2) "
        f"ORDER BY status, importance DESC, id LIMIT {PAGE_ROWS}",
        user,
        id_,
        list(CORRECTABLE),
    )
