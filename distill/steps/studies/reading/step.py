"""The step that reads each user's conversations for the declared studies."""

from functools import partial

from distill.analysts.jobs.case_likeness import likeness_to
from distill.analysts.jobs.read_case import ReadCase
from distill.config.studies import Study
from distill.steps.step import History, StepResult, Tools, UserStep
from distill.steps.studies.reading.corrections import CORRECT, Corrections, corrections_in
from distill.steps.studies.reading.records import Candidate, lines_of, read_cases

_DECIDES_READING = {"name", "about", "fields", "outcome", "min_similarity"}


def distil(history: History, tools: Tools) -> StepResult:
    studies, corrections = _studies(tools), corrections_in(history.journal)
    abouts = [study.about for study in studies if study.about]
    vectors, encode = tools.embed(abouts, None), partial(tools.embed, owner=history.user)
    candidates: list[Candidate] = []
    for conversation in history.conversations:
        likeness = {}
        if abouts and conversation.dialogue:
            near = likeness_to(abouts, vectors, lines_of(conversation), encode)
            likeness = dict(zip(abouts, near, strict=True))
        candidates += [
            (study, conversation)
            for study in studies
            if not study.about
            or likeness.get(study.about, -2) >= study.min_similarity
            or (study.name, history.user, conversation.id) in corrections
        ]
    result = read_cases(candidates, corrections, tools)
    result.dropped["unlike_study"] = len(studies) * len(history.conversations) - len(candidates)
    result.notes += _unmatched(corrections, history, studies)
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
    return [study for study in tools.settings.study if not study.table]


def _recipe(tools: Tools) -> object:
    studies = [study.model_dump(include=_DECIDES_READING) for study in _studies(tools)]
    return [studies, tools.embed.recipe] if studies else None


STEP = UserStep(
    name="cases",
    version=2,
    distil=distil,
    guests=True,
    jobs=(ReadCase,),
    actions=(CORRECT,),
    recipe=_recipe,
)
