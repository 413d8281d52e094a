"""The local analyst's verdict on how a new claim bears on an earlier one.

Inference models call any two different cars a contradiction, so that verdict alone never replaces
a card. It takes a subject with one value, or a change that the user announced.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from distill.analysts.jobs.reconcile import Link, Links, Reconcile, Relation
from distill.analysts.jobs.shown_claim import ShownClaim
from distill.analysts.jobs.subjects import SUBJECTS
from distill.analysts.local.read_cards.frames import taste_and_scope
from distill.analysts.local.read_cards.marking import relate
from distill.analysts.local.read_cards.people import kind_of
from distill.analysts.local.reconcile.outdated_figures import (
    MONEY,
    MOVED,
    names_the_old_figure,
    outdated_figures,
)
from distill.analysts.local.second_opinion import odds_that
from distill.models.entailment import Verdict, entail
from distill.models.similarity import embed
from distill.text.english.measures import Measure
from distill.text.english.words import is_negated, stems
from distill.text.figures import figures
from distill.text.languages import is_english
from distill.text.names import name_stems

SURE = 0.8
ALIKE = 0.6
NEARLY_THE_SAME = 0.93
_ENDED = re.compile(
    r"(?<!the )(?<!old )(?<!, )\b(?:no longer|sold|quit|stop(?:ped)?|left|cancell?ed|gave up"
    r"|got rid of"
    r"|traded(?: in)?|replaced|ditched|returned|broke up with|(?:came|come|is|are) off"
    r"|(?:switch\w*|moved|changed)(?: \w+)? from|instead of|rather than|(?:n't"
    r"|not)(?=.*any ?more))\b"
    r"((?:(?! (?:and|but|for|to|with|because|so|on|in|now|completely)\b)[^,;])*)",
    re.I,
)
_NEW_JOB = re.compile(r"\b(?:new|now|started|first|promoted|left|quit|laid off)\b", re.I)
_CHANGE_WORDS = stems("changed moved switched started rescheduled contacted chose wants needs like")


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
        if self.new.kind == "retraction":
            return "retracts" if self._is_meant() else None
        if not all(
            is_english(each.values.said.partition(": ")[2], default=True)
            for each in (self.new, self.old)
        ):
            return self._by_model()
        if self.old.kind != "fact":
            return self._of_tastes() if self.new.kind != "fact" else None
        if self.new.kind != "fact":
            return None
        if self._ends_it() or self._denies_it() or names_the_old_figure(self.new, self.old):
            return "replaces"
        if self._is_paraphrase():
            return "same"
        if self.new.change in ("addition", "past") or self.old.change == "past":
            return None
        if not self._gives_another_value():
            return None
        is_fixed = SUBJECTS[self.new.subject].holds == "fixed" and not self._announces_change
        overrules = (
            self.new.asserted_by == "assistant"
            and self.old.asserted_by == "user"
            and not self._announces_change
        )
        return "conflicts" if is_fixed or overrules else "replaces"

    def outdated_amounts(self) -> set[tuple[str, str]]:
        return {(old.unit, old.value) for old in self._outdated} & _amounts(self.old)

    @cached_property
    def _verdict(self) -> Verdict:
        return entail([(self.new.text, self.old.text)])[0]

    @cached_property
    def _shared(self) -> frozenset[str]:
        """The words that both use, other than the speaker's name."""
        speaker = stems(self.new.text.split()[0]) & stems(self.old.text.split()[0])
        return (self.new.values.stems & self.old.values.stems) - speaker - _CHANGE_WORDS

    @property
    def _announces_change(self) -> bool:
        return self.new.change in ("update", "correction")

    def _by_model(self) -> Relation | None:
        """In other languages. The model errs often, so code must agree with it."""
        new, old = self.new, self.old
        if new.subject != old.subject or new.change in ("addition", "past"):
            return None
        [odds] = relate([(old.values.said, new.values.said)])
        if (
            odds["same"] >= SURE
            and new.kind == old.kind
            and new.values.details <= old.values.details
        ):
            return "same"
        is_expected = SUBJECTS[new.subject].holds == "one" or new.kind != old.kind
        is_likely = odds["replaces"] >= (ALIKE if is_expected else SURE)
        return "replaces" if is_likely and (is_expected or self._announces_change) else None

    def _is_meant(self) -> bool:
        named, held = self.new.values.content, self.old.values.content
        if self.old.text in self.new.text or (
            named and named <= held | stems(self.old.key.replace("_", " "))
        ):
            return True
        if (
            self.new.subject == self.old.subject
            and SUBJECTS[self.old.subject].holds != "many"
            and not self.new.values.details
        ):
            return True
        return len(named & held) >= 0.6 * min(len(named), len(held)) > 0 and self.likeness >= 0.5

    def _of_tastes(self) -> Relation | None:
        (new, new_scope), (old, old_scope) = (
            taste_and_scope(self.new.text),
            taste_and_scope(self.old.text),
        )
        new_words, old_words = (
            stems(re.split(r",| (?:to|over|than|but) ", each)[0]) for each in (new, old)
        )
        if self.new.kind == "choice":
            if not old_words or not old_words <= self.new.values.stems or is_negated(self.new.text):
                return None
            return "same" if self.old.kind == "like" else "conflicts"
        if stems(new_scope or "") != stems(old_scope or ""):
            return None
        if new_words and old_words and (new_words <= old_words or old_words <= new_words):
            if self.new.kind != self.old.kind:
                return (
                    "replaces" if new_words <= old_words else None
                )  # "loves jazz, hates free jazz"
            return "same" if new_words == old_words or self.likeness >= SURE else None
        is_turn = (
            self._announces_change
            or (old_words and old_words <= stems(new))
            or (new_scope and "prefer" in self.new.text)
        )
        if (
            is_turn
            and self.likeness >= ALIKE
            and self._shared
            and self._verdict.contradiction >= SURE
        ):
            return "replaces"
        return None

    def _ends_it(self) -> bool:
        """ "Sold the Civic" ends what was said of the Civic."""
        if self.new.change == "past" or _ENDED.search(self.old.values.said):
            return False
        if self.old.subject == "life.experience" and not self.old.is_new and not self.old.change:
            return False  # what has happened stays true
        for ended in _ENDED.finditer(self.new.values.said):
            gone, held = stems(ended[1]) | figures(ended[1]), self.old.values.content
            if name_stems(f"the {ended[1]}") & held or (
                gone and len(gone & held) >= 0.6 * len(gone)
            ):
                return True
        return False

    def _denies_it(self) -> bool:
        """It says "not" of most of what the old one says, as a disproved allergy does."""
        new, old = self.new.values, self.old.values
        is_turned = is_negated(new.said) and not is_negated(old.said) and not self.old.is_new
        if not is_turned or self.new.subject != self.old.subject or self.new.change == "past":
            return False
        return (
            len(self._shared) >= max(2, 0.6 * len(old.stems))
            and self._verdict.contradiction >= SURE
        )

    def _is_paraphrase(self) -> bool:
        new, old = self.new.values.details, self.old.values.details
        if not (new <= old or old <= new) or is_negated(self.new.text) != is_negated(self.old.text):
            return False
        is_one_slot = self.new.subject == self.old.subject and SUBJECTS[self.new.subject].holds in (
            "one",
            "fixed",
        )
        is_only_a_code = (
            new == old
            and self.new.values.codes
            and self.new.subject == self.old.subject
            and not self._announces_change
        )
        if new and old and (is_one_slot or is_only_a_code):
            return True
        if _amounts(self.new) and new == old and self._shared:
            return True
        if self._announces_change and new == old and self.new.values.codes:
            return False  # another version of the same order
        if self.likeness >= NEARLY_THE_SAME and new == old:
            return True
        if self.likeness < ALIKE or not self._shared:
            return False
        if self.new.change == "past" and new and old:
            return True
        # The card keeps the wording with more details, so that one must imply the other.
        rich, plain = (
            (self.new.text, self.old.text) if new > old else (self.old.text, self.new.text)
        )
        if entail([(rich, plain)])[0].entailment < SURE:
            return False
        return stems(plain) <= stems(rich) or odds_that(plain, rich) >= SURE

    def _gives_another_value(self) -> bool:
        new, old = self.new, self.old
        holds = SUBJECTS[new.subject].holds if new.subject == old.subject else "many"
        differ = bool(new.values.details - old.values.details) and bool(old.values.details)
        if holds == "one":
            # Two addresses or numbers in one conversation are usually those of two things.
            is_news = not old.is_new or self._announces_change
            return (
                differ
                and is_news
                and new.asserted_by != "assistant"
                and not _are_qualified_apart(new, old)
            )
        if holds == "fixed":
            return differ and new.key == old.key and not new.values.details & old.values.details
        if self._outdated:
            return True
        is_named_slot = new.key == old.key and new.key != new.subject.split(".")[1]
        if holds == "few":
            is_like_for_like = new.values.names or not old.values.names
            is_turn = new.subject != "work.job" or (_NEW_JOB.search(new.text) and is_like_for_like)
            may_replace = self._announces_change and not old.is_new and is_turn
        elif is_named_slot:
            may_replace = (self._announces_change and not old.is_new) or self._is_sole_role()
        elif set(new.values.codes) & set(old.values.codes):
            may_replace = self._announces_change or new.asserted_by == "tool"
        else:
            is_state = not new.subject.startswith(("life.", "people.", "money.amount"))
            is_moved = self._announces_change and MOVED.search(new.text)
            may_replace = is_moved and is_state and differ and self.likeness >= 0.75
        return bool(may_replace) and self._verdict.contradiction >= SURE

    def _is_sole_role(self) -> bool:
        """One has one dentist or one favourite film at a time, but many friends and references."""
        words = self.new.key.split("_")
        is_role = (
            self.new.subject == "people.contact"
            and kind_of(words[-1]) == "person"
            and self.new.is_new != self.old.is_new
        )
        return is_role or words[0].startswith("favo")

    @cached_property
    def _outdated(self) -> list[Measure]:
        return outdated_figures(self.new, self.old, self.likeness)


def _amounts(claim: ShownClaim) -> set[tuple[str, str]]:
    return {(each.unit, each.value) for each in claim.values.measures if each.unit in MONEY}


def _are_qualified_apart(new: ShownClaim, old: ShownClaim) -> bool:
    """A work phone is not a home phone, and a billing address is not where one lives."""
    kinds = re.compile(
        r"\b(?:work|office|business|billing|shipping|delivery|landline|fax|emergency|holiday"
        r"|property)\b",
        re.I,
    )
    return {each.lower() for each in kinds.findall(new.text)} != {
        each.lower() for each in kinds.findall(old.text)
    }
