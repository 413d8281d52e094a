"""Labelling a study's sample, one conversation at a time, beside the figures that it moves."""

from collections.abc import Sequence
from functools import cached_property, partial

from fastapi import Response
from fastapi.responses import RedirectResponse

from distill.console.figures import previewed
from distill.console.views.conversations import (
    as_decided,
    find_conversation,
    quotes_in,
    values_in,
)
from distill.console.views.studies import linked_chart, study_named
from distill.console.visit import Form, Page, Visit
from distill.conversation import Conversation
from distill.pipeline.sample import Sample
from distill.steps.studies.labels.entries import Label, cases_among
from distill.steps.studies.labels.sampling import Key, Ticket
from distill.steps.studies.reading.corrections import LABEL, checked_values
from distill.steps.studies.reading.readers import MIN_CASES_TO_TEACH
from distill.tables.studies import Choice, list_cases


class _TabledSample(Sample):
    """Drawn by the last run, so that labelling needs no model and goes on during the next."""

    def __init__(self, visit: Visit, name: str) -> None:
        super().__init__(visit.workspace, name)
        self._tables = visit.tables
        self._take_labels(self._tables.entries("action = ?", LABEL))
        self._drawn = self._tables.rows(
            "SELECT priority, user_id, conversation_id, weight, pool FROM samples "
            "WHERE study = ? ORDER BY ALL",
            name,
        )
        self._pool_share = self._drawn[0][-1] if self._drawn else 1.0

    def after(self, key: Key | None) -> Key | None:
        """The next that has no label. Those that were skipped come again at the next sitting."""
        reached = next((each.priority for each in self._order if each.key == key), 0)
        return next((each.key for each in self.waiting() if each.priority > reached), None)

    @cached_property
    def _order(self) -> list[Ticket]:
        return [Ticket(priority, (user, id_), w) for priority, user, id_, w, _ in self._drawn]

    def _load(self, keys: Sequence[Key]) -> list[Conversation]:
        return [find_conversation(self._tables, *key) for key in keys]


def sample(
    visit: Visit, study: str, owner: str | None = None, key: list[str] | None = None
) -> Page | Response:
    """Each conversation has its own address, so that Back leads to the last label, to amend it."""
    drawn = _TabledSample(visit, study)
    if key is None:
        return RedirectResponse(_next(visit, drawn, None, owner), 303)
    user, id_ = key
    found, conversation = study_named(visit, study, owner), find_conversation(visit.tables, *key)
    case = next(iter(list_cases(visit.tables, found, Choice(user, id_))), None)
    given = drawn.labels.get((user, id_))
    statistics, new_labels = previewed(visit, found)
    cases_at = partial(visit.to, "cases", study=study, owner=owner)
    context = {
        "study": found,
        "definition": drawn.study,
        "asked": drawn.asked,
        "conversation": conversation,
        "messages": [each for each in conversation.messages if each.role != "system"],
        "quotes": quotes_in(case),
        "is_labelled": given is not None,
        "proposed": given or as_decided(visit, found, user, id_, case),
        "skip": _next(visit, drawn, (user, id_), owner),
        "labels": len(drawn.labels),
        "to_teach": MIN_CASES_TO_TEACH - cases_among(drawn.labels),
        "charts": [linked_chart(e, cases_at) for e in statistics if e.data["read_by_model"]],
        "new_labels": new_labels,
    }
    return Page("sample.html", "studies", context)


def label(visit: Visit, form: Form, study: str, key: list[str], owner: str | None = None) -> str:
    drawn, (user, id_) = _TabledSample(visit, study), key
    is_case = "is_case" in form or not drawn.study.about
    values = checked_values(drawn.study, values_in(form, drawn.asked)) if is_case else {}
    drawn.keep({(user, id_): Label(is_case, values)}, is_shown=True)
    return _next(visit, drawn, (user, id_), owner)


def _next(visit: Visit, drawn: _TabledSample, key: Key | None, owner: str | None) -> str:
    of = {"study": drawn.study.name, "owner": owner}
    if following := drawn.after(key):
        return visit.to("sample", **of, key=following)
    return visit.to("study", **of, notice="The sample has no further conversation to label.")
