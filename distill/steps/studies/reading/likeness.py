"""The step that notes how much each conversation resembles each study's cases."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from distill.analysts.jobs.case_likeness import descriptions, likeness_to, telling_sentences
from distill.analysts.jobs.read_case import questions_of
from distill.config.encoder import EncoderSettings
from distill.config.studies import Study
from distill.conversation import Conversation
from distill.hashing import fingerprint
from distill.model_names import MULTILINGUAL_MODEL, SIMILARITY_MODEL
from distill.models.embedder import Embedder
from distill.models.encoders import Vectors
from distill.models.onnx.cache import model_recipe
from distill.steps.step import History, StepResult, Tools, UserStep
from distill.steps.studies.reading.records import lines_of
from distill.text.english.language import is_foreign
from distill.times import to_iso


def distil(history: History, tools: Tools) -> StepResult:
    result, studies = StepResult(), _studies(tools)
    spoken = [each for each in history.conversations if studies and each.dialogue]
    for each, likeness in zip(spoken, likeness_of(spoken, studies, tools), strict=True):
        head = {"conversation": each.id, "at": to_iso(each.started_at)}
        result.records.append(head | {"digest": fingerprint(each.to_native())[:16], "to": likeness})
    return result


def likeness_of(
    conversations: Sequence[Conversation], studies: Sequence[Study], tools: Tools
) -> list[dict[str, float]]:
    """For each conversation, by the name of the study. Without an `about` it is 1."""
    found = [dict.fromkeys((each.name for each in studies), 1.0) for _ in conversations]
    lines = [lines_of(each) for each in conversations]
    said = [telling_sentences(each) for each in lines]
    foreign = [is_foreign(" ".join(each)) for each in said]
    vectors: dict[tuple[bool, int], Vectors] = {}
    for study in (each for each in studies if each.about):
        wanted = [(each or is_foreign_study(study), n) for n, each in enumerate(foreign)]
        for needs_languages in {each for each, _ in wanted}:
            embed = encoder_for(needs_languages, tools.embed)
            rows = [n for each, n in wanted if each == needs_languages]
            new = [n for n in rows if (needs_languages, n) not in vectors]
            texts = [text for n in new for text in said[n]]
            stacked = embed(texts, [conversations[n].user for n in new for _ in said[n]])
            parts = np.split(stacked, np.cumsum([len(said[n]) for n in new]))
            vectors |= {(needs_languages, n): part for n, part in zip(new, parts, strict=False)}
            wordings = tuple(descriptions(study.about or "", questions_of(study)))
            described = _described(wordings, needs_languages, tools.embed)
            for n in rows:
                own = vectors[needs_languages, n]
                found[n][study.name] = likeness_to(study.about or "", described, said[n], own)
    return found


def is_foreign_study(study: Study) -> bool:
    return is_foreign(" ".join([study.about or "", *(e.text for e in questions_of(study))]))


def encoder_for(needs_languages: bool, embed: Embedder) -> Embedder:
    """The default encoder knows English only. One that the operator chose is always used."""
    if needs_languages and embed.spec.model == SIMILARITY_MODEL:
        return Embedder(EncoderSettings(model=MULTILINGUAL_MODEL), embed.ledger)
    return embed


@lru_cache(maxsize=64)
def _described(wordings: tuple[str, ...], needs_languages: bool, embed: Embedder) -> Vectors:
    """They are nobody's, so that each user's turn would query the warehouse for them."""
    return encoder_for(needs_languages, embed)(wordings, None)


def _studies(tools: Tools) -> list[Study]:
    return [study for study in tools.settings.study if study.needs_reading]


def _recipe(tools: Tools) -> object:
    studies = [
        e.model_dump(include={"name", "about", "fields", "outcome"}) for e in _studies(tools)
    ]
    return [studies, tools.embed.recipe, model_recipe(MULTILINGUAL_MODEL)] if studies else None


STEP = UserStep(name="likeness", distil=distil, guests=True, recipe=_recipe)
