"""Leaving out what an app must not keep. Preferences, events and insights rest on what is left."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from distill.analysts.jobs.screen_claims import ScreenClaims
from distill.analysts.jobs.subjects import TASTE
from distill.config.subject_names import COVERS
from distill.steps.personal.checking import CheckedClaim, backstory, by_conversation, overlap
from distill.steps.step import StepResult, Tools


def screened(
    user: str, found: Sequence[CheckedClaim], tools: Tools, result: StepResult
) -> list[CheckedClaim]:
    """The claims that may be kept. A retraction always may, since it makes no memory."""
    never_keep = tools.settings.personal.card_schema.never_keep
    told = [each for each in found if each.claim.kind != "retraction"]
    off = {each.id for each in told if _is_among(each, never_keep)}
    groups = by_conversation([each for each in told if each.id not in off])
    verdicts = barred(user, [[each.text for each in group] for group in groups], tools)
    for group, numbers in zip(groups, verdicts, strict=True):
        off |= {each.id for number, each in enumerate(group) if number in numbers}
    gone = defaultdict(list)
    for each in told:
        if each.id in off:
            gone[each.conversation].append(each)
    kept = []
    for each in found:
        beside = gone.get(each.conversation)
        if not beside or each.claim.kind == "retraction":
            kept.append(each)
        elif any(_would_quote(each, other) for other in beside):
            result.dropped["switched_off"] += 1
        else:  # what the conversation was for may be the very subject
            kept.append(replace(each, backstory=backstory("", each.said_at)))
    return kept


def barred(user: str, groups: Sequence[Sequence[str]], tools: Tools) -> list[set[int]]:
    """For each group, the positions of the texts that give away what must not be kept.

    That is all of them where the analyst fails. The next run asks again.
    """
    schema = tools.settings.personal.card_schema
    subjects = tuple(filter(None, (COVERS[name] for name in schema.never_keep)))
    guidance = schema.guidance if tools.settings.chat else None
    if not subjects and not guidance:
        return [set() for _ in groups]
    jobs = [ScreenClaims(user, subjects, guidance, dict(enumerate(each))) for each in groups]
    return [
        set(reply.barred if reply else job.statements)
        for job, reply in zip(jobs, tools.analyst.ask(jobs), strict=True)
    ]


def _is_among(claim: CheckedClaim, names: Sequence[str]) -> bool:
    subjects = claim.named_subject, claim.claim.subject if claim.claim.kind == "fact" else TASTE
    return any(each in names or each.partition(".")[0] in names for each in subjects)


def _would_quote(claim: CheckedClaim, other: CheckedClaim) -> bool:
    """Whether a memory of the claim would show the other's words. It is true of a claim itself."""
    cited = other.sources[0]
    return (claim.message == other.message and overlap(claim.span, other.span) > 0) or any(
        each.message_id == cited.message_id and str(cited.quote) in str(each.quote)
        for each in claim.sources[1:]
    )
