"""Shared topics: the report's map, and each topic's trend and conversations."""

from collections.abc import Iterator
from datetime import date
from functools import partial
from typing import Any, NamedTuple

from dateutil.relativedelta import relativedelta
from markupsafe import Markup

from distill.console.addresses import NotFound
from distill.console.visit import Console, Page, Visit, limit_of
from distill.report.holdings import Holdings
from distill.report.topics import Node, topics_of
from distill.serve.storage.release import Release
from distill.snapshot.manifest import SHARED

MAX_MAPPED = 400
"""Topics on the map, which a browser must draw at once. A topic's page leads to all its parts."""
MAX_PERIODS = 60
PERIOD_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_LATEST_FIRST = "ORDER BY started_at DESC NULLS LAST, user_id, id"
_MEMBERS = """
    WITH RECURSIVE under(id) AS (
        SELECT ?::VARCHAR UNION SELECT t.id FROM topics t JOIN under ON t.parent_id = under.id
    ), members AS (
        SELECT user_id, conversation_id AS id, started_at FROM topic_members
        WHERE topic_id IN (FROM under)
    )
"""


class Map(NamedTuple):
    html: Markup
    addresses: dict[str, str]
    """By the id of an entry in the map's list."""


class Trend(NamedTuple):
    period: str
    counts: dict[date, int]
    """By each period's first day, from the first conversation of any user to the last."""


def topics(visit: Visit) -> Page:
    context = {
        "map": visit.release and map_of(visit.console, visit.release),
        "leaves": visit.tables.records(
            "FROM topics WHERE level = 1 ORDER BY is_growing DESC, size DESC, id LIMIT 20"
        ),
    }
    return Page("topics.html", "topics", context)


def map_of(console: Console, release: Release) -> Map | None:
    """None while it is being drawn."""
    shared = release.manifest.parts.get(SHARED)
    key = "map", shared and shared.name
    return console.background.result(key, partial(_draw, console, release))


def _draw(console: Console, release: Release) -> Map:
    if not (tree := topics_of(Holdings.of(release, None, ()), MAX_MAPPED)):
        return Map(Markup(), {})
    html = console.templates.get_template("console/map.html").render(topics=tree)
    to = console.addresses.to
    return Map(Markup(html), {f"s{e.row}": to("topic", id=e.memory.id) for e in _all(tree.roots)})


def _all(nodes: list[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from _all(node.children)


def topic(visit: Visit, id: str, page: int = 0) -> Page:
    tables = visit.tables
    near = tables.records(
        "FROM topics WHERE $1 IN (id, parent_id) "
        "OR id = (SELECT parent_id FROM topics WHERE id = $1) ORDER BY size DESC, id",
        id,
    )
    if not (found := next((each for each in near if each["id"] == id), None)):
        raise NotFound("The last run left no such topic. Topics change as conversations come.")
    texts = tables.rows("SELECT text FROM memories WHERE user_id IS NULL AND id = ?", id)
    examples = tables.records(
        f"{_MEMBERS} SELECT m.*, opening FROM (FROM members {_LATEST_FIRST} {limit_of(page)}) m "
        f"JOIN (SELECT user_id, id, opening FROM conversations) USING (user_id, id) "
        + _LATEST_FIRST,
        id,
    )
    context: dict[str, Any] = {
        "topic": found,
        "summary": texts[0][0].removeprefix(found["title"]).lstrip(". ") if texts else "",
        "parent": next((each for each in near if each["id"] == found["parent_id"]), None),
        "children": [each for each in near if each["parent_id"] == id],
        "trend": _trend(visit, id),
        "examples": examples,
        "page": page,
    }
    return Page("topic.html", "topics", context)


def _trend(visit: Visit, id_: str) -> Trend | None:
    [(first, last)] = visit.tables.rows("SELECT min(first_at), max(last_at) FROM users")
    if not (first and last):
        return None
    days = (last - first).days
    period = next((p for p, size in PERIOD_DAYS.items() if days < size * MAX_PERIODS), "year")
    [(start,)] = visit.tables.rows(f"SELECT date_trunc('{period}', ?::TIMESTAMP)::DATE", first)
    seen = visit.tables.rows(
        f"{_MEMBERS} SELECT date_trunc('{period}', started_at)::DATE, count(*) FROM members "
        "WHERE started_at IS NOT NULL GROUP BY 1",
        id_,
    )
    step: dict[str, Any] = {f"{period}s": 1}
    starts = (start + n * relativedelta(**step) for n in range(days // PERIOD_DAYS[period] + 2))
    counts = {each: 0 for each in starts if each <= last.date()} | dict(seen)
    return Trend(period, dict(sorted(counts.items())[-MAX_PERIODS - 2 :])) if seen else None
