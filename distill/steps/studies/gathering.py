"""Putting the records of a study's cases together."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from distill.config.studies import Bounds, Study
from distill.steps.step import Record
from distill.steps.studies.cases import Cases, Origin, StudyError
from distill.steps.studies.columns import clean, declared_spellings
from distill.times import EARLIEST, from_iso


def recorded_cases(study: Study, records: Sequence[Record], notes: list[str]) -> Cases:
    """In time order."""
    if not records:
        hint = ". Reword `about`, or lower `min_similarity`" if study.about else ""
        if not study.clauses:
            raise StudyError(f"it has no cases{hint}")
        notes.append(f"it has no cases to check its clauses against{hint}")
        return _no_cases(study)
    records = sorted(
        records, key=lambda r: (from_iso(r["at"]) or EARLIEST, r["user"], r["conversation"])
    )
    origins = [
        Origin(r["user"], r["conversation"], from_iso(r["at"]), r["primed"], r["quotes"])._replace(
            doubts=r.get("doubts", ()),
            legible=r.get("legible", True),
            corrected=r.get("corrected", {}),
        )
        for r in records
    ]
    columns = {name: [r["values"].get(name) for r in records] for name in study.columns}
    sources = {name: field.source for name, field in study.columns.items() if field.source}
    absent = [source for name, source in sources.items() if not any(columns[name])]
    if absent:
        raise StudyError(f"no conversation has a usable {absent[0]!r}")
    return clean(Cases(study, origins, columns), study.columns, notes)


def final_records(read: Iterable[Record], taught: Iterable[Record]) -> dict[str, list[Record]]:
    """By study. Where it has labels, the step `teaching` has all of its records."""
    by_step: list[dict[str, list[Record]]] = [defaultdict(list), defaultdict(list)]
    for records, by_study in zip((read, taught), by_step, strict=True):
        for record in records:
            by_study[record["study"]].append(record)
    return by_step[0] | by_step[1]


def _no_cases(study: Study) -> Cases:
    tests = (each for clause in study.clauses for each in clause.when.items())
    numeric = {name for name, test in tests if isinstance(test, Bounds)}
    aliases = {name: declared_spellings(field) for name, field in study.columns.items()}
    return Cases(study, [], {name: [] for name in study.columns}, numeric, aliases)
