"""The step that reads a study by its labels, and sets the sample beside what was read of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from distill.analysts.analyst import Pending
from distill.analysts.jobs.read_case import ReadCase, Reading, questions_of
from distill.analysts.local.read_case.taught.reader import MIN_SURE_CHANCE
from distill.config.studies import Study
from distill.steps.step import Corpus, Record, SharedStep, StepResult, Tools
from distill.steps.studies.labels.entries import Label, cases_among, labels_in
from distill.steps.studies.labels.sampling import Key, chances_of, draws_of, order_of, pool_of
from distill.steps.studies.labels.taught import Loaded, Pupil, Read, load, read_each, reader_recipe
from distill.steps.studies.reading.corrections import (
    CORRECT,
    LABEL,
    Correction,
    Corrections,
    corrections_in,
)
from distill.steps.studies.reading.readers import (
    MIN_CASES_TO_TEACH,
    has_teacher,
    is_left_to_teaching,
    is_taught,
)
from distill.steps.studies.reading.records import corrected, job_of
from distill.wording import counted

SAMPLE_SIZES = (1, 1.5, 2, 4)
"""Times `teach`."""
DOUBTFUL_SHARE = 1 / 3
"""Of `teach`: the chat model also reads so many more, of which the taught reader is least sure."""

Reads = dict[Key, Read]


def distil(corpus: Corpus, tools: Tools) -> StepResult:
    result, waits = StepResult(), False
    studies = [(s, labels_in(corpus.journal, s)) for s in tools.settings.study if s.needs_reading]
    studies = [(s, labels) for s, labels in studies if labels or is_left_to_teaching(s, tools)]
    known = {(u, r["conversation"]): r for u, r in corpus.records("likeness")} if studies else {}
    for study, labels in studies:
        try:
            result.records += _Course(study, labels, known, corpus, tools).records()
        except Pending:  # the other studies' requests go out in the same round
            waits = True
    if waits:
        raise Pending
    return result


@dataclass
class _Course:
    study: Study
    labels: dict[Key, Label]
    known: Mapping[Key, Record]
    """Every conversation's likeness, time and digest."""
    corpus: Corpus
    tools: Tools
    notes: list[str] = field(default_factory=list)

    def records(self) -> list[Record]:
        """One for each case, and last one with all that measuring the reader takes."""
        if gone := len(self.labels.keys() - self.known.keys()):
            self.notes.append(f"no stored conversation matches {counted(gone, 'label')}")
        self.labels = {key: label for key, label in self.labels.items() if key in self.known}
        if has_teacher(self.study, self.tools.settings):
            self._ask_teacher()
        labelled = load(self.corpus, list(self.labels))
        taught = is_taught(self.study, self.tools.settings, cases_among(self.labels))
        reads, blind = self._by_labels(labelled) if taught else self._by_analyst(labelled)
        found = [e.record for key, e in sorted(reads.items()) if e.record and key not in labelled]
        check = self._check(blind, len(found)) | {"taught": taught, "notes": self.notes}
        found += self._as_labelled(labelled, blind)
        return [*found, {"study": self.study.name, "check": check}]

    def _ask_teacher(self) -> None:
        """The chat model labels the head of the order, but for what people have labelled."""
        pool = pool_of(self.study.name, self.known)
        order = order_of(self.study.name, {key: self._likeness(key) for key in pool})
        given, teach, keys = dict(self.labels), self.study.teach, []
        # Where cases are rare it goes on, since too few would leave it all of them to read.
        for size in (round(teach * each) for each in SAMPLE_SIZES):
            keys = [each.key for each in order[:size]]
            given |= self._teachers_labels([key for key in keys if key not in given])
            if cases_among(given) >= MIN_CASES_TO_TEACH:
                break
        draws = draws_of(order, set(keys), len(pool) / max(len(self.known), 1))
        self.labels = {key: e._replace(draw=draws.get(key, e.draw)) for key, e in given.items()}

    def _teachers_labels(self, keys: Sequence[Key]) -> dict[Key, Label]:
        study, analyst, loaded = self.study, self.tools.analyst, load(self.corpus, keys)
        chat, labels = self.tools.settings.chat, {}
        by = f"the model {chat and chat.model_for(ReadCase.name)}"
        for key, (record, _) in read_each(study, loaded, {}, analyst.ask).items():
            job = job_of(study, loaded[key], study.about)
            if job and analyst.key(job) not in analyst.failed:
                values = {
                    q.name: record["values"].get(q.name) for q in questions_of(study) if record
                }
                labels[key] = Label(record is not None, values, by)
        return labels

    def _by_analyst(self, labelled: Loaded) -> tuple[Reads, Reads]:
        """All conversations, and the labelled ones as they are read with no correction."""
        ask, study = self.tools.analyst.ask, self.study
        likely = {key for key in self.known if self._likeness(key) >= study.min_similarity}
        blind = read_each(study, {k: labelled[k] for k in labelled if k in likely}, {}, ask)
        if not is_left_to_teaching(study, self.tools):
            read = (r for _, r in self.corpus.records("cases") if r["study"] == study.name)
            return {(r["user"], r["conversation"]): Read(r) for r in read}, blind
        if has_teacher(study, self.tools.settings):
            self.notes.append("its sample has too few cases to teach by, so the model read all")
        corrections = corrections_in(self.corpus.journal)
        likely |= {(user or "", id_) for name, user, id_ in corrections if name == study.name}
        return read_each(study, load(self.corpus, sorted(likely)), corrections, ask), blind

    def _by_labels(self, labelled: Loaded) -> tuple[Reads, Reads]:
        """All conversations, and each labelled one as read by a reader that has not seen it."""
        pupil = Pupil(self.study, labelled, self.labels, self.tools)
        digests = {key: e["digest"] for key, e in self.known.items() if key not in labelled}
        reads, blind = pupil.read_all(digests, self.corpus), pupil.cross_fitted()
        if has_teacher(self.study, self.tools.settings):
            size, chances = (
                int(self.study.teach * DOUBTFUL_SHARE),
                [e.chance for e in reads.values()],
            )
            least = min([MIN_SURE_CHANCE, *sorted(chances)[size : size + 1]])
            doubtful = load(self.corpus, [key for key, e in reads.items() if e.chance < least])
            corrections = corrections_in(self.corpus.journal)
            reads |= read_each(self.study, doubtful, corrections, self.tools.analyst.ask)
            # A sampled conversation as doubtful as those would have gone to the model too.
            unsure = {key: labelled[key] for key in blind if blind[key].chance < least}
            blind |= {
                (r["user"], r["conversation"]): Read(r) for r in self._as_labelled(unsure, blind)
            }
            blind |= {key: Read(None) for key in unsure if not self.labels[key].is_case}
        return reads, blind

    def _as_labelled(self, labelled: Loaded, blind: Reads) -> list[Record]:
        """What a label leaves out stays as it was read. A later correction has the last word."""
        study, later, final = self.study, corrections_in(self.corpus.journal), {}
        for key in labelled:
            label, change = self.labels[key], later.get((study.name, *key), Correction())
            is_case = label.is_case if change.is_case is None else change.is_case
            final[key] = Correction(is_case, {**label.values, **change.values})
        corrections: Corrections = {(study.name, *key): each for key, each in final.items()}
        return [
            corrected(blind.get(key, read).record or read.record, final[key].values, study)
            | {"legible": True}
            for key, read in read_each(study, labelled, corrections, _no_answers).items()
            if read.record
        ]

    def _check(self, blind: Reads, cases: int) -> Record:
        chances = chances_of((key, each.draw) for key, each in self.labels.items() if each.draw)
        sample = [
            {
                "at": self.known[key]["at"],
                "chance": chance,
                "truth": self.labels[key].values if self.labels[key].is_case else None,
                "read": record["values"] if (record := blind.get(key, Read(None)).record) else None,
            }
            for key, chance in sorted(chances.items())
        ]
        return {
            "sample": sample,
            "unlabelled": [cases, len(self.known) - len(self.labels) - cases],
            "by": sorted({self.labels[key].by for key in chances}),
        }

    def _likeness(self, key: Key) -> float:
        return float(self.known[key]["to"].get(self.study.name, -1))


def _no_answers(jobs: Sequence[ReadCase]) -> list[Reading]:
    return [Reading(is_case=True, answers=[]) for _ in jobs]


def _recipe(tools: Tools) -> object:
    studies = [each for each in tools.settings.study if each.needs_reading]
    left = [is_left_to_teaching(each, tools) for each in studies]
    return [[each.model_dump() for each in studies], left, reader_recipe()] if studies else None


STEP = SharedStep(
    name="teaching",
    distil=distil,
    version=2,
    needs=("likeness", "cases"),
    jobs=(ReadCase,),
    actions=(LABEL, CORRECT),
    recipe=_recipe,
)
