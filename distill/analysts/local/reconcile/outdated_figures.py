"""Whether a new dose, price, date or code takes the place of an old one.

It does only if both have one unit and measure the same thing, so a new laptop's price leaves a
loan's balance alone.
"""

import re

from distill.analysts.jobs.shown_claim import ShownClaim
from distill.analysts.jobs.subjects import SUBJECTS
from distill.text.amounts import CURRENCIES
from distill.text.english.measures import Measure, label_of
from distill.text.english.words import stems
from distill.text.names import name_stems

MONEY = frozenset(CURRENCIES.values())
ALIKE = 0.6
VERY_ALIKE = 0.8
_UNREAL = re.compile(
    r"\b(?:(?<!new total )would|could|might|if|without|(?:is|of|at) (?:\w+ ){1,4}up to)\b", re.I
)
_UNCOUNTED = ("", "percent", *MONEY, "busi", "hours", "minutes")
_SUMS = frozenset(("total", "price", "cost", "balanc", "amount"))
"""Stems, as labels are."""


def names_the_old_figure(new: ShownClaim, old: ShownClaim) -> bool:
    """As "10,000 options, not 7,500" does."""
    rejected = {each.value for each in new.values.measures if each.is_rejected}
    if not rejected or (not old.is_new and not new.values.stems & old.values.stems):
        return False
    theirs = old.values.measures
    known = rejected | {each.value for each in theirs}
    units = {each.unit for each in new.values.measures if each.value not in known}
    return any(each.value in rejected and each.unit in units for each in theirs)


def outdated_figures(new: ShownClaim, old: ShownClaim, likeness: float) -> list[Measure]:
    new_names, old_names = new.values.names, old.values.names
    if _UNREAL.search(new.text) or (new_names - old_names and old_names - new_names):
        return []
    ours, theirs = new.values.measures, old.values.measures
    repeated = {each.value for each in ours} & {each.value for each in theirs}
    return [
        was
        for was in theirs
        if was.value not in repeated
        and any(
            now.unit == was.unit and _remeasures(now, was, new, old, likeness)
            for now in ours
            if now.value not in repeated
        )
    ]


def _remeasures(
    now: Measure, was: Measure, new: ShownClaim, old: ShownClaim, likeness: float
) -> bool:
    speaker = stems(new.text.split()[0]) & name_stems(f"a {old.text.split()[0]}")
    ours, theirs = set(now.label) - speaker, set(was.label) - speaker
    shared = ours & theirs
    if new.change == "correction":
        return bool(shared) or likeness >= VERY_ALIKE
    is_nested = bool(shared - new.values.names) and shared in (ours, theirs)
    is_announced = new.change == "update"
    if now.unit in ("date", "clock", "code"):
        is_ahead = now.unit == "date" and was.value >= (old.day or "")
        is_plan = is_ahead or not old.subject.startswith("life.")
        is_same_plan = new.subject == old.subject and SUBJECTS[old.subject].episode and shared
        is_same = ours == theirs if now.unit == "code" else is_nested or bool(is_same_plan)
        return is_announced and is_plan and bool(shared) and is_same
    is_counted = now.unit not in _UNCOUNTED
    if is_announced:
        topic = (label_of(new.values.said) & label_of(old.values.said)) - speaker - {now.unit}
        if is_counted and (topic or not ours):
            return True
        # Every conversation has a total of its own.
        is_vague = not old.is_new and shared <= _SUMS
        return not is_vague and (is_nested or (bool(shared) and ours == theirs))
    is_state = not SUBJECTS[new.subject].episode and new.subject != "life.experience"
    is_restated = is_counted or (ours == theirs and len(new.values.stems & old.values.stems) > 1)
    return is_state and not old.is_new and is_nested and is_restated and likeness >= ALIKE
