"""Whether a new dose, price, date or code takes the place of an old one.

It does only if both have one unit and measure the same thing, so a new laptop's price leaves a
loan's balance alone.
"""

import re

from distill.analysts.jobs.reconcile import Statement
from distill.analysts.jobs.subjects import SUBJECTS
from distill.analysts.local.read_cards.frames import announces_update
from distill.analysts.local.reconcile.measures import MONEY, Measure, label_of, measures
from distill.text.english.words import names, stems

ALIKE = 0.6
VERY_ALIKE = 0.8
MOVED = re.compile(
    r"\b(?:moved?|resched\w+|pushed|postponed|changed?|brought|instead|switched|is now)\b", re.I
)
_REJECTED = re.compile(
    rf"(?:, not|instead of|rather than|(?:up|down|ed) from) [{MONEY}]?(\d[\d,.]*\d|\d)"
)
_UNREAL = re.compile(
    r"\b(?:(?<!new total )would|could|might|if|without|(?:is|of|at) (?:\w+ ){1,4}up to)\b", re.I
)
_UNCOUNTED = ("", "%", *MONEY, "busi", "hour", "minut")
_SUMS = frozenset(("total", "price", "cost", "balanc", "amount"))
"""These two hold stems."""


def names_the_old_figure(new: Statement, old: Statement) -> bool:
    """As "10,000 options, not 7,500" does."""
    rejected = set(_REJECTED.findall(new.text))
    if not rejected or (old.is_earlier and not stems(new.text) & stems(old.text)):
        return False
    theirs = measures(old.text)
    known = rejected | {each.value for each in theirs}
    units = {each.unit for each in measures(new.text) if each.value not in known}
    return any(each.value in rejected and each.unit in units for each in theirs)


def outdated_figures(new: Statement, old: Statement, likeness: float) -> list[Measure]:
    new_names, old_names = names(new.text), names(old.text)
    if _UNREAL.search(new.text) or (new_names - old_names and old_names - new_names):
        return []
    ours, theirs = measures(new.text), measures(old.text)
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
    now: Measure, was: Measure, new: Statement, old: Statement, likeness: float
) -> bool:
    speaker = stems(new.text.split()[0]) & names(f"a {old.text.split()[0]}")
    ours, theirs = now.label - speaker, was.label - speaker
    shared = ours & theirs
    if new.change == "correction":
        return bool(shared) or likeness >= VERY_ALIKE
    is_nested = bool(shared - names(new.text)) and shared in (ours, theirs)
    is_announced = new.change == "update" and (
        announces_update(now.segment)
        or not announces_update(new.text)
        or len(measures(new.text)) == 1
    )
    if now.unit in ("date", "clock", "code"):
        is_moved = is_announced and bool(MOVED.search(now.segment) or " new " in now.segment)
        is_ahead = now.unit == "date" and was.value >= (old.day or "")
        is_plan = is_ahead or not old.subject.startswith("life.")
        return is_moved and is_nested and is_plan and (now.unit != "code" or ours == theirs)
    is_counted = now.unit not in _UNCOUNTED
    if is_announced:
        topic = (label_of(new.text) & label_of(old.text)) - speaker - {now.unit}
        if is_counted and (topic or not ours):
            return True
        # Every conversation has a total of its own.
        is_vague = old.is_earlier and shared <= _SUMS
        return not is_vague and (is_nested or (bool(shared) and ours == theirs))
    is_state = not SUBJECTS[new.subject].episode and new.subject != "life.experience"
    is_restated = is_counted or (ours == theirs and len(stems(new.text) & stems(old.text)) > 1)
    return is_state and old.is_earlier and is_nested and is_restated and likeness >= ALIKE
