"""The fine-tuned model's say over what the rules of English grammar make of a clause."""

from collections.abc import Iterator, Sequence

from distill.analysts.jobs.read_cards import UNKNOWN, Claim, Kind
from distill.analysts.local.read_cards.clauses import Clause
from distill.analysts.local.read_cards.marking import Opinion
from distill.analysts.local.read_cards.people import ONESELF
from distill.analysts.local.read_cards.small_talk import stands_alone
from distill.analysts.local.read_cards.user_turns import Scene, statement
from distill.analysts.local.second_opinion import odds_that
from distill.text.english.words import stems
from distill.text.figures import codes, figures

WORTHLESS = 0.2
"""Where no three words of a clause reach this, it gives no card."""
WORTHLESS_IN_A_TASK = 0.7
TASK_CHARACTERS = 250
"""A longer message to an assistant mostly sets a task, and its clauses only sound personal."""
WORTH_ADDING = 0.8
MAY_BE_A_TASTE = 0.4
CONFIRMED = 0.8
TASTES = ("like", "dislike")


def vetted(
    claims: Sequence[Claim], clause: Clause, opinion: Opinion, scene: Scene
) -> Iterator[Claim]:
    """Less those that the model finds worthless, with its polarity, and with one that it adds."""
    is_task = len(scene.turn.text) > TASK_CHARACTERS and not (scene.is_service or scene.turn.name)
    for claim in claims:
        is_worthless = opinion.peak < (WORTHLESS_IN_A_TASK if is_task else WORTHLESS)
        if is_worthless and not _stands_anyway(claim, scene, is_task):
            continue
        if (
            claim.kind != "choice"
            and not claim.lasting
            and (taste := _taste(clause, opinion, claim.kind))
        ):
            claim = _claim_as(taste, clause, opinion, scene) or claim
        yield _with_details(claim, opinion)
    if claims or clause.is_question:
        return
    is_fact = opinion.worth >= WORTH_ADDING and opinion.odds["kind"]["fact"] >= WORTH_ADDING
    kind: Kind | None = "fact" if is_fact and not is_task and stands_alone(clause.text) else None
    if (kind := kind or _taste(clause, opinion, None)) and (
        added := _claim_as(kind, clause, opinion, scene)
    ):
        yield _with_details(added, opinion)


def _taste(clause: Clause, opinion: Opinion, taken_for: Kind | None) -> Kind | None:
    """One that the rules missed. Tastes are easily invented, so two models must agree."""
    odds = opinion.odds["kind"]
    polarity: Kind = "like" if odds["like"] >= odds["dislike"] else "dislike"
    if taken_for in (polarity, "dislike") or min(odds[polarity], opinion.worth) < MAY_BE_A_TASTE:
        return None
    return (
        polarity if odds_that(f"Someone {polarity}s something.", clause.text) >= CONFIRMED else None
    )


def _stands_anyway(claim: Claim, scene: Scene, is_task: bool) -> bool:
    """A choice comes to nothing unless it recurs, and a caller's figures are asked for."""
    is_asked_for = scene.is_service and bool(figures(claim.quote))
    is_exact = bool(codes(claim.quote)) and not is_task
    return claim.lasting or claim.kind == "choice" or is_exact or is_asked_for


def _claim_as(kind: Kind, clause: Clause, opinion: Opinion, scene: Scene) -> Claim | None:
    person, text = scene.cast.about(clause.text)
    is_anybodys = person is None and opinion.label("person") == "other"
    if is_anybodys or (person and person.relationship == UNKNOWN and kind == "fact"):
        return None
    value = opinion.parts.get("value", "")
    if not stems(value):
        return None
    about = ONESELF if not person or person.relationship == UNKNOWN else person
    claim = statement(clause, text, kind, about, scene)
    return claim.model_copy(update={"value": value} if kind in TASTES else {})


def _with_details(claim: Claim, opinion: Opinion) -> Claim:
    """A pastime's value names it, which is what a theme lists."""
    value = opinion.parts.get("value", "")
    is_pastime = claim.subject in ("life.activity", "life.experience") and claim.kind == "fact"
    update: dict[str, object] = {"sure": opinion.peak >= WORTH_ADDING or claim.lasting}
    return claim.model_copy(update=update | ({"value": value} if is_pastime and value else {}))
