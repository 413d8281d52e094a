"""A conversation, with the words marked that led to it, and what was read from it."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from distill.console.addresses import NotFound
from distill.console.views.memories import Quotes, find_memory, quotes_of
from distill.console.visit import PAGE_ROWS, Form, Page, Visit, rows_of
from distill.conversation import Conversation
from distill.errors import UsageError
from distill.memory import CORRECTABLE
from distill.pipeline.decisions import case_entries
from distill.steps.studies.labels.entries import Label, labels_in
from distill.steps.studies.reading.corrections import corrections_in
from distill.store.conversations import load_conversations
from distill.tables.reader import Tables
from distill.tables.studies import (
    Choice,
    Record,
    StoredStudy,
    find_study,
    list_cases,
    stored_studies,
)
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
    sought = "|".join(map(re.escape, words))
    for message in found.messages if words else ():
        if message.role == "user" and re.search(sought, message.content, re.IGNORECASE):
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
        "shown": chosen and as_decided(visit, chosen, user, id, case),
        "waiting": visit.waiting_for(user, conversation_id=id)
        + [each for each in visit.waiting_for(user, conversation=id) if each.action == "erase"],
    }
    return Page("conversation.html", "studies" if chosen else "users", context)


def correct_case(
    visit: Visit,
    form: Form,
    study: str,
    user: str,
    id: str,
    was_case: bool,
    shown: Mapping[str, str | None],
) -> None:
    """Only what differs from what the page had `shown` is a correction, whatever ran since."""
    found = find_study(stored_studies(visit.tables), study, user)
    find_conversation(visit.tables, user, id)
    given, is_case = values_in(form, list(found.definition.columns)), "is_case" in form
    changes = {name: value for name, value in given.items() if value != (shown.get(name) or "")}
    if not changes and is_case == was_case:
        raise UsageError("The form was sent as it was shown.")
    visit.post(case_entries(found, user, id, changes, is_case))


def as_decided(visit: Visit, study: StoredStudy, user: str, id_: str, case: Record | None) -> Label:
    """With the decisions that still wait, so that a form which starts from it undoes none."""
    stored = case["values"].items() if case else ()
    values = {name: spell_number(v) if isinstance(v, float) else v for name, v in stored}
    is_case, waiting = bool(case), visit.waiting_for(user, study=study.name, conversation_id=id_)
    labels, corrections = labels_in(waiting, study.definition), corrections_in(waiting)
    for each in (labels.get((user, id_)), corrections.get((study.name, user, id_))):
        if each:
            is_case, values = bool(each.is_case), values | dict(each.values)
    return Label(is_case, values)


def values_in(form: Form, fields: Sequence[str]) -> dict[str, str]:
    return {name: form[f"field:{name}"].strip() for name in fields if f"field:{name}" in form}


def quotes_in(case: Record | None) -> Quotes:
    quotes: Quotes = defaultdict(list)
    for each in case["quotes"].values() if case else ():
        quotes[each["message_id"]].append(each["quote"])
    return dict(quotes)


def find_conversation(tables: Tables, user: str, id_: str) -> Conversation:
    if found := load_conversations(tables, [(user, id_)]):
        return found[0]
    raise NotFound("No such conversation is stored. It may have been erased.")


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
