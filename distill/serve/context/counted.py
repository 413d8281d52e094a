"""The count that a plain question asks for, where it names a study's values or a period."""

from collections.abc import Mapping
from datetime import date

from distill.conditions import plain
from distill.memory import Memory
from distill.serve.counts import PERIODS, Question, count_cases
from distill.snapshot.case_tables import CaseTable, Column
from distill.snapshot.terms import terms
from distill.text.dates import periods_asked_for
from distill.text.english.counting import breakdowns_asked
from distill.text.english.lexicon import is_small_word
from distill.wording import label

MAX_VALUES = 500
"""A field with more is not looked through."""


def count_asked(tables: Mapping[str, CaseTable], query: str, today: date | None) -> Memory | None:
    """It stands in for a statistic. Without `today`, dates count from the study's last case."""
    asked, found = set(terms(query)), []
    for table in tables.values():
        where = _values_named(table, query)
        own = asked.intersection(terms(f"{label(table.study)} {table.about or ''}"))
        fields = asked.intersection(terms(" ".join(map(label, table.columns))))
        if own or (where and fields):
            by_name = len(asked.intersection(terms(label(table.study))))
            found.append((len(own) + by_name + len(where) + len(fields), table.study, where))
    if not found:
        return None
    _, study, where = max(found, key=lambda each: each[:2])
    table = tables[study]
    last = int(table.days.max(initial=0))
    today = today or (date.fromordinal(last) if last else None)
    periods = periods_asked_for(query, today)
    # "In March" is the last one, not the next.
    past = [each for each in periods if not today or each.first <= today] or periods
    days = (past[0].first, past[0].last) if past else (None, None)
    by = _breakdown(table, query) or next((n for n, named in where.items() if len(named) > 1), None)
    if not (where or past or by):
        return None
    count = count_cases(table, Question(where, by, *days))
    column = table.columns.get(next(iter(where), by or "")) or next(iter(table.columns.values()))
    data = {"study": study, "where": where, "by": by, "total": count.total, "counts": count.counts}
    return Memory(column.facts["id"], "statistic", column.facts["owner"], count.text, data=data)


def _values_named(table: CaseTable, query: str) -> dict[str, list[str]]:
    """Longer ones first, so that "not booked" is not also read as "booked"."""
    left, where = _stems(query), dict[str, list[str]]()
    spelled = [(s, name, v) for name, e in table.columns.items() for s, v in _spellings(e).items()]
    for stems, name, value in sorted(spelled, key=lambda each: -len(each[0])):
        if stems in left and stems not in _stems(label(table.study)):
            left = left.replace(stems, " | ")
            where[name] = list(dict.fromkeys([*where.get(name, ()), value]))
    return where


def _spellings(column: Column) -> dict[str, str]:
    """Not numbers, nor words such as "no", which a question has for other reasons."""
    if len(column.values) > MAX_VALUES:
        return {}
    spellings = {each: each for each in column.values} | column.facts["aliases"]
    return {
        _stems(text): value
        for text, value in spellings.items()
        if any(map(str.isalpha, text)) and not is_small_word(text)
    }


def _breakdown(table: CaseTable, query: str) -> str | None:
    names = sorted((*table.columns, *PERIODS), key=len, reverse=True)
    phrases = [_stems(each) for each in breakdowns_asked(query)]
    return next((n for each in phrases for n in names if each.startswith(_stems(label(n)))), None)


def _stems(text: str) -> str:
    """Small words stay. There is a space at each end, so that only whole words match."""
    words = "".join(c if c.isalnum() else " " for c in plain(text)).split()
    return f" {' '.join(' '.join(terms(word)) or word for word in words)} "
