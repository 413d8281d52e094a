"""The step that reads each user's conversations for the declared studies."""

from distill.analysts.jobs.read_case import ReadCase
from distill.config.studies import Study
from distill.steps.step import History, StepResult, Tools, UserStep
from distill.steps.studies.reading.corrections import CORRECT, Corrections, corrections_in
from distill.steps.studies.reading.readers import is_left_to_teaching
from distill.steps.studies.reading.records import read_cases

_DECIDES_READING = {"name", "about", "fields", "outcome", "min_similarity"}


def distil(history: History, tools: Tools) -> StepResult:
    studies, corrections = _studies(tools), corrections_in(history.journal)
    likeness = {each["conversation"]: each["to"] for each in history.needed["likeness"].records}
    candidates = [
        (study, conversation)
        for conversation in history.conversations
        for study in studies
        if not study.about
        or likeness.get(conversation.id, {}).get(study.name, -2) >= study.min_similarity
        or (study.name, history.user, conversation.id) in corrections
    ]
    result = read_cases(candidates, corrections, tools.analyst.ask)
    result.dropped["unlike_study"] = len(studies) * len(history.conversations) - len(candidates)
    result.notes += _unmatched(corrections, history, list(tools.settings.study))
    return result


def _unmatched(corrections: Corrections, history: History, studies: list[Study]) -> list[str]:
    """Corrections of discovered studies are not known here, and are passed over."""
    ids, columns = {each.id for each in history.conversations}, {s.name: s.columns for s in studies}
    return [
        f"Study {study!r}: the correction of {conversation!r} no longer matches a case or a field."
        for (study, _, conversation), each in corrections.items()
        if study in columns and (conversation not in ids or each.values.keys() - columns[study])
    ]


def _studies(tools: Tools) -> list[Study]:
    return [s for s in tools.settings.study if not (s.table or is_left_to_teaching(s, tools))]


def _recipe(tools: Tools) -> object:
    studies = [study.model_dump(include=_DECIDES_READING) for study in _studies(tools)]
    return studies or None


STEP = UserStep(
    name="cases",
    version=4,
    distil=distil,
    needs=("likeness",),
    guests=True,
    jobs=(ReadCase,),
    actions=(CORRECT,),
    recipe=_recipe,
)
