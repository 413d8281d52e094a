"""The step that turns each study's cases into statistics and a rule."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from distill.analysts.jobs.match_values import MatchValues
from distill.config.studies import OUTCOME, Study
from distill.hashing import fingerprint_files
from distill.journal import Entry
from distill.memory import Memory
from distill.steps.step import Corpus, Record, SharedStep, StepResult, Tools
from distill.steps.studies.cases import Cases, StudyError
from distill.steps.studies.gathering import final_records, recorded_cases
from distill.steps.studies.labels.checks import labelled_synonyms, without_guesses
from distill.steps.studies.rules.rule import HELD_BACK, Ruling, rule_on
from distill.steps.studies.rules.standing import ACTIONS
from distill.steps.studies.sensitive import pooled
from distill.steps.studies.statistic import statistics_of
from distill.steps.studies.synonyms import Synonyms, merge_synonyms, synonym_jobs
from distill.steps.studies.tables import table_cases, table_digest
from distill.text.english.tiers import TIERS_FILE
from distill.wording import counted

MAX_AGAINST = 10_000
"""So many of the cases that contradict a rule are kept for `distill cases --against`."""


@dataclass
class Inquiry:
    """One study on its way: for everybody, or for a user who has too few others beside them."""

    study: Study
    discovered: bool = False
    sampled: bool = False
    check: Record | None = None
    cases: Cases | None = None
    synonyms: Synonyms = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def distil(corpus: Corpus, tools: Tools) -> StepResult:
    records = final_records(*((r for _, r in corpus.records(s)) for s in ("cases", "teaching")))
    inquiries = []
    for study in tools.settings.study:
        found = records.get(study.name, [])
        check = found.pop()["check"] if found and "check" in found[-1] else None
        inquiry = Inquiry(study, check=check, notes=list(check["notes"]) if check else [])
        if study.teach and not tools.settings.chat:
            inquiry.notes.append("`teach` does nothing without [chat]")
        inquiries += gather(inquiry, found, tools)
    return conclude(inquiries, corpus.journal, tools)


def gather(inquiry: Inquiry, records: Sequence[Record], tools: Tools) -> list[Inquiry]:
    """The inquiry with its cases; or one for each user, where they are too few to share."""
    study, min_users = inquiry.study, tools.settings.privacy.min_users
    users = sorted({each["user"] for each in records})
    if 1 < len(users) < min_users:
        return [
            each
            for user in users
            for each in gather(
                replace(inquiry, check=None, notes=[]),
                [r for r in records if r["user"] == user],
                tools,
            )
        ]
    try:
        if study.table:
            cases = table_cases(study, tools.workspace.root, inquiry.notes)
        else:
            cases = recorded_cases(study, records, inquiry.notes)
    except StudyError as error:
        inquiry.notes.append(str(error))
        return [inquiry]
    if 0 < len(users) < min_users:
        if tools.settings.logs.is_guest(users[0]):
            return [replace(inquiry, notes=["a guest's cases are too few to share"])]
        cases = replace(cases, owner=users[0])
        inquiry.notes.append(f"fewer than {min_users} users have cases, so each keeps their own")
    cases = replace(
        cases, discovered=inquiry.discovered, sampled=inquiry.sampled, check=inquiry.check
    )
    return [replace(inquiry, cases=cases)]


def conclude(inquiries: Sequence[Inquiry], journal: Sequence[Entry], tools: Tools) -> StepResult:
    """The memories of these studies, and a record of how each stands."""
    result, min_users = StepResult(), tools.settings.privacy.min_users
    asked = [
        (inquiry, name, job)
        for inquiry in inquiries
        if inquiry.cases
        for name, job in synonym_jobs(inquiry.cases, min_users).items()
    ]
    replies = tools.analyst.ask([job for *_, job in asked])
    for (inquiry, name, _), reply in zip(asked, replies, strict=True):
        labelled = labelled_synonyms(inquiry.cases) if inquiry.cases else {}
        inquiry.synonyms[name] = (reply.groups if reply else []) + labelled.get(name, [])
    for inquiry in inquiries:
        memories, record = _findings(inquiry, journal, min_users)
        result.memories += memories
        result.records.append(record)
        result.dropped["study_without_result"] += not memories
        if not inquiry.discovered or record["state"] == "draft":
            result.notes += [f"Study {inquiry.study.name!r}: {note}." for note in inquiry.notes]
    result.notes = list(dict.fromkeys(result.notes))
    return result


def _findings(
    inquiry: Inquiry, journal: Sequence[Entry], min_users: int
) -> tuple[list[Memory], Record]:
    study, notes = inquiry.study, inquiry.notes
    cases = Cases(study, [], {}) if inquiry.cases is None else inquiry.cases
    cases = without_guesses(merge_synonyms(cases, inquiry.synonyms), notes)
    memories = list(statistics_of(cases, min_users, notes)) if cases else []
    ruling = Ruling("none")
    if study.outcome and inquiry.cases is not None and (study.fields or study.table):
        try:
            ruling = rule_on(pooled(cases, min_users, None), journal, min_users, notes)
        except StudyError as error:
            notes.append(str(error))
    for memory in memories:
        if memory.data["field"] == OUTCOME and ruling.state == HELD_BACK:
            memory.data["rule_held_back"] = True
    if primed := sum(each.primed for each in cases.origins):
        notes.append(
            f"the agent had its rule in {counted(primed, 'case')}, which cannot support it"
        )
    against = (cases.origins[row] for row in ruling.against[-MAX_AGAINST:])
    record = {
        "study": study.name,
        "user": cases.owner,
        "definition": study.model_dump(mode="json", by_alias=True, exclude_defaults=True),
        "discovered": inquiry.discovered,
        "cases": len(cases),
        "users": None if study.table else cases.users(),
        "statistics": [each.data["field"] for each in memories],
        "checked": max((each.data["checked"] for each in memories), default=0),
        "accuracy": {m.data["field"]: m.data["accuracy"] for m in memories if m.data["checked"]},
        "synonyms": inquiry.synonyms,
        "state": ruling.state,
        "rule": _brief(ruling.memories[-1] if ruling.memories else None),
        "waiting": _brief(ruling.waiting),
        "against": [[each.user, each.id] for each in against],
        "notes": notes,
    }
    return memories + ruling.memories, record


def _brief(rule: Memory | None) -> Record | None:
    if rule is None:
        return None
    clauses = [{"when": each["when"], "outcome": each["outcome"]} for each in rule.data["clauses"]]
    return {"text": rule.text, "clauses": clauses}


def _recipe(tools: Tools) -> object:
    studies, root = tools.settings.study, tools.workspace.root
    return [
        [each.model_dump() for each in studies],
        [table_digest(each, root) for each in studies if each.table],
        tools.settings.privacy.min_users,
        fingerprint_files(TIERS_FILE),
    ]


STEP = SharedStep(
    name="studies",
    version=6,
    distil=distil,
    needs=("cases", "teaching"),
    jobs=(MatchValues,),
    actions=ACTIONS,
    recipe=_recipe,
)
