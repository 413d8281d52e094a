"""Reading all of a study's conversations with a reader that is fitted to its labels."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from distill.analysts.analyst import Pending
from distill.analysts.jobs.read_case import ReadCase, Reading, questions_of
from distill.analysts.local.read_case.acts import EXAMPLES
from distill.analysts.local.read_case.taught.reader import VERSION, Example, Guess, TaughtReader
from distill.config.studies import Study
from distill.conversation import Conversation
from distill.hashing import fingerprint, fingerprint_files
from distill.model_names import SIMILARITY_MODEL
from distill.models.onnx.cache import model_recipe
from distill.steps.step import Corpus, Record, Tools
from distill.steps.studies.labels.entries import Label
from distill.steps.studies.labels.sampling import Key
from distill.steps.studies.reading.corrections import Corrections, corrections_in
from distill.steps.studies.reading.likeness import encoder_for, is_foreign_study
from distill.steps.studies.reading.records import Ask, job_of, read_cases
from distill.text.english.language import is_foreign
from distill.text.recipe import text_recipe

AT_ONCE = 500
MIN_FOREIGN_SHARE = 0.1

Loaded = Mapping[Key, Conversation]


class Read(NamedTuple):
    record: Record | None
    """None for a conversation that is no case."""
    chance: float = 1.0
    """How sure the reader is."""


def load(corpus: Corpus, keys: Sequence[Key]) -> dict[Key, Conversation]:
    return {(each.user, each.id): each for each in corpus.conversations(keys)}


def read_each(study: Study, loaded: Loaded, corrections: Corrections, ask: Ask) -> dict[Key, Read]:
    records = read_cases([(study, each) for each in loaded.values()], corrections, ask).records
    found = {(each["user"], each["conversation"]): each for each in records}
    return {key: Read(found.get(key)) for key in loaded}


def reader_recipe() -> object:
    return [VERSION, fingerprint_files(EXAMPLES), model_recipe(SIMILARITY_MODEL), text_recipe()]


@dataclass
class Pupil:
    """A taught reader, whose answers go through the same checks as an analyst's."""

    study: Study
    labelled: Loaded
    labels: Mapping[Key, Label]
    tools: Tools
    _guesses: dict[ReadCase, Guess] = field(default_factory=dict)

    def __post_init__(self) -> None:
        study = self.study
        jobs = {key: job_of(study, each, study.about) for key, each in self.labelled.items()}
        examples = [Example(job, *self.labels[key][:2]) for key, job in jobs.items() if job]
        foreign = sum(is_foreign(" ".join(line.text for line in e.job.lines)) for e in examples)
        needs_languages = is_foreign_study(study) or foreign >= MIN_FOREIGN_SHARE * len(examples)
        embed = encoder_for(needs_languages, self.tools.embed)
        self._reader = TaughtReader(study.about, questions_of(study), examples, embed)
        lessons = [(each.job.payload(), each.is_case, each.values) for each in examples]
        self._recipe = fingerprint(reader_recipe(), embed.recipe, study.model_dump(), lessons)

    def cross_fitted(self) -> dict[Key, Read]:
        """Each labelled conversation, as read by a reader that has not seen it."""
        jobs = (each.job for each in self._reader.examples)
        self._guesses = dict(zip(jobs, self._reader.cross_fitted(), strict=True))
        return self._read(self.labelled, {})

    def read_all(self, digests: Mapping[Key, str], corpus: Corpus) -> dict[Key, Read]:
        """The ledger keeps each reading, so that a night with no new labels reads only new logs."""
        analyst, corrections = self.tools.analyst, corrections_in(corpus.journal)
        entries = {
            key: fingerprint(self._recipe, digest, repr(corrections.get((self.study.name, *key))))
            for key, digest in sorted(digests.items())
        }
        stored = analyst.ledger.get({entry: user for (user, _), entry in entries.items()})
        missing = [key for key, entry in entries.items() if entry not in stored]
        for start in range(0, len(missing), AT_ONCE):
            if analyst.budget.seconds_left <= 0:
                raise Pending
            self._guesses = {}
            some = load(corpus, missing[start : start + AT_ONCE])
            for key, read in self._read(some, corrections).items():
                stored[entries[key]] = json.dumps(read).encode()
                analyst.ledger.put(entries[key], key[0], "taught_case", stored[entries[key]])
        return {key: Read(*json.loads(stored[entry])) for key, entry in entries.items()}

    def _read(self, loaded: Loaded, corrections: Corrections) -> dict[Key, Read]:
        found = read_each(self.study, loaded, corrections, self._ask)
        chances = {job: guess.chance for job, guess in self._guesses.items()}
        jobs = {key: job_of(self.study, each, self.study.about) for key, each in loaded.items()}
        return {
            k: Read(found[k].record, chances.get(job, 1) if job else 1) for k, job in jobs.items()
        }

    def _ask(self, jobs: Sequence[ReadCase]) -> list[Reading]:
        if new := [job for job in jobs if job not in self._guesses]:
            self._guesses.update(zip(new, self._reader.read(new), strict=True))
        return [self._guesses[job].reading for job in jobs]
