"""The local analyst's verdict on how a new claim bears on an earlier one.

The fine-tuned model judges each pair. It errs too often to end a card alone, so it needs support:
a subject with one value, a change that the reader saw, or an inference model that agrees. Figures
are compared by code.
"""

from dataclasses import dataclass
from functools import cached_property

from distill.analysts.jobs.read_cards import OUTDATING
from distill.analysts.jobs.reconcile import Link, Links, Reconcile, Relation
from distill.analysts.jobs.shown_claim import ShownClaim
from distill.analysts.jobs.subjects import SUBJECTS
from distill.analysts.local.read_cards.marking import Odds, relate
from distill.analysts.local.reconcile.outdated_figures import (
    MONEY,
    names_the_old_figure,
    outdated_figures,
)
from distill.models.entailment import Verdict, entail
from distill.models.similarity import embed
from distill.text.amounts import unit_in
from distill.text.english.conditions import is_part_time
from distill.text.english.measures import Measure
from distill.text.english.words import is_negated, stems, words
from distill.text.languages import is_english

SURE = 0.85
LIKELY = 0.5
ALIKE = 0.6
NEARLY_THE_SAME = 0.93
MAX_STEMS_OF_A_VALUE = 4


def answer(job: Reconcile) -> Links:
    claims = job.claims
    vectors = dict(zip(claims, embed([each.text for each in claims.values()]), strict=True))
    links = []
    for new, olds in job.pairs.items():
        compared = {
            old: _Pair(claims[new], claims[old], float(vectors[new] @ vectors[old])) for old in olds
        }
        relations = {old: pair.relation() for old, pair in compared.items()}
        # A price that has changed has changed wherever it was quoted.
        stale = {
            amount
            for old, pair in compared.items()
            if relations[old] == "replaces"
            for amount in pair.outdated_amounts()
        }
        for old, relation in relations.items():
            if relation := "replaces" if stale & _amounts(claims[old]) else relation:
                links.append(Link(new=new, old=old, relation=relation))
    return Links(links=links)


@dataclass
class _Pair:
    new: ShownClaim
    old: ShownClaim
    likeness: float

    def relation(self) -> Relation | None:
        new, old = self.new, self.old
        if new.kind == "retraction":
            return "retracts" if self._is_meant() else None
        if new.kind == "choice":
            return self._of_a_choice()
        if (new.kind == "fact") != (old.kind == "fact"):
            return "replaces" if self._announces_change and self._is_overturned(SURE) else None
        return self._of_facts() if new.kind == "fact" else self._of_tastes()

    def outdated_amounts(self) -> set[tuple[str, str]]:
        return {(old.unit, old.value) for old in self._outdated} & _amounts(self.old)

    @cached_property
    def _odds(self) -> Odds:
        return relate([(self.old.values.said, self.new.values.said)])[0]

    @cached_property
    def _verdict(self) -> Verdict:
        return entail([(self.new.text, self.old.text)])[0]

    @cached_property
    def _outdated(self) -> list[Measure]:
        return outdated_figures(self.new, self.old, self.likeness)

    @cached_property
    def _shared(self) -> frozenset[str]:
        """The words that both use, other than the speaker's name."""
        speaker = stems(self.new.text.split()[0]) & stems(self.old.text.split()[0])
        return (self.new.values.stems & self.old.values.stems) - speaker

    @property
    def _is_english(self) -> bool:
        """The inference model and the sentence vectors know no other language."""
        quoted = (each.values.said.rpartition(": ")[2] for each in (self.new, self.old))
        return all(is_english(each, default=True) for each in quoted)

    @property
    def _announces_change(self) -> bool:
        return self.new.change in OUTDATING

    @property
    def _looks_far_back(self) -> bool:
        """Whether it tells of a time before the earlier claim was made."""
        days = self.new.values.dates
        return bool(days) and self._holds in ("one", "few") and days[-1] < (self.old.day or "")[:4]

    @property
    def _holds(self) -> str:
        return SUBJECTS[self.new.subject].holds if self.new.subject == self.old.subject else "many"

    @property
    def _names_the_old_value(self) -> bool:
        """As "sold the Corolla" does. Of many things of a kind, nothing else tells which ended."""
        named = stems(" ".join(word for word in words(self.old.value) if not unit_in(word)))
        is_named = named and 2 * len(named & self._shared) >= min(len(named), MAX_STEMS_OF_A_VALUE)
        ended = stems(self.new.value) if self.new.change == "ended" else frozenset()
        is_named = is_named or (ended and 2 * len(ended & self._shared) >= len(ended))
        return bool(is_named) or self._names_the_one_of_its_kind

    @property
    def _names_the_one_of_its_kind(self) -> bool:
        gloss = stems(SUBJECTS[self.old.subject].gloss)
        return self.new.subject == self.old.subject and bool(gloss & self.new.values.stems)

    def _is_meant(self) -> bool:
        named, held = self.new.values.content, self.old.values.content
        if self.old.text in self.new.text or (
            named and named <= held | stems(self.old.key.replace("_", " "))
        ):
            return True
        if self._holds != "many" and not self.new.values.details:
            return True
        return len(named & held) >= 0.6 * min(len(named), len(held)) > 0 and self.likeness >= 0.5

    def _of_a_choice(self) -> Relation | None:
        liked = stems(self.old.value)
        if not liked or not liked <= self.new.values.stems or is_negated(self.new.text):
            return None
        return "same" if self.old.kind == "like" else "conflicts"

    def _of_tastes(self) -> Relation | None:
        new, old = self.new, self.old
        if stems(new.scope) != stems(old.scope) or new.change == "past":
            return None
        ours, theirs = stems(new.value), stems(old.value)
        if new.kind != old.kind and ours and ours <= theirs:  # not "loves jazz, hates free jazz"
            return "replaces" if ours == theirs or self._odds["replaces"] >= LIKELY else None
        if new.kind == old.kind and ours and (ours <= theirs or theirs <= ours):
            return "same" if ours == theirs or self._odds["same"] >= SURE else None
        is_one_favourite = new.key == old.key and stems(new.key) != ours
        return (
            "replaces"
            if (self._announces_change or is_one_favourite) and self._is_overturned(LIKELY)
            else None
        )

    def _of_facts(self) -> Relation | None:
        new, old = self.new, self.old
        if names_the_old_figure(new, old):
            return "replaces"
        if self._is_paraphrase():
            return "same"
        if new.change in ("addition", "past") or old.change == "past" or self._looks_far_back:
            return None
        if not self._gives_another_value():
            is_unclear = self._holds != "many" and self._odds["unclear"] >= SURE
            return "conflicts" if is_unclear else None
        overrules = (new.asserted_by, old.asserted_by) == ("assistant", "user")
        is_aside = self._holds == "one" and self.likeness < ALIKE and new.key != old.key
        is_disputed = (
            self._holds == "fixed" or overrules or is_aside
        ) and not self._announces_change
        return "conflicts" if is_disputed else "replaces"

    def _is_paraphrase(self) -> bool:
        new, old = self.new.values.details, self.old.values.details
        if self._holds == "few" and not new and not old and self._is_the_same_state():
            return True
        if not (new <= old or old <= new) or is_negated(self.new.text) != is_negated(self.old.text):
            return False
        if self._announces_change and self._odds["replaces"] >= LIKELY:
            return False
        if new and old and self._holds in ("one", "fixed"):
            return True
        if new == old and (self.new.values.codes or _amounts(self.new)) and self._shared:
            return not (self._announces_change and self.new.values.codes)  # an order's next version
        if not self._is_english:
            return self.new.subject == self.old.subject and self._odds["same"] >= SURE
        if self.likeness >= NEARLY_THE_SAME and new == old:
            return True
        if self.likeness < ALIKE or self._odds["same"] < LIKELY:
            return False
        # The card keeps the wording with more details, so that one must imply the other.
        rich, plain = (self.new, self.old) if new > old else (self.old, self.new)
        return entail([(rich.text, plain.text)])[0].entailment >= LIKELY

    def _is_the_same_state(self) -> bool:
        """A diet or an occupation in other words: one of the two implies the other."""
        if self._announces_change or not self._is_english:
            return False
        both_ways = [self._verdict, *entail([(self.old.text, self.new.text)])]
        is_implied = any(each.entailment >= SURE for each in both_ways)
        is_named_alike = stems(self.new.value) == stems(self.old.value)
        agree = all(each.contradiction < LIKELY for each in both_ways)
        return agree and (is_implied or is_named_alike or self._odds["same"] >= SURE)

    def _gives_another_value(self) -> bool:
        new, old = self.new, self.old
        differ = bool(new.values.details - old.values.details) and bool(old.values.details)
        # Two addresses or numbers in one conversation are usually those of two things.
        is_news = not old.is_new or self._announces_change
        if self._holds == "one":
            ours, theirs = (stems(each.key.replace("_", " ")) for each in (new, old))
            if ours & theirs and ours - theirs and theirs - ours and not self._announces_change:
                return False  # a home phone and a work phone
            is_told = is_news and new.asserted_by != "assistant"
            is_another = differ and not is_negated(new.text) and not is_negated(old.text)
            is_said = self._announces_change or is_negated(new.text) or not old.values.details
            return is_told and (is_another or (is_said and self._odds["replaces"] >= LIKELY))
        if self._holds == "fixed":
            return differ and new.key == old.key and not new.values.details & old.values.details
        if self._outdated:
            return True
        if old.subject == "life.experience" and not old.is_new:
            return False  # what has happened stays true
        if self._holds == "few" and is_part_time(new.text) != is_part_time(old.text):
            return self._announces_change and self._names_the_old_value
        if _amounts(new) and _amounts(old):
            return False  # two sums of different things
        is_one_slot = self._holds == "few" or (new.key == old.key and _has_one(old))
        if is_one_slot:
            least = LIKELY if self._announces_change and new.subject == old.subject else SURE
            return is_news and self._is_overturned(least)
        is_ending = self._announces_change or (is_news and is_negated(new.text))
        return is_ending and self._names_the_old_value and self._is_ended()

    def _is_ended(self) -> bool:
        """Of one thing among many. A new price or a remark about it leaves it standing."""
        if self.new.change == "ended":
            return self.old.change != "ended"
        is_contradicted = not self._is_english or self._verdict.contradiction >= SURE
        return self._odds["replaces"] >= LIKELY and is_contradicted

    def _is_overturned(self, least: float) -> bool:
        """Both models see a clash, or the reader is sure and the two speak of the same thing."""
        if self._odds["replaces"] < least:
            return False
        is_plain = self._odds["replaces"] >= SURE and (self._shared or self._holds == "few")
        if (is_plain and self._announces_change) or not self._is_english:
            return True
        return self._verdict.contradiction >= LIKELY


def _has_one(claim: ShownClaim) -> bool:
    """Whether its key names something that a person has one of, as in "the user's gate code"."""
    return f"'s {claim.key.replace('_', ' ')}" in claim.text.lower()


def _amounts(claim: ShownClaim) -> set[tuple[str, str]]:
    return {(each.unit, each.value) for each in claim.values.measures if each.unit in MONEY}
